"""Runs the slice of one module pin by pin, for short experiments that answer each cycle's outputs.

Designs run in the kernel, whose `Machine` this mirrors; it knows streams, and not single pins.
"""

import itertools
import json
import operator
from collections.abc import Callable, Mapping, Sequence

from fifofit.design import PinBit
from fifofit.slices.program import RESET_BIT, TICK_BIT, WORD_BITS, Code, Memory, Program

_WORD = (1 << WORD_BITS) - 1
_FIELD, _CHOOSE, _SPREAD, _READ = map(int, (Code.FIELD, Code.CHOOSE, Code.SPREAD, Code.READ))
_BINARY: dict[int, Callable[[int, int], int]] = {
    Code.AND: operator.and_,
    Code.OR: operator.or_,
    Code.XOR: operator.xor,
    Code.XNOR: lambda a, b: ~(a ^ b),
    Code.ADD: operator.add,
    Code.SUBTRACT: operator.sub,
    Code.MULTIPLY: operator.mul,
    Code.DIVIDE: lambda a, b: a // b if b else 0,
    Code.MODULO: lambda a, b: a % b if b else 0,
    Code.POWER: lambda a, b: pow(a, b, 1 << WORD_BITS),
    Code.EQUAL: operator.eq,
    Code.UNEQUAL: operator.ne,
    Code.LESS: operator.lt,
    Code.AT_MOST: operator.le,
    Code.SHIFT_LEFT: lambda a, b: a << min(b, WORD_BITS),
    Code.SHIFT_RIGHT: operator.rshift,
    Code.PARITY: lambda a, _: a.bit_count() & 1,
}


def _runs(bits: Sequence[PinBit]) -> list[tuple[str, int, int, int]]:
    """Return each stretch of one pin's bits: the pin, its low bit, a mask, and where it lies."""
    found = []
    for (pin, _), group in itertools.groupby(
        enumerate(bits), lambda b: (b[1].pin, b[1].bit - b[0])
    ):
        (at, first), *rest = group
        found.append((pin, first.bit, (2 << len(rest)) - 1, at))
    return found


class Machine:
    """A `runs.PinModel`. `inputs` and `outputs` are the program's bits, in its order."""

    def __init__(self, program: str, inputs: Sequence[PinBit], outputs: Sequence[PinBit]) -> None:
        self._program = Program(*json.loads(program))
        self._memories = [Memory(*each) for each in self._program.memories]
        self._inputs, self._outputs = _runs(inputs), _runs(outputs)
        self._input_words = range(-(-len(inputs) // WORD_BITS))
        self.power_on()

    def power_on(self) -> None:
        self._slots = [slot & _WORD for slot in self._program.slots]
        self._unwritten = {write[0] for write in self._program.writes}

    @property
    def unwritten_memories(self) -> int:
        return len(self._unwritten)

    def evaluate(self, inputs: Mapping[str, int], *, in_reset: bool = False) -> dict[str, int]:
        slots, control = self._slots, self._program.state_slots
        slots[control] = in_reset << RESET_BIT | 1 << TICK_BIT
        packed = sum((inputs.get(p, 0) >> low & mask) << at for p, low, mask, at in self._inputs)
        for word in self._input_words:
            slots[control + 1 + word] = packed >> word * WORD_BITS & _WORD
        self._run(self._program.output_ops)
        packed = sum(slots[each] << i * WORD_BITS for i, each in enumerate(self._program.outputs))
        return {pin: packed >> at & mask for pin, _, mask, at in self._outputs}

    def clock(self) -> None:
        slots, program = self._slots, self._program
        self._run(program.state_ops)
        for number, address, data, enables in program.writes:
            memory = self._memories[number]
            if slots[enables] and slots[address] < memory.words:
                self._unwritten.discard(number)
                word, bit = divmod(slots[address] * memory.word_bits, WORD_BITS)
                at = memory.first_slot + word
                slots[at] ^= (slots[at] ^ slots[data] << bit) & slots[enables] << bit & _WORD
        slots[: program.register_slots] = [slots[each] for each in program.next_registers]

    def _run(self, ops: Sequence[Sequence[int]]) -> None:
        s = self._slots
        for code, target, a, b, c, mask in ops:
            if code == _FIELD:
                s[target] = s[a] | (s[b] << c | s[b] >> WORD_BITS - c) & mask & _WORD
            elif code == _CHOOSE:
                s[target] = s[b if s[c] else a] & mask
            elif code == _SPREAD:
                s[target] = s[a] | -(s[b] >> c & 1) & mask & _WORD
            elif code == _READ:
                first, words, word_bits = self._memories[c]
                word, bit = divmod(s[a] * word_bits, WORD_BITS)
                s[target] = s[first + word] >> bit & mask if s[a] < words else 0
            else:
                s[target] = _BINARY[code](s[a], s[b]) & mask & _WORD
