"""Finds, among a dump's signals, the sets that may be the pins of a FIFO."""

import difflib
import fnmatch
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fifofit.errors import DesignError
from fifofit.hdl import spellings
from fifofit.trace.dump import Probe, Signal
from fifofit.trace.names import Meaning, Role, Side, meaning_of

Scope = tuple[str, ...]
# What offers a word and what accepts it, the surest pairs first.
_PAIRS: dict[Side, list[tuple[Role, Role | None]]] = {
    "write": [
        *(("valid", "ready"), ("enable", "flag"), ("enable", "ready"), ("valid", "flag")),
        *(("enable", None), ("valid", None)),
    ],
    "read": [
        *(("valid", "ready"), ("flag", "enable"), ("valid", "enable"), ("flag", "ready")),
        ("ready", "enable"),
    ],
}
_OTHER_SIDE: dict[Side, Side] = {"write": "read", "read": "write"}
_REPLY_CHANNELS = (("r",), ("b",))  # of AXI, whose words enter at the master port


class Pin(NamedTuple):
    signal: Signal
    active_level: int


@dataclass(frozen=True, kw_only=True)
class Port:
    """One side of a FIFO. A pin that is None is always active."""

    offers: Pin | None
    accepts: Pin | None
    clock: Signal
    resets: tuple[Signal, ...]
    width_bits: int | None
    pieces: int = 1
    """Of its words, that make one of the other side's."""

    def probe(self, signal: Signal, level: int) -> Probe:
        return Probe(self.clock.key, signal.key, level)

    def probes(self) -> Iterator[Probe]:
        yield self.probe(self.clock, 0)
        yield from (self.probe(*pin) for pin in (self.offers, self.accepts) if pin)
        yield from (self.probe(reset, 1) for reset in self.resets)


@dataclass(frozen=True, kw_only=True)
class Candidate:
    scope: Scope
    stem: tuple[str, ...]
    """What tells it from others in a scope that is more than one FIFO."""
    readings: list[tuple[Port, Port]]
    """Its write port and read port, in each way in which their names can be meant."""
    is_named: bool
    """Its name or its flags say that it is a FIFO."""
    depths: list[Signal]
    notes: list[str]

    @property
    def name(self) -> str:
        return ".".join(filter(None, [*self.scope, "_".join(self.stem)]))


