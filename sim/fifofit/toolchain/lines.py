"""Talks to a child process in lines, without ever blocking a cancellation."""

import os
import select
import subprocess
from collections.abc import Callable

from fifofit.toolchain.launch import POLL_SECONDS


class Lines:
    """Raises EOFError once the child has gone.

    To end a wait, have `check` raise. Closing the pipe would not do: its number is soon another's.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", check: Callable[[], None]) -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout.fileno()
        self._check = check
        self._buffer = bytearray()

    def send(self, line: str) -> None:
        try:
            self._input.write(f"{line}\n".encode())
            self._input.flush()
        except BrokenPipeError:
            raise EOFError from None

    def receive(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self._check()
            if select.select([self._output], [], [], POLL_SECONDS)[0]:
                if not (chunk := os.read(self._output, 1 << 20)):
                    raise EOFError
                self._buffer += chunk
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line
