"""Limits on what contained commands use, which neither bubblewrap nor Landlock sets."""

import contextlib
import os
import resource
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from fifofit.errors import DesignError

_POLL_SECONDS = 0.2
_POLLS_PER_DISK_SCAN = 5
_FILE_BYTES = 16 << 10  # the least that a file counts for, which bounds their number too


@dataclass(frozen=True, kw_only=True)
class Limits:
    cpu_seconds: int = 4 * 3600  # of one command with its children; the rest are of all together
    memory_bytes: int = 8 << 30
    processes: int = 512  # threads count too
    disk_bytes: int = 16 << 30

    def rlimits(self) -> dict[int, int]:
        """Return the kernel's backstops, set so that the guard is the first to object."""
        # This one counts all the threads of the user, and does not bind root.
        threads_now = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        return {
            resource.RLIMIT_NPROC: threads_now + self.processes + 2048,
            resource.RLIMIT_CPU: self.cpu_seconds + 5,
            resource.RLIMIT_DATA: 2 * self.memory_bytes + (1 << 30),
            resource.RLIMIT_FSIZE: self.disk_bytes + 1,
            resource.RLIMIT_NOFILE: 4096,
            resource.RLIMIT_CORE: 0,
        }


def limit_error(what: str, flag: str) -> DesignError:
    return DesignError(
        code="limit-exceeded",
        cause=f"The job was stopped at the service's limit of {what}.",
        remedy=f"Run it on your own machine, or ask the service's operator to raise {flag}.",
    )


class Guard:
    """Measures process groups and a folder, and kills the groups once a limit is passed."""

    def __init__(self, limits: Limits, scratch: Path) -> None:
        self._limits, self._scratch = limits, scratch
        self._lock = threading.Lock()
        self._breaches: dict[int, DesignError | None] = {}  # by process group
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def watching(self, group: int) -> Iterator[None]:
        """Watch a process group. Raises DesignError, in place of any error that the kill caused."""
        with self._lock:
            self._breaches[group] = None
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="guard", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                breach = self._breaches.pop(group)
            if breach:
                raise breach

    def check_disk(self) -> None:
        """Raise DesignError if the folder has outgrown its limit."""
        if breach := self._disk_breach([]):
            raise breach

    def _run(self) -> None:
        polls = 0
        while True:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                groups = list(self._breaches)
            if not groups:
                continue
            polls += 1
            members = _members(groups)
            breach = self._process_breach(members)
            if not breach and polls % _POLLS_PER_DISK_SCAN == 0:
                breach = self._disk_breach([process for _, process in members])
            if breach:
                with self._lock:
                    for group in self._breaches:
                        self._breaches[group] = breach
                        with contextlib.suppress(ProcessLookupError):
                            os.killpg(group, signal.SIGKILL)

    def _process_breach(self, members: list[tuple[int, psutil.Process]]) -> DesignError | None:
        limits, threads, cpu_seconds = self._limits, 0, dict[int, float]()
        memory_bytes = psutil.Process().memory_info().rss  # which holds the commands' output
        for group, process in members:
            with contextlib.suppress(psutil.Error), process.oneshot():
                threads += process.num_threads()
                cpu_seconds[group] = cpu_seconds.get(group, 0) + sum(process.cpu_times()[:4])
                memory_bytes += process.memory_info().rss
            if threads > limits.processes:
                return limit_error(f"{limits.processes} processes", "--job-processes")
        if memory_bytes > limits.memory_bytes:
            return limit_error(f"{limits.memory_bytes:,} bytes of memory", "--job-memory")
        if max(cpu_seconds.values(), default=0) > limits.cpu_seconds:
            return limit_error(f"{limits.cpu_seconds:,} s of CPU time", "--job-seconds")
        return None

    def _disk_breach(self, processes: list[psutil.Process]) -> DesignError | None:
        total_bytes = 0.0
        for size_bytes in _sizes(self._scratch, processes):
            total_bytes += max(size_bytes, _FILE_BYTES)
            if total_bytes > self._limits.disk_bytes:
                return limit_error(f"{self._limits.disk_bytes:,} bytes of disk", "--job-disk")
        return None


def _members(groups: list[int]) -> list[tuple[int, psutil.Process]]:
    found = []
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if (group := os.getpgid(pid)) in groups:
                found.append((group, psutil.Process(pid)))
    return found


def _sizes(root: Path, processes: list[psutil.Process]) -> Iterator[float]:
    """Yield the size of everything below `root`, and of the deleted files that are still open."""
    folders = [str(root)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        yield entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # made unreadable or too deep, and so able to hide any amount
            yield float("inf")
    for process in processes:
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                if not (status := descriptor.stat()).st_nlink:
                    yield status.st_size
