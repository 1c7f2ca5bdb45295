"""Groups a module's pins into valid/ready streams, by their names."""

import functools
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from fifofit.errors import DesignError
from fifofit.graph.buses import memory_mapped_pins as memory_mapped_pins
from fifofit.graph.structs import members_of, taken_apart
from fifofit.hdl import spellings
from fifofit.hdl.conventions import Conventions
from fifofit.hdl.ports import Port
from fifofit.model.design import Design, Edge, Field, FieldKind, Pin, Stream
from fifofit.model.parser_options import StreamPins

_HEADERS = {"hdr", "header", "frame", "meta", "desc", "cmd", "req", "request", "response"}
# Amaranth's FIFOs. Where words leave, `rdy` is the valid.
_AMARANTH = {
    "w": StreamPins(valid="w_en", ready="w_rdy", data=["w_data"]),
    "r": StreamPins(valid="r_rdy", ready="r_en", data=["r_data"]),
}
_SURELY = 1000  # the score of a pin whose name tells both its stream and its role
_DIRECTIONS = {"i", "o", "in", "out"}
_HALVES = {"m2s", "s2m", "mosi", "miso"}  # the two records of a stream, taken apart


@functools.cache
def _stem(name: str, role: re.Pattern[str]) -> tuple[str, ...] | None:
    """Return the words of a pin's name around the one that tells its role."""
    match = list(role.finditer(name.lower()))[-1:]
    if not match:
        return None
    return _words(f"{name[: match[0].start()]}_{name[match[0].end() :]}")


@functools.cache
def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(r"[_.]", name) if word)


@functools.cache
def _key(words: tuple[str, ...], loose: bool = False) -> tuple[str, ...]:
    """Return words for comparing. Loosely, a word that gives a pin's direction is dropped."""
    lowered = [word.lower() for word in words if not (loose and word.lower() in _HALVES)]
    for end in (-1, 0) if loose else ():
        if lowered and lowered[end] in _DIRECTIONS:
            del lowered[end]
            break
    return tuple(lowered)


@functools.cache
def _kind(name: str) -> FieldKind:
    role = [match[0] for match in spellings.STREAM_PAYLOAD.finditer(name.lower())][-1:]
    word = role[0].removeprefix("t") if role else "data"
    if word == "last" or spellings.AVALON_END.match(word):
        return "last"
    if spellings.AVALON_START.match(word) or spellings.STREAM_FIRST.search(name.lower()):
        return "first"
    if word in ("keep", "strb"):
        return "keep"
    return (
        "side" if word in ("user", "dest", "id") or spellings.ERROR.search(name.lower()) else "data"
    )


def _handshakes(ports: Sequence[Port]) -> Iterator[tuple[tuple[str, ...], bool, Port, Port]]:
    """Yield each stream's stem, whether it was matched loosely, its valid and its ready."""
    valids = [(s, p) for p in ports if (s := _stem(p.pin.name, spellings.STREAM_VALID)) is not None]
    readies = [
        (s, p) for p in ports if (s := _stem(p.pin.name, spellings.STREAM_READY)) is not None
    ]
    for loose in (False, True):
        for stem, valid in list(valids):
            matches = [
                (other, ready)
                for other, ready in readies
                if _key(other, loose) == _key(stem, loose)
                and ready.pin.is_input != valid.pin.is_input
                and ready.pin.width_bits == valid.pin.width_bits
            ]
            if len(matches) == 1:
                valids.remove((stem, valid))
                readies.remove(matches[0])
                yield stem, loose, valid, matches[0][1]


def has_handshake(names: Sequence[str], outputs: Collection[str]) -> bool:
    """Whether pins, of which some may be `outputs`, have a valid and a ready that one drives."""
    ports = [Port(Pin(name=name, is_input=True, width_bits=1), None) for name in names]
    rest = set(names) - memory_mapped_pins(ports)
    valids, readies = (
        {name: _key(stem, loose=True) for name in rest if (stem := _stem(name, role)) is not None}
        for role in (spellings.STREAM_VALID, spellings.STREAM_READY)
    )
    return any(
        valids[valid] == readies[ready] and (valid in outputs or ready in outputs)
        for valid, ready in itertools.product(valids, readies)
    )


def _belongs(port: Port, stem: tuple[str, ...], loose: bool) -> int:
    """Score how surely a pin is payload of the stream with this stem; 0 for not at all."""
    key = _key(stem, loose)
    around = _stem(port.pin.name, spellings.STREAM_PAYLOAD)
    if around is not None and _key(around, loose) == key:
        return _SURELY
    words = _key(_words(port.pin.name), loose)
    is_control = not port.part_of and spellings.CONTROL.search(port.pin.name.lower())
    return len(key) if key and words[: len(key)] == key and not is_control else 0


