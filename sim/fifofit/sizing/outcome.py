"""What a run must reach, and what it was seen to."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from fifofit.model.runs import Result


@dataclass(frozen=True)
class Target:
    interval_cycles: Fraction | None = None  # None asks only that there is no deadlock
    latency_cycles: int | None = None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What one run shows."""

    result: Result | None  # None where wires close a combinational loop, or values are not legal
    interval_cycles: Fraction | None = None
    blur_cycles: Fraction = Fraction(0)  # by which that may be off; see Result
    is_exact: bool = False  # the state recurred
    is_deadlock: bool = False
    fault: Literal["overflow", "underflow"] | None = None
    loses_words: bool = False  # the fault is inside, and not at a port

    @property
    def latency_cycles(self) -> int | None:
        return self.result.latency_cycles if self.result else None

    def meets(self, target: Target) -> bool:
        if self.result is None or self.interval_cycles is None or self.latency_cycles is None:
            return False
        on_pace = self.interval_cycles - self.blur_cycles <= (target.interval_cycles or math.inf)
        in_time = target.latency_cycles is None or self.latency_cycles <= target.latency_cycles
        return (on_pace or self.result.stop == "steady") and in_time
