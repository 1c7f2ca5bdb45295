"""What fifofit is compared with: one plain simulation of the design, and stepping from Python."""

import resource
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fifofit import Report
from fifofit.cosim.recording import record_node
from fifofit.cosim.top import has_double_clock
from fifofit.cosim.wiring import Wiring
from fifofit.design import Design, End
from fifofit.netlist import memories
from fifofit.profiles import Timing
from fifofit.readers import OpenDesign
from fifofit.toolchain.launch import Command, Launcher
from fifofit.toolchain.tools import find_toolchain

HERE = Path(__file__).resolve().parent
FLAGS = ("-O3", "--x-assign", "fast", "--x-initial", "fast", "--no-assert", "--no-timing")


@dataclass(frozen=True, kw_only=True)
class Baseline:
    build_cpu_seconds: float
    run_cpu_seconds: float
    wall_seconds: float
    cycles: int
    cycles_per_second: float

    @property
    def cpu_seconds(self) -> float:
        return self.build_cpu_seconds + self.run_cpu_seconds


def simulate_once(opened: OpenDesign, timings: Sequence[Timing], sizing: Report) -> Baseline:
    """Build with Verilator's own makefile and flags, and run two frames.

    `sizing` gives the words per frame. The FIFOs are lighter than a vendor's, and reading the
    design is not counted, so this errs in the baseline's favour.
    """
    design, launcher = opened.design, Launcher()
    tools = find_toolchain(launcher.monitor)
    (folder := opened.work / "baseline").mkdir()
    words = [edge.words_per_frame for edge in sizing.edges]
    (folder / "top.sv").write_text("\n".join(_top(design, timings, words)))
    memories.stage([load for node in design.nodes for load in node.memories], folder)
    files = dict.fromkeys(name for node in design.nodes for name in node.files)

    def timed(*argv: str | Path) -> tuple[float, str]:
        before = _children_cpu_seconds()
        finished = launcher.run(Command(argv=argv, folder=folder, env=tools.env | {"OBJCACHE": ""}))
        if finished.status:
            raise SystemExit(f"The baseline of {design.top} failed:\n{finished.output[-3000:]}")
        return _children_cpu_seconds() - before, finished.output

    started = time.perf_counter()
    build_seconds, _ = timed(
        *(tools.verilator, "--cc", "--exe", "--build", "-j", "0", *FLAGS),
        *("-Wno-fatal", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK"),
        *("-CFLAGS", f"-DDOUBLE_CLOCK={has_double_clock(design):d}", "--top-module", "baseline"),
        *(*files, HERE / "baseline.sv", "top.sv", HERE / "baseline.cpp"),
    )
    max_cycles = int(100 * sum(node.interval_cycles for node in sizing.nodes)) + 10**5
    run_seconds, output = timed(folder / "obj_dir/Vbaseline", str(max_cycles))
    cycles, loop_seconds = output.split()[-2:]
    return Baseline(
        build_cpu_seconds=build_seconds,
        run_cpu_seconds=run_seconds,
        wall_seconds=time.perf_counter() - started,
        cycles=int(cycles),
        cycles_per_second=int(cycles) / float(loop_seconds),
    )


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _top(design: Design, timings: Sequence[Timing], words: Sequence[int]) -> Iterator[str]:
    wiring = Wiring(design)
    outputs = [index for index, edge in enumerate(design.edges) if edge.target.node is None]
    yield from wiring.shells()
    yield "module baseline (input clk, input clk2x, input rst, output done,"
    yield f"  output [{len(outputs) - 1}:0] digests);"
    yield f"  wire [{len(outputs) - 1}:0] dones; assign done = &dones;"
    yield from wiring.body()

    def port(end: End) -> str:
        signals = ("data", "valid", "ready")
        return ", ".join([".clk, .rst", *(f".{s}({wiring.prefix[end]}{s})" for s in signals)])

    for index, (edge, timing) in enumerate(zip(design.edges, timings, strict=True)):
        width = max(len(edge.payload_map), 1)
        shape = ", ".join(map(str, (width, *timing)))
        yield f"  baseline_fifo #({shape}) e{index} (.clk, .rst, {wiring.edge_pins(index)});"
        if edge.source.node is None:
            kinds = design.stream(edge.source).kinds or ["side"]
            masks = (
                f"{len(kinds)}'b{''.join(str(int(k == kind)) for k in reversed(kinds))}"
                for kind in ("data", "keep", "last")
            )
            shape = f"{len(kinds)}, {words[index]}, {', '.join(masks)}"
            yield f"  baseline_source #({shape}) source{index} ({port(edge.source)});"
        if edge.target.node is None:
            flags = ".done(dones[{0}]), .digest(digests[{0}])".format(outputs.index(index))
            yield f"  baseline_sink #({width}, {words[index]}) sink{index} ("
            yield f"    {port(edge.target)}, {flags});"
    yield "endmodule\n"


def stepped_cycles_per_second(
    opened: OpenDesign, sizing: Report, *, nodes: int, max_cycles: int
) -> float:
    """Step up to `nodes` nodes, spread over the design, with pyverilator. Builds do not count."""
    assert sizing.curves
    design, curves = opened.design, {}
    for edge, recorded in zip(design.edges, sizing.curves.edges, strict=True):
        curves |= {edge.source: recorded.writes, edge.target: recorded.reads}
    cycles, seconds = 0, 0.0
    for index, node in enumerate(design.nodes[:: -(-len(design.nodes) // nodes)]):
        words = [int(curves[End(node.name, s.name)].words_by(max_cycles - 1)) for s in node.streams]
        folder = opened.work / f"stepped{index}"
        recording = record_node(node, words, Launcher(), folder, max_cycles=max_cycles)
        cycles, seconds = cycles + recording.cycles, seconds + recording.cpu_seconds
    return cycles / seconds
