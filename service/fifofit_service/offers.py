"""Finds the exports that can be made of a report, by making each."""

from collections.abc import Mapping
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from fifofit import DesignError, Report
from fifofit.export import Point, check_point, export, formats_for


class ExportFormat(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    name: str
    summary: str
    file_name: str
    notes: list[str]
    """What else the build needs, or what to know of these depths."""


class RefusedFormat(BaseModel):
    """A format for this kind of design that cannot hold these depths."""

    name: str
    cause: str
    remedy: str


class ExportFormats(BaseModel):
    formats: list[ExportFormat]
    refused: list[RefusedFormat]


class Offers(NamedTuple):
    listed: ExportFormats
    contents: dict[str, bytes]


def make_offers(
    report: Report,
    design: Path,
    options: Mapping[str, Any],
    point: Point | None,
    cancel: Event | None = None,
) -> Offers:
    """Raises DesignError only for a point that the report does not have."""
    if point is not None:
        check_point(report, point)
    offers = Offers(ExportFormats(formats=[], refused=[]), {})
    for form in formats_for(report):
        if form.needs_design and point is None and _is_as_given(report):
            cause = "The design already has the depths that were checked."
            offers.listed.refused.append(RefusedFormat(name=form.name, cause=cause, remedy=""))
            continue
        try:
            made = export(report, form.name, design, point=point, cancel=cancel, **options)
        except DesignError as error:
            refusal = RefusedFormat(name=form.name, cause=error.cause, remedy=error.remedy)
            offers.listed.refused.append(refusal)
        else:
            offers.contents[form.name] = made.content
            offers.listed.formats.append(
                ExportFormat(
                    name=form.name, summary=form.summary, file_name=made.file_name, notes=made.notes
                )
            )
    return offers


def _is_as_given(report: Report) -> bool:
    """Whether a copy of the design would be one that is known to miss its target."""
    return (
        report.method == "check"
        and not report.met
        and all(edge.depth == edge.current_depth for edge in report.edges)
        and all(setting.value == setting.current_value for setting in report.settings)
    )
