"""Recognises FIFO modules, also inside the wrappers that FINN and Vivado put around them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pyslang.ast import EvalContext, ExpressionKind, SymbolKind

from fifofit.errors import DesignError
from fifofit.netlist.nets import members, symbols_in
from fifofit.options import FifoModule, StreamPins


@dataclass(frozen=True)
class _Known:
    module: str  # a pattern
    depth_parameter: str
    profile: str
    pin: str  # one that tells it from a stranger of the same name


_KNOWN = (
    _Known("stream_fifo", "DEPTH_WORDS", "generic", "s_axis_tvalid"),
    _Known("Q_srl", "depth", "q-srl", "i_v"),
    _Known(r"axis_data_fifo_v\w+_top", "C_FIFO_DEPTH", "axis-data-fifo", "s_axis_tvalid"),
    _Known("fifo", "DEPTH", "finn-sv", "ivld"),
    _Known(r"(\w+_)?(fifo_w\d+_d\d+|start_for)\w*", "DEPTH", "hls", "if_full_n"),
)
# The streams of FIFOs whose pin names do not tell, by a pin that they have.
_STREAMS = {
    "i_v": {
        "in": StreamPins(valid="i_v", ready="i_r", data=["i_d"]),
        "out": StreamPins(valid="o_v", ready="o_r", data=["o_d"]),
    },
    "if_full_n": {
        "in": StreamPins(valid="if_write", ready="if_full_n", data=["if_din"]),
        "out": StreamPins(valid="if_empty_n", ready="if_read", data=["if_dout"]),
    },
}


@dataclass(frozen=True, kw_only=True)
class Recognised:
    profile: str
    depth: int
    depth_parameter: str | None
    streams: Mapping[str, StreamPins]
    is_control: bool = False


def recognise(instance: Any, own: Mapping[str, FifoModule], place: str) -> Recognised | None:
    """Return what kind of FIFO an instance is, or None for a node."""
    module = instance.definition.name
    streams = next((s for pin, s in _STREAMS.items() if instance.body.findPort(pin)), {})
    if core := _core(instance, own, place):
        profile, depth, parameter = core
        if profile == "hls" and (named := re.search(r"fifo_w\d+_d(\d+)", module)):
            depth, parameter = int(named[1]), None  # DEPTH leaves out the output register
        return Recognised(
            profile=profile,
            depth=depth,
            depth_parameter=parameter,
            streams=streams,
            is_control=profile == "hls" and "start_for" in module,
        )
    while inner := _wrapped(instance):
        if core := _core(inner, own, place):
            return Recognised(profile=core[0], depth=core[1], depth_parameter=None, streams=streams)
        instance = inner
    return None


def _wrapped(instance: Any) -> Any:
    """Return the one instance inside a module that adds no logic of its own, else None."""
    if instance.kind != SymbolKind.Instance:
        return None
    inner = []
    for member in members(instance.body):
        if member.kind in (SymbolKind.Instance, SymbolKind.UninstantiatedDef):
            inner.append(member)
        elif member.kind == SymbolKind.ProceduralBlock:
            return None
    return inner[0] if len(inner) == 1 and _passes_handshakes(instance) else None


def _passes_handshakes(instance: Any) -> bool:
    """Whether a wrapper has only wires and inverters around what it holds."""
    gates: list[Any] = []
    note = dict.fromkeys((ExpressionKind.BinaryOp, ExpressionKind.ConditionalOp), gates.append)
    for member in members(instance.body):
        if member.kind in (SymbolKind.ContinuousAssign, SymbolKind.Net):
            member.visit(lookup_table=note)
        elif member.kind == SymbolKind.Instance:
            for connection in member.portConnections:
                if connection.expression is not None:
                    connection.expression.visit(lookup_table=note)
    return not any(symbols_in(gate) for gate in gates)


def _core(
    instance: Any, own: Mapping[str, FifoModule], place: str
) -> tuple[str, int, str | None] | None:
    """Return the profile, depth and depth parameter of a FIFO module itself."""
    defined = instance.kind == SymbolKind.Instance
    module = instance.definition.name if defined else instance.definitionName
    if module in own:
        depth, profile = own[module].depth, own[module].profile
        if isinstance(depth, int):
            return profile, depth, None
        if (value := _parameter(instance, depth)) is None:
            raise DesignError(
                code="bad-option",
                place=f"fifo_modules.{module}",
                cause=f"The instance at {place} has no whole-number parameter {depth}.",
                remedy="Give the name of the parameter that holds the depth, or the depth itself.",
            )
        return profile, value, depth
    for known in _KNOWN:
        if re.fullmatch(known.module, module):
            pins = [p.name for p in instance.body.portList] if defined else instance.portNames
            value = _parameter(instance, known.depth_parameter)
            if known.pin in pins and value is not None:
                return known.profile, value, known.depth_parameter
    return None


def _parameter(instance: Any, name: str) -> int | None:
    """Return a parameter's value. A missing module's are read off its instantiation."""
    if instance.kind == SymbolKind.Instance:
        symbol = instance.body.find(name)
        value = symbol.value if symbol is not None and symbol.kind == SymbolKind.Parameter else None
    else:
        given = instance.syntax.parent.parameters
        names = [
            p.name.valueText for p in (given.parameters if given else ()) if hasattr(p, "name")
        ]
        expression = dict(zip(names, instance.paramExpressions, strict=False)).get(name)
        value = None if expression is None else expression.eval(EvalContext(instance))
    number = value.convertToInt() if value else None
    return int(number.value) if number else None
