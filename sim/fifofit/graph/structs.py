"""Takes ports of packed structs apart, so that their members can be a stream's pins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from fifofit.hdl import spellings
from fifofit.hdl.ports import Port
from fifofit.model.design import Pin, PinBit

# The words that tell the two structs of one stream apart, as in `in_req_i` and `in_rsp_o`.
_HALVES = re.compile(
    r"(?<![^_])(req|rsp|resp|fwd|bwd|rev|m2s|s2m|mosi|miso)(?![^_])|_[io]$|^[io]_", re.IGNORECASE
)


def members_of(port: Port, name: str = "") -> list[Port]:
    """Return the innermost members of a struct or an array of them; none for any other port."""
    if port.inner is None or not _holds_struct(port.inner.type):
        return []
    found = _leaves(port.inner.type, name or port.pin.name, 0)
    return [
        Port(
            Pin(name=path, is_input=port.pin.is_input, width_bits=width_bits),
            None,
            part_of=PinBit(port.pin.name, lsb),
        )
        for path, lsb, width_bits in found
    ]


def taken_apart(ports: Sequence[Port]) -> list[Port]:
    """Return ports with each struct as its members, named alike in both halves of a stream."""
    shortened = {}
    for port in (each for each in ports if members_of(each)):
        has_valid = any(spellings.VALID.search(each.pin.name) for each in members_of(port))
        flow = "in" if has_valid == port.pin.is_input else "out"
        shortened[port] = members_of(port, _HALVES.sub("", port.pin.name).strip("_") or flow)
    counts = Counter(each.pin.name for port in ports for each in shortened.get(port, [port]))
    for port, members in shortened.items():
        if any(counts[each.pin.name] > 1 for each in members):
            shortened[port] = members_of(port)
    return [each for port in ports for each in shortened.get(port, [port])]


def _holds_struct(kind: Any) -> bool:
    kind = kind.canonicalType
    if kind.isArray and kind.hasFixedRange:
        return _holds_struct(kind.elementType)
    return bool(kind.isStruct and kind.isIntegral)


def _leaves(kind: Any, path: str, lsb: int) -> Iterator[tuple[str, int, int]]:
    kind = kind.canonicalType
    if not _holds_struct(kind):
        yield path, lsb, kind.bitstreamWidth
    elif kind.isStruct:
        for member in kind:
            yield from _leaves(member.type, f"{path}.{member.name}", lsb + member.bitOffset)
    else:
        bounds, step = kind.fixedRange, kind.elementType.bitstreamWidth
        for index in range(bounds.lower, bounds.upper + 1):
            start = lsb + abs(index - bounds.right) * step
            yield from _leaves(kind.elementType, f"{path}[{index}]", start)
