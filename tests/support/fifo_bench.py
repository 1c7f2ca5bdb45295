"""Runs real FIFO RTL under random stalls, and compares its handshakes with a timing model."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fifofit.progress import Monitor
from fifofit.toolchain.tools import find_toolchain


@dataclass(frozen=True)
class Trace:
    in_valid: np.ndarray
    in_ready: np.ndarray
    out_valid: np.ndarray
    out_ready: np.ndarray

    def _moved_by(self, moves, cycles_ago):
        return np.concatenate((np.zeros(cycles_ago, int), np.cumsum(moves)))[: len(moves)]

    def written(self, cycles_ago=1):
        return self._moved_by(self.in_valid & self.in_ready, cycles_ago)

    def read(self, cycles_ago=1):
        return self._moved_by(self.out_valid & self.out_ready, cycles_ago)

    @property
    def most_words_held(self):
        return int((self.written() - self.read()).max())

    def model_ready(self, capacity_words, ready_cycles):
        """What the model's ready would be in each cycle, after this trace's history."""
        return self.written() - self.read(ready_cycles) < capacity_words

    def model_valid(self, latency_cycles):
        return self.written(latency_cycles) > self.read()


def run_chains(chains, files, folder, cycles=400_000, stalls=True):
    """Return a Trace for each chain of FIFOs.

    A FIFO is the text of an instance, in which `$name`, `$in_valid`, `$in_ready`, `$out_valid`
    and `$out_ready` are filled in. It may use `clk` and `rst`.
    """
    assert len(chains) <= 64
    lines = [
        "module bench(input clk, rst, input [63:0] in_valid, out_ready,",
        "             output [63:0] in_ready, out_valid);",
    ]
    for i, chain in enumerate(chains):
        last = len(chain)
        lines += [f"wire v{i}_{j}, r{i}_{j};" for j in range(last + 1)]
        lines.append(f"assign v{i}_0 = in_valid[{i}], in_ready[{i}] = r{i}_0;")
        lines.append(f"assign out_valid[{i}] = v{i}_{last}, r{i}_{last} = out_ready[{i}];")
        for j, text in enumerate(chain):
            lines.append(
                text.replace("$name", f"fifo{i}_{j}")
                .replace("$in_valid", f"v{i}_{j}")
                .replace("$in_ready", f"r{i}_{j}")
                .replace("$out_valid", f"v{i}_{j + 1}")
                .replace("$out_ready", f"r{i}_{j + 1}")
            )
    (folder / "bench.sv").write_text("\n".join([*lines, "endmodule\n"]))

    tools = find_toolchain(Monitor())
    flags = "--cc --exe --build --top-module bench -Wno-fatal -Wno-lint -Wno-style --no-timing"
    flags += (
        " --no-assert --x-assign 0 --x-initial 0 --timescale 1ns/1ps -Wno-BLKANDNBLK -Wno-ENUMVALUE"
    )
    flags += " -MAKEFLAGS OPT_GLOBAL=-O0 -MAKEFLAGS OPT_FAST=-O1"
    driver = Path(__file__).with_suffix(".cpp")
    build = subprocess.run(
        [tools.verilator, *flags.split(), *files, "bench.sv", driver],
        cwd=folder,
        env=os.environ | tools.env,
        capture_output=True,
        text=True,
    )
    assert build.returncode == 0, build.stderr[-4000:]
    run = [folder / "obj_dir/Vbench", str(len(chains)), str(cycles), str(int(stalls))]
    output = subprocess.run(run, capture_output=True, check=True).stdout
    table = np.frombuffer(output[-cycles * len(chains) :], np.uint8).reshape(cycles, -1)
    return [Trace(*((column >> bit) & 1 == 1 for bit in range(4))) for column in table.T]
