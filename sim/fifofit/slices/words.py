"""Arithmetic on vectors of bits of any width, as the operations of a Program."""

import itertools
from collections.abc import Iterable, Iterator

from fifofit.slices.program import WORD_BITS, Code, Op

Ref = tuple[int, int]  # a slot, and a bit of it
LOW: Ref = (-1, 0)
HIGH: Ref = (-1, 1)
Vector = list[Ref]  # least significant first
_LIMB_BITS = 32


class Unsupported(Exception):
    """The logic is not a function of one clock's edges that a Program can hold."""


class TooLarge(Unsupported):
    """It is past a limit of time or size."""


def mask_of(width: int) -> int:
    return (1 << width) - 1


def resized(vector: Vector, width: int, *, signed: bool = False) -> Vector:
    return (vector + [vector[-1] if signed and vector else LOW] * (width - len(vector)))[:width]


def pieces(vector: Vector, width: int = WORD_BITS) -> list[Vector]:
    return [vector[first : first + width] for first in range(0, len(vector), width)]


def _runs(vector: Vector) -> Iterator[tuple[int, int, int, int, bool]]:
    """Yield each stretch from one slot: its place, width, slot and first bit, and if it repeats."""
    at = 0
    while at < len(vector):
        (slot, bit), end = vector[at], at + 1
        repeats = vector[end : end + 1] == [(slot, bit)]
        while end < len(vector) and vector[end] == (slot, bit if repeats else bit + end - at):
            end += 1
        if slot >= 0:
            yield at, end - at, slot, bit, repeats
        at = end


