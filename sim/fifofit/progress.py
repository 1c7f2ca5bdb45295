"""Progress reports and cancellation."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from fifofit.errors import Cancelled

_LEAST_TIMED_SECONDS = 1  # before which an estimate would be a guess


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a job stands.

    Sizing passes through the stages `synthesise` (from C++ only), `read`, `install` (first use
    only), `slice`, `compile` (unsliced nodes only), `characterise`, `search` and `prove`.
    `total` is None where the amount of work is unknown. A stage may count several steps in turn.
    `detail` names the node or edge at hand, and may hold text from the design.
    """

    stage: str
    done: int = 0
    total: int | None = None
    detail: str = ""


@dataclass(frozen=True)
class Monitor:
    """A job's line to its caller. Any thread may use it."""

    on_progress: Callable[[Progress], None] | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    _last: list[Progress] = field(default_factory=lambda: [Progress(stage="read")], repr=False)

    def check(self) -> None:
        """Raise Cancelled once the caller has asked to stop."""
        if self.cancel.is_set():
            raise Cancelled

    def tell(self, stage: str, done: int = 0, total: int | None = None, detail: str = "") -> None:
        self.check()
        self._last[0] = Progress(stage=stage, done=done, total=total, detail=detail)
        if self.on_progress:
            self.on_progress(self._last[0])

    def remind(self, detail: str) -> None:
        """Say how a step that takes long is going."""
        last = self._last[0]
        self.tell(last.stage, last.done, last.total, detail)


class Step:
    """A part of a stage that can be counted. It tells how far it is, and how long it may go on."""

    def __init__(self, monitor: Monitor, stage: str, title: str, total: int) -> None:
        self._monitor, self._stage, self._title, self._total = monitor, stage, title, total
        self._begun_at = time.monotonic()
        self.reach(0)

    def reach(self, done: int) -> None:
        done, detail = min(done, self._total), self._title
        seconds = time.monotonic() - self._begun_at
        if 0 < done < self._total and seconds > _LEAST_TIMED_SECONDS:
            detail += f", about {math.ceil(seconds * (self._total - done) / done)} s left"
        self._monitor.tell(self._stage, done, self._total or None, detail)
