"""Finds out, by driving its pins, whether a module only stores words in order.

Names order the guesses and decide nothing. Each guess gives every pin a role, and stands only if
random words then come out as they went in: one at a time, to the brim and back, and under stalls.
"""

import bisect
import contextlib
import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fifofit.hdl import spellings
from fifofit.model.design import Drive, Node, Pin
from fifofit.model.runs import Flag, Handshake, PinModel

_RESET_CYCLES = 16
_BUSY_CYCLES = 96  # after it, in which a FIFO may drop words
_WAIT_CYCLES = 24  # for a flag to follow, across clock domains too
_MOST_FLAGS = 10  # free inputs of one bit
_MOST_GUESSES = 24
_MOST_RATIO = 64  # between the widths of the two sides
_READ_DELAYS = (0, 1, 2)  # from a pop to its word
_STALLED_WORDS = 96


class NoFifo(Exception):
    """Its text says what the module does that a FIFO does not."""


@dataclass(frozen=True, kw_only=True)
class Roles:
    push: str
    pop: str
    room: Flag | None  # without it, what does not fit is lost
    has_word: Flag
    data_in: str
    data_out: str
    resting: Mapping[str, int]  # each free input, while nothing is pushed or popped


class Conduct(NamedTuple):
    capacity_words: int  # that it takes before it refuses or loses one
    latency_cycles: int  # of a word that is alone


def free_inputs(node: Node) -> list[Pin]:
    return [pin for pin in node.pins if Drive.OTHER in pin.drive]


def data_inputs(node: Node) -> list[Pin]:
    """Leave out a threshold or an address, whose width may follow the depth."""
    return _named_as_data(free_inputs(node))


def _named_as_data(pins: list[Pin]) -> list[Pin]:
    return [pin for pin in pins if spellings.DATA.search(pin.name)] or pins


def _likeliest(pins: Sequence[str]) -> list[str]:
    return sorted(
        pins, key=lambda p: (bool(spellings.STATUS.search(p)), not spellings.HANDSHAKE.search(p))
    )


def _widest(pins: Sequence[Pin], taken: Sequence[str]) -> list[Pin]:
    """Return the pins that may carry the data. A count can be wider than a narrow word."""
    named = _named_as_data([pin for pin in pins if pin.name not in taken])
    return [pin for pin in named if pin.width_bits == max(p.width_bits for p in named)][:2]


def find_roles(node: Node, model: PinModel, rows: int, *, drops: bool) -> tuple[Roles, Conduct]:
    """`rows` is about what it holds. Raises NoFifo with the fault of the likeliest guess."""
    faults = []
    for roles in itertools.islice(_guesses(node, model, rows, drops), _MOST_GUESSES):
        try:
            return roles, conduct(node, model, roles, rows)
        except NoFifo as fault:
            faults.append(fault)
    raise (faults[0] if faults else NoFifo("no pins in use push, pop, and tell full and empty"))


