"""Builds a design's models, and runs them in the C++ kernel's process."""

import contextlib
import itertools
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fifofit.design import Design, Drive, End
from fifofit.errors import DesignError, ToolError
from fifofit.model.build import Builder, Source, source_of
from fifofit.model.child import Lines
from fifofit.model.emit import whole_words
from fifofit.model.plan import NodePlan, Plan, make_plan
from fifofit.model.runtime import prepare
from fifofit.model.slicing import Slicer
from fifofit.model.tapes import Tapes, tape_name, write_tapes
from fifofit.readers import OpenDesign
from fifofit.report import Stats
from fifofit.runs import Boundary, EdgeResult, Limits, Result, Run
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Launcher

TABLE_BYTES = 768 << 20
_HUNG_STATUS = 86  # see kernel/watchdog.h
_NEVER = 2**62 - 1


@contextlib.contextmanager
def open_simulator(
    opened: OpenDesign,
    launcher: Launcher,
    stats: Stats,
    *,
    unsliced: bool = False,
    table_bytes: int = TABLE_BYTES,
) -> Iterator["Kernel"]:
    """Slice, compile and start. The keywords turn the fast paths off, to check them."""
    design = opened.design
    runtime = prepare(launcher.monitor)
    with tempfile.TemporaryDirectory(dir=opened.work) as scratch:
        work, folder = Path(scratch), Path(scratch, "kernel")
        folder.mkdir()
        launcher.monitor.tell("slice", 0, len(design.nodes))
        pieces = Path(design.nodes[0].files[0]).parent
        with contextlib.closing(Slicer(launcher, work, pieces, stats)) as slicer:
            plan = make_plan(design, slicer, unsliced=unsliced)
        sources = {name: source_of(each, runtime) for name, each in plan.nodes.items()}
        Builder(runtime, launcher, work, stats).build(sources, folder)
        tapes = write_tapes(design, plan, opened.options, opened.root, folder, launcher)
        command = Command(argv=[runtime.kernel, str(cores()), str(table_bytes)], folder=folder)
        log = work / "kernel.log"
        with log.open("wb") as errors, launcher.spawn(command, stderr=errors) as process:
            try:
                yield Kernel(design, plan, sources, tapes, Lines(process, launcher.monitor))
            except EOFError:
                raise _crash(plan, process.wait(), log) from None


def _crash(plan: Plan, status: int, log: Path) -> DesignError | ToolError:
    said = " ".join(log.read_bytes()[-600:].decode(errors="replace").split())
    unsliced = ", ".join(name for name, each in plan.nodes.items() if not each.slice)
    if unsliced and status == _HUNG_STATUS:
        return DesignError(
            code="rtl-hung",
            place=unsliced,
            cause="The unsliced RTL did not finish a clock cycle in 10 seconds.",
            remedy="Look for an endless loop.",
        )
    if unsliced:
        return DesignError(
            code="rtl-stopped" if "%" in said else "rtl-crashed",  # Verilator's messages have one
            place=unsliced,
            cause=f"The simulation of unsliced RTL ended with status {status}: {said}",
            remedy="Remove the `$fatal`, `$stop` or combinational loop that ends it.",
        )
    return ToolError(
        code="kernel-failed",
        cause=f"The simulation stopped with status {status}: {said}",
        remedy="Check that memory did not run out; else please report this.",
    )


def _fields(*values: object) -> str:
    return " ".join(str(int(value) if isinstance(value, bool) else value) for value in values)


def _counted(items: Iterable[object]) -> str:
    listed = list(items)
    return _fields(len(listed), *listed)


