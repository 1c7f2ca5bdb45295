"""Progress reports and cancellation."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from fifofit.errors import Cancelled


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a job stands.

    Sizing passes through the stages `read`, `install` (first use only), `slice`, `compile`,
    `characterise`, `search` and `prove`. `total` is None where the amount of work is unknown.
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

    def check(self) -> None:
        """Raise Cancelled once the caller has asked to stop."""
        if self.cancel.is_set():
            raise Cancelled

    def tell(self, stage: str, done: int = 0, total: int | None = None, detail: str = "") -> None:
        self.check()
        if self.on_progress:
            self.on_progress(Progress(stage=stage, done=done, total=total, detail=detail))