def _guesses(node: Node, model: PinModel, rows: int, drops: bool) -> Iterator[Roles]:
    free, outputs = free_inputs(node), [pin for pin in node.pins if not pin.is_input]
    flags = _likeliest([pin.name for pin in free if pin.width_bits == 1])[:_MOST_FLAGS]
    told = _likeliest([pin.name for pin in outputs if pin.width_bits == 1])
    resting = {
        pin.name: (1 << pin.width_bits) - 1
        for pin in free
        if spellings.KEEP.search(pin.name)
        or (pin.width_bits == 1 and spellings.RESTS_HIGH.search(pin.name))
    }
    framed = {
        name: 1 for name in flags if spellings.LAST.search(name) or spellings.FIRST.search(name)
    }

    def trace(*phases: tuple[Mapping[str, int], int]) -> list[dict[str, int]]:
        _reset(model, resting)
        held = (model.hold({**resting, **framed, **inputs}, cycles) for inputs, cycles in phases)
        return list(itertools.chain(*held))

    idle = trace(({}, 1))[0]
    for push in (name for name in flags if name not in framed):
        pushing = {push: 1 - resting.get(push, 0)}
        filling = trace((pushing, 4 * rows + 2 * _MOST_RATIO))
        changes = {
            pin: at
            for pin in told
            if (at := next((t for t, now in enumerate(filling) if now[pin] != idle[pin]), None))
            is not None
        }
        words = [pin for pin in changes if drops or changes[pin] < max(changes.values())]
        words.sort(key=lambda pin: (not spellings.HANDSHAKE.search(pin), changes[pin]))
        for has_word, room, pop in itertools.product(words[:2], [""] if drops else changes, flags):
            if (room and changes[room] <= changes[has_word]) or pop == push or pop in framed:
                continue
            popping = {pop: 1 - resting.get(pop, 0)}
            drained = trace((pushing, 1), ({}, _WAIT_CYCLES), (popping, _MOST_RATIO + 2))
            if all(now[has_word] != idle[has_word] for now in drained[-_MOST_RATIO - 2 :]):
                continue
            sides = _widest(free, [push, pop]), _widest(outputs, [room, has_word])
            for data_in, data_out in itertools.product(*sides):
                yield Roles(
                    push=push,
                    pop=pop,
                    room=Flag(room, idle[room]) if room else None,
                    has_word=Flag(has_word, 1 - idle[has_word]),
                    data_in=data_in.name,
                    data_out=data_out.name,
                    resting=resting,
                )


def _reset(model: PinModel, resting: Mapping[str, int]) -> None:
    model.power_on()
    model.hold(resting, _RESET_CYCLES, in_reset=True)
    model.hold(resting, _BUSY_CYCLES)


@dataclass
class _Bench:
    """Pushes only where there is room, and pops only where there is a word, as any FIFO allows."""

    model: PinModel
    roles: Roles
    in_bits: int
    packet_words: int
    lasts: Sequence[str]
    firsts: Sequence[str]
    chance: random.Random = field(default_factory=lambda: random.Random(0))
    sent: list[int] = field(default_factory=list)
    pops: list[int] = field(default_factory=list)  # the cycle of each
    seen: list[dict[str, int]] = field(default_factory=list)  # in each cycle

    def play(
        self, patience: int, push: int = 0, pop: int = 0, *, words: int = 0, pops: int | None = None
    ) -> bool:
        """Push and pop, each in that percentage of cycles, until so many have been made.

        Return False if nothing moves for too long first.
        """
        roles, first, popped = self.roles, len(self.sent), len(self.pops)
        data = [self.chance.getrandbits(self.in_bits) for _ in range(words or 1)]
        inputs = [
            {**roles.resting, roles.data_in: word}
            | dict.fromkeys(self.lasts, int((place + 1) % self.packet_words == 0))
            | dict.fromkeys(self.firsts, int(place % self.packet_words == 0))
            | {pin: roles.resting.get(pin, 0) for pin in (roles.push, roles.pop)}
            for place, word in enumerate(data, first)
        ]
        pushing = Handshake(roles.push, roles.room, push, words or None)
        popping = Handshake(roles.pop, roles.has_word, pop, pops)
        for cycle in self.model.play(inputs, pushing, popping, patience):
            self.sent += [data[len(self.sent) - first]] if cycle.has_pushed else []
            self.pops += [len(self.seen)] if cycle.has_popped else []
            self.seen.append(cycle.outputs)
        return len(self.sent) - first == words and len(self.pops) - popped >= (pops or 0)


