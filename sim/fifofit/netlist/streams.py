"""Groups a module's pins into valid/ready streams, by their names."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from fifofit.design import Design, Edge, Field, Pin, PinBit, Stream
from fifofit.errors import DesignError
from fifofit.netlist.nets import Port
from fifofit.options import StreamPins

_VALID = re.compile(r"t?valid|vld|(?<![a-z])val(?![a-z])")
_READY = re.compile(r"t?ready|rdy")
_PAYLOAD = re.compile(r"t?(data|last|keep|strb|user|dest)|(?<![a-z])t?id$|dat|bits|payload|msg")
_DIRECTIONS = {"i", "o", "in", "out"}
# HLS names the two ends of a FIFO after its flags: (valid, ready, data) for each direction.
_HLS = {True: ("_empty_n", "_read", "_dout"), False: ("_write", "_full_n", "_din")}
# The start and the end of a call of an HLS process are handshakes too: valid, and ready.
CONTROL_STREAMS = {"ap_start": "ap_ready", "ap_done": "ap_continue"}
_MEMORY_MAPPED = re.compile(
    r"(aw|ar|w|r|b)_?(valid|ready|addr|prot|data|strb|resp|id|len|size|burst|last|lock|cache|qos"
    r"|region|user)(_[io])?"
)


def memory_mapped_pins(ports: Sequence[Port]) -> set[str]:
    """Return the pins of AXI and AXI-Lite ports, which have valid and ready but are no streams."""
    names = {port.pin.name: port.pin.name.lower() for port in ports}
    address = (re.fullmatch(r"(.*?)a[wr]_?addr(_[io])?", name) for name in names.values())
    prefixes = {match[1] for match in address if match}
    return {
        pin
        for pin, name in names.items()
        if any(name.startswith(p) and _MEMORY_MAPPED.fullmatch(name[len(p) :]) for p in prefixes)
    }


def _stem(name: str, role: re.Pattern[str]) -> tuple[str, ...] | None:
    """Return the words of a pin's name around the one that tells its role."""
    match = list(role.finditer(name.lower()))[-1:]
    if not match:
        return None
    return _words(f"{name[: match[0].start()]}_{name[match[0].end() :]}")


def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(r"[_.]", name) if word)


def _key(words: Sequence[str], loose: bool = False) -> tuple[str, ...]:
    """Return words for comparing. Loosely, a word that gives a pin's direction is dropped."""
    lowered = [word.lower() for word in words]
    for end in (-1, 0) if loose else ():
        if lowered and lowered[end] in _DIRECTIONS:
            del lowered[end]
            break
    return tuple(lowered)


def _kind(name: str) -> Literal["data", "last", "keep", "side"]:
    role = [match[0] for match in _PAYLOAD.finditer(name.lower())][-1:]
    word = role[0].removeprefix("t") if role else "data"
    if word == "last":
        return "last"
    if word in ("keep", "strb"):
        return "keep"
    return "side" if word in ("user", "dest", "id") else "data"


def _handshakes(ports: Sequence[Port]) -> Iterator[tuple[tuple[str, ...], bool, Port, Port]]:
    """Yield each stream's stem, whether it was matched loosely, its valid and its ready."""
    valids = [(s, p) for p in ports if (s := _stem(p.pin.name, _VALID)) is not None]
    readies = [(s, p) for p in ports if (s := _stem(p.pin.name, _READY)) is not None]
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
        for role in (_VALID, _READY)
    )
    return any(
        valids[valid] == readies[ready] and (valid in outputs or ready in outputs)
        for valid, ready in itertools.product(valids, readies)
    )


def _belongs(port: Port, stem: tuple[str, ...], loose: bool) -> int:
    """Score how surely a pin is payload of the stream with this stem; 0 for not at all."""
    key = _key(stem, loose)
    around = _stem(port.pin.name, _PAYLOAD)
    if around is not None and _key(around, loose) == key:
        return 1000
    words = _key(_words(port.pin.name), loose)
    is_control = re.search(r"clk|clock|rst|reset", port.pin.name.lower())
    return len(key) if key and words[: len(key)] == key and not is_control else 0


def _lanes(name: str, valid: Port, ready: Port, payload: Sequence[Port]) -> Iterator[Stream]:
    """Yield one stream, or one per bit where valid and ready are vectors."""
    count = valid.pin.width_bits
    ordered = sorted(payload, key=lambda port: _kind(port.pin.name) != "data")
    for index in range(count):
        lane = count - 1 - index if valid.ascending else index
        fields = []
        for pin in (port.pin for port in ordered):
            width, shared = divmod(pin.width_bits, count)
            lsb, width = (0, pin.width_bits) if shared else (lane * width, width)
            fields.append(Field(pin=pin.name, lsb=lsb, width_bits=width, kind=_kind(pin.name)))
        yield Stream(
            name=name if count == 1 else f"{name}[{index}]",
            is_input=valid.pin.is_input,
            valid=PinBit(valid.pin.name, lane),
            ready=PinBit(ready.pin.name, lane),
            fields=tuple(fields),
        )


def _hls_streams(ports: Mapping[str, Port]) -> dict[str, StreamPins]:
    found = {}
    for name in ports:
        for is_input, (valid, ready, data) in _HLS.items():
            stem = name.removesuffix(valid)
            if stem != name and stem + ready in ports and ports[name].pin.is_input == is_input:
                payload = [stem + data] if stem + data in ports else []
                found[stem] = StreamPins(valid=name, ready=stem + ready, data=payload)
    if found or "ap_continue" in ports:  # a process of a dataflow region
        for valid, ready in CONTROL_STREAMS.items():
            if {valid, ready} <= ports.keys():
                found[valid] = StreamPins(valid=valid, ready=ready)
    return found


def find_streams(
    module: str, ports: Sequence[Port], named: Mapping[str, StreamPins]
) -> list[Stream]:
    """Return a module's streams: the `named` ones, and those that the other pins' names tell."""
    by_name = {port.pin.name: port for port in ports}
    taken = memory_mapped_pins(ports)
    streams: list[Stream] = []
    for name, pins in (named or _hls_streams(by_name)).items():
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
    rest = [port for port in ports if port.pin.name not in taken]
    pairs = list(_handshakes(rest))
    taken.update(port.pin.name for *_, valid, ready in pairs for port in (valid, ready))
    payloads: list[list[Port]] = [[] for _ in pairs]
    for port in rest if pairs else ():
        scores = [
            _belongs(port, stem, loose) * (valid.pin.is_input == port.pin.is_input)
            for stem, loose, valid, _ in pairs
        ]
        if port.pin.name not in taken and max(scores):
            payloads[scores.index(max(scores))].append(port)
    loose_stems = [_key(stem, loose) for stem, loose, *_ in pairs]
    for (stem, loose, valid, ready), payload in zip(pairs, payloads, strict=True):
        key = _key(stem, loose)
        if loose and loose_stems.count(key) == 1:
            stem = tuple(word for word in stem if word.lower() in key)
        name = "_".join(stem) or ("in" if valid.pin.is_input else "out")
        streams += _lanes(name, valid, ready, payload)
    return sorted(streams, key=lambda stream: (not stream.is_input, stream.name))


def with_dataless_edges_flagged(design: Design) -> Design:
    """Warn of each edge on which no data was found, and let none of them cost nothing."""

    def is_dataless(edge: Edge) -> bool:
        kinds = {part.kind for part in design.stream(edge.source).fields}
        return not edge.is_control and "data" not in kinds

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
