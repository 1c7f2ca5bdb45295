"""Runs a top in Icarus Verilog, and measures it. This shares nothing with fifofit.

The top has `clk`, `rst_n`, and AXI-Stream ports. Its sources and sinks never rest.
"""

import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from support.programs import conda_program

PARTS = Path(__file__).with_suffix(".v")
PATIENCE_CYCLES = 3000  # without a word on an output, after which the design is taken to hang
_FRAMES = (24, 96, 384, 1536, 6144)  # tried in turn, until the run has settled
_REPEATS = 3  # of a pattern of frame times, before it counts as steady


@dataclass(frozen=True)
class Port:
    """A stream of the top, named without its `_tvalid`, and the traffic on it."""

    name: str
    words: int  # per frame
    is_input: bool
    has_last: bool = False  # an input whose `_tlast` ends each frame


@dataclass(frozen=True)
class Measured:
    """Both numbers are None where the design hangs."""

    interval_cycles: Fraction | None
    latency_cycles: int | None

    @property
    def hangs(self):
        return self.interval_cycles is None


class Refused(Exception):
    """The design does not elaborate, or its own `$error` or `$fatal` objects."""


def measure(folder, ports, values=(), top="top"):
    """Return the steady interval and the latency of the Verilog in a folder.

    `values` overrides parameters, each named as `defparam` would name it from the top.
    """
    for frames in _FRAMES:
        ends = _frame_ends(folder, ports, dict(values), top, frames)
        if ends is None:
            return Measured(None, None)
        # While a FIFO still fills, frames enter faster than they leave.
        intervals = {_steady_interval(each) for each in ends.values()}
        if len(intervals) == 1 and None not in intervals:
            latency = max(ends[port.name][0] for port in ports if not port.is_input)
            return Measured(intervals.pop(), latency)
    raise AssertionError(f"The ports have no common, steady interval after {frames} frames.")


def _steady_interval(ends):
    gaps = [b - a for a, b in itertools.pairwise(ends)][len(ends) // 2 :]
    for period in range(1, len(gaps) // _REPEATS + 1):
        if gaps[period:] == gaps[:-period]:
            return Fraction(sum(gaps[:period]), period)
    return None


def _frame_ends(folder, ports, values, top, frames):
    """Return the cycles in which frames ended, by port; None if an output stopped."""
    iverilog = conda_program("iverilog", "iverilog")
    sources = sorted(path for path in Path(folder).resolve().iterdir() if path.suffix == ".v")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "bench.v").write_text(_bench(ports, values, top, frames))
        for argv in (
            [iverilog, "-g2012", "-s", "bench", "bench.v", PARTS, *sources],
            [iverilog.with_name("vvp"), "-n", "a.out"],
        ):
            done = subprocess.run(argv, cwd=scratch, capture_output=True, text=True)
            assert not re.search(r"parameter .* not found|Scope of .* not found", done.stderr), (
                done.stderr
            )
            if done.returncode or re.search(r"^(ERROR|FATAL)", done.stdout, re.M):
                raise Refused(done.stderr + done.stdout[:500])
    ends = {port.name: [] for port in ports}
    for event, name, cycle in re.findall(r"^(frame|hang|unknown) (\S+) (\d+)$", done.stdout, re.M):
        assert event != "unknown", f"A handshake of {name} is unknown in cycle {cycle}."
        if event == "hang":
            return None
        ends[name].append(int(cycle))
    return ends


def _bench(ports, values, top, frames):
    lines, pins, done = [], [".clk(clk)", ".rst_n(rst_n)"], []
    for port in ports:
        name, settings = port.name, f'"{port.name}", {port.words}'
        roles = ["valid", "ready"]
        lines.append(f"wire [63:0] {name}_data; wire {name}_last, {name}_valid, {name}_ready;")
        if port.is_input:
            roles += ["data", *["last"] * port.has_last]
            part, own = f"bench_source #({settings})", ["data", "last", "valid", "ready"]
        else:
            done.append(f"{name}_done")
            lines.append(f"wire {name}_done;")
            part = f"bench_sink #({settings}, {frames}, {PATIENCE_CYCLES})"
            own = ["valid", "ready", "done"]
        wires = ", ".join(f"{name}_{role}" for role in own)
        lines.append(f"{part} {name} (clk, rst_n, cycle, {wires});")
        pins += [f".{name}_t{role}({name}_{role})" for role in roles]
    return "\n".join(
        [
            "module bench;",
            "wire clk, rst_n; wire [31:0] cycle;",
            *lines,
            f"bench_clock clock (clk, rst_n, cycle, {' && '.join(done)});",
            f"{top} dut ({', '.join(pins)});",
            *(f"defparam dut.{name} = {value};" for name, value in values.items()),
            "endmodule\n",
        ]
    )
