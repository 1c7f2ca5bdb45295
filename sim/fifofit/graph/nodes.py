"""Makes Nodes of instances and of glue, and joins them by their signals."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pyslang.ast import SymbolKind

from fifofit.graph.controls import reset_by_name
from fifofit.graph.nets import Nets
from fifofit.graph.pieces import Contents, Pieces
from fifofit.graph.scopes import Origin, Scope
from fifofit.graph.settings import Reach, owner_of, path_of, worth_opening
from fifofit.hdl.parameters import overridden_parameters, value_text
from fifofit.hdl.ports import interfaces_at, members, ports_of
from fifofit.hdl.sources import Sources
from fifofit.model.design import Drive, Interface, Node, Pin, PinBit, Signal, Stream, Synchroniser

_CONTROL_BITS = 16
_Origins = dict[PinBit, Origin]  # of a node's signals


@dataclass
class Streaming:
    """What the top's edges make of its nets."""

    streams: dict[str, list[Stream]] = field(default_factory=dict)  # by node
    # Payload bits that no edge carries: constants, and signals.
    uncarried: dict[Origin, Drive] = field(default_factory=dict)
    taps: dict[Origin, str] = field(default_factory=dict)  # the nets of edges that are modelled
    wires: dict[tuple[str | None, str], str] = field(default_factory=dict)  # by their two nodes
    port_bits: set[PinBit] = field(
        default_factory=set
    )  # of the top's streams that its glue has not


