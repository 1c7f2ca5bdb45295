"""What each of Yosys's combinational cells computes."""

from collections.abc import Callable, Sequence

from fifofit.slices.cell import Bit, Cell
from fifofit.slices.cone import BITWISE, CARRYING
from fifofit.slices.program import Code
from fifofit.slices.words import HIGH, LOW, Ref, Unsupported, Vector, Words, resized

_GATES = {"$and": Code.AND, "$or": Code.OR, "$xor": Code.XOR, "$xnor": Code.XNOR}
_Read = Callable[[Sequence[Bit]], Vector]


def compute(words: Words, read: _Read, cell: Cell, bits: Sequence[int]) -> Vector:
    """Return some of a cell's output bits. Only the inputs that those depend on are read."""
    if "A" not in cell.ports:
        raise Unsupported(f"it holds a {cell.type} cell")
    if cell.type in BITWISE:
        a, *b = (read([cell.operand(p, bit) for bit in bits]) for p in "AB" if p in cell.ports)
        if b:
            return words.bitwise(_GATES[cell.type], a, b[0])
        return words.invert(a) if cell.type == "$not" else a
    if cell.type.endswith("mux"):
        return _selection(words, read, cell, bits)
    width = bits[-1] + 1
    if cell.type in CARRYING:
        a, *b = (read([cell.operand(p, i) for i in range(width)]) for p in "AB" if p in cell.ports)
        whole = _carrying(words, cell.type, a, *b)
    else:
        a, *b = (read(cell.ports[port]) for port in "AB" if port in cell.ports)
        whole = _whole(words, cell, a, b[0] if b else [], width)
    return [whole[bit] if bit < len(whole) else LOW for bit in bits]


def _carrying(words: Words, kind: str, a: Vector, b: Vector | None = None) -> Vector:
    if b is None:
        return words.negate(a)
    if kind == "$mul":
        return words.multiply(a, b)
    return words.add(a, b, Code.ADD if kind == "$add" else Code.SUBTRACT)


def _whole(words: Words, cell: Cell, a: Vector, b: Vector, width: int) -> Vector:
    a_signed, b_signed = bool(cell.number("A_SIGNED")), bool(cell.number("B_SIGNED"))
    signed = a_signed and b_signed
    context_bits = max(len(a), len(cell.ports.get("Y", ())))
    match cell.type:
        case "$shl" | "$sshl":
            return words.shift_left(resized(a, width, signed=a_signed), b)
        case "$shr" | "$sshr":
            fill = a[-1] if a_signed and cell.type == "$sshr" else LOW
            return words.shift_right(resized(a, context_bits, signed=a_signed), b, width, fill)
        case "$shift" | "$shiftx":
            a = resized(a, context_bits, signed=a_signed and cell.type == "$shift")
            right = words.shift_right(a, b, width, LOW)
            if not b_signed or b[-1] == LOW:
                return right
            return words.choose(b[-1], right, words.shift_left(a[:width], words.negate(b)))
        case "$div" | "$mod":
            a, b = (resized(each, max(context_bits, len(b)), signed=signed) for each in (a, b))
            code = Code.DIVIDE if cell.type == "$div" else Code.MODULO
            return words.divide(code, a, b, signed=signed)
        case "$pow" if not b_signed or b[-1] == LOW:
            return words.apply(Code.POWER, resized(a, width, signed=a_signed), b, width)
    return [_test(words, cell.type, a, b, signed=signed)]


def _test(words: Words, kind: str, a: Vector, b: Vector, *, signed: bool) -> Ref:
    """Return the result of a cell that answers with one bit."""
    x, y = (resized(each, max(len(a), len(b), 1), signed=signed) for each in (a, b))
    match kind:
        case "$reduce_or" | "$reduce_bool":
            return words.any(a)
        case "$logic_not":
            return words.equal(x, y)
        case "$reduce_and":
            return words.equal(a, [HIGH] * len(a))
        case "$reduce_xor":
            return words.parity(a)
        case "$reduce_xnor":
            return words.parity([*a, HIGH])
        case "$logic_and" | "$logic_or":
            code = Code.AND if kind == "$logic_and" else Code.OR
            return words.bitwise(code, [words.any(a)], [words.any(b)])[0]
        case "$eq" | "$eqx":
            return words.equal(x, y)
        case "$ne" | "$nex":
            return words.invert([words.equal(x, y)])[0]
        case "$lt" | "$le":
            return words.less(x, y, or_equal=kind == "$le", signed=signed)
        case "$gt" | "$ge":
            return words.less(y, x, or_equal=kind == "$ge", signed=signed)
    raise Unsupported(f"it holds a {kind} cell")


def _selection(words: Words, read: _Read, cell: Cell, bits: Sequence[int]) -> Vector:
    ports, width = cell.ports, len(cell.ports["Y"])

    def word(port: str, index: int = 0) -> Vector:
        return read([ports[port][index * width + bit] for bit in bits])

    if cell.type == "$bwmux":
        flips = words.bitwise(Code.AND, words.bitwise(Code.XOR, word("A"), word("B")), word("S"))
        return words.bitwise(Code.XOR, word("A"), flips)
    select = read(ports["S"])
    if cell.type == "$demux":
        spread = read(ports["A"])
        for ref in select:
            gap = [LOW] * len(spread)
            spread = words.choose(ref, spread + gap, gap + spread)
        return [spread[bit] for bit in bits]
    if cell.type == "$bmux":
        level = [word("A", index) for index in range(len(ports["A"]) // width)]
        for ref in select:
            level = [words.choose(ref, *pair) for pair in zip(level[::2], level[1::2], strict=True)]
        return level[0]
    result = word("A")
    for index in reversed(range(len(select))):
        result = words.choose(select[index], result, word("B", index))
    return result
