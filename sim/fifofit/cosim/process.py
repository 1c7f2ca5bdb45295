"""Runs a process that holds the user's RTL, and explains it if that dies."""

import contextlib
import os
import re
import select
import signal
import subprocess
from collections.abc import Callable, Mapping

from fifofit.errors import DesignError
from fifofit.toolchain.launch import POLL_SECONDS, Command, Finished, Launcher

WATCHDOG_SECONDS = 20  # of CPU time, in which a model must get through a few cycles
_KEPT_BYTES = 1 << 14
_FATAL = re.compile(r"%(?:Fatal|Error)\S*: (?:\S+:\d+: )?(.*)")
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)


def supervise(
    launcher: Launcher, command: Command, on_poll: Callable[[], None] = lambda: None
) -> Finished:
    """Run a command to its end, keeping only the end of its output, as RTL can print for ever."""
    tail = b""
    with launcher.spawn(command) as process:
        assert process.stdin and process.stdout
        process.stdin.close()
        while True:
            launcher.monitor.check()
            if not select.select([process.stdout], [], [], POLL_SECONDS)[0]:
                on_poll()
            elif chunk := os.read(process.stdout.fileno(), 1 << 16):
                tail = (tail + chunk)[-_KEPT_BYTES:]
            else:
                break
        while process.returncode is None:
            launcher.monitor.check()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
    return Finished(process.returncode, tail.decode(errors="replace"))


def rtl_fault(finished: Finished, nodes: Mapping[str, str], place: str) -> DesignError | None:
    """Return how the RTL ended a run early, or None if it was not to blame.

    `nodes` gives the user's name for each node's hierarchical name in the model.
    """
    # bubblewrap reports a signal as a shell does.
    died_of = finished.status - 128 if finished.status > 128 else -finished.status
    if died_of == signal.SIGVTALRM:
        return DesignError(
            code="rtl-hung",
            place=place,
            cause=f"The RTL computed for {WATCHDOG_SECONDS} s while the clock all but stood still.",
            remedy="Look for an endless loop in a procedural block or a function.",
        )
    if fatal := _FATAL.search(finished.output):
        message = fatal[1]
        for path, name in nodes.items():
            if path in message:
                message, place = message.replace(path, name), name
        return DesignError(
            code="rtl-stopped",
            place=place,
            cause=f"The RTL stopped the simulation: {message}",
            remedy="Correct what it complains of.",
        )
    if "Verilog $finish" in finished.output:
        return DesignError(
            code="rtl-stopped",
            place=place,
            cause=f"The RTL called $finish. It last printed:\n{_last_lines(finished)}",
            remedy="Correct what it complains of, or remove the call.",
        )
    if died_of in _CRASHES:
        return DesignError(
            code="rtl-crashed",
            place=place,
            cause=f"The model died of {signal.Signals(died_of).name}.\n{_last_lines(finished)}",
            remedy="Look for endless recursion, a huge local array, or C++ in the RTL.",
        )
    return None


def _last_lines(finished: Finished) -> str:
    return "\n".join(finished.output.splitlines()[-5:])[-1000:]
