"""Long polling: however many clients wait, the database is asked once a tick."""

import asyncio
import contextlib
import threading

from fastapi.concurrency import run_in_threadpool

from fifofit_service.store.database import UNAVAILABLE_OR_BUSY
from fifofit_service.store.records import Record, Records

_TICK_SECONDS = 0.1


class Changes:
    def __init__(self, records: Records, stop: threading.Event) -> None:
        self._records, self._stop = records, stop
        self._waiting: dict[asyncio.Event, Record] = {}

    async def wait(self, job: Record, seconds: float, revision: int | None) -> Record | None:
        """Return the job once it ends or passes `revision`, or time is up. None if deleted."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not job.ended and (revision is None or job.revision <= revision):
                    self._waiting[changed := asyncio.Event()] = job
                    try:
                        await changed.wait()
                    finally:
                        del self._waiting[changed]
                    if self._stop.is_set():
                        break
                    if not (now := await run_in_threadpool(self._records.get, job.id)):
                        return None
                    job = now
        return job

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if not (waiting := list(self._waiting.items())):
                continue
            revisions: dict[str, int] = {}  # with none, all wake
            if not self._stop.is_set():
                with contextlib.suppress(*UNAVAILABLE_OR_BUSY):
                    ids = {job.id for _, job in waiting}
                    revisions = await run_in_threadpool(self._records.revisions, ids)
            for changed, job in waiting:
                if revisions.get(job.id) != job.revision:
                    changed.set()