class Kernel:
    """A `runs.Simulator`. kernel/main.cpp reads the lines that it writes."""

    def __init__(
        self, design: Design, plan: Plan, sources: Mapping[str, Source], tapes: Tapes, lines: Lines
    ) -> None:
        self._design, self._lines = design, lines
        self.facts = {name: each.facts for name, each in plan.nodes.items()}
        self.threads = cores()
        self.sample_frames = tapes.sample_frames
        self.data_origin = tapes.origin
        self.carries_payloads = bool(plan.carried)
        self.warnings = plan.warnings
        self._tickets = itertools.count()
        self._edges_of: dict[int, list[int]] = {}  # by ticket, while its result is wanted
        self._replies: dict[int, list[Any]] = {}
        # Nodes share a model, and its table, if their logic and their state at power-on are equal.
        commands = {name: _model_command(each, sources[name]) for name, each in plan.nodes.items()}
        numbers = {
            command: number for number, command in enumerate(dict.fromkeys(commands.values()))
        }
        for command in numbers:
            lines.send(command)
        self._model_of = {name: str(numbers[command]) for name, command in commands.items()}
        self._port_of = {
            End(node.name, stream.name): index
            for node in design.nodes
            for index, stream in enumerate(node.streams)
        }
        self._bits: dict[int, str] = {}  # by edge: its payload bits, from the producer's model
        self._tape_bits: dict[int, str] = {}  # and from a tape
        for index, carried in plan.carried.items():
            self._tape_bits[index] = _counted(f"{i} {to}" for i, (_, to) in enumerate(carried))
            if (source := design.edges[index].source).node is not None:
                at = {bit: place for place, bit in enumerate(plan.nodes[source.node].dout)}
                port = self._port_of[source]
                self._bits[index] = _counted(f"{at[port, bit]} {to}" for bit, to in carried)
        self._tape_words = {i: whole_words(len(carried)) for i, carried in plan.carried.items()}

    def start(self, run: Run) -> int:
        names = self._model_of if run.nodes is None else run.nodes
        number_of = {name: number for number, name in enumerate(names)}
        nodes = [self._model_of[name] for name in names]
        edges = []

        def attach(end: End, index: int, *, plays: bool = False) -> str:
            if end.node is not None and end.node in number_of:
                return f"{number_of[end.node]} {self._port_of[end]}"
            b = run.boundaries.get(end, Boundary())
            limit = -1 if b.limit_words is None else b.limit_words
            pace = (b.burst_words, b.idle_cycles, limit, b.stall_cycles, b.stall_words, b.seed)
            nodes.append(
                _fields(-1, *pace, self._tape_words[index] if plays else 0, tape_name(index))
            )
            return f"{len(nodes) - 1} 0"

        for index, timing in run.timings.items():
            edge = self._design.edges[index]
            carries = index in self._tape_words and edge.target.node in number_of
            inside = edge.source.node in number_of
            words = run.words[index] if run.words else 0
            lap = words * run.lap_frames
            bits = (self._bits if inside else self._tape_bits)[index] if carries else 0
            edges.append(
                f"{attach(edge.source, index, plays=carries and not inside)} "
                f"{attach(edge.target, index)} {timing[0]} {timing[1]} {timing[2]} {words} {lap} "
                f"{words * run.curves} {lap * (run.payloads and carries and inside)} "
                f"{run.occupancy:d} {bits}"
            )
        ticket = next(self._tickets)
        order = self._edges_of[ticket] = list(run.timings)
        limits = _limits(run.limits, order)
        self._lines.send(f"run {ticket} {limits} {_counted(nodes)} {_counted(edges)}")
        return ticket

    def result(self, ticket: int) -> Result:
        while ticket not in self._replies:
            answered, *reply = json.loads(self._lines.receive())
            if answered in self._edges_of:
                self._replies[answered] = reply
        stop, cycles, period, latency, seconds, edges = self._replies.pop(ticket)
        return Result(
            stop=stop,
            cycles=cycles,
            period_cycles=period,
            latency_cycles=None if latency < 0 else latency,
            cpu_seconds=seconds,
            edges=dict(zip(self._edges_of.pop(ticket), map(EdgeResult._make, edges), strict=True)),
        )

    def abandon(self, ticket: int) -> None:
        del self._edges_of[ticket]
        if self._replies.pop(ticket, None) is None:
            self._lines.send(f"abandon {ticket}")


def _limits(limits: Limits, order: list[int]) -> str:
    def bound(value: int | None) -> int:
        return _NEVER if value is None else min(value, _NEVER)

    return _fields(
        -1 if limits.anchor is None else order.index(limits.anchor),
        *map(bound, (limits.max_cycles, limits.max_laps, limits.latency_cycles)),
        *map(bound, (limits.watch_cycles, limits.quiet_cycles)),
        limits.lap_cycles,
        bound(limits.patience_cycles),
        limits.settle_laps,
        _counted(map(order.index, limits.outputs)),
    )


def _model_command(plan: NodePlan, source: Source) -> str:
    made = plan.slice
    initial = int(made.initial_state, 16) if made else 0
    state_bytes = initial.to_bytes(4 * whole_words(made.state_bits if made else 0), "little")
    return _fields(
        "model",
        f"./{source.name}.so",
        f"make_{source.name}",
        len(plan.node.streams),
        whole_words(len(plan.din)),
        whole_words(len(plan.dout)),
        made is not None,
        made.double_clock if made else any(Drive.DOUBLE_CLOCK in p.drive for p in plan.node.pins),
        _counted(memoryview(state_bytes).cast("I")),
    )