def conduct(node: Node, model: PinModel, roles: Roles, rows: int, packet_words: int = 1) -> Conduct:
    """Raises NoFifo."""
    widths = {pin.name: pin.width_bits for pin in node.pins}
    in_bits, out_bits = widths[roles.data_in], widths[roles.data_out]
    narrow, wide = sorted((in_bits, out_bits))
    if wide % narrow or wide > _MOST_RATIO * narrow:
        raise NoFifo("its output is not as wide as its input, nor a whole part or multiple of it")
    marks = [p.name for p in free_inputs(node) if p.width_bits == 1 and p.name != roles.data_in]
    lasts, firsts = (list(filter(name.search, marks)) for name in (spellings.LAST, spellings.FIRST))
    packet_in, packet_out = (packet_words * wide // bits for bits in (in_bits, out_bits))
    bench = _Bench(model, roles, in_bits, packet_in, lasts, firsts)
    most_words = (4 * rows + _MOST_RATIO) * wide // in_bits

    def keeps(packets: int) -> bool:
        _reset(model, roles.resting)
        own = replace(bench, sent=[], pops=[], seen=[])
        own.play(1, push=100, words=packets * packet_in)
        with contextlib.suppress(NoFifo):
            is_whole = own.play(most_words, pop=100, pops=packets * packet_out)
            own.play(max(_READ_DELAYS))
            return is_whole and _read_delay(own, in_bits, out_bits) in _READ_DELAYS
        return False

    bursts = range(1, 0 if roles.room else most_words // packet_in + 1)
    kept = packet_in * bisect.bisect_left(bursts, True, key=lambda packets: not keeps(packets))
    _reset(model, roles.resting)

    def send(words: int, push: int = 100, pop: int = 0) -> bool:
        return not words or bench.play(2 * _WAIT_CYCLES, push, pop, words=words)

    def drain() -> None:
        due = len(bench.sent) // packet_in * packet_out - len(bench.pops)
        if not bench.play(most_words, pop=100, pops=due):
            raise NoFifo("it keeps words back until more have come, or loses them")

    send(packet_in)
    start = len(bench.seen)
    drain()
    latency = bench.pops[0] - start if bench.pops else 0
    for _ in range(min(rows, _STALLED_WORDS) // packet_words + 3):
        bench.play(3)
        send(packet_in)
        drain()
    alone, before = list(bench.pops), len(bench.sent)
    if send(most_words if roles.room else kept) and (roles.room or kept + packet_in > most_words):
        raise NoFifo("it never refuses a word")
    capacity = len(bench.sent) - before
    stalled = (_STALLED_WORDS, 90, 40), (_STALLED_WORDS, 40, 90)
    for words, push, pop in ((capacity, 100, 100), *stalled):
        if not roles.room:
            drain()
        burst = words if roles.room else min(words, capacity)
        if not send(burst + -(len(bench.sent) + burst) % packet_in, push, pop):
            raise NoFifo("it stops taking words")
    drain()
    if bench.play(_WAIT_CYCLES, pop=100, pops=1) or not capacity:
        raise NoFifo("it gives more words than it takes")
    delay = _read_delay(bench, in_bits, out_bits)
    # A mark on every so many words, for instance, would move with the depth.
    known = {roles.data_out, *(flag.pin for flag in (roles.room, roles.has_word) if flag)}
    for pin in bench.seen[0].keys() - known:
        marked = [bench.seen[cycle + delay][pin] for cycle in alone[packet_out:]]
        if marked[packet_out:] != marked[:-packet_out]:
            raise NoFifo(f"it adds something of its own to the words, on {pin}")
    return Conduct(capacity, latency)


def _read_delay(bench: _Bench, in_bits: int, out_bits: int) -> int:
    """Return how long after a pop its word is out. Raises NoFifo if it never is."""
    narrow = min(in_bits, out_bits)

    def parts(words: Sequence[int], bits: int, order: int) -> list[int]:
        shifts = range(0, bits, narrow)[::order]
        return [word >> shift & (1 << narrow) - 1 for word in words for shift in shifts]

    for delay, order in itertools.product(_READ_DELAYS, (1, -1)):
        got = [bench.seen[cycle + delay][bench.roles.data_out] for cycle in bench.pops]
        if parts(got, out_bits, order) == parts(bench.sent, in_bits, order):
            return delay
    raise NoFifo("the words that come out are not those that went in, in their order")
