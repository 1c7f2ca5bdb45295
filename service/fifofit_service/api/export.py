"""A job's depths as other tools' files."""

import contextlib
import re

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from fifofit.export import FORMATS, export, formats_for
from fifofit_service.api.deps import Finished, desk_of
from fifofit_service.api.problems import Refusal, problems

router = APIRouter(prefix="/v1/jobs", tags=["exports"], responses=problems(401, 404, 409, 422))
_FILE = {"schema": {"description": "The file, as its tool reads it."}}


class ExportFormat(BaseModel):
    name: str
    summary: str


class ExportFormats(BaseModel):
    formats: list[ExportFormat]


@router.get("/{id}/exports")
def list_exports(job: Finished) -> ExportFormats:
    """List the formats that suit the job's design."""
    found = formats_for(job.report)
    return ExportFormats(formats=[ExportFormat(name=f.name, summary=f.summary) for f in found])


@router.get(
    "/{id}/exports/{format}",
    response_class=Response,
    responses={
        200: {"content": dict.fromkeys(("application/json", "text/csv", "text/plain"), _FILE)}
    },
)
def get_export(request: Request, job: Finished, format: str) -> Response:
    """Return the depths in one format. Each `Fifofit-Note` header says what else to do."""
    if format not in FORMATS:
        remedy = f"Choose from {', '.join(FORMATS)}."
        raise Refusal(404, "unknown-format", "There is no such format.", remedy)
    with job.design() if FORMATS[format].needs_design else contextlib.nullcontext() as path:
        made = export(job.report, format, path, **job.options)
    name = re.sub(r"[^\w.-]", "_", made.file_name, flags=re.ASCII)
    response = Response(made.content, media_type=made.media_type)
    response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    for note in map(desk_of(request).redactor.text, made.notes):
        response.headers.append("Fifofit-Note", re.sub(r"[^ -~]", "?", note))
    return response
