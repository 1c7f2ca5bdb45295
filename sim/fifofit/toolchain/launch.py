"""The one place where child processes start, so that they can be contained and stopped."""

import contextlib
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from fifofit.errors import DesignError, disk_full
from fifofit.progress import Monitor
from fifofit.toolchain.cache import Cache

log = logging.getLogger(__name__)
POLL_SECONDS = 0.1
_FULL_DISK_BYTES = 1 << 20
# Leads a command's process group, and kills it when our end of a pipe closes, as it does if we die.
_LIFELINE = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -KILL 0"]


@dataclass(frozen=True, kw_only=True)
class Command:
    """A tool run. Beside the tool chain, it needs only to write `folder` and to read `reads`."""

    argv: Sequence[str | Path]
    folder: Path
    reads: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finished:
    status: int
    output: str  # standard output and error together


class Start(NamedTuple):
    """What goes before a command's arguments and under its variables, and what it inherits."""

    prefix: list[str]
    env: Mapping[str, str]
    descriptors: list[int]


class Container(Protocol):
    """What a Launcher needs of `sandbox.Sandbox`, which only hosts import."""

    def prepare(self, command: Command) -> contextlib.AbstractContextManager[Start]: ...
    def watching(self, group: int) -> contextlib.AbstractContextManager[None]: ...
    def check_disk(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Host:
    """Where a job runs: what contains its tools, and where what they build is kept."""

    sandbox: Container | None = None
    cache: Cache = field(default_factory=Cache)

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Apply to the jobs that this thread or task starts inside the block."""
        token = _active_host.set(self)
        try:
            yield
        finally:
            _active_host.reset(token)


_active_host: ContextVar[Host | None] = ContextVar("fifofit_host", default=None)


def is_full(folder: Path) -> bool:
    """Return whether so little of its disk is left that a tool may have run out."""
    return shutil.disk_usage(folder).free < _FULL_DISK_BYTES


def python_module(module: str, *arguments: str | Path) -> list[str | Path]:
    """Return the arguments that run one of our modules, whatever lies in the working folder."""
    runner = Path(__file__).with_name("child_main.py") if module.startswith("fifofit.") else "-m"
    return [sys.executable, "-P", runner, module, *arguments]


@dataclass(frozen=True)
class Launcher:
    """Starts a job's child processes. None of them outlives this process.

    Make one where the job starts and hand it on, since another thread has no active Host.
    """

    monitor: Monitor = field(default_factory=Monitor)
    host: Host = field(default_factory=lambda: _active_host.get() or Host())

    @property
    def cache(self) -> Cache:
        return self.host.cache

    def permitted(self, path: Path, root: Path) -> Path:
        """Return a path that the user named, which in a contained job must be inside `root`."""
        if self.host.sandbox and not path.resolve().is_relative_to(root.resolve()):
            raise DesignError(
                code="outside-upload",
                place=os.path.relpath(path, root) if path.is_relative_to(root) else str(path),
                cause="This path leads out of the uploaded design.",
                remedy="Put the file in the design's folder, and name it relative to that.",
            )
        return path

    @contextlib.contextmanager
    def spawn(
        self, command: Command, *, stderr: int | IO[bytes] = subprocess.STDOUT
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """Start a process with piped input and output. On leaving, kill it and its children.

        Leaving raises DesignError if the process was killed at one of the sandbox's limits.
        """
        self.monitor.check()
        argv = [str(part) for part in command.argv]
        log.debug("running %s", shlex.join(argv))
        with contextlib.ExitStack() as stack:
            start = Start([], os.environ, [])
            if self.host.sandbox:
                start = stack.enter_context(self.host.sandbox.prepare(command))
            lifeline = subprocess.Popen(_LIFELINE, stdin=subprocess.PIPE, env={}, process_group=0)
            group = stack.enter_context(lifeline).pid
            if self.host.sandbox:
                stack.enter_context(self.host.sandbox.watching(group))
            process = subprocess.Popen(
                [*start.prefix, *argv],
                cwd=command.folder,
                env={**start.env, "OPENBLAS_NUM_THREADS": "1", **command.env},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                pass_fds=start.descriptors,
                process_group=group,
            )
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(group, signal.SIGKILL)
                with contextlib.suppress(BrokenPipeError), process:  # closes the pipes, and waits
                    pass

    def run(self, command: Command) -> Finished:
        """Run a command to its end. Raises Cancelled, and ToolError if it filled the disk."""
        with self.spawn(command) as process:
            while True:
                try:
                    output, _ = process.communicate(timeout=POLL_SECONDS)
                    break
                except subprocess.TimeoutExpired:
                    self.monitor.check()
        finished = Finished(process.returncode, output.decode(errors="replace"))
        self.check_disk(command.folder, finished)
        return finished

    def check_disk(self, folder: Path, finished: Finished) -> None:
        """Raise if a command that has ended may have run out of room."""
        # Some tools report success over a file that was cut short.
        refused = finished.status and "No space left on device" in finished.output
        if refused or is_full(folder):
            raise disk_full(folder)
        if finished.status and self.host.sandbox:
            self.host.sandbox.check_disk()
