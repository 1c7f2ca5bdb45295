"""Writes a top module for nodes that come as a list, with the streams to join."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.graph.controls import reset_by_name
from fifofit.graph.streams import find_streams, memory_mapped_pins
from fifofit.hdl import spellings
from fifofit.hdl.identifiers import is_clock_name
from fifofit.hdl.missing import missing_modules
from fifofit.hdl.ports import Port, members, ports_of
from fifofit.hdl.sources import Sources
from fifofit.model.design import Design, Drive, End, Fifo, Stream
from fifofit.model.parser_options import ParserOptions

_RESETS = {Drive.RESET_HIGH: "rst", Drive.RESET_LOW: "~rst"}


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    module: str
    parameters: Mapping[str, str | int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Join:
    source: End
    target: End
    depth: int = 0
    place: str


def _instance(part: Part, connections: Mapping[str, str]) -> str:
    settings = ", ".join(f".{name}({value})" for name, value in part.parameters.items())
    pins = ", ".join(f".\\{pin} ({wire})" for pin, wire in connections.items())
    return f"{part.module} {f'#({settings})' * bool(settings)} {part.name} ({pins});"


def with_depths(design: Design, joins: Sequence[Join], profile: str) -> Design:
    """Put the FIFOs of the joins on a stitched design's edges. They have no RTL here."""
    listed = {join.source: join for join in joins if join.depth}
    edges = []
    for edge in design.edges:
        if join := listed.get(edge.source):
            name = f"{edge.source}_fifo".replace(".", "_")
            fifo = Fifo(name=name, module="", profile=profile, depth=join.depth, place=join.place)
            edge = replace(edge, fifos=(fifo,))
        edges.append(edge)
    return replace(design, edges=tuple(edges), top_file="", profile=profile)


class Stitcher:
    """Learns the parts' pins, and then adds their top to the sources, as the file `path`."""

    def __init__(self, sources: Sources, top: str, parts: Sequence[Part], path: Path) -> None:
        self._sources, self._top, self._parts, self._path = sources, top, parts, path
        if top in sources.definitions:
            raise DesignError(
                code="duplicate-module",
                place=top,
                cause="A source file already defines a module with the name of the top.",
                remedy="Leave that file out, or give the design another name.",
            )
        lines = [f"module {top};", *(_instance(part, {}) for part in parts), "endmodule"]
        sources.change({path: "\n".join(lines)})
        sources.require_parsed([path])
        found = [each for each in members(sources.outline(top).body) if hasattr(each, "body")]
        self.ports: dict[str, list[Port]] = {each.name: ports_of(each) for each in found}
        if missing := [part for part in parts if part.name not in self.ports]:
            raise missing_modules(sources, {part.module: [part.name] for part in missing}, top)

    def streams(self, options: ParserOptions) -> dict[End, Stream]:
        conventions = self._sources.conventions
        return {
            End(part.name, stream.name): stream
            for part in self._parts
            for stream in find_streams(
                part.module,
                self.ports[part.name],
                options.streams.get(part.module, {}),
                conventions,
            )
            if stream.name not in conventions.control_streams
        }

    def stitch(self, joins: Sequence[Join], options: ParserOptions) -> None:
        """A stream on no join is never the one that waits: always valid, or always ready."""
        streams = self.streams(options)
        _check_ends(joins, streams)
        joined = [end.node for join in joins for end in (join.source, join.target)]
        parts = [part for part in self._parts if part.name in joined]
        wires = {
            (part.name, port.pin.name): f"n{i}_{j}"
            for i, part in enumerate(parts)
            for j, port in enumerate(self.ports[part.name])
        }
        header = ["input clk", "input clk2x", "input rst"]
        body = [
            f"wire [{port.pin.width_bits - 1}:0] {wires[part.name, port.pin.name]};"
            for part in parts
            for port in self.ports[part.name]
        ]

        def signals(end: End, other: End) -> dict[str, tuple[str, int]]:
            """Return the expression and the width of each of a stream's roles."""
            if end.node is None:
                inward = not streams[other].is_input
                found = {r: (f"{end}_t{r}", n) for r, (_, n) in signals(other, end).items()}
                for role, (name, width) in found.items():
                    direction = "input" if (role == "ready") == inward else "output"
                    header.append(f"{direction} [{width - 1}:0] {name}")
                return found
            return _roles(streams[end], {p: w for (n, p), w in wires.items() if n == end.node})

        driven = set()
        for join in joins:
            given, taken = signals(join.source, join.target), signals(join.target, join.source)
            _check_widths(join, given, taken)
            body.append(f"assign {given['ready'][0]} = {taken.pop('ready')[0]};")
            for role, (name, _) in taken.items():
                absent = "'1" if role in ("keep", "strb") else "'0"
                body.append(f"assign {name} = {given[role][0] if role in given else absent};")
            for end in (join.source, join.target):
                if stream := streams.get(end):
                    pins = [stream.valid.pin, stream.ready.pin, *(f.pin for f in stream.fields)]
                    driven |= {(end.node, pin) for pin in pins}
        on_joins = {end for join in joins for end in (join.source, join.target)}
        for end, stream in streams.items():
            if end not in on_joins and end.node in joined and end.node is not None:
                pin, bit = stream.valid if stream.is_input else stream.ready
                body.append(f"assign {wires[end.node, pin]}[{bit}] = 1'b1;")
                driven.add((end.node, pin))
        for part in parts:
            idle = memory_mapped_pins(self.ports[part.name])
            pins_of = [port.pin for port in self.ports[part.name]]
            for each in (p for p in pins_of if p.is_input and (part.name, p.name) not in driven):
                value = (
                    "'0"
                    if each.name in idle
                    else _control(each.name, each.width_bits, self._sources.conventions.run_pins)
                )
                if value is None:  # not known, unless the user ties it
                    value = f"{part.name}_{each.name}"
                    header.append(f"input [{each.width_bits - 1}:0] \\{value} ")
                    value = f"\\{value} "
                body.append(f"assign {wires[part.name, each.name]} = {value};")
            body.append(_instance(part, {p.name: wires[part.name, p.name] for p in pins_of}))
        lines = [f"module {self._top} ({', '.join(header)});", *body, "endmodule"]
        self._sources.change({self._path: "\n".join(lines)})