def _lanes(name: str, valid: Port, ready: Port, payload: Sequence[Port]) -> Iterator[Stream]:
    """Yield one stream, or one per bit where valid and ready are vectors."""
    count = valid.pin.width_bits
    parts = [each for port in payload for each in (_with_framing(port) if count == 1 else [port])]
    is_avalon = any(spellings.AVALON_END.search(port.pin.name.lower()) for port in parts)
    kinds: list[tuple[Port, FieldKind]] = [
        (port, "side" if is_avalon and spellings.AVALON_SIDE.search(text.lower()) else _kind(text))
        for port in parts
        for text in [port.pin.name.rpartition(".")[2] if port.part_of else port.pin.name]
    ]
    kinds.sort(key=lambda each: each[1] != "data")
    for index in range(count):
        lane = count - 1 - index if valid.ascending else index
        fields = []
        for port, kind in kinds:
            width, shared = divmod(port.pin.width_bits, count)
            lsb, width = (0, port.pin.width_bits) if shared else (lane * width, width)
            pin, lsb = port.bit(lsb)
            fields.append(Field(pin=pin, lsb=lsb, width_bits=width, kind=kind))
        yield Stream(
            name=name if count == 1 else f"{name}[{index}]",
            is_input=valid.pin.is_input,
            valid=valid.bit(lane),
            ready=ready.bit(lane),
            fields=tuple(fields),
        )


def _with_framing(port: Port) -> list[Port]:
    """A struct is one field, unless a member of it ends packets."""
    members = members_of(port)
    ends = (m for m in members if _kind(m.pin.name.rpartition(".")[2]) == "last")
    return members if any(each.pin.width_bits == 1 for each in ends) else [port]


def _generated_streams(
    ports: Mapping[str, Port], tied: Collection[str], conventions: Conventions
) -> dict[str, StreamPins]:
    found = {}
    for name in ports:
        for is_input, valid, ready, data in conventions.streams:
            stem = name.removesuffix(valid)
            if not data and (name in tied or stem + ready in tied):
                continue  # a scalar, which is always at hand
            if stem != name and stem + ready in ports and ports[name].pin.is_input == is_input:
                payload = [stem + data] if stem + data in ports else []
                found[stem] = StreamPins(valid=name, ready=stem + ready, data=payload)
    if found or conventions.process_pin in ports:
        for valid, ready in conventions.control_streams.items():
            if {valid, ready} <= ports.keys():
                found[valid] = StreamPins(valid=valid, ready=ready)
    return found


def find_streams(
    module: str,
    ports: Sequence[Port],
    named: Mapping[str, StreamPins],
    conventions: Conventions,
    tied: Collection[str] = (),
) -> list[Stream]:
    """Return a module's streams: the `named` ones, and those that the other pins' names tell."""
    by_name = {port.pin.name: port for port in ports}
    taken = memory_mapped_pins(ports)
    streams: list[Stream] = []
    if not named and all({p.valid, p.ready, *p.data} <= by_name.keys() for p in _AMARANTH.values()):
        named = _AMARANTH
    for name, pins in (named or _generated_streams(by_name, tied, conventions)).items():
        wanted = [pins.valid, pins.ready, *pins.data]
        if unknown := [pin for pin in wanted if pin not in by_name]:
            raise DesignError(
                code="bad-option",
                place=f"streams.{module}.{name}",
                cause=f"Module {module} has no pin {unknown[0]}.",
                remedy=f"Its pins are {', '.join(by_name)}.",
            )
        valid, ready, *payload = (by_name[pin] for pin in wanted)
        streams += _lanes(name, valid, ready, payload)
        taken.update(wanted)
    streams += _by_names([port for port in ports if port.pin.name not in taken], tied)
    taken.update(pin for stream in streams for pin in stream.pins)
    rest = [port for port in ports if port.pin.name not in taken]
    if any(map(members_of, rest)):
        streams += _by_names(taken_apart(rest), tied)
    if spellings.FIFO.search(module) and not named:
        streams = list(_with_stored_fields(streams))
    return sorted(streams, key=lambda stream: (not stream.is_input, stream.name))


def _with_stored_fields(streams: Sequence[Stream]) -> Iterator[Stream]:
    """A FIFO gives only what it was given: a count or a flag that no input has is its status."""

    def told(field: Field) -> str:
        found = (
            each.search(field.pin)
            for each in (spellings.FLAG, spellings.LEVEL, spellings.DATA_SIZE)
        )
        return next((each[1].lower() for each in found if each), "")

    given = {"", *(told(field) for each in streams if each.is_input for field in each.fields)}
    for stream in streams:
        stored = tuple(field for field in stream.fields if told(field) in given)
        yield replace(stream, fields=stored) if any(f.kind == "data" for f in stored) else stream


