"""Keeps this machine's slots running."""

import contextlib
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from fifofit.host import Command, Launcher, python_module
from fifofit_service.settings import WorkerSettings

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 2  # the least time between two starts of one slot
_EXIT_SECONDS = 10


@contextlib.contextmanager
def slots(settings: WorkerSettings, stop: threading.Event) -> Iterator[None]:
    """Run the slots until `stop` is set or the block is left, and then wait for them."""
    threads = [
        threading.Thread(target=_keep_running, args=[settings, stop])
        for _ in range(settings.concurrency)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _keep_running(settings: WorkerSettings, stop: threading.Event) -> None:
    while not stop.is_set():
        next_start = time.monotonic() + _RESTART_SECONDS
        try:
            _run_slot(settings, stop)
        except OSError as error:
            log.warning("worker could not start", extra={"error": str(error)})
        stop.wait(next_start - time.monotonic())


def _run_slot(settings: WorkerSettings, stop: threading.Event) -> None:
    command = Command(argv=python_module("fifofit_service.jobs.slot"), folder=settings.data_dir)
    with Launcher().spawn(command, stderr=sys.stderr.fileno()) as process:
        assert process.stdin
        with process.stdin:  # not as arguments, which anyone can read
            process.stdin.write(settings.model_dump_json().encode())
        while not stop.wait(_POLL_SECONDS):
            if process.poll() is not None:
                log.warning("worker exited", extra={"status": process.returncode})
                return
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(settings.grace_seconds + _EXIT_SECONDS)
