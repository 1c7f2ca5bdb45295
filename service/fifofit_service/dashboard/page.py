"""One result as a page that needs no server and no network."""

import base64
import contextlib
import hashlib
import html
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from threading import Event
from typing import Any

from fifofit import DesignError, Report
from fifofit.export import export, formats_for
from fifofit_service.cli.render import report_json, report_text
from fifofit_service.dashboard import STATIC
from fifofit_service.dashboard.plots import plot_edge

_STYLES = ("vendor/uplot.min.css", "base.css", "result.css")
_MODULES = (
    *("result.js", "findings.js", "graph.js", "edge.js", "chart.js", "table.js"),
    *("format.js", "widgets.js"),
    *("vendor/preact.min.js", "vendor/uplot.min.js", "vendor/dagre.min.js"),
)
# Stretches of curve in the whole page, and the least and the most for one edge.
_PAGE_BUCKETS, _FEWEST_BUCKETS, _MOST_BUCKETS = 40_000, 100, 2_000


def result_page(
    report: Report, design: Path, options: Mapping[str, Any], cancel: Event | None = None
) -> str:
    """Return the page, with every export that can be made of the report and its design."""
    imports = json.dumps({"imports": {f"fifofit/{name}": _module(name) for name in _MODULES}})
    files = [_file("report.json", "The whole report", "report.json", report_json(report).encode())]
    for form in formats_for(report):
        with contextlib.suppress(DesignError):  # --export tells why
            made = export(report, form.name, design, cancel=cancel, **options)
            files.append(_file(form.name, form.summary, made.file_name, made.content))
    data = {"report": report.model_dump(mode="json"), "plots": _plots(report), "files": files}
    return Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).substitute(
        licences=_read("vendor/LICENSES.txt").decode().replace("--", "- -"),
        title=html.escape(report.top),
        icon=_data_url("image/svg+xml", _read("icon.svg")),
        style=_data_url("text/css", b"".join(map(_read, _STYLES))),
        imports=imports,
        imports_hash=f"sha256-{_base64(hashlib.sha256(imports.encode()).digest())}",
        entry=_module("page.js"),
        plain=html.escape(report_text(report)),  # what is seen where scripts are forbidden
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
    )


def _file(name: str, about: str, file_name: str, content: bytes) -> dict[str, str]:
    return {"name": name, "about": about, "file_name": file_name, "base64": _base64(content)}


def _plots(report: Report) -> list[object] | None:
    if report.curves is None:
        return None
    buckets = min(max(_PAGE_BUCKETS // len(report.edges), _FEWEST_BUCKETS), _MOST_BUCKETS)
    return [
        plot_edge(
            curves,
            shift_cycles=edge.phase_shift_cycles,
            period_cycles=report.curves.period_cycles,
            buckets=buckets,
        ).model_dump()
        for edge, curves in zip(report.edges, report.curves.edges, strict=True)
    ]


def _module(name: str) -> str:
    # A data URL has no folder for a relative import to start from, so the import map names them.
    return _data_url("text/javascript", _read(name).replace(b'from "./', b'from "fifofit/'))


def _read(name: str) -> bytes:
    return (STATIC / name).read_bytes()


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};charset=utf-8;base64,{_base64(content)}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
