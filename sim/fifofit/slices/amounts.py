"""Bounds the number on some nets, as a range with a step.

`row * WIDTH +: WIDTH` is a shift by a multiple of WIDTH, so a column of the result comes only from
that column of each row. Else a `tlast` that is stored beside its data would seem to depend on it.
"""

import math
from collections.abc import Mapping, Sequence

from fifofit.slices.cell import Bit, Cell

_MOST_LEVELS, _MOST_BITS = 6, 66  # of the arithmetic that is followed


def values_of(
    bits: Sequence[Bit], drivers: Mapping[Bit, tuple[Cell, int]], *, signed: bool, level: int = 0
) -> range:
    """Return a range that holds every value that the bits can have."""
    bits = ["0" if bit in ("x", "z") else bit for bit in bits]
    if all(isinstance(bit, str) for bit in bits):
        value = int("".join(map(str, bits))[::-1] or "0", 2)
        return _only(value - ((signed and bits[-1:] == ["1"]) << len(bits)))
    whole = range(-signed << len(bits) - 1, 1 << len(bits) - signed)
    exact: range | None = None
    cell = drivers[bits[0]][0] if bits[0] in drivers else None
    if level > _MOST_LEVELS or len(bits) > _MOST_BITS:
        return whole
    if bits[-1] == "0" or bits[-2:-1] == bits[-1:]:  # it is only extended
        exact = values_of(bits[:-1], drivers, signed=bits[-1] != "0", level=level)
    elif isinstance(bits[0], str):
        above = values_of(bits[1:], drivers, signed=signed, level=level)
        exact = _sum(_times(above, 2), _only(int(bits[0])))
    elif cell and cell.ports.get("Y", [])[: len(bits)] == bits:
        exact = _unwrapped(cell, drivers, level + 1)
    return exact if exact and exact[0] in whole and exact[-1] in whole else whole


def _unwrapped(cell: Cell, drivers: Mapping[Bit, tuple[Cell, int]], level: int) -> range | None:
    """Return what a cell would compute if its result were wide enough."""
    if cell.type not in ("$add", "$sub", "$neg", "$not", "$mul"):
        return None
    ports = [port for port in "AB" if port in cell.ports]
    signed = all(cell.number(f"{port}_SIGNED") for port in ports)
    a, *rest = (values_of(cell.ports[p], drivers, signed=signed, level=level) for p in ports)
    if not rest:
        return _sum(_times(a, -1), _only(-(cell.type == "$not")))
    if cell.type != "$mul":
        return _sum(a, _times(rest[0], -1) if cell.type == "$sub" else rest[0])
    factor, other = sorted((a, rest[0]), key=_step)
    return None if _step(factor) else _times(other, factor[0])


def _only(value: int) -> range:
    return range(value, value + 1)


def _step(values: range) -> int:
    return values.step if values[0] != values[-1] else 0


def _sum(a: range, b: range) -> range:
    return range(a[0] + b[0], a[-1] + b[-1] + 1, math.gcd(_step(a), _step(b)) or 1)


def _times(values: range, factor: int) -> range:
    low, high = sorted((values[0] * factor, values[-1] * factor))
    return range(low, high + 1, abs(factor) * values.step or 1)
