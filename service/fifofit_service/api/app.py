"""Puts the routes together."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import AsyncIterator
from typing import Any

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from pydantic.json_schema import models_json_schema
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fifofit import Options
from fifofit.host import Host
from fifofit_service.api import export, health, jobs, problems, submit
from fifofit_service.api.access import Tokens, check_local
from fifofit_service.api.changes import Changes
from fifofit_service.dashboard import routes as dashboard
from fifofit_service.jobs.manager import JobManager
from fifofit_service.schema import Problem
from fifofit_service.settings import Settings

log = logging.getLogger(__name__)
_SWEEP_SECONDS = 3600


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the models that routes refer to without FastAPI's knowledge."""
        document = super().openapi()
        if "Problem" not in (schemas := document["components"]["schemas"]):
            _, more = models_json_schema(
                [(Problem, "serialization"), (Options, "validation")],
                ref_template="#/components/schemas/{model}",
            )
            schemas |= more["$defs"]
        return document


class _Gate:
    """Around every request: the check on local callers, error replies, the log and the metrics."""

    def __init__(self, app: ASGIApp, host: Host) -> None:
        self._app, self._host = app, host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, state, begun, status = Request(scope), scope["app"].state, time.monotonic(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            if not state.tokens:
                check_local(request, state.manager.settings.host)
            with self._host.active():
                await self._app(scope, receive, sending)
        except Exception as error:
            if status:
                raise
            await (await problems.handle(request, error))(scope, receive, sending)
        seconds = time.monotonic() - begun
        route = getattr(scope.get("route"), "name", "unknown")
        state.metrics.requests.labels(route, status).observe(seconds)
        routine = request.method == "GET" and status < 400
        facts = {"method": request.method, "path": scope["path"], "status": status}
        level = logging.DEBUG if routine else logging.INFO
        log.log(level, "request", extra={**facts, "seconds": round(seconds, 4)})
        return None


async def _sweep(manager: JobManager) -> None:
    while True:
        try:
            await run_in_threadpool(manager.sweep, time.time())
        except Exception as error:
            log.warning("retention sweep failed", extra={"error": str(error).splitlines()[0]})
        await asyncio.sleep(_SWEEP_SECONDS)


def create_app(
    settings: Settings, tokens: Tokens | None, stop: threading.Event, host: Host
) -> FastAPI:
    """Return the application. Setting `stop` ends its long polls. `host` runs its exports."""
    manager = JobManager(settings)
    changes = Changes(manager.records, stop)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(changes.watch()), asyncio.create_task(_sweep(manager))]
        yield
        for task in tasks:
            task.cancel()

    app = _Api(
        title="fifofit",
        summary="The smallest FIFO depths that keep a streaming RTL design at full throughput.",
        version=health.VERSION,
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.manager, app.state.changes, app.state.tokens = manager, changes, tokens
    app.state.metrics = health.Metrics(manager.records)
    app.add_middleware(_Gate, host=host)
    problems.install(app)
    for router in (submit.router, jobs.router, export.router, health.router, dashboard.router):
        app.include_router(router)
    return app
