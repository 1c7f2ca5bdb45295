"""Answers for an unchanged design with the report that it had before."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from fifofit.curves import Curves
from fifofit.readers import OpenDesign
from fifofit.report import Report
from fifofit.toolchain.cache import key_of
from fifofit.toolchain.launch import Launcher

_ENTRY = "report.json"
# A job with less of both is soon done again, and takes no room.
_LEAST_NODE_CYCLES, _LEAST_SOURCE_BYTES = 5 * 10**7, 200_000


class Sized(NamedTuple):
    report: Report
    default_memories: tuple[str, ...]  # as in Design


def reused(unread: OpenDesign, launcher: Launcher, work: Callable[[], Report]) -> Sized:
    """Return what `work` does, which may depend only on the design's folder and its options.

    The design is not even read where its report is at hand.
    """
    readings, options = unread.readings, unread.options
    if readings is None or options.engine == "pyverilator":
        return Sized(work(), unread.design.default_memories)
    # A report may name files.
    key = key_of("report", readings.key, options.model_dump_json(), os.fsencode(unread.root))
    if stored := launcher.cache.get(key, _ENTRY):
        for stage in ("slice", "characterise", "search", "prove"):
            launcher.monitor.tell(stage, 1, 1, "unchanged since an earlier run")
        text, curves, memories = json.loads(stored)
        whole = {"curves": curves and Curves.model_validate_json(curves)}
        return Sized(Report.model_validate_json(text).model_copy(update=whole), tuple(memories))
    report, memories = work(), unread.design.default_memories
    if _is_worth_keeping(report, unread) and readings.contents.are_unchanged():
        texts = [report.model_dump_json(), report.curves and report.curves.model_dump_json()]
        launcher.cache.offer(key, {_ENTRY: json.dumps([*texts, memories]).encode()})
    return Sized(report, memories)


def _is_worth_keeping(report: Report, opened: OpenDesign) -> bool:
    # A node may have been left unsliced for want of memory, which passes.
    if opened.key is None or not all(node.sliced for node in report.nodes):
        return False
    source_bytes = sum(each.stat().st_size for each in opened.sources.glob("*.sv"))
    node_cycles = report.stats.trial_cycles * len(report.nodes)
    return node_cycles >= _LEAST_NODE_CYCLES or source_bytes >= _LEAST_SOURCE_BYTES