class NodeMaker:
    """A node is made only once it is asked for, as most glue reaches no other node."""

    def __init__(
        self,
        sources: Sources,
        pieces: Pieces,
        top: Scope,
        streaming: Streaming,
        settings: Iterable[Any],
        reach: Reach,
        as_written: Sequence[str],
    ) -> None:
        self._sources, self._pieces, self._top = sources, pieces, top
        self._streaming, self._reach, self._as_written = streaming, reach, as_written
        self._forced = list(settings)  # the parameters that a defparam sets, or stands for
        self._makers: dict[str, Callable[[], Node]] = {}
        self._drives_in: dict[str, dict[str, str]] = {}
        self.nodes: dict[str, Node] = {}
        self.synchronisers: dict[str, tuple[Synchroniser, str]] = {}  # each with its description
        self._enter(top)
        self._makers[top.glue] = self._top_glue

    def _enter(self, scope: Scope) -> None:
        overrides = (
            m.target for m in members(scope.instance.body) if m.kind == SymbolKind.DefParam
        )
        self._forced += [target for target in overrides if target is not None]
        for part in scope.nets.instances:
            self._makers[scope.node_name(part)] = functools.partial(self._instance, scope, part)

    def make(self, names: Iterable[str]) -> None:
        """Add these to `nodes`, with all whose signals reach them."""
        todo = list(names)[::-1]
        while todo:
            if (name := todo.pop()) not in self.nodes:
                node = self.nodes[name] = self._makers[name]()
                todo += [each.node for each in node.signals if each.node and not each.tap]
                todo += [s.node for s, _ in self.synchronisers.values() if s.node not in self.nodes]

    def core(
        self, part: str, chain: Sequence[Any], streams: Sequence[Stream], *, or_model: bool
    ) -> Node | None:
        """Return the last of a FIFO's wrappers, to run alone, or None where it has no RTL."""
        core = chain[-1]
        contents = self._pieces.survey(core) if core.kind == SymbolKind.Instance else None
        if not contents or contents.missing:
            return None
        if not or_model and any(map(self._sources.is_model, contents.modules)):
            return None
        module = core.definition.name
        # Generated wrappers are many and alike, so the first of them stands for the rest.
        if len(chain) == 1 or module not in self._drives_in:
            scope = self._top
            for outer, inner in itertools.pairwise(chain):
                drives = self._controls(scope, part)
                scope = Scope(self._sources, outer, Nets(outer), scope.node_name(part), drives)
                part = scope.nets.name_of(inner)
            self._drives_in[module] = self._controls(scope, part)
        streamed, pins = _streamed(streams), []
        for pin in (port.pin for port in ports_of(core)):
            outside = self._drives_in[module].get(pin.name, "").ljust(pin.width_bits, Drive.ZERO)
            bits = _bits(pin) if pin.is_input else ()
            own = (Drive.STREAM if bit in streamed else outside[bit.bit] for bit in bits)
            pins.append(replace(pin, drive="".join(own)))
        return replace(self._node(module, core, contents, pins, streams, {}), place="")

    def alone(self, name: str, instance: Any, pins: Sequence[Pin]) -> Node:
        """Return any instance as a node without streams."""
        return self._node(name, instance, self._pieces.survey(instance), pins, [], {})

    def _instance(self, scope: Scope, part: str) -> Node:
        name, instance = scope.node_name(part), scope.nets.instances[part]
        streams = self._streaming.streams.get(name, [])
        pins, signals = self._pins(scope, part, streams)
        is_pumped = any(pin.drive == Drive.DOUBLE_CLOCK for pin in pins)
        if is_pumped or not worth_opening(instance, self._top.instance, self._reach):
            return self._node(name, instance, self._pieces.survey(instance), pins, streams, signals)
        drives = {pin.name: pin.drive for pin in pins if pin.is_input}
        self._enter(inner := Scope(self._sources, instance, Nets(instance), name, drives))
        inner.origins = {pin.name: pin.origin for pin in pins if Drive.OTHER in pin.drive}
        return self._glue(inner, pins, signals)

    def _top_glue(self) -> Node:
        scope, pins, signals = self._top, [], _Origins()
        streamed = _streamed(self._streaming.streams.get(scope.glue, []))
        for pin in (port.pin for port in scope.nets.ports):
            drive = scope.drives.get(pin.name, "")
            for bit in _bits(pin) if pin.is_input and not drive else ():
                drive += Drive.STREAM if bit in streamed else Drive.SIGNAL
                if bit not in streamed:
                    signals[bit] = scope.glue, bit
            pins.append(replace(pin, drive=drive, origin=f"the top's input {pin.name}"))
        return self._glue(scope, pins, signals)

    def _glue(self, scope: Scope, pins: list[Pin], signals: _Origins) -> Node:
        for part, ports in scope.nets.instance_ports.items():
            name = scope.node_name(part)
            for pin in (p.pin for p in ports if p.in_interface or p.connection is not None):
                inner = replace(pin, name=f"{part}.{pin.name}", is_inner=True, is_input=False)
                if not pin.is_input:
                    drive, origin = Drive.SIGNAL * pin.width_bits, f"{name}.{pin.name}"
                    inner = replace(inner, is_input=True, drive=drive, origin=origin)
                    for target, source in zip(_bits(inner), _bits(pin), strict=True):
                        signals[target] = name, source
                pins.append(inner)
        contents = self._pieces.survey(scope.instance, as_glue=True)
        streams = self._streaming.streams.get(scope.glue, [])
        return self._node(scope.glue, scope.instance, contents, pins, streams, signals)

    def _pins(
        self, scope: Scope, part: str, streams: Sequence[Stream]
    ) -> tuple[list[Pin], _Origins]:
        name, streamed = scope.node_name(part), _streamed(streams)
        pins, signals = [], _Origins()
        for pin in (port.pin for port in scope.nets.instance_ports[part]):
            drives, origin = [], ""
            for bit in _bits(pin) if pin.is_input else ():
                if bit in streamed:
                    drive = self._streaming.uncarried.get((name, bit), Drive.STREAM)
                else:
                    drive = self._drive(scope, part, pin, bit)
                if drive == Drive.SIGNAL:
                    signals[bit] = scope.origin(part, bit)
                if drive in (Drive.SIGNAL, Drive.OTHER) and not origin:
                    origin = scope.describe(scope.source(part, bit))
                drives.append(drive)
            pins.append(replace(pin, drive="".join(drives), origin=origin))
        return pins, signals

    def _controls(self, scope: Scope, part: str) -> dict[str, str]:
        """Return the drives of an instance's inputs, taking the wide ones for signals unseen."""
        pins = (port.pin for port in scope.nets.instance_ports[part] if port.pin.is_input)
        return {
            pin.name: "".join(self._drive(scope, part, pin, bit) for bit in _bits(pin))
            if pin.width_bits <= _CONTROL_BITS
            else Drive.SIGNAL * pin.width_bits
            for pin in pins
        }

    def is_reset_by_logic(self, part: str) -> bool:
        """Whether an instance of the top has a reset that is more than the top's own."""
        pins = (port.pin for port in self._top.nets.instance_ports[part] if port.pin.is_input)
        resets = (pin for pin in pins if pin.width_bits == 1 and reset_by_name(pin.name))
        return any(
            self._drive(self._top, part, p, PinBit(p.name, 0)) == Drive.SIGNAL for p in resets
        )

    def _drive(self, scope: Scope, part: str, pin: Pin, bit: PinBit) -> Drive:
        """What follows from the reset alone is taken for it, which the slices then check."""
        drive = scope.drive(feed := scope.source(part, bit))
        if drive != Drive.SIGNAL or pin.width_bits != 1 or not scope.follows_reset_alone(feed):
            return drive
        node, source = scope.origin(part, bit)
        guess = Synchroniser(node or "", source, reset_by_name(pin.name) == Drive.RESET_LOW)
        if guess.name in self._as_written:
            return drive
        guess = guess._replace(is_low=guess.is_low != (guess.inverse_name in self._as_written))
        found, _ = self.synchronisers.setdefault(guess.name, (guess, scope.describe(feed)))
        return Drive.RESET_LOW if found.is_low else Drive.RESET_HIGH

    def _signals(self, name: str, origins: Mapping[PinBit, Origin]) -> Iterator[Signal]:
        streaming = self._streaming

        def kind(item: tuple[int, tuple[PinBit, Origin]]) -> tuple[str | None, str, object]:
            place, (target, (node, source)) = item
            node = None if node == self._top.glue and source in streaming.port_bits else node
            tap = streaming.taps.get((node, source)) or streaming.wires.get((node, name), "")
            return node, tap, (target.pin, target.bit - place, source.pin, source.bit - place)

        for (node, tap, _), group in itertools.groupby(enumerate(origins.items()), kind):
            (_, (target, (_, source))), *rest = group
            yield Signal(target=target, width_bits=1 + len(rest), node=node, source=source, tap=tap)

    def _node(
        self,
        name: str,
        instance: Any,
        contents: Contents,
        pins: Sequence[Pin],
        streams: Sequence[Stream],
        signals: _Origins,
    ) -> Node:
        place = self._sources.place(instance.location)
        interfaces = interfaces_of(instance)
        overrides = self._overrides(instance, contents)
        parameters = overridden_parameters(instance)
        parameters |= {name: overrides.pop(name) for name in list(overrides) if "." not in name}
        mentions = f"{parameters}{[each.parameters for each in interfaces]}"
        inside = (c for c in self._sources.complaints if c.module in contents.modules)
        return Node(
            name=name,
            module=instance.definition.name,
            parameters=parameters,
            pins=tuple(pins),
            streams=tuple(sorted(streams, key=lambda stream: (not stream.is_input, stream.name))),
            files=self._pieces.files(contents, mentions),
            interfaces=interfaces,
            memories=tuple(contents.loads),
            signals=tuple(self._signals(name, signals)),
            overrides=overrides,
            black_boxes=tuple(contents.black_boxes),
            is_glue=contents.is_glue,
            place=place,
            complaint=next((f"{c.place}: {c.message}" for c in inside), ""),
        )

    def _overrides(self, instance: Any, contents: Contents) -> dict[str, str]:
        """Return the forced parameters below an instance. Glue has only its own and its stubs'."""

        def is_inside(owner: Any) -> bool:
            if owner == instance or owner == self._top.instance:
                return bool(owner == instance)
            return owner_of(owner) == instance if contents.is_glue else is_inside(owner_of(owner))

        inside = (each for each in self._forced if is_inside(owner_of(each)))
        return {path_of(each, instance): value_text(each.value) for each in inside}


def interfaces_of(instance: Any) -> tuple[Interface, ...]:
    return tuple(
        Interface(
            port=port.name,
            module=first.definition.name,
            parameters=overridden_parameters(first),
            own_ports=tuple(each.name for each in first.body.portList),
            ranges=tuple((each.left, each.right) for each in port.declaredRange or ()),
        )
        for port in instance.body.portList
        for first in list(interfaces_at(port).values())[:1]
    )


def _bits(pin: Pin) -> Sequence[PinBit]:
    return _numbered(pin.name, pin.width_bits)


@functools.cache
def _numbered(pin: str, width_bits: int) -> Sequence[PinBit]:
    return [PinBit(pin, bit) for bit in range(width_bits)]


def _streamed(streams: Sequence[Stream]) -> set[PinBit]:
    """Return the input bits that streams feed."""
    return {
        bit
        for s in streams
        for bit in (*s.twins, *([s.valid, *s.payload] if s.is_input else [s.ready]))
    }
