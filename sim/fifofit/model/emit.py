"""Writes a cone as one combinational Verilog module, with its state as an input and an output.

The module is a pure function from `i` to `o`, so the kernel owns the state and can store, compare
and tabulate it. Both ports are laid out in 32-bit words:

| Words | `i` | `o` |
|---|---|---|
| 0, 1 | each stream's offer | each stream's answer |
| 2 | bit 0: reset; bit 1: this edge is one of the single-rate clock | zero |
| next | state | next state |
| last | live input payload | wanted output payload |

Nothing of the design's own text is left in it, so equal logic gives equal text.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from fifofit.model.cone import BITWISE, CARRYING, MEMORY, REGISTERS, Bit, Cell, Cone, Netlist

HEADER_BITS = 96
MAX_STATE_BITS = 1 << 20
_RESET, _TICK = 64, 65
_Ref = tuple[str, int] | str  # a bit of a vector, or a constant

# fmt: off
_UNARY = {
    "$not": "~", "$pos": "", "$buf": "", "$neg": "-", "$logic_not": "!", "$reduce_and": "&",
    "$reduce_or": "|", "$reduce_bool": "|", "$reduce_xor": "^", "$reduce_xnor": "~^",
}
_BINARY = {
    "$and": "&", "$or": "|", "$xor": "^", "$xnor": "~^", "$add": "+", "$sub": "-", "$mul": "*",
    "$div": "/", "$mod": "%", "$lt": "<", "$le": "<=", "$gt": ">", "$ge": ">=", "$eq": "==",
    "$ne": "!=", "$eqx": "==", "$nex": "!=", "$logic_and": "&&", "$logic_or": "||",
}
# fmt: on
_LOPSIDED = {"$shl": "<<", "$sshl": "<<", "$shr": ">>", "$sshr": ">>>", "$pow": "**"}


class Unsupported(Exception):
    """The logic is not a function of one clock's edges that this module can write."""


@dataclass(frozen=True)
class Emitted:
    text: str
    state_bits: int
    initial_state: int
    double_clock: bool


