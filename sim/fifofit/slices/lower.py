"""Turns a cone into a Program.

The kernel owns the state, and so can store, compare and tabulate it. Nothing of the design's own
text is left, so equal logic gives an equal program.
"""

import functools
import itertools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fifofit.slices.cell import Bit, Cell
from fifofit.slices.cone import MEMORY, REGISTERS, Cone, Netlist, inputs_of
from fifofit.slices.meanings import compute
from fifofit.slices.order import evaluation_order
from fifofit.slices.program import (
    RESET_BIT,
    TICK_BIT,
    WORD_BITS,
    Code,
    Memory,
    Program,
    Register,
    Write,
    whole_words,
)
from fifofit.slices.words import HIGH, LOW, Ref, TooLarge, Unsupported, Vector, Words, pieces

MAX_STATE_BITS = 1 << 22


@dataclass(frozen=True)
class Lowered:
    program: Program
    double_clock: bool
    follows: list[int]  # for each output, a mask of the inputs that reach it within a cycle
    # Of several clocks, each is an input that is set at its edges, and that its registers follow.
    sampled: list[int]  # for each of those, a mask of the inputs that its registers read


def lower(
    netlist: Netlist, cone: Cone, inputs: Sequence[Bit], outputs: Sequence[Sequence[Bit]]
) -> Lowered:
    """Each output is set if any of its bits is. Raises Unsupported."""
    return _Lowering(netlist, cone, inputs).finish(outputs)


