"""How each design of a batch came out, as rows, CSV and JUnit XML."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from fifofit import FifofitError, Report
from fifofit_service.cli.render import failure, report_text
from fifofit_service.cli.status import status_of_error, status_of_report
from fifofit_service.cli.terminal import paragraph, printable

_OF_REPORT = (
    "verdict",
    "interval_cycles",
    "best_interval_cycles",
    "latency_cycles",
    "current_total_bits",
    "total_bits",
    "slowest_node",
)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    name: str
    path: Path
    result: Report | FifofitError
    seconds: float = 0
    resumed: bool = False  # the report is an earlier run's

    @property
    def status(self) -> int:
        if isinstance(self.result, Report):
            return status_of_report(self.result)
        return status_of_error(self.result)

    @property
    def row(self) -> dict[str, object]:
        report = self.result if isinstance(self.result, Report) else None
        error = self.result if isinstance(self.result, FifofitError) else None
        return {
            "name": self.name,
            "path": str(self.path),
            "status": self.status,
            **{field: report and getattr(report, field) for field in _OF_REPORT},
            "seconds": round(self.seconds, 1),
            "resumed": self.resumed,
            "error_code": error and error.code,
            "error": error and str(error),
        }


def as_csv(outcomes: Sequence[Outcome]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(outcomes[0].row)
    writer.writerows(map(_cell, outcome.row.values()) for outcome in outcomes)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # no formula


def as_junit(outcomes: Sequence[Outcome]) -> bytes:
    """A missed target is a failure, and a design without a report is an error."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="fifofit", tests=str(len(outcomes)))
    for outcome in outcomes:
        name, seconds = printable(outcome.name), f"{outcome.seconds:.1f}"
        case = ElementTree.SubElement(suite, "testcase", classname="fifofit", name=name)
        case.set("time", seconds)
        result = outcome.result
        if isinstance(result, FifofitError):
            kind, message, text = result.code, result.cause, str(result)
            tag = "error"
        else:
            kind, message, text = failure(result), failure(result), report_text(result)
            tag = "system-out" if result.met else "failure"
        labels = {} if tag == "system-out" else {"type": kind, "message": printable(message)}
        ElementTree.SubElement(case, tag, labels).text = paragraph(text, indent="")
    for count, tag in (("failures", "failure"), ("errors", "error")):
        suite.set(count, str(len(suite.findall(f"*/{tag}"))))
    suite.set("time", f"{sum(outcome.seconds for outcome in outcomes):.1f}")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
