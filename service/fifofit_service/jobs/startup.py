"""What `serve` and `worker` both do before they take any job."""

import contextlib
import logging
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from fifofit import DesignError
from fifofit.host import Cache, choose_mechanism
from fifofit_service.jobs.queue import Queue
from fifofit_service.jobs.scratch import abandoned, claim_scratch, remove
from fifofit_service.logs import log_as_json
from fifofit_service.settings import WorkerSettings
from fifofit_service.store.database import connect, migrate
from fifofit_service.store.files import Files, store_folder

log = logging.getLogger(__name__)
S = TypeVar("S", bound=WorkerSettings)


@contextlib.contextmanager
def prepare(settings: S, *secrets: Path) -> Iterator[tuple[S, Path]]:
    """Check the sandbox, the store and the database. Yield settled settings and a folder."""
    log_as_json(settings.log_level)
    try:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        scratch = claim_scratch(settings.data_dir.resolve())
    except OSError as error:
        raise DesignError(
            code="bad-setting",
            place=str(settings.data_dir),
            cause=f"The data folder cannot be used: {error.strerror}.",
            remedy="Give --data-dir a folder that this user may write to.",
        ) from None
    try:
        # Slots and jobs run in other folders.
        settled: dict[str, object] = {"data_dir": settings.data_dir.resolve()}
        private = [settings.data_dir, Cache().folder, *secrets]
        if settings.store and (store := store_folder(settings)):
            settled["store"] = str(store.absolute())
            private.append(store)
        for name in ("FIFOFIT_CACHE_DIR", "FIFOFIT_TOOLCHAIN_DIR"):
            if given := os.environ.get(name):
                os.environ[name] = str(Path(given).resolve())
        if settings.sandbox == "none":
            log.warning("no sandbox: any upload can run commands as this user")
        else:
            wanted = None if settings.sandbox == "auto" else settings.sandbox
            settled["sandbox"] = choose_mechanism(wanted, scratch, private)
        settings = settings.model_copy(update=settled)
        Files(settings).probe()
        migrate(settings)
        Queue(engine := connect(settings)).declare()
        engine.dispose()
        if not settings.concurrency:  # else a slot does it, and takes over their jobs at once
            for folder in abandoned(settings.data_dir):
                remove(folder)
        yield settings, scratch
    finally:
        remove(scratch)


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop
