"""Measures one sizing in a fresh process. As a script, it is that process."""

import contextlib
import gc
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import fifofit

_POLL_SECONDS = 0.1


@dataclass(frozen=True, kw_only=True)
class Measured:
    report: fifofit.Report
    cpu_seconds: float  # of the process and all below it, from Python's start, less the booking
    wall_seconds: float
    peak_bytes: int  # resident, summed over the processes, and sampled
    stages: dict[str, tuple[float, float]]  # CPU and wall seconds


def measure(
    path: Path, options: Mapping[str, Any], cache: Path, cores: int, python: str = sys.executable
) -> Measured:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.NamedTemporaryFile() as result:
        started = time.perf_counter()
        process = psutil.Popen(
            [python, __file__, path, json.dumps(options), result.name, str(time.time())],
            env=os.environ | {"FIFOFIT_CACHE_DIR": str(cache)},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        ended, peaks = threading.Event(), [0]

        def sample() -> None:
            while not ended.wait(_POLL_SECONDS):
                peaks.append(sum(info["memory_info"].rss for info in _tree(process, "memory_info")))

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - started
        ended.set()
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), f"size {path}")
        text, own_seconds = result.read().splitlines()
        told = json.loads(text)
    return Measured(
        report=fifofit.Report.model_validate(told["report"]),
        cpu_seconds=usage.ru_utime + usage.ru_stime - float(own_seconds),
        wall_seconds=wall_seconds,
        peak_bytes=max(peaks),
        stages=told["stages"],
    )


def _tree(root: psutil.Process, field: str) -> list[dict[str, Any]]:
    """Return one field of a process and of each of its living descendants."""
    found = []
    with contextlib.suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                found.append(process.as_dict([field]))
    return [info for info in found if info[field]]


class _Stages:
    """Books time to the stage that was last announced."""

    def __init__(self, started: float) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(lambda: [0, 0])
        self.own_seconds = 0.0  # of CPU, that the booking takes
        self._lock = threading.Lock()
        self._stage, self._since = "start", (0.0, started)

    def enter(self, stage: str) -> None:
        with self._lock:
            if stage != self._stage:
                began = time.thread_time()
                times = (info["cpu_times"] for info in _tree(psutil.Process(), "cpu_times"))
                cpu = sum(sum(each[:4]) for each in times)
                self.own_seconds += time.thread_time() - began
                now = (cpu - self.own_seconds, time.time())
                for kind in (0, 1):
                    self.seconds[self._stage][kind] += now[kind] - self._since[kind]
                self._stage, self._since = stage, now


def _size(path: str, options: str, result: str, started: str) -> None:
    stages = _Stages(float(started))
    report = fifofit.size(path, on_progress=lambda p: stages.enter(p.stage), **json.loads(options))
    stages.enter("end")
    assert report.curves
    began = time.thread_time()
    whole = report.model_dump(mode="json")
    whole |= {"stats": report.stats.model_dump(), "curves": report.curves.model_dump()}
    text = json.dumps({"report": whole, "stages": stages.seconds})
    Path(result).write_text(f"{text}\n{stages.own_seconds + time.thread_time() - began}")


if __name__ == "__main__":
    _size(*sys.argv[1:])
    gc.freeze()  # as the command does, to spare the last collection
