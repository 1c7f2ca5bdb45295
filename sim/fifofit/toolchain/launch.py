"""The one place where child processes start, so that they can be contained and stopped."""

import contextlib
import logging
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from fifofit.progress import Monitor

log = logging.getLogger(__name__)
POLL_SECONDS = 0.1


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


def python_module(module: str, *arguments: str | Path) -> list[str | Path]:
    """Return the arguments that run one of our modules, whatever lies in the working folder."""
    return [sys.executable, "-P", "-m", module, *arguments]


@dataclass(frozen=True)
class Launcher:
    """Starts a job's child processes."""

    monitor: Monitor = field(default_factory=Monitor)

    @contextlib.contextmanager
    def spawn(
        self, command: Command, *, stderr: int | IO[bytes] = subprocess.STDOUT
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """Start a process with piped input and output. On leaving, kill it and its children."""
        self.monitor.check()
        argv = [str(part) for part in command.argv]
        log.debug("running %s", shlex.join(argv))
        with subprocess.Popen(
            argv,
            cwd=command.folder,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **command.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            process_group=0,
        ) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, command: Command) -> Finished:
        """Run a command to its end. Raises Cancelled."""
        with self.spawn(command) as process:
            while True:
                try:
                    output, _ = process.communicate(timeout=POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    self.monitor.check()
                else:
                    return Finished(process.returncode, output.decode(errors="replace"))
