"""Starts attempts as forks of a process that has imported the library.

Importing takes longer than a small job does. Each attempt is still a new process, which shares
nothing with the one before it.
"""

import contextlib
import subprocess
import sys
from pathlib import Path
from typing import IO

from fifofit.host import Command, Launcher, python_module
from fifofit_service.jobs.attempt import Request


class Forker:
    """A slot's line to the process that `jobs.attempt` runs as. It serves one job at a time."""

    def __init__(self, folder: Path) -> None:
        self._command = Command(argv=python_module("fifofit_service.jobs.attempt"), folder=folder)
        self._stack = contextlib.ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, request: Request) -> IO[bytes]:
        """Start an attempt, and return the pipe of its events. That ends if the attempt dies."""
        if not self._process or self._process.poll() is not None:
            self.kill()
            spawned = Launcher().spawn(self._command, stderr=sys.stderr.fileno())
            self._process = self._stack.enter_context(spawned)
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(f"{request.model_dump_json()}\n".encode())
            self._process.stdin.flush()
        return self._process.stdout

    def kill(self) -> None:
        """End the present attempt with all its tools."""
        self._process = None
        self._stack.close()
