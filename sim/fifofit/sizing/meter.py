"""Counts and reports one job's work."""

import math
import time
from dataclasses import dataclass

from fifofit.model.report import Stats
from fifofit.progress import Monitor


@dataclass(kw_only=True)
class Meter:
    monitor: Monitor
    stats: Stats
    work: int = 0  # of the runs whose results were used, so the same on any number of cores
    deadline: float = math.inf  # of the search, by time.monotonic
    was_hurried: bool = False

    def must_hurry(self) -> bool:
        """Whether the search is to end with the best that it has."""
        self.was_hurried |= time.monotonic() > self.deadline or self.monitor.hurry.is_set()
        return self.was_hurried
