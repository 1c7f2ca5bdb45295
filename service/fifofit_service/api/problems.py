"""Every error as RFC 9457 problem details."""

import errno
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from fifofit import DesignError, FifofitError, ToolError
from fifofit.host import disk_full
from fifofit_service.schema import JobError, Problem
from fifofit_service.store.database import UNAVAILABLE_OR_BUSY, is_full

log = logging.getLogger(__name__)
MEDIA_TYPE = "application/problem+json"
_STATUS_OF_CODE = {
    "archive-too-large": 413,
    "too-many-files": 413,
    "database-unavailable": 503,
    "store-unavailable": 503,
    "disk-full": 507,
}
_MEANINGS = {
    400: "The body cannot be read.",
    401: "The bearer token is missing or unknown.",
    403: "A server without tokens refuses other host names and other sites' pages.",
    404: "This token has no such job or file.",
    409: "The job has not ended, was cancelled, or failed by a fault of the service.",
    413: "The upload is past a limit.",
    422: "The request or the design is at fault.",
    429: "This token has too many jobs waiting. Try again after Retry-After seconds.",
    503: "The database or the store is away, or the server unready. See Retry-After.",
    507: "The server's disk is full.",
}


class Refusal(DesignError):
    """A request that is turned down with a given status."""

    def __init__(self, status: int, code: str, cause: str, remedy: str, place: str = "") -> None:
        super().__init__(code=code, cause=cause, remedy=remedy, place=place)
        self.status = status


class Unready(ToolError):
    """A fault for which a load balancer should send requests elsewhere."""

    status = 503


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Describe a route's error replies, with those that any route may give, for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {s: {"description": _MEANINGS[s], "content": content} for s in (*statuses, 403, 503)}


async def handle(request: Request, exception: Exception) -> Response:
    """Return the reply to any exception."""
    error = _as_error(request, exception)
    usual = _STATUS_OF_CODE.get(error.code, 422 if isinstance(error, DesignError) else 500)
    status = error.status if isinstance(error, Refusal | Unready) else usual
    told = request.app.state.manager.redactor.error(JobError.of(error))
    problem = Problem(
        type=f"urn:fifofit:error:{told.code}",
        title=HTTPStatus(status).phrase,
        status=status,
        detail=f"{told.place}: {told.cause}" if told.place else told.cause,
        **told.model_dump(),
    )
    extra = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    extra |= {"Retry-After": "2"} if status in (429, 503) else {}
    extra |= (exception.headers or {}) if isinstance(exception, HTTPException) else {}
    return Response(problem.model_dump_json(), status, extra, MEDIA_TYPE)


def _as_error(request: Request, error: Exception) -> FifofitError:
    if isinstance(error, FifofitError):
        return error
    remedy = "/openapi.json describes the routes."
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower().replace("_", "-")
        cause = f"{str(error.detail).rstrip('.')}."
        return Refusal(error.status_code, code, cause, remedy)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return Refusal(422, "bad-request", f"{first['msg']}.", remedy, place)
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or is_full(error):
        return disk_full()
    if isinstance(error, UNAVAILABLE_OR_BUSY):
        log.warning("database unavailable", extra={"error": str(error).splitlines()[0]})
        cause, remedy = "The job database is not answering.", "Try again shortly."
        return ToolError(code="database-unavailable", cause=cause, remedy=remedy)
    log.error("request failed", exc_info=error, extra={"path": request.url.path})
    cause, remedy = "The server failed.", "Its log has the details; please report them."
    return ToolError(code="internal-error", cause=cause, remedy=remedy)


def install(app: FastAPI) -> None:
    """Replace FastAPI's own error replies. Other exceptions reach `handle` through the gate."""
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, handle)
