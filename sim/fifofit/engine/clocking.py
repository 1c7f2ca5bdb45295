"""With several clocks, a step of the kernel is an edge of any of them."""

import functools
import heapq
import itertools
import math
from collections.abc import Mapping
from fractions import Fraction

from fifofit.engine.messages import ClockSpec

PHASES = 4
_PATTERN_STEPS = 1 << 16  # of a common period that is followed exactly


class Clocking:
    """Converts between steps and the cycles of one clock.

    In phase 0 all clocks start together. In the others, each is just behind the first, just ahead
    of it, and half a cycle from it.
    """

    def __init__(self, mhz: Mapping[str, float], counted: str) -> None:
        periods = [1 / Fraction(str(each)) for each in mhz.values()]
        scale = 4 * len(periods) * math.lcm(*(period.denominator for period in periods))
        self._periods = [int(period * scale) for period in periods]
        self._counted = list(mhz).index(counted)
        self.most_steps_per_cycle = sum(mhz.values()) / mhz[counted]
        self._ticks_before = functools.cache(self._count_ticks)

    def clocks(self, phase: int) -> list[ClockSpec]:
        return [
            ClockSpec(period, (0, k, period - k, period // 2 + k)[phase] if k else 0)
            for k, period in enumerate(self._periods)
        ]

    def _count_ticks(self, phase: int) -> list[int]:
        """Return the cycles before each step of a common period, and after its last."""
        common = math.lcm(*self._periods)
        edges = (
            zip(range(first, common, period), itertools.repeat(k == self._counted))
            for k, (period, first) in enumerate(self.clocks(phase))
        )
        steps = itertools.groupby(heapq.merge(*edges), lambda edge: edge[0])
        ticks = (any(is_counted for _, is_counted in step) for _, step in steps)
        return list(itertools.accumulate(itertools.islice(ticks, _PATTERN_STEPS), initial=0))

    def is_exact(self, phase: int) -> bool:
        return len(self._ticks_before(phase)) <= _PATTERN_STEPS

    def cycles(self, steps: int, phase: int) -> int:
        """Return the cycles that begin within so many steps from reset."""
        before = self._ticks_before(phase)
        rounds, rest = divmod(steps, len(before) - 1)
        return rounds * before[-1] + before[rest]