def _control(pin: str, width_bits: int, high: Sequence[str]) -> str | None:
    if width_bits != 1:
        return None
    if reset := reset_by_name(pin):
        return _RESETS[reset]
    if is_clock_name(pin):
        return "clk2x" if "2x" in pin.lower() else "clk"
    return "1'b1" if pin in high else None


def _roles(stream: Stream, wires: Mapping[str, str]) -> dict[str, tuple[str, int]]:
    slices: dict[str, list[tuple[str, int]]] = {
        role: [(f"{wires[bit.pin]}[{bit.bit}]", 1)]
        for role, bit in (("valid", stream.valid), ("ready", stream.ready))
    }
    for each in stream.fields:
        named = [m[1] or m[2] for m in spellings.SIDE_BAND.finditer(each.pin.lower())]
        role = named[-1] if named and each.kind not in ("data", "first") else each.kind
        text = f"{wires[each.pin]}[{each.lsb} +: {each.width_bits}]"
        slices.setdefault(role, []).insert(0, (text, each.width_bits))
    return {
        role: (f"{{{', '.join(text for text, _ in parts)}}}", sum(width for _, width in parts))
        for role, parts in slices.items()
    }


def _check_ends(joins: Sequence[Join], streams: Mapping[End, Stream]) -> None:
    seen = set()
    for join in joins:
        for end, is_input in ((join.source, False), (join.target, True)):
            side = "input" if is_input else "output"
            fitting = [e for e, stream in streams.items() if stream.is_input == is_input]
            if end in seen:
                cause, remedy = (
                    f"{end} is connected twice.",
                    "A stream has one writer and one reader.",
                )
            elif join.source.node is None and join.target.node is None:
                cause, remedy = "Neither end is a node's.", "Write an end as node.port."
            elif end.node is not None and end not in fitting:
                near = [e for e in fitting if e.node == end.node] or fitting[:8]
                cause = f"There is no {side} stream {end}."
                remedy = f"Choose from {', '.join(map(str, near))}."
            else:
                seen.add(end)
                continue
            raise DesignError(code="bad-connection", place=join.place, cause=cause, remedy=remedy)


def _check_widths(
    join: Join, given: Mapping[str, tuple[str, int]], taken: Mapping[str, tuple[str, int]]
) -> None:
    sent, wanted = (roles.get("data", ("", 0))[1] for roles in (given, taken))
    if sent != wanted:
        raise DesignError(
            code="width-mismatch",
            place=join.place,
            cause=f"{join.source} sends {sent} bits per word, but {join.target} takes {wanted}.",
            remedy="Match the widths, or put a width converter between them as a node.",
        )