class _Lowering:
    def __init__(self, netlist: Netlist, cone: Cone, inputs: Sequence[Bit]) -> None:
        self.netlist, self.cone = netlist, cone
        self.double_clock = netlist.ports["clk2x"][0] in cone.clocks
        self.refs: dict[Bit, Ref] = {"1": HIGH}
        self.follows: dict[Bit, int] = {bit: 1 << index for index, bit in enumerate(inputs)}
        self.ticks = [bit for bit in netlist.ports.get("clocks", ()) if bit in self.follows]
        self.words = Words(slots := list[int]())
        self.registers = {c: sorted(live) for c, live in cone.cells.items() if c.type in REGISTERS}
        for cell, live in cone.cells.items():
            every = [bit for port in cell.outputs for bit in cell.ports[port]]
            if netlist.contested.intersection(every[index] for index in live):
                raise Unsupported("a net has several drivers")
        self._place_registers()
        self.register_slots = len(slots)

        # A memory is kept as banks of at most 64 of its live columns.
        self.memories: list[Memory] = []
        self.banks: dict[Cell, list[tuple[int, list[int]]]] = {}
        arrays = [cell for cell in cone.cells if cell.type == MEMORY]
        self.writable = [cell for cell in arrays if cell.number("WR_PORTS")]
        for cell in self.writable:
            self._place_memory(cell)
        self.state_slots = control = len(slots)
        self.tick: Ref = (control, TICK_BIT)
        self.refs[netlist.ports["rst"][0]] = (control, RESET_BIT)
        self.refs |= {
            bit: (control + 1 + index // WORD_BITS, index % WORD_BITS)
            for index, bit in enumerate(inputs)
        }
        slots += [0] * (1 + max(whole_words(len(inputs)), 1))
        for cell in arrays:
            if cell not in self.banks:
                self._place_memory(cell)

    def _place_registers(self) -> None:
        slots, used = self.words.slots, WORD_BITS
        for cell, live in self.registers.items():
            used = WORD_BITS if used + len(live) > WORD_BITS else used  # few then span two slots
            for bit in (cell.ports["Q"][index] for index in live):
                if used == WORD_BITS:
                    slots.append(used := 0)
                self.refs[bit] = (len(slots) - 1, used)
                self.follows[bit] = self._reach(cell.ports.get("CLK", ()))
                slots[-1] |= (bit in self.netlist.initially_one) << used
                used += 1

    def _places(self) -> Iterable[Register]:
        for cell, live in self.registers.items():
            refs = self._read(cell.ports["Q"][index] for index in live)
            for slot, own in itertools.groupby(refs, key=operator.itemgetter(0)):
                bits = [bit for _, bit in own]
                yield Register(slot, bits[0], len(bits))

    def _place_memory(self, cell: Cell) -> None:
        size, width, writers = (cell.number(name) for name in ("SIZE", "WIDTH", "WR_PORTS"))
        if cell.number("RD_CLK_ENABLE") or cell.number("WR_CLK_ENABLE") != (1 << writers) - 1:
            raise Unsupported("a memory is not written on a clock edge")
        live = sorted({index % width for index in self.cone.cells[cell]})
        slots, contents = self.words.slots, cell.parameters["INIT"][::-1]
        if writers and len(slots) * WORD_BITS + size * len(live) > MAX_STATE_BITS:
            raise TooLarge(f"its handshakes depend on more than {MAX_STATE_BITS} bits of state")
        self.banks[cell] = []
        for columns in (live[at : at + WORD_BITS] for at in range(0, len(live), WORD_BITS)):
            memory = Memory(len(slots), size, 1 << (len(columns) - 1).bit_length())
            slots += [0] * whole_words(size * memory.word_bits)
            for place, column in enumerate(columns) if "1" in contents else ():
                for row, value in enumerate(contents[column::width]):
                    slot, bit = divmod(row * memory.word_bits + place, WORD_BITS)
                    slots[memory.first_slot + slot] |= (value == "1") << bit
            self.banks[cell].append((len(self.memories), columns))
            self.memories.append(memory)

    def _read(self, bits: Iterable[Bit]) -> Vector:
        """Dead and undefined bits are zero."""
        return [self.refs.get(bit, LOW) for bit in bits]

    def _reach(self, bits: Iterable[Bit]) -> int:
        return functools.reduce(operator.or_, filter(None, map(self.follows.get, bits)), 0)

    def _address(self, cell: Cell, side: str, port: int) -> Vector:
        address = self._read(cell.group(f"{side}_ADDR", port, cell.number(f"{side}_PORTS")))
        if offset := cell.number("OFFSET"):
            first = [HIGH if offset >> bit & 1 else LOW for bit in range(32)]
            return self.words.apply(Code.SUBTRACT, address, first, 32)
        return address

    def _read_memory(self, cell: Cell, bits: Sequence[int]) -> Vector:
        width, found = cell.number("WIDTH"), dict[int, Ref]()
        for port in dict.fromkeys(bit // width for bit in bits):
            address = self._address(cell, "RD", port)
            for memory, columns in self.banks[cell]:
                word = self.words.apply(Code.READ, address, [], len(columns), memory)
                found |= {port * width + c: ref for c, ref in zip(columns, word, strict=True)}
        return [found[bit] for bit in bits]

    def _on_edge(self, clock: Bit, rising: bool, new: Vector, old: Vector) -> Vector:
        """Return what a clock's edge makes of a value. A latch is sampled like a register."""
        ports = self.netlist.ports
        if isinstance(clock, str):
            return old
        if rising and clock in self.ticks:
            return self.words.choose(self.refs[clock], old, new)
        if not rising or [clock] not in (ports["clk"], ports["clk2x"]):
            raise Unsupported("it has a gated, divided or inverted clock")
        skips_edges = self.double_clock and [clock] == ports["clk"]
        return self.words.choose(self.tick, old, new) if skips_edges else new

    def _next_registers(self) -> list[int]:
        following = [[LOW] * WORD_BITS for _ in range(self.register_slots)]
        for cell, live in self.registers.items():
            new, old = (self._read(cell.ports[port][i] for i in live) for port in "DQ")
            (clock,) = cell.ports.get("CLK", self.netlist.ports["clk"])
            rising = cell.type == "$ff" or bool(cell.number("CLK_POLARITY"))
            for (slot, bit), ref in zip(old, self._on_edge(clock, rising, new, old), strict=True):
                following[slot][bit] = ref
        return list(map(self.words.gather, following))

    def _writes(self, cell: Cell) -> Iterable[Write]:
        width = cell.number("WIDTH")
        for port, clock in enumerate(cell.ports["WR_CLK"]):
            rising = bool(cell.number("WR_CLK_POLARITY") >> port & 1)
            for memory, columns in self.banks[cell]:
                data, enables = (
                    self._read(cell.ports[name][port * width + column] for column in columns)
                    for name in ("WR_DATA", "WR_EN")
                )
                enables = self._on_edge(clock, rising, enables, [LOW] * len(enables))
                parts = (self._address(cell, "WR", port), data, enables)
                yield Write(memory, *map(self.words.gather, parts))

    def finish(self, outputs: Sequence[Sequence[Bit]]) -> Lowered:
        words = self.words
        for cell, bits in evaluation_order(self.netlist, self.cone):
            every = [bit for port in cell.outputs for bit in cell.ports[port]]
            if cell.type == MEMORY:
                result = self._read_memory(cell, bits)
            else:
                result = compute(words, self._read, cell, bits)
            shared = self._reach(inputs_of(cell, None, through_time=False))
            for index, ref in zip(bits, result, strict=True):
                own = self._reach(inputs_of(cell, index, through_time=False))
                self.refs[every[index]], self.follows[every[index]] = ref, shared | own
        results = [words.any(self._read(bits)) for bits in outputs]
        output_slots = list(map(words.gather, pieces(results or [LOW])))
        next_registers = self._next_registers()
        writes = [write for cell in self.writable for write in self._writes(cell)]
        early = words.needed(output_slots)
        late = words.needed([*next_registers, *(slot for w in writes for slot in w[1:])]) - early
        program = Program(
            slots=words.slots,
            register_slots=self.register_slots,
            state_slots=self.state_slots,
            output_ops=[op for slot, op in words.ops.items() if slot in early],
            outputs=output_slots,
            state_ops=[op for slot, op in words.ops.items() if slot in late],
            next_registers=next_registers,
            memories=self.memories,
            writes=writes,
            registers=list(self._places()),
        )
        sampled = [
            self._reach(
                cell.ports["D"][index]
                for cell, live in self.registers.items()
                for index in live
                if cell.ports.get("CLK") == [clock]
            )
            for clock in self.ticks
        ]
        return Lowered(program, self.double_clock, list(map(self._reach, outputs)), sampled)