def whole_words(bits: int) -> int:
    return -(-bits // 32)


def emit(netlist: Netlist, cone: Cone, din: Sequence[Bit], dout: Sequence[Bit]) -> Emitted:
    return _Writer(netlist, cone).write(din, dout)


class _Writer:
    def __init__(self, netlist: Netlist, cone: Cone) -> None:
        self.netlist = netlist
        self.cells = {cell: sorted(live) for cell, live in cone.cells.items()}
        self.refs: dict[Bit, _Ref] = {"1": "1"}
        self.declarations: list[str] = []
        self.assignments: list[str] = []
        self.next_state: list[str] = []
        self.state_bits = self.initial_state = 0
        clocks = (b for c in self.cells for p in ("CLK", "WR_CLK") for b in c.ports.get(p, ()))
        self.double_clock = netlist.ports["clk2x"][0] in clocks

    def write(self, din: Sequence[Bit], dout: Sequence[Bit]) -> Emitted:
        ports = self.netlist.ports
        self._name(ports["offer"], "i", 0)
        self._name(ports["rst"], "i", _RESET)
        # Every output is named before any is computed, as registers close loops.
        names = {cell: self._declare(cell) for cell in self.cells}
        data_at = HEADER_BITS + 32 * whole_words(self.state_bits)
        self._name(din, "i", data_at)
        for cell, name in names.items():
            if cell.type in REGISTERS:
                self._register(cell)
            elif cell.type == MEMORY:
                self._memory(cell, name)
            else:
                self.assignments.append(f"assign {name} = {self._expression(cell)};")
        padding = ["0"] * (data_at - HEADER_BITS - self.state_bits)
        header = [*ports["answer"], *["0"] * HEADER_BITS][:HEADER_BITS]
        parts = [self._join(header), *self.next_state]
        parts += [self._join([*padding, *dout])] if padding or dout else []
        lines = [
            f"module model (input [{data_at + len(din) - 1}:0] i, "
            f"output [{data_at + len(dout) - 1}:0] o);",
            *self.declarations,
            *self.assignments,
            "assign o = {" + ",\n".join(reversed(parts)) + "};",
            "endmodule\n",
        ]
        return Emitted("\n".join(lines), self.state_bits, self.initial_state, self.double_clock)

    def _name(self, bits: Sequence[Bit], vector: str, first: int) -> None:
        self.refs |= {bit: (vector, first + index) for index, bit in enumerate(bits)}

    def _wire(self, width: int, value: str | None = None) -> str:
        name = f"n{len(self.declarations)}"
        self.declarations.append(f"wire [{width - 1}:0] {name};")
        if value is not None:
            self.assignments.append(f"assign {name} = {value};")
        return name

    def _take_state(self, initial: str) -> int:
        """Add state bits, given least significant first, and return where they are in `i`."""
        first = HEADER_BITS + self.state_bits
        self.initial_state |= int(initial[::-1], 2) << self.state_bits
        self.state_bits += len(initial)
        if self.state_bits > MAX_STATE_BITS:
            raise Unsupported(f"its handshakes depend on more than {MAX_STATE_BITS} bits of state")
        return first

    def _declare(self, cell: Cell) -> str:
        """Name a cell's live outputs. For a memory, return its columns, joined by spaces."""
        live = self.cells[cell]
        every = [bit for port in cell.outputs for bit in cell.ports[port]]
        bits = [every[index] for index in live]
        if self.netlist.contested.intersection(bits):
            raise Unsupported("a net has several drivers")
        if cell.type in REGISTERS:
            initial = "".join("01"[bit in self.netlist.initially_one] for bit in bits)
            self._name(bits, "i", self._take_state(initial))
            return ""
        if cell.type == MEMORY:
            for bit in bits:
                self.refs[bit] = (self._wire(1), 0)
            return " ".join(self._column(cell, column) for column in self._columns(cell))
        if cell.type not in BITWISE and not cell.type.endswith("mux"):
            bits = every[: live[-1] + 1] if cell.type in CARRYING else every
        name = self._wire(len(bits))
        self._name(bits, name, 0)
        return name

    def _join(self, bits: Sequence[Bit]) -> str:
        """Concatenate bits, least significant first. Dead and undefined ones are zero."""
        refs = [self.refs.get(bit, "0") for bit in bits] or ["0"]
        parts = []
        for key, group in itertools.groupby(
            enumerate(refs), lambda r: None if isinstance(r[1], str) else (r[1][0], r[1][1] - r[0])
        ):
            run = [ref for _, ref in group]
            if key is None:
                parts.append(f"{len(run)}'h{int(''.join(map(str, run[::-1])), 2):x}")
            else:
                parts.append(f"{key[0]}[{run[-1][1]}:{run[0][1]}]")
        return parts[0] if len(parts) == 1 else "{" + ", ".join(reversed(parts)) + "}"

    def _operand(self, cell: Cell, port: str, signed: int) -> str:
        bits = cell.ports[port]
        if cell.type in BITWISE:
            return self._join([cell.operand(port, index) for index in self.cells[cell]])
        text = self._join(bits[: self.cells[cell][-1] + 1] if cell.type in CARRYING else bits)
        return f"$signed({text})" if signed else text

    def _expression(self, cell: Cell) -> str:
        a_signed, b_signed = cell.number("A_SIGNED"), cell.number("B_SIGNED")
        if cell.type in _UNARY:
            return f"{_UNARY[cell.type]}{self._operand(cell, 'A', a_signed)}"
        if cell.type in _BINARY:
            a, b = (self._operand(cell, port, a_signed and b_signed) for port in "AB")
            return f"{a} {_BINARY[cell.type]} {b}"
        if cell.type in _LOPSIDED:
            b = self._operand(cell, "B", b_signed and cell.type == "$pow")
            return f"{self._operand(cell, 'A', a_signed)} {_LOPSIDED[cell.type]} {b}"
        if cell.type in ("$shift", "$shiftx"):
            a = self._operand(cell, "A", a_signed and cell.type == "$shift")
            b, is_negative = self._join(cell.ports["B"]), self._join(cell.ports["B"][-1:])
            return f"{is_negative} ? {a} << -{b} : {a} >> {b}" if b_signed else f"{a} >> {b}"
        if cell.type.endswith("mux"):
            return self._selection(cell)
        raise Unsupported(f"it holds a {cell.type} cell")

    def _selection(self, cell: Cell) -> str:
        ports, live = cell.ports, self.cells[cell]
        width, select = len(ports["Y"]), self._join(ports["S"])

        def word(port: str, index: int = 0) -> str:
            return self._join([ports[port][index * width + bit] for bit in live])

        if cell.type == "$mux":
            return f"{select} ? {word('B')} : {word('A')}"
        if cell.type == "$bwmux":
            return f"{word('S')} & {word('B')} | ~{word('S')} & {word('A')}"
        if cell.type == "$pmux":
            choices = (f"{self._join([s])} ? {word('B', i)} :\n" for i, s in enumerate(ports["S"]))
            return "".join(choices) + word("A")
        if cell.type == "$demux":
            size = len(ports["A"])
            bits = (f"{select} == {i // size} & {self._join([ports['A'][i % size]])}" for i in live)
            return "{" + ",\n".join(reversed(list(bits))) + "}"
        level = [word("A", index) for index in range(len(ports["A"]) // width)]
        for bit in ports["S"]:
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [a if a == b else f"({self._join([bit])} ? {b}\n: {a})" for a, b in pairs]
        return level[0]

    def _on_edge(self, clock: Bit, rising: bool, new: str, old: str) -> str:
        """Return a register's next value. A latch has no clock, and is sampled like a register."""
        ports = self.netlist.ports
        if isinstance(clock, str):
            return old
        if not rising or [clock] not in (ports["clk"], ports["clk2x"]):
            raise Unsupported("it has a gated, divided or inverted clock")
        skips_edges = self.double_clock and [clock] == ports["clk"]
        return f"(i[{_TICK}] ? {new} : {old})" if skips_edges else new

    def _register(self, cell: Cell) -> None:
        new, old = (self._join([cell.ports[p][i] for i in self.cells[cell]]) for p in "DQ")
        (clock,) = cell.ports.get("CLK", self.netlist.ports["clk"])
        rising = cell.type == "$ff" or bool(cell.number("CLK_POLARITY"))
        self.next_state.append(self._on_edge(clock, rising, new, old))

    def _columns(self, cell: Cell) -> list[int]:
        return sorted({index % cell.number("WIDTH") for index in self.cells[cell]})

    def _column(self, cell: Cell, column: int) -> str:
        """Return a vector that holds one bit of every word of a memory."""
        size, width = cell.number("SIZE"), cell.number("WIDTH")
        contents = cell.parameters["INIT"][::-1][column::width].ljust(size, "0")
        contents = "".join("01"[value == "1"] for value in contents)
        if not cell.number("WR_PORTS"):
            return self._wire(size, f"{size}'h{int(contents[::-1], 2):x}")
        return self._wire(size, f"i[{self._take_state(contents)} +: {size}]")

    def _memory(self, cell: Cell, names: str) -> None:
        size, width, writers = (cell.number(name) for name in ("SIZE", "WIDTH", "WR_PORTS"))
        if cell.number("RD_CLK_ENABLE") or cell.number("WR_CLK_ENABLE") != (1 << writers) - 1:
            raise Unsupported("a memory is not written on a clock edge")
        columns = dict(zip(self._columns(cell), names.split(), strict=True))

        @functools.cache
        def address(side: str, port: int) -> str:
            bits = cell.group(f"{side}_ADDR", port, cell.number(f"{side}_PORTS"))
            return self._wire(32, f"{self._join(bits)} - 32'd{cell.number('OFFSET')}")

        for index in self.cells[cell]:
            at, read = address("RD", index // width), self._join([cell.ports["RD_DATA"][index]])
            value = f"{at} < {size} && {columns[index % width]}[{at}]"
            self.assignments.append(f"assign {read} = {value};")
        for column, value in columns.items() if writers else ():
            for port in range(writers):
                enable, data = (cell.ports[p][port * width + column] for p in ("WR_EN", "WR_DATA"))
                mask = self._wire(size, f"{size}'({self._join([enable])}) << {address('WR', port)}")
                written = f"({self._join([data])} ? {value} | {mask} : {value} & ~{mask})"
                rising = bool(cell.number("WR_CLK_POLARITY") >> port & 1)
                clock = cell.ports["WR_CLK"][port]
                value = self._wire(size, self._on_edge(clock, rising, written, value))
            self.next_state.append(value)
