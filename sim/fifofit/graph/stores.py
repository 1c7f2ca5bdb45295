"""Finds the instances that hold arrays, and the parameters that may set how many rows those have.

Nothing here says that one is a FIFO: `fifofit.discovery` tries each, alone, as a `specimen`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pyslang.ast import BinaryOperator, EvalContext, ExpressionKind, SymbolKind

from fifofit.errors import DesignError
from fifofit.graph.controls import control_uses, reset_by_name
from fifofit.graph.elaboration import Elaborator
from fifofit.graph.nets import Nets
from fifofit.graph.nodes import NodeMaker, Streaming
from fifofit.graph.rings import Ring, find_rings, tells_its_level
from fifofit.graph.scopes import Scope
from fifofit.graph.settings import (
    children,
    find_setting,
    mentioned,
    outermost,
    own_arrays,
    owner_of,
    path_of,
    reach_of,
)
from fifofit.graph.streams import find_streams
from fifofit.hdl import spellings
from fifofit.hdl.effects import symbols_in
from fifofit.hdl.identifiers import is_clock_name
from fifofit.hdl.marks import ROWS
from fifofit.hdl.parameters import overridden_parameters, value_text, whole_number
from fifofit.hdl.ports import interfaces_at, members, ports_of
from fifofit.hdl.sources import Sources
from fifofit.model.design import Array, Candidate, Drive, Node, Store, outside_models

_LEAST_ROWS, _LEAST_BITS = 8, 64  # of an array that is worth a mention, whatever it is
_MOST_LEVELS = 4  # through which a parameter is followed outwards
_WORD = re.compile(r"[\w$]+")


def find_stores(
    sources: Sources, top: Any, skipped: Collection[str], is_generated: Callable[[Any], bool]
) -> Iterator[Store]:
    """Yield the stores in and below the top, each before those that it holds.

    `skipped` are paths that are sized already. A generated instance is one store, left as it is.
    """
    todo, arrays_of = [top], dict[str, dict[Any, Array]]()
    rings_of: dict[str, list[Ring]] = {}
    while todo:
        instance = todo.pop()
        if (path := path_of(instance, top)) in skipped:
            continue
        module, known = instance.definition.name, instance
        while path_of(known, top) != outside_models(path_of(known, top)):
            known = owner_of(known)
        store = Store(path=path, module=known.definition.name, place=sources.place(known.location))
        if is_generated(instance):
            yield replace(store, is_generated=True)
            continue
        todo += children(instance)[::-1]
        kind = f"{module}{overridden_parameters(instance)}"
        if arrays_of.get(kind) == {} and not spellings.FIFO.search(module):
            continue
        arrays = arrays_of[kind] = own_arrays(instance)
        is_vhdl = sources.vhdl.entity(module) is not None
        parameters = _depth_parameters(instance, arrays, by_name=is_vhdl)
        bits = sum(rows * width_bits for rows, width_bits in arrays.values())
        rows = max((array.rows for array in arrays.values()), default=0)
        is_notable = bool(spellings.FIFO.search(module)) or (
            rows >= _LEAST_ROWS and bits >= _LEAST_BITS
        )
        parameters = [each for each in parameters if not each.name.startswith(ROWS)]
        if module not in rings_of:
            rings_of[module] = (
                [] if is_vhdl or sources.is_model(module) else find_rings(instance, arrays)
            )
        rings = [r for r in rings_of[module] if instance == top or not tells_its_level(instance, r)]
        if parameters or is_notable or rings:
            chains = tuple(
                tuple(c for c in chain if outside_models(c.instance) == c.instance)
                for chain in (_outwards(sources, each, top) for each in parameters)
            )
            store = replace(store, rows=rows, bits=bits, is_notable=is_notable, chains=chains)
            is_plain = not chains and instance != top
            is_on_stream = is_plain and _has_two_streams(sources, instance)
            is_all = is_plain and len(arrays) == 1 and not children(instance)
            named = {
                path if is_all else _below(path, r.name): _below(path, r.parameter) for r in rings
            }
            yield replace(store, is_on_stream=is_on_stream, rings=named)


def _below(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _has_two_streams(sources: Sources, instance: Any) -> bool:
    try:
        found = find_streams(instance.definition.name, ports_of(instance), {}, sources.conventions)
    except DesignError:
        return False
    return sorted(each.is_input for each in found) == [False, True]


def _depth_parameters(instance: Any, arrays: Mapping[Any, Array], *, by_name: bool) -> list[Any]:
    """Return those that the arrays' rows follow, the likeliest first.

    A FIFO of registers or of a vendor's cells has no array, and only names give it away. So it is
    with VHDL, whose translation has numbers for its generics.
    """
    own = {m.name: m for m in members(instance.body) if m.kind == SymbolKind.Parameter}
    found: list[Any] = []
    for symbol in sorted(arrays, key=lambda each: -arrays[each].rows):
        declared = "".join(map(str, symbol.syntax.dimensions))
        declared = declared or str(getattr(symbol.syntax.parent, "type", ""))
        found += [p for word in _WORD.findall(declared) if word in own for p in _roots(own[word])]
    if not found and (by_name or spellings.FIFO.search(instance.definition.name)):
        found = [p for p in own.values() if spellings.DEPTH.search(p.name) and _roots(p) == [p]]
    if len(found := list(dict.fromkeys(found))) > 1:  # as a line buffer's follow an image's shape
        found = [each for each in found if spellings.DEPTH.search(each.name)]
        found = [each for each in found if not spellings.SHAPE.search(each.name)]
    return [] if found and _multiplies(instance) else found


def _multiplies(instance: Any) -> bool:
    """Whether it multiplies two signals, which no FIFO does, and which is slow to try."""
    products: list[Any] = []
    for member in members(instance.body):
        if member.kind in (SymbolKind.ProceduralBlock, SymbolKind.ContinuousAssign, SymbolKind.Net):
            member.visit(lookup_table={ExpressionKind.BinaryOp: products.append})
    products = [each for each in products if each.op == BinaryOperator.Multiply]
    return any(symbols_in(each.left) and symbols_in(each.right) for each in products)


def _roots(parameter: Any) -> list[Any]:
    """Return the whole numbers, of the same module and open to change, that it comes from."""
    own = [] if parameter.isOverridden else _sources_in(parameter, owner_of(parameter))
    if own or parameter.isLocalParam:
        return own
    return [parameter] if whole_number(parameter.value) is not None else []


def _sources_in(parameter: Any, instance: Any) -> list[Any]:
    named = (each for each in mentioned(parameter.initializer) if each.kind == SymbolKind.Parameter)
    inside = (each for each in named if each.parentScope.containingInstance == instance.body)
    return list(dict.fromkeys(root for each in inside for root in _roots(each)))


def _outwards(sources: Sources, parameter: Any, top: Any) -> Iterator[Candidate]:
    """Yield a parameter, and then each of an instance round it that it is computed from."""
    for _ in range(_MOST_LEVELS):
        instance = owner_of(parameter)
        followers, others = _followers(parameter), overridden_parameters(instance)
        forced = _defparam_targets(owner_of(instance)) if instance != top else []
        others |= {p.name: value_text(p.value) for p in forced if owner_of(p) == instance}
        others |= {each.name: f"+{n}" for each, n in followers.items()} | {parameter.name: ""}
        others |= _interface_parameters(instance)
        ports = ports_of(instance)
        wiring = [(p.pin.name, p.connection is None) for p in ports], _tied(instance, top)
        flags = [port.pin.is_input for port in ports if port.pin.width_bits == 1]
        has_word = any(spellings.HAS_WORD.search(p.pin.name) for p in ports if not p.pin.is_input)
        is_ram = instance.definition.name.startswith("xpm_memory")  # with flags for its errors
        yield Candidate(
            instance=path_of(instance, top),
            parameter=path_of(parameter, top),
            setting=path_of(outermost(parameter), top),
            kind=f"{instance.definition.name}.{parameter.name}{sorted(others.items())}{wiring}",
            has_flags=flags.count(True) >= 3
            and (flags.count(False) >= 2 or has_word)
            and not is_ram,
            has_open_flags=instance != top
            and any(
                p.pin.width_bits == 1 and not (p.pin.is_input or p.in_interface or p.connection)
                for p in ports
            ),
            is_on_stream=instance != top and _has_two_streams(sources, instance),
            is_named_fifo=bool(spellings.FIFO.search(instance.definition.name)),
            followers={path_of(outermost(each), top): n for each, n in followers.items()},
        )
        if instance == top or not parameter.isOverridden:
            return
        outer = _sources_in(parameter, owner_of(instance))
        outer = [each for each in outer if spellings.DEPTH.search(each.name)] or outer
        if not outer:
            return
        parameter = outer[0]


def _interface_parameters(instance: Any) -> dict[str, str]:
    return {
        f"{name}.{parameter}": value
        for port in instance.body.portList
        for name, interface in interfaces_at(port).items()
        for parameter, value in overridden_parameters(interface).items()
    }


def _defparam_targets(instance: Any) -> list[Any]:
    targets = (m.target for m in members(instance.body) if m.kind == SymbolKind.DefParam)
    return [each for each in targets if each is not None]


def _followers(depth: Any) -> dict[Any, int]:
    """Return the parameters beside a depth that are named as, and equal, the width of its index."""
    rows = whole_number(depth.value) or 0
    return {
        each: offset
        for each in owner_of(depth).body.parameters
        if each.kind == SymbolKind.Parameter and each != depth and _roots(each) == [each]
        for offset in [(whole_number(each.value) or 0) - (rows - 1).bit_length()]
        if offset in (0, 1)
        and spellings.INDEX_WIDTH.search(each.name)
        and not spellings.INDEX_WIDTH.search(depth.name)
    }


def _tied(instance: Any, top: Any) -> dict[str, str]:
    """Return the drives of the inputs that are given a constant where it is instantiated."""
    tied, context = {}, EvalContext(instance)
    for port in ports_of(instance) if instance != top else ():
        if port.pin.is_input and not port.in_interface:
            value = 0 if port.connection is None else whole_number(port.connection.eval(context))
            if value is not None:
                tied[port.pin.name] = "".join(
                    str(value >> i & 1) for i in range(port.pin.width_bits)
                )
    return tied


def clocks_and_resets(instance: Any) -> dict[str, str]:
    """A pin that merely clears a register is a reset only where no pin is named as one."""
    nets, uses = Nets(instance), defaultdict(set)
    for name, drive in control_uses(nets):
        uses[name].add(drive)
    flags = [p.pin.name for p in nets.ports if p.pin.is_input and p.pin.width_bits == 1]
    clocks = [name for name in flags if Drive.CLOCK in uses[name]]
    resets = {name: level for name in flags if (level := reset_by_name(name))}
    clocks += [name for name in flags if is_clock_name(name) and not (uses[name] or name in resets)]
    for name in list(resets) or [name for name in flags if name not in clocks]:
        if len(levels := uses[name] - {Drive.CLOCK}) == 1:
            resets[name] = levels.pop()
    return {**resets, **dict.fromkeys(clocks, Drive.CLOCK)}


def specimen(
    elaborator: Elaborator, path: str, values: Mapping[str, int], all_outputs: bool
) -> Node:
    """Return an instance to run alone: with one clock, its constants, and its other inputs free.

    The outputs that nothing is connected to are left out, unless `all_outputs`.
    """
    top = instance = elaborator.elaborate(values)
    forced = []
    while path_of(instance, top) != path:
        forced += _defparam_targets(instance)
        below = children(instance)
        instance = next(c for c in below if f"{path}.".startswith(f"{path_of(c, top)}."))
    all_outputs |= instance == top
    drives = clocks_and_resets(instance) | _tied(instance, top)
    pins = [
        replace(pin, drive=drives.get(pin.name, Drive.OTHER * pin.width_bits * pin.is_input))
        for port in ports_of(instance)
        for pin in [port.pin]
        if pin.is_input or port.connection is not None or port.in_interface or all_outputs
    ]
    settings = [find_setting(top, each) for each in values]
    reach = reach_of(top, settings)
    elaborator.pieces.sized = reach.sized
    settings += [p for p in top.body.parameters if p.name in elaborator.options.parameters]
    scope = Scope(elaborator.sources, top, Nets(top), "", {})
    maker = NodeMaker(
        elaborator.sources, elaborator.pieces, scope, Streaming(), settings + forced, reach, ()
    )
    return maker.alone(path or elaborator.top, instance, pins)
