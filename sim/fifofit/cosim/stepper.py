"""The child process of `recording`: all that imports pyverilator, which loads the user's RTL.

`python -m fifofit.cosim.stepper generate` writes a model's C++, and `step` runs the built model.
Both read plan.json in the working folder.
"""

import itertools
import json
import signal
import sys
import time
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyverilator import PyVerilator

from fifofit.curves import Curve

RESET_CYCLES = 16
WATCHDOG_CYCLES = 64


def generate(plan: dict[str, Any]) -> None:
    *others, last = plan["files"]
    arguments = [*plan["flags"], *others]
    PyVerilator.build(plan["shell"], last, build_dir=".", args=arguments, gen_only=True)


def _endless_words(stream: dict[str, Any]) -> Iterator[int]:
    """Yield the words of one input, each in its place in the shell's `din`."""
    data, size = Path(stream["file"]).read_bytes(), stream["word_bytes"]
    for at in itertools.cycle(range(0, len(data), size)):
        yield int.from_bytes(data[at : at + size], "little") << stream["lsb"]


def step(plan: dict[str, Any]) -> None:
    """Offer on every port for ever, and note when each moves the words of its first frame."""
    signal.setitimer(signal.ITIMER_VIRTUAL, plan["watchdog_seconds"])
    model = PyVerilator(plan["model"], auto_eval=False)

    def half_cycle(level: int) -> None:
        model["clk"] = level
        if plan["double_clock"]:
            model["clk2x"] = 1
            model.eval()
            model["clk2x"] = 0
        model.eval()

    model["rst"] = 1
    for level in (0, 1) * RESET_CYCLES:
        half_cycle(level)
    due = dict(enumerate(plan["words"]))
    feeds = {int(index): _endless_words(stream) for index, stream in plan["inputs"].items()}
    offered = {index: next(feed) for index, feed in feeds.items()}
    model["rst"], model["offer"], model["din"] = 0, (1 << len(due)) - 1, sum(offered.values())
    moves = [array("q") for _ in due]
    cycle, started = 0, time.process_time()
    while any(due.values()) and cycle < plan["max_cycles"]:
        if cycle % WATCHDOG_CYCLES == 0:
            signal.setitimer(signal.ITIMER_VIRTUAL, plan["watchdog_seconds"])
        half_cycle(0)
        answer = model["answer"]
        half_cycle(1)
        for index in due:
            if answer >> index & 1:
                if due[index]:
                    due[index] -= 1
                    moves[index].append(cycle)
                if index in feeds:
                    offered[index] = next(feeds[index])
                    model["din"] = sum(offered.values())
        cycle += 1
    seconds = time.process_time() - started
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if not model.lib.get_finished() & 1:
        curves = [Curve.from_cycles(cycles).model_dump() for cycles in moves]
        recording = {"curves": curves, "cycles": cycle, "cpu_seconds": seconds}
        Path("recording.json").write_text(json.dumps(recording))


if __name__ == "__main__":
    {"generate": generate, "step": step}[sys.argv[1]](json.loads(Path("plan.json").read_text()))