class Words:
    """Collects operations. One that was made before is not made again."""

    def __init__(self, slots: list[int]) -> None:
        self.slots = slots  # their values at power-on
        self.ops: dict[int, Op] = {}  # by target, each after those that it reads
        self._made: dict[tuple[int, ...], int] = {}
        self._gathered: dict[tuple[Ref, ...], int] = {}

    def constant(self, value: int) -> int:
        if (value,) not in self._made:
            self._made[value,] = len(self.slots)
            self.slots.append(value)
        return self._made[value,]

    def op(self, code: Code, a: int, b: int, c: int, mask: int) -> int:
        key = (code.value, a, b, c, mask)
        if key not in self._made:
            target = self._made[key] = len(self.slots)
            self.slots.append(0)
            self.ops[target] = Op(code.value, target, a, b, c, mask)
        return self._made[key]

    def gather(self, vector: Vector) -> int:
        """Return a slot that holds at most 64 bits."""
        key = tuple(vector)
        if key not in self._gathered:
            held = empty = self.constant(0)
            if ones := sum(1 << at for at, ref in enumerate(vector) if ref == HIGH):
                held = self.constant(ones)
            for at, width, slot, bit, repeats in _runs(vector):
                mask, source = mask_of(width) << at, self.ops.get(slot)
                if repeats:
                    held = self.op(Code.SPREAD, held, slot, bit, mask)
                elif held == empty and at == bit and source and source.mask == mask:
                    held = slot
                else:
                    held = self.op(Code.FIELD, held, slot, (at - bit) % WORD_BITS, mask)
            self._gathered[key] = held
        return self._gathered[key]

    def apply(self, code: Code, a: Vector, b: Vector, width: int, c: int = 0) -> Vector:
        if max(len(a), len(b), width) > WORD_BITS:
            raise Unsupported(f"it has a {code.name.lower()} of over {WORD_BITS} bits")
        slot = self.op(code, self.gather(a), self.gather(b), c, mask_of(width))
        return [(slot, bit) for bit in range(width)]

    def bitwise(self, code: Code, a: Vector, b: Vector, c: int = 0) -> Vector:
        pairs = zip(pieces(a), pieces(b), strict=True)
        return [ref for x, y in pairs for ref in self.apply(code, x, y, len(x), c)]

    def invert(self, a: Vector) -> Vector:
        return self.bitwise(Code.XNOR, a, [LOW] * len(a))

    def choose(self, select: Ref, low: Vector, high: Vector) -> Vector:
        if low == high or select in (LOW, HIGH):
            return high if select == HIGH else low
        return self.bitwise(Code.CHOOSE, low, high, self.gather([select]))

    def any(self, a: Vector) -> Ref:
        a = [ref for ref in dict.fromkeys(a) if ref != LOW]
        while len(a) > 1:
            a = [self.apply(Code.UNEQUAL, piece, [], 1)[0] for piece in pieces(a)]
        return a[0] if a else LOW

    def parity(self, a: Vector) -> Ref:
        while len(a) > 1:
            a = [self.apply(Code.PARITY, piece, [], 1)[0] for piece in pieces(a)]
        return a[0] if a else LOW

    def equal(self, a: Vector, b: Vector) -> Ref:
        if len(a) <= WORD_BITS:
            return self.apply(Code.EQUAL, a, b, 1)[0]
        each = list(map(self.equal, pieces(a), pieces(b)))
        return self.equal(each, [HIGH] * len(each))

    def less(self, a: Vector, b: Vector, *, or_equal: bool, signed: bool) -> Ref:
        if signed:  # swapping the signs orders the two as unsigned numbers
            a, b = [*a[:-1], b[-1]], [*b[:-1], a[-1]]
        (x, y), *higher = zip(pieces(a), pieces(b), strict=True)
        result = self.apply(Code.AT_MOST if or_equal else Code.LESS, x, y, 1)
        for x, y in higher:
            result = self.choose(self.equal(x, y), self.apply(Code.LESS, x, y, 1), result)
        return result[0]

    def add(self, a: Vector, b: Vector, code: Code = Code.ADD) -> Vector:
        """Add or subtract."""
        if len(a) <= WORD_BITS:
            return self.apply(code, a, b, len(a))
        result, carry = Vector(), [LOW]
        for x, y in zip(pieces(a, _LIMB_BITS), pieces(b, _LIMB_BITS), strict=True):
            limb = self.apply(code, self.apply(code, x, y, len(x) + 1), carry, len(x) + 1)
            result, carry = result + limb[:-1], limb[-1:]
        return result

    def multiply(self, a: Vector, b: Vector) -> Vector:
        """Return as many low bits of the product as `a` has."""
        if len(a) <= WORD_BITS:
            return self.apply(Code.MULTIPLY, a, b, len(a))
        total = [LOW] * len(a)
        limbs = (enumerate(pieces(each, _LIMB_BITS)) for each in (a, b))
        for (i, x), (j, y) in itertools.product(*limbs):
            if (at := (i + j) * _LIMB_BITS) < len(a) and {*x} != {LOW} != {*y}:
                part = resized(self.apply(Code.MULTIPLY, x, y, WORD_BITS), len(a) - at)
                total[at:] = self.add(total[at:], part)
        return total

    def negate(self, a: Vector) -> Vector:
        return self.add([LOW] * len(a), a, Code.SUBTRACT)

    def divide(self, code: Code, a: Vector, b: Vector, *, signed: bool) -> Vector:
        """Return the quotient, rounded to zero, or the remainder."""
        if not signed:
            return self.apply(code, a, b, len(a))
        x, y = (self.choose(each[-1], each, self.negate(each)) for each in (a, b))
        result = self.apply(code, x, y, len(a))
        negative = self.parity([a[-1], b[-1]]) if code == Code.DIVIDE else a[-1]
        return self.choose(negative, result, self.negate(result))

    def shift_left(self, a: Vector, amount: Vector) -> Vector:
        if max(len(a), len(amount)) <= WORD_BITS:
            return self.apply(Code.SHIFT_LEFT, a, amount, len(a))
        # Shifting the reversed bits right would take an operation for each bit.
        stages = len(a).bit_length()
        for stage, ref in enumerate(amount[:stages]):
            a = self.choose(ref, a, ([LOW] * (1 << stage) + a)[: len(a)])
        return self.choose(self.any(amount[stages:]), a, [LOW] * len(a))

    def shift_right(self, a: Vector, amount: Vector, width: int, fill: Ref) -> Vector:
        if max(len(a), len(amount), width) <= WORD_BITS and fill == LOW:
            return self.apply(Code.SHIFT_RIGHT, a, amount, width)
        stages = len(a).bit_length()
        for stage in reversed(range(min(stages, len(amount)))):
            kept = min(len(a), width + (1 << stage) - 1)  # later stages reach no further
            moved = (a[1 << stage :] + [fill] * kept)[:kept]
            a = self.choose(amount[stage], a[:kept], moved)
        return self.choose(self.any(amount[stages:]), (a + [fill] * width)[:width], [fill] * width)

    def needed(self, roots: Iterable[int]) -> set[int]:
        """Return the slots whose operations the roots depend on."""
        found, todo = set(), list(roots)
        while todo:
            if (slot := todo.pop()) in self.ops and slot not in found:
                found.add(slot)
                op = self.ops[slot]
                todo += (op.a, op.b, op.c) if op.code == Code.CHOOSE else (op.a, op.b)
        return found
