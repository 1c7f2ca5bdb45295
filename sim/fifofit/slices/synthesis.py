"""Turns a node's text into a netlist, with Yosys.

Yosys ends its process on any error, and what it makes depends on what it has read before. So it
runs in a fork for each node, of a process that holds nothing else and so is quick to fork.
"""

import gc
import json
import os
import re
import signal
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, NoReturn, TextIO

from fifofit.hdl.marks import STOP, UNKNOWN
from fifofit.slices.slice import NETLIST, SHELL
from fifofit.slices.words import TooLarge, Unsupported

_SOURCE, _LOG = "node.sv", "yosys.log"
_OUT_OF_TIME = b"t"
_FLOATING = re.compile(rb"'[bhod]?z+\b", re.I)
# Registers alone, as where processes share a loop's counter, stay apart in the netlist.
_CONTESTED = re.compile(r"conflicting drivers.*\n(?: +.*dff\w*\)\n)*+ +\S")
_READ = (
    f"read_slang --top {SHELL} --single-unit --threads 1 --timescale 1ns/1ps -Wnone "
    "--compat vcs --ignore-timing --ignore-assertions --error-limit 1 "
    "--allow-genblk-reference"
)
_PASSES = (
    "opt_clean -purge",
    "memory_collect",
    # From here on, X and unreset registers mean zero, as they do in the unsliced node.
    "setundef -zero -undriven -init",
    "opt -purge -nodffe -nosdff",
    "wreduce",
    "async2sync",
    "dffunmap",
    "opt_clean -purge",
    f"write_json {NETLIST}",
)


class Allowance(NamedTuple):
    iterations: int  # of the loops in one process
    cpu_seconds: float


class OverAllowance(TooLarge):
    def __init__(self, why: str, loop: str = "") -> None:
        super().__init__(why)
        self.loop = loop  # its line of text, where one was too long


class Yosys:
    def __init__(self) -> None:
        (asked, asking), (answered, answering) = os.pipe(), os.pipe()
        self._server = os.fork()
        if self._server == 0:
            os.close(asking)
            os.dup2(2, 1)  # so that whoever reads our output sees when we are gone
            _serve(os.fdopen(asked), answering)
        os.close(asked)
        os.close(answering)
        self._asking, self._answered = os.fdopen(asking, "w"), answered

    def close(self) -> None:
        self._asking.close()
        os.waitpid(self._server, 0)

    def synthesise(self, folder: Path, text: bytes, load_mark: str, allowance: Allowance) -> None:
        """Write NETLIST in the folder. Raises Unsupported, and EOFError if Yosys cannot run."""
        (folder / _SOURCE).write_bytes(text)
        # A loaded array that is no memory becomes an input, or it would be taken for zero.
        inputs = {load_mark: f"a:{load_mark}* %i a:init %d", UNKNOWN: f"a:{UNKNOWN} %i"}
        has_three_states = bool(_FLOATING.search(text))
        commands = [
            f"{_READ} --unroll-limit {allowance.iterations} {_SOURCE}",
            f"delete t:$print r:FORMAT=*{STOP}* %d t:$check",
            "setattr -unset keep",
            *(f"expose -input w:* {inputs[mark]}" for mark in inputs if mark.encode() in text),
            *["check"] * has_three_states,
            *_PASSES,
        ]
        try:
            request = [str(folder), commands, allowance.cpu_seconds]
            print(json.dumps(request), file=self._asking, flush=True)
        except BrokenPipeError:
            raise EOFError from None
        if not (answer := os.read(self._answered, 1)):
            raise EOFError
        has_failed = answer != b"0"
        log = (folder / _LOG).read_text(errors="replace") if has_failed or has_three_states else ""
        if has_failed or _CONTESTED.search(log):  # which Yosys would simply join
            (folder / NETLIST).unlink(missing_ok=True)
            if answer == _OUT_OF_TIME:
                raise OverAllowance(f"Yosys takes more than {allowance.cpu_seconds:.0f} s")
            if loop := re.search(r"unroll limit.*\n(.*)", log):
                raise OverAllowance(f"a loop passes {allowance.iterations:,} iterations", loop[1])
            errors = re.findall(r"(?:error|ERROR|Error): (.+)", log)
            why = "Yosys stopped" if has_failed else "a net has several drivers"
            raise Unsupported(errors[0] if errors else why)


def _serve(requests: TextIO, answers: int) -> NoReturn:
    try:
        gc.disable()  # else it would write to, and so copy, every page in each fork
        os.environ["YOSYS_MAX_THREADS"] = "1"
        from pyosys import libyosys

        def run(commands: Iterable[str]) -> NoReturn:
            design = libyosys.Design()
            for command in commands:
                libyosys.run_pass(command, design)
            os._exit(0)

        for folder, commands, cpu_seconds in map(json.loads, requests):
            if (child := os.fork()) == 0:
                os.chdir(folder)
                log = os.open(_LOG, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
                os.dup2(log, 1)
                os.dup2(log, 2)
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
                run(commands)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            os.write(answers, {0: b"0", -signal.SIGPROF: _OUT_OF_TIME}.get(status, b"1"))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