def _by_names(ports: Sequence[Port], tied: Collection[str]) -> Iterator[Stream]:
    pairs = list(_handshakes(ports))
    taken = {port.pin.name for *_, valid, ready in pairs for port in (valid, ready)}
    payloads: list[list[Port]] = [[] for _ in pairs]
    spare: list[Port] = []
    for port in (each for each in ports if pairs and each.pin.name not in taken):
        scores = [
            _belongs(port, stem, loose) * (valid.pin.is_input == port.pin.is_input)
            for stem, loose, valid, _ in pairs
        ]
        if port.pin.name in tied and max(scores) != _SURELY:
            continue
        (payloads[scores.index(max(scores))] if max(scores) else spare).append(port)
    bare = [(pair, payload) for pair, payload in zip(pairs, payloads, strict=True) if not payload]
    for port in spare if bare else ():
        scores = [_shared_words(port, stem, valid) for (stem, _, valid, _), _ in bare]
        if max(scores) and scores.count(max(scores)) == 1:
            bare[scores.index(max(scores))][1].append(port)
    loose_stems = [_key(stem, loose) for stem, loose, *_ in pairs]
    for (stem, loose, valid, ready), payload in zip(pairs, payloads, strict=True):
        key = _key(stem, loose)
        if loose and loose_stems.count(key) == 1:
            stem = tuple(word for word in stem if word.lower() in key)
        name = "_".join(stem) or ("in" if valid.pin.is_input else "out")
        yield from _lanes(name, valid, ready, payload)


def _shared_words(port: Port, stem: tuple[str, ...], valid: Port) -> int:
    """Score a pin as a field of a header, as `s_ip_ttl` is of the stream `s_udp_hdr`."""
    name, key = port.pin.name.lower(), _key(stem)
    is_other = any(
        role.search(name)
        for role in (spellings.CONTROL, spellings.STREAM_VALID, spellings.STREAM_READY)
    )
    if is_other or port.pin.is_input != valid.pin.is_input or not _HEADERS.intersection(key[1:]):
        return 0
    pairs = zip(_words(name), key, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def unmatched_handshakes(
    ports: Sequence[Port],
    streams: Sequence[Stream],
    conventions: Conventions,
    tied: Collection[str],
) -> list[Stream]:
    """Return each way to make a stream of a valid and a ready that are in none."""
    taken = {*tied, *memory_mapped_pins(ports), *(pin for each in streams for pin in each.pins)}
    rest = [
        p for p in ports if p.pin.name not in taken and not conventions.is_protocol_pin(p.pin.name)
    ]
    valids, readies = (
        [(stem, p) for p in rest if p.pin.width_bits == 1 and (stem := _stem(p.pin.name, role))]
        for role in (spellings.STREAM_VALID, spellings.STREAM_READY)
    )
    handshakes = [port for _, port in (*valids, *readies)]
    found: list[Stream] = []
    for (stem, valid), (_, ready) in itertools.product(valids, readies):
        if valid.pin.is_input != ready.pin.is_input:
            along = (
                p for p in rest if p.pin.is_input == valid.pin.is_input and p not in handshakes
            )
            payload = [port for port in along if _belongs(port, stem, loose=False)]
            found += _lanes("_".join(stem), valid, ready, payload)
    return found


def without_status(stream: Stream) -> Stream:
    """Drop a FIFO's flags and levels, which share a stream's prefix and change while it waits."""
    flags = [
        f
        for f in stream.fields
        if f.kind == "data" and f.width_bits == 1 and spellings.FLAG.search(f.pin)
    ]
    if stream.is_input or not flags:
        return stream
    fields = (f for f in stream.fields if f not in flags and not spellings.LEVEL.search(f.pin))
    return replace(stream, fields=tuple(fields))


def with_dataless_edges_flagged(design: Design) -> Design:
    """Warn of each edge on which no data was found, and let none of them cost nothing."""

    def is_dataless(edge: Edge) -> bool:
        kinds = {part.kind for part in design.stream(edge.source).fields}
        stays_wire = edge.is_fixed and not (edge.as_written or edge.fifos) and edge.width_bits
        return not (edge.is_control or stays_wire) and "data" not in kinds

    names = [edge.name for edge in design.edges if is_dataless(edge)]
    if not names:
        return design
    warning = (
        f"No data pin was found on {', '.join(names)}: none is named like data, or runs from the "
        "writer to the reader. A word there is counted as its side bands, or else as 1 bit, so the "
        "storage may be understated. Name the data pins under `streams` in fifofit.toml."
    )
    edges = (e if e.width_bits or e.is_control else replace(e, width_bits=1) for e in design.edges)
    return replace(design, edges=tuple(edges), warnings=(*design.warnings, warning))
