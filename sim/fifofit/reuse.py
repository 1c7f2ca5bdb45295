"""Answers for an unchanged design with the report that it had before."""

import json
import os
from collections.abc import Callable

from fifofit.curves import Curves
from fifofit.readers import OpenDesign
from fifofit.report import Report
from fifofit.toolchain.cache import key_of
from fifofit.toolchain.launch import Launcher

_ENTRY = "report.json"
# A job with less of both is soon done again, and takes no room.
_LEAST_NODE_CYCLES, _LEAST_SOURCE_BYTES = 5 * 10**7, 200_000


def reused(opened: OpenDesign, launcher: Launcher, work: Callable[[], Report]) -> Report:
    """Return what `work` does, which may depend only on the design's folder and its options."""
    if opened.key is None or opened.contents is None:
        return work()
    # A report may name files.
    key = key_of("report", opened.key, opened.options.model_dump_json(), os.fsencode(opened.root))
    if stored := launcher.cache.get(key, _ENTRY):
        for stage in ("slice", "characterise", "search", "prove"):
            launcher.monitor.tell(stage, 1, 1, "unchanged since an earlier run")
        text, curves = json.loads(stored)
        whole = {"curves": curves and Curves.model_validate_json(curves)}
        return Report.model_validate_json(text).model_copy(update=whole)
    report = work()
    # A node may have been left unsliced for want of memory, which passes.
    is_sure = all(node.sliced for node in report.nodes) and opened.contents.are_unchanged()
    source_bytes = sum(each.stat().st_size for each in opened.sources.glob("*.sv"))
    node_cycles = report.stats.trial_cycles * len(report.nodes)
    if is_sure and (node_cycles >= _LEAST_NODE_CYCLES or source_bytes >= _LEAST_SOURCE_BYTES):
        texts = [report.model_dump_json(), report.curves and report.curves.model_dump_json()]
        launcher.cache.offer(key, {_ENTRY: json.dumps(texts).encode()})
    return report
