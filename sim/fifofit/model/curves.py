"""Characteristic functions, stored as repeated bursts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from pydantic import BaseModel, ConfigDict

from fifofit.importing import OnFirstUse

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
else:
    np = OnFirstUse("numpy")  # a report that is only read or printed needs none

Cycles: TypeAlias = "NDArray[np.int64]"
_CHUNK_WORDS = 1 << 20


class Curve(BaseModel):
    """The cycles, counted from the end of reset, in which one port moves the words of a frame.

    Each run is `(start, length, stride, repeats)`: a burst of `length` words in consecutive
    cycles from `start`, made `repeats` times, `stride` cycles apart. Runs do not overlap.
    """

    model_config = ConfigDict(frozen=True)

    runs: list[tuple[int, int, int, int]]

    @classmethod
    def from_cycles(cls, cycles: Iterable[int]) -> Curve:
        """Compress strictly increasing cycles."""
        bursts: list[list[int]] = []
        for cycle in map(int, cycles):
            if bursts and sum(bursts[-1]) == cycle:
                bursts[-1][1] += 1
            else:
                bursts.append([cycle, 1])
        runs: list[tuple[int, int, int, int]] = []
        for start, length in bursts:
            if runs and runs[-1][1] == length:
                first, _, stride, repeats = runs[-1]
                if repeats == 1 or start == first + stride * repeats:
                    runs[-1] = (first, length, (start - first) // repeats, repeats + 1)
                    continue
            runs.append((start, length, length, 1))
        return cls(runs=runs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Curve) and self.runs == other.runs

    @cached_property
    def _columns(self) -> tuple[Cycles, Cycles, Cycles, Cycles, Cycles]:
        start, length, stride, repeats = np.array(self.runs, dtype=np.int64).reshape(-1, 4).T
        return start, length, stride, repeats, np.concatenate(([0], np.cumsum(length * repeats)))

    @property
    def words(self) -> int:
        return int(self._columns[4][-1])

    @property
    def end_cycle(self) -> int:
        """The cycle after the last word."""
        return int(self.cycle_of(self.words - 1)) + 1 if self.runs else 0

    def cycle_of(self, word: ArrayLike) -> Cycles:
        """Return the cycle in which each word moves. Words count from 0."""
        start, length, stride, _, before = self._columns
        words = np.asarray(word, dtype=np.int64)
        run = np.searchsorted(before, words, side="right") - 1
        burst, offset = np.divmod(words - before[run], length[run])
        return np.asarray(start[run] + burst * stride[run] + offset)

    def words_by(self, cycle: ArrayLike, period_cycles: int | None = None) -> Cycles:
        """Return the words moved up to and in each cycle, repeating the frame once a period."""
        cycles = np.asarray(cycle, dtype=np.int64)
        if not self.runs:
            return np.zeros_like(cycles)
        if period_cycles:
            frames, rest = np.divmod(cycles, period_cycles)
            return np.where(cycles < 0, 0, frames * self.words + self.words_by(rest))
        start, length, stride, repeats, before = self._columns
        run = np.maximum(np.searchsorted(start, cycles, side="right") - 1, 0)
        since = cycles - start[run]
        burst = np.clip(since // stride[run], 0, repeats[run] - 1)
        partial = np.clip(since - burst * stride[run] + 1, 0, length[run])
        return np.asarray(before[run] + burst * length[run] + partial)

    def chunks(self) -> Iterator[tuple[Cycles, Cycles]]:
        """Yield every word's index and cycle, in pieces of bounded size."""
        for first in range(0, self.words, _CHUNK_WORDS):
            words = np.arange(first, min(first + _CHUNK_WORDS, self.words))
            yield words, self.cycle_of(words)


class Occupancy(BaseModel):
    """The fewest and the most words that an edge held in each stretch of a run from reset."""

    bucket_cycles: int
    low_words: list[int]
    high_words: list[int]
    sampled_words: list[int] = []
    """The words read by each of some evenly spaced cycles, which are the same on every edge."""


class EdgeCurves(BaseModel):
    """One edge's characteristic functions, and its occupancy at the reported depths.

    A top-level end follows the node that it talks to, so both curves are then the same.
    """

    source: str
    target: str
    writes: Curve
    reads: Curve
    occupancy: Occupancy | None = None
    pace: Curve | None = None
    """The first frame as a top-level end with a pace would move it, if it were never held up."""


class Activity(BaseModel):
    """How many cycles of each stretch of a run from reset one node spent in each way.

    It is *busy* while it moves a word or changes state, else *blocked* if an output has no room,
    and else *starved*.
    """

    node: str
    bucket_cycles: int
    busy_cycles: list[int]
    starved_cycles: list[int]
    blocked_cycles: list[int]


class Curves(BaseModel):
    """The curves behind a report, in the order of its edges."""

    schema_version: int = 1
    period_cycles: int
    edges: list[EdgeCurves]
    timeline: list[Activity] = []
    settings: dict[str, EdgeCurves] = {}
    """By parameter, those of each FIFO that a setting sizes, if it is a plain one on a stream."""
