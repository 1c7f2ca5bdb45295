"""A slice as the kernel runs it: operations on an array of 64-bit slots.

The slots hold, in this order: registers, writable memories, the control bits, the inputs, and then
constants and results. Every value is kept cut to its width.
"""

from enum import IntEnum
from typing import NamedTuple

WORD_BITS = 64
RESET_BIT, TICK_BIT = 0, 1  # of the control slot; the tick marks an edge of the single-rate clock


class Code(IntEnum):
    """What an Op computes from the slots `a`, `b` and `c`. Upper case stands for the number."""

    FIELD = 0  # a | (b rotated left by C) & MASK
    SPREAD = 1  # a | MASK if bit C of b is set
    AND = 2
    OR = 3
    XOR = 4
    XNOR = 5
    ADD = 6
    SUBTRACT = 7
    MULTIPLY = 8
    DIVIDE = 9  # by zero, both give zero
    MODULO = 10
    POWER = 11
    EQUAL = 12
    UNEQUAL = 13
    LESS = 14
    AT_MOST = 15
    SHIFT_LEFT = 16
    SHIFT_RIGHT = 17
    PARITY = 18
    CHOOSE = 19  # b if c, else a
    READ = 20  # word a of the memory C


class Op(NamedTuple):
    code: int
    target: int
    a: int
    b: int
    c: int
    mask: int  # of the result's bits


class Register(NamedTuple):
    """Where one lies, or the part of it that one slot holds."""

    slot: int
    first_bit: int
    width_bits: int


class Memory(NamedTuple):
    first_slot: int
    words: int
    word_bits: int  # a power of two, so that no word spans two slots


class Write(NamedTuple):
    """The last three fields are slots. Of two writes to one bit, the later wins."""

    memory: int
    address: int
    data: int
    enables: int


class Program(NamedTuple):
    slots: list[int]  # at power-on
    register_slots: int
    state_slots: int  # the registers and the writable memories
    output_ops: list[Op]
    outputs: list[int]  # the slot of each word of output bits
    state_ops: list[Op]  # which run after the others, once a cycle
    next_registers: list[int]
    memories: list[Memory]
    writes: list[Write]
    registers: list[Register]


def whole_words(bits: int) -> int:
    return -(-bits // WORD_BITS)
