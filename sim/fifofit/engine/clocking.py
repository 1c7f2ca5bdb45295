"""With several clocks, a step of the kernel is an edge of any of them."""

import functools
import heapq
import itertools
import math
from collections.abc import Mapping
from fractions import Fraction

from fifofit.engine.messages import ClockSpec

_MOST_GRAINS = 8  # in a clock's period, for all its phases to be tried
_PATTERN_STEPS = 1 << 16  # of a common period that is followed exactly


def _offsets(periods: list[int]) -> list[tuple[int, ...]]:
    """Return each clock's first edge, by phase.

    A clock's edges meet the first clock's only at offsets that are multiples of a grain, the
    greatest common divisor of their periods. So those, and one between each two, stand for all.
    """
    usual = [(0, k, period - k, period // 2 + k) for k, period in enumerate(periods)]
    phases = list(zip((0, 0, 0, 0), *usual[1:], strict=True))
    for k, period in enumerate(periods):
        grain = math.gcd(period, periods[0])
        if period // grain <= _MOST_GRAINS:
            tried = {offset // grain for offset in usual[k]}
            between = (n * grain + k for n in range(period // grain) if n not in tried)
            for offset in (*between, *range(grain, period, grain)):
                phases.append((*phases[0][:k], offset, *phases[0][k + 1 :]))
    return phases


class Clocking:
    """Converts between steps and the cycles of one clock.

    In phase 0 all clocks start together. In the others, each is just behind the first, just ahead
    of it, and half a cycle from it; then come the phases that put the edges in yet another order.
    """

    def __init__(self, mhz: Mapping[str, float], counted: str) -> None:
        periods = [1 / Fraction(str(each)) for each in mhz.values()]
        scale = 4 * len(periods) * math.lcm(*(period.denominator for period in periods))
        self._periods = [int(period * scale) for period in periods]
        self._offsets = _offsets(self._periods)
        self.phases = len(self._offsets)
        self._counted = list(mhz).index(counted)
        self.most_steps_per_cycle = sum(mhz.values()) / mhz[counted]
        self._ticks_before = functools.cache(self._count_ticks)

    def clocks(self, phase: int) -> list[ClockSpec]:
        return list(map(ClockSpec, self._periods, self._offsets[phase]))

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