class Finder:
    def __init__(self, signals: Sequence[Signal], clock: str | None) -> None:
        self._signals = signals
        self._scopes: dict[Scope, list[tuple[Signal, Meaning]]] = defaultdict(list)
        for signal in sorted(signals, key=lambda each: len(each.name)):
            if meaning := meaning_of(signal.name):
                self._add(signal.scope, signal, meaning)
                # An interface or a record is a scope, and its own name tells the side.
                member = signal.scope and meaning_of(f"{signal.scope[-1]}.{signal.name}")
                if member and member.side and not meaning.side and meaning.role != "clock":
                    self._add(signal.scope[:-1], signal, member)
        self._clock = self._signal(clock) if clock else None

    def _add(self, scope: Scope, signal: Signal, meaning: Meaning) -> None:
        if meaning.role in ("data", "depth") or signal.width_bits == 1:
            self._scopes[scope].append((signal, meaning))

    def found(self) -> Iterator[Candidate]:
        for scope, members in list(self._scopes.items()):
            groups: dict[tuple[str, ...], list[tuple[Signal, Meaning]]] = defaultdict(list)
            for signal, meaning in members:
                groups[meaning.stem].append((signal, meaning))
            for stem, group in groups.items():
                if candidate := self._candidate(scope, stem, group):
                    yield candidate

    def given(self, name: str, pins: Sequence[str]) -> Candidate:
        """`pins` are those of `TracedFifo.pins`, within the scope that `name` is, if it is one."""
        if len(pins) != 4:
            raise DesignError(
                code="bad-option",
                place=f"pins: {name}",
                cause="A FIFO has four pins: what offers and accepts a write, and then a read.",
                remedy="Give them as in wr_en,!full,!empty,rd_en, with 1 for one that it lacks.",
            )

        def pin(text: str) -> Pin | None:
            own = text.removeprefix("!")
            return None if text == "1" else Pin(self._signal(own, name), int(own == text))

        found = [pin(text.strip()) for text in pins]
        scope = next((each.signal.scope for each in found if each), ())
        ports = (self._port(scope, "write", *found[:2]), self._port(scope, "read", *found[2:]))
        if not (ports[0] and ports[1]):
            raise DesignError(
                code="bad-option",
                place=f"pins: {name}",
                cause="No signal near these pins is named like a clock.",
                remedy="Name it with --clock.",
            )
        readings = [(ports[0], ports[1])]
        return Candidate(
            scope=(name,), stem=(), readings=readings, is_named=True, depths=[], notes=[]
        )

    def _signal(self, name: str, within: str = "") -> Signal:
        by_path = {".".join((*s.scope, s.name)): s for s in self._signals if s.width_bits == 1}
        for wanted in (f"{within}.{name}", name):
            paths = [path for path in by_path if is_called(path, wanted)]
            if len({by_path[path].key for path in paths}) == 1:
                return by_path[paths[0]]
            if paths:
                break
        near = paths or difflib.get_close_matches(f"{within}.{name}", by_path, n=1, cutoff=0)
        raise DesignError(
            code="unknown-signal",
            place=name,
            cause=f"The dump has {'more than one' if paths else 'no'} such signal of one bit.",
            remedy=f"Did you mean {near[0]}?" if near else "Dump every level of the design.",
        )

    def _candidate(
        self, scope: Scope, stem: tuple[str, ...], group: list[tuple[Signal, Meaning]]
    ) -> Candidate | None:
        readings, has_flags = [], False
        is_reply = stem[-1:] in _REPLY_CHANNELS
        for swaps_readies in (False, True):
            pins: dict[tuple[Role | None, Side], Pin] = {}
            for signal, meaning in group:
                if side := meaning.side:
                    is_swapped = swaps_readies and meaning.is_direction and meaning.role == "ready"
                    side = _OTHER_SIDE[side] if is_swapped != is_reply else side
                    pins.setdefault((meaning.role, side), Pin(signal, meaning.active_level))
            ports = []
            for side, pairs in _PAIRS.items():
                whole = (p for p in pairs if all((role, side) in pins for role in p if role))
                if pair := next(whole, None):
                    has_flags |= "flag" in pair
                    data = pins.get(("data", side))
                    port = self._port(scope, side, *(pins.get((role, side)) for role in pair))
                    if port:
                        ports.append(replace(port, width_bits=data and data.signal.width_bits))
            if len(ports) == 2:
                # With valid and ready, a packet may end in a part of a word.
                both = _in_pieces(*ports) if has_flags else (ports[0], ports[1])
                readings += [] if both in readings else [both]
        if not readings:
            return None
        depths = [
            s
            for s, _ in self._scopes[scope]
            if not stem and spellings.PLAIN_DEPTH.fullmatch(s.name)
        ]
        notes = []
        clocks = [s for s, m in self._scopes[scope] if m.role == "clock" and not m.side]
        if stem and not self._clock and len({each.key for each in clocks}) > 1:
            notes.append(f"Its clock was taken to be {clocks[0].name}, one of several.")
        return Candidate(
            scope=scope,
            stem=stem,
            readings=readings,
            is_named=bool(has_flags or spellings.FIFO.search("_".join((*scope[-1:], *stem)))),
            depths=depths,
            notes=notes,
        )

    def _port(
        self, scope: Scope, side: Side, offers: Pin | None, accepts: Pin | None
    ) -> Port | None:
        """Return None where there is no clock, in the scope or any round it."""

        def members(within: Scope, role: Role) -> list[tuple[Signal, Meaning]]:
            return [(s, m) for s, m in self._scopes.get(within, []) if m.role == role]

        def is_others(meaning: Meaning) -> bool:
            return meaning.side == _OTHER_SIDE[side]

        clock = self._clock
        for length in range(len(scope), -1, -1):
            clocks = members(scope[:length], "clock")
            clocks.sort(key=lambda each: (is_others(each[1]), len(each[1].stem), not each[1].side))
            clock = clock or next((signal for signal, _ in clocks), None)
        resets = tuple(signal for signal, meaning in members(scope, "reset") if not meaning.stem)
        if not clock:
            return None
        return Port(offers=offers, accepts=accepts, clock=clock, resets=resets, width_bits=None)


def _in_pieces(write: Port, read: Port) -> tuple[Port, Port]:
    """Return the ports of an asymmetric FIFO, both counting its wider words."""
    if not (write.width_bits and read.width_bits):
        return write, read
    wide = max(write.width_bits, read.width_bits)
    if wide % write.width_bits or wide % read.width_bits:
        return write, read
    return (
        replace(write, width_bits=wide, pieces=wide // write.width_bits),
        replace(read, width_bits=wide, pieces=wide // read.width_bits),
    )


def is_called(path: str, pattern: str) -> bool:
    """Whether a path is, or ends in, a pattern with `*` and `?`. A slash may stand for a dot."""
    pattern = pattern.replace("/", ".").strip(".").replace("[", "[[]").lower()
    return any(fnmatch.fnmatchcase(path.lower(), each) for each in (pattern, f"*.{pattern}"))
