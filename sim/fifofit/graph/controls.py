"""Finds the top's clock and resets, and what its other inputs are tied to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pyslang.ast import EdgeKind, ExpressionKind, StatementKind, TimingControlKind

from fifofit.errors import DesignError
from fifofit.graph.buses import memory_mapped_pins, written_buses
from fifofit.graph.nets import Nets
from fifofit.graph.terms import Driver, Source
from fifofit.hdl import spellings
from fifofit.hdl.conventions import Conventions
from fifofit.hdl.effects import symbols_in
from fifofit.hdl.identifiers import is_clock_name
from fifofit.hdl.parameters import overridden_parameters
from fifofit.hdl.rewiring import OPEN_PORT, UNKNOWN_CONTENTS
from fifofit.model.design import DOMAIN_CLOCKS, Drive, Pin, Stream
from fifofit.model.parser_options import ParserOptions

_EDGES = (EdgeKind.PosEdge, EdgeKind.NegEdge, EdgeKind.BothEdges)


def reset_by_name(name: str) -> Drive | None:
    if not spellings.RESET.search(name):
        return None
    return Drive.RESET_LOW if spellings.ACTIVE_LOW.search(name) else Drive.RESET_HIGH


def _is_plainly_reset(name: str) -> bool:
    """Any other name, such as `use_preset` or `rst_done`, must be seen to reset a register."""
    return bool(spellings.PLAINLY_RESET.search(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name)))


def flipped(drive: Drive) -> Drive:
    """Return what an inverter makes of a drive."""
    pairs = [(Drive.ZERO, Drive.ONE), (Drive.RESET_HIGH, Drive.RESET_LOW)]
    return dict(pairs + [(b, a) for a, b in pairs]).get(drive, Drive.OTHER)


def top_drives(
    top: str,
    nets: Nets,
    streams: Sequence[Stream],
    options: ParserOptions,
    conventions: Conventions,
    *,
    buses_idle: bool = True,
) -> dict[str, str]:
    """Return the drive of each top-level input that is no part of a stream."""
    in_streams = {pin for stream in streams for pin in stream.pins}
    inputs = {port.pin.name: port.pin for port in nets.ports if port.pin.is_input}
    pins = {name: pin for name, pin in inputs.items() if name not in in_streams}
    bands = {pin for stream in streams for pin in stream.side_pins} & inputs.keys()
    for band in bands & options.tie.keys():  # only checked, as the stream's traffic holds it
        _constant(inputs[band], set(), options, ())
    for option, name in [
        ("clock", options.clock),
        ("reset", options.reset),
        *(("clocks", name) for name in options.clocks),
        *(("tie", name) for name in options.tie if name not in bands),
    ]:
        if name is not None and name not in pins:
            own = (n for n in pins if not n.startswith((OPEN_PORT, UNKNOWN_CONTENTS)))
            raise DesignError(
                code="bad-option",
                place=option,
                cause=f"{top} has no such input as {name} outside its streams.",
                remedy=f"Choose from {', '.join(own)}.",
            )
    idle = memory_mapped_pins(nets.ports) | {name for name in pins if name.startswith(OPEN_PORT)}
    free = [n for n, p in pins.items() if p.width_bits == 1 and n not in idle | options.tie.keys()]
    drives = _clocks_and_resets(top, nets, free, options)
    idle -= set() if buses_idle else {pin for bus in written_buses(nets.ports) for pin in bus.pins}
    return {
        name: drives.get(name) or _constant(pin, idle, options, conventions.run_pins)
        for name, pin in pins.items()
    }


def _constant(pin: Pin, idle: set[str], options: ParserOptions, high: Sequence[str]) -> str:
    if pin.name in options.tie:
        value = options.tie[pin.name]
        if value >> pin.width_bits:
            raise DesignError(
                code="bad-option",
                place=f"tie.{pin.name}",
                cause=f"{value} does not fit in {pin.width_bits} bits.",
                remedy="Give a smaller value.",
            )
        return f"{value:0{pin.width_bits}b}"[::-1]
    drive = Drive.ZERO if pin.name in idle else Drive.ONE if pin.name in high else Drive.OTHER
    return drive * pin.width_bits


def _clocks_and_resets(
    top: str, nets: Nets, free: list[str], options: ParserOptions
) -> dict[str, Drive]:
    doubles = [name for name in free if is_clock_name(name) and "2x" in name.lower()]
    clocks = [name for name in free if is_clock_name(name) and name not in doubles]
    resets = {name: drive for name in free if (drive := reset_by_name(name))}
    named = [*options.clocks] or [options.clock or ""] * bool(options.clock)
    doubles = [name for name in doubles if name not in named]
    clocks = named or [name for name in clocks if name not in resets]
    if options.reset:
        resets = {options.reset: reset_by_name(options.reset) or Drive.RESET_HIGH}
    # A name such as `rst` does not tell its polarity; how the processes use it does.
    doubtful = [name for name in resets if name != options.reset and not _is_plainly_reset(name)]
    if len(clocks) != 1 or doubtful or set(resets.values()) != {Drive.RESET_LOW}:
        uses: dict[str, set[Drive]] = defaultdict(set)
        for name, drive in control_uses(nets):
            uses[name].add(drive)
        if not named:
            clocks = [n for n in free if Drive.CLOCK in uses[n] and n not in doubles] or clocks
        if any(uses[name] for name in resets):  # else the registers are out of sight
            resets = {n: drive for n, drive in resets.items() if uses[n] or n not in doubtful}
        for name in list(resets) or [n for n in free if n not in clocks]:
            levels = uses[name] - {Drive.CLOCK}
            if len(levels) == 1:
                resets[name] = levels.pop()
            elif levels and not options.reset_active and resets.get(name) != Drive.RESET_LOW:
                raise DesignError(
                    code="unclear-reset",
                    place=f"{top}.{name}",
                    cause="Some registers are reset when this input is high, some when it is low.",
                    remedy='Set `reset` and `reset_active = "low"` or "high" in fifofit.toml.',
                )
    if options.reset_active:
        low = options.reset_active == "low"
        resets = dict.fromkeys(resets, Drive.RESET_LOW if low else Drive.RESET_HIGH)
    for port, clock in options.port_clocks.items():
        if clock not in options.clocks:
            raise DesignError(
                code="bad-option",
                place=f"port_clocks.{port}",
                cause=f"{clock} is not among `clocks`.",
                remedy="Give its frequency there.",
            )
    if len(options.clocks) > 1:
        return resets | dict(zip(clocks, DOMAIN_CLOCKS, strict=False))
    if len(clocks) != 1:
        raise DesignError(
            code="second-clock" if clocks else "no-clock",
            place=top,
            cause=f"The design has more than one clock domain: {', '.join(clocks)}."
            if clocks
            else "No input looks like a clock.",
            remedy="Give each one's frequency with --clocks PIN=MHZ or, if the streams use only "
            "one clock, name it with --clock.",
        )
    return dict.fromkeys(doubles, Drive.DOUBLE_CLOCK) | resets | {clocks[0]: Drive.CLOCK}


def control_uses(
    nets: Nets, known: dict[str, set[tuple[str, Drive]]] | None = None
) -> Iterator[tuple[str, Drive]]:
    """Yield each input pin that clocks or resets a register in this module or below."""
    known = {} if known is None else known  # by module and parameters

    def own(source: Source, drive: Drive) -> Iterator[tuple[str, Drive]]:
        if isinstance(source, Driver) and source.instance is None:
            yield source.pin, flipped(drive) if source.inverted and drive != Drive.CLOCK else drive

    for process in nets.processes:
        for expression, drive in _process_controls(process.body):
            for source in nets.sources(expression)[:1]:
                yield from own(source, drive)
    for name, instance in nets.instances.items():
        ports = {port.pin.name: port for port in nets.instance_ports[name]}
        if (kind := f"{instance.definition.name}{overridden_parameters(instance)}") not in known:
            known[kind] = set(control_uses(Nets(instance), known))
        for pin, drive in known[kind]:
            yield from own(nets.feeding(name, ports[pin])[0], drive)


def _process_controls(body: Any) -> Iterator[tuple[Any, Drive]]:
    if body.kind != StatementKind.Timed:
        return
    listed = body.timing.kind == TimingControlKind.EventList
    events = [
        event
        for event in (body.timing.events if listed else [body.timing])
        if event.kind == TimingControlKind.SignalEvent and event.edge in _EDGES
    ]
    tested: frozenset[Any] = frozenset()
    for branch in _first_branches(body.stmt) if events else ():
        condition = branch.conditions[0].expr
        tested |= symbols_in(condition)
        loads = [_loads_constants(arm) for arm in (branch.ifTrue, branch.ifFalse)]
        if condition.type.bitWidth == 1 and loads[0] != loads[1] and (loads[0] or branch.ifFalse):
            yield condition, Drive.RESET_HIGH if loads[0] else Drive.RESET_LOW
    for event in events:
        if len(events) == 1 or not symbols_in(event.expr) & tested:
            yield event.expr, Drive.CLOCK


def _first_branches(statement: Any) -> Iterator[Any]:
    if statement.kind == StatementKind.Block:
        yield from _first_branches(statement.body)
    elif statement.kind == StatementKind.List:
        for part in statement.list:
            yield from _first_branches(part)
    elif statement.kind == StatementKind.Conditional:
        yield statement


def _loads_constants(statement: Any) -> bool:
    """Whether a branch does what a reset does: set registers to constants, whatever else holds."""
    if statement is None:
        return False
    assignments: list[Any] = []
    choices: list[Any] = []
    statement.visit(
        lookup_table={
            ExpressionKind.Assignment: assignments.append,
            StatementKind.Conditional: choices.append,
            StatementKind.Case: choices.append,
        }
    )
    loads = [each for each in assignments if each.isNonBlocking] or assignments
    return bool(loads) and not choices and not any(symbols_in(each.right) for each in loads)
