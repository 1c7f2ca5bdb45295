"""What fifofit is compared with: one plain simulation of the design, and stepping from Python."""

import resource
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fifofit import Report
from fifofit.cosim.recording import record_node
from fifofit.cosim.top import has_double_clock
from fifofit.cosim.wiring import Wiring
from fifofit.design import Design, End
from fifofit.netlist import memories
from fifofit.profiles import Timing
from fifofit.readers import OpenDesign, finn
from fifofit.readers.parse import parsed
from fifofit.toolchain.launch import Command, Launcher
from fifofit.toolchain.tools import find_toolchain

HERE = Path(__file__).resolve().parent
FLAGS = ("-O3", "--x-assign", "fast", "--x-initial", "fast", "--no-assert", "--no-timing")
_SIGNALS = ("data", "valid", "ready")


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

    A FINN folder is built as it is. Any other design gets a new top with FIFOs of these `timings`.
    `sizing` gives the words per frame.
    """
    design, launcher = opened.design, Launcher()
    tools = find_toolchain(launcher.monitor)
    (folder := opened.work / "baseline").mkdir()
    words = [edge.words_per_frame for edge in sizing.edges]
    if stitched := finn.find_stitched_ip(opened.root):
        files, lines = _finn_files(opened, stitched), _top(design, _finn_top(design), words)
    else:
        files = list(dict.fromkeys(name for node in design.nodes for name in node.files))
        lines = [*Wiring(design).shells(), *_top(design, _nodes_and_fifos(design, timings), words)]
        memories.stage([load for node in design.nodes for load in node.memories], folder)
    (folder / "top.sv").write_text("\n".join(lines))

    def timed(*argv: str | Path) -> tuple[float, str]:
        before = _children_cpu_seconds()
        finished = launcher.run(Command(argv=argv, folder=folder, env=tools.env | {"OBJCACHE": ""}))
        if finished.status:
            raise SystemExit(f"The baseline of {design.top} failed:\n{finished.output[-3000:]}")
        return _children_cpu_seconds() - before, finished.output

    started = time.perf_counter()
    build_seconds, _ = timed(
        *(tools.verilator, "--cc", "--exe", "--build", "-j", "0", *FLAGS),
        *("-Wno-fatal", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK", "--timescale", "1ns/1ps"),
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


def _finn_files(opened: OpenDesign, stitched: Path) -> list[str]:
    """Return Verilator's arguments for the listed sources: each once, and packages first."""
    listed, _ = finn.source_set(opened.root, stitched)
    sources = parsed(listed, opened.options)
    firsts = sorted((each[0] for each in sources.definitions.values()), key=lambda d: d.is_module)
    files = dict.fromkeys(str(each.path) for each in firsts)
    return ["-Wno-MODDUP", *(f"-I{folder}" for folder in listed.include_dirs), *files]


def _finn_top(design: Design) -> Iterator[str]:
    wiring, pins = Wiring(design), [".ap_clk(clk)", ".ap_rst_n(!rst)"]
    for port in design.ports:
        wire = wiring.prefix[End(None, port.name)]
        yield f"  wire [{port.width_bits - 1}:0] {wire}data; wire {wire}valid, {wire}ready;"
        pins += [f".{port.name}_t{signal}({wire}{signal})" for signal in _SIGNALS]
    yield f"  {design.top} stitched ({', '.join(pins)});"


def _nodes_and_fifos(design: Design, timings: Sequence[Timing]) -> Iterator[str]:
    wiring = Wiring(design)
    yield from wiring.body()
    for index, (edge, timing) in enumerate(zip(design.edges, timings, strict=True)):
        shape = ", ".join(map(str, (max(len(edge.payload_map), 1), *timing)))
        yield f"  baseline_fifo #({shape}) e{index} (.clk, .rst, {wiring.edge_pins(index)});"


def _top(design: Design, inside: Iterable[str], words: Sequence[int]) -> Iterator[str]:
    prefix = Wiring(design).prefix
    outputs = [index for index, edge in enumerate(design.edges) if edge.target.node is None]
    yield "module baseline (input clk, input clk2x, input rst, output done,"
    yield f"  output [{len(outputs) - 1}:0] digests);"
    yield f"  wire [{len(outputs) - 1}:0] dones; assign done = &dones;"
    yield from inside

    def port(end: End) -> str:
        return ", ".join([".clk, .rst", *(f".{s}({prefix[end]}{s})" for s in _SIGNALS)])

    for index, edge in enumerate(design.edges):
        width = max(len(edge.payload_map), 1)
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
