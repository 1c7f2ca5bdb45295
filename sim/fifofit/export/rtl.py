"""A copy of a plain design's top, with its FIFOs resized, removed or inserted."""

import json
from pathlib import Path

from fifofit.export import link
from fifofit.export.request import Export, Request
from fifofit.readers.child import ask_child
from fifofit.readers.opening import located
from fifofit.report import Report
from fifofit.toolchain.launch import Launcher


def suits(report: Report) -> bool:
    generated = report.fifo.startswith("finn") or report.fifo in ("hls", "vivado-hls")
    return not generated and not link.suits(report)


def patched_top(request: Request) -> Export:
    with located(request.design_path(), request.options) as (root, options, work):
        folder = work / "patch"
        folder.mkdir()
        (folder / "report.json").write_text(request.report.model_dump_json(), encoding="utf-8")
        launcher = Launcher(request.monitor)
        name = json.loads(ask_child("fifofit.export.rtl_child", root, options, folder, launcher))
        content = (folder / "patched").read_bytes()
    return Export(
        file_name=Path(name).name,
        media_type="text/plain",
        content=content,
        original=(root / name).resolve(),
        notes=[f"Use this file in place of {name}."],
    )
