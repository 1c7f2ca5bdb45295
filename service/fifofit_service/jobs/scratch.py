"""A working folder for each of the service's processes. Its lock shows that the process lives."""

import fcntl
import os
import socket
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path

from fifofit.host import Limits, Sandbox
from fifofit_service.settings import WorkerSettings


def claim_scratch(data_dir: Path) -> Path:
    """Make a folder that is this process's until it ends. Its name is unique among machines."""
    name = f"{socket.gethostname().partition('.')[0]}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    hidden = data_dir / "scratch" / f".{name}"
    hidden.mkdir(0o700, parents=True)
    fcntl.flock(os.open(hidden / "lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
    return hidden.rename(hidden.with_name(name))


def abandoned(data_dir: Path) -> Iterator[Path]:
    """Yield the folders whose processes have died."""
    for folder in (data_dir / "scratch").glob("[!.]*"):
        try:
            with (folder / "lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            continue
        yield folder


def remove(folder: Path) -> None:
    """Delete a folder, however deep and unreadable an upload has made it."""
    script = 'rm -rf -- "$0" || { chmod -R u+rwX -- "$0" && rm -rf -- "$0"; }'
    subprocess.run(["/bin/sh", "-c", script, folder], stderr=subprocess.DEVNULL, check=False)


def sandbox_over(folder: Path, settings: WorkerSettings) -> Sandbox | None:
    if settings.sandbox == "none":
        return None
    if settings.sandbox == "auto":
        raise ValueError("the settings have not been through startup.prepare()")
    limits = Limits(
        cpu_seconds=settings.job_seconds,
        memory_bytes=settings.job_memory,
        processes=settings.job_processes,
        disk_bytes=settings.job_disk,
    )
    return Sandbox(settings.sandbox, folder, limits)
