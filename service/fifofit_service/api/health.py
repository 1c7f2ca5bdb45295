"""Liveness, readiness and Prometheus metrics."""

import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from fifofit import ToolError
from fifofit_service.api.deps import Owner, manager_of
from fifofit_service.api.problems import Unready, problems
from fifofit_service.build import build
from fifofit_service.schema import Health, State
from fifofit_service.store.records import Records

router = APIRouter(tags=["operation"])
VERSION = version("fifofit")
_LIVE_SECONDS = 30


class Metrics(Collector):
    """This process's requests, and gauges from the database, which cover every machine."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self.requests = Histogram(
            "fifofit_http_request_seconds",
            "Time taken to reply, long polls included.",
            ["route", "status"],
            registry=self.registry,
        )

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, census = time.time(), self._records.census()
        jobs = GaugeMetricFamily("fifofit_jobs", "Jobs that are kept.", labels=["state"])
        for state in get_args(State):
            jobs.add_metric([state], census.get(state, (0, now))[0])
        yield jobs
        waited = now - census.get("queued", (0, now))[1]
        yield GaugeMetricFamily("fifofit_oldest_queued_seconds", "The longest wait now.", waited)
        live = sum(now - beat < _LIVE_SECONDS for beat in self._records.beats().values())
        yield GaugeMetricFamily("fifofit_worker_slots", "Jobs that can run at once.", live)


@router.get("/healthz", responses=problems())
async def get_liveness() -> Health:
    """Answer for as long as the server runs."""
    return Health(version=VERSION, build=build())


@router.get("/readyz", responses=problems())
def get_readiness(request: Request) -> Health:
    """Answer 503 while the database is away or the disk is full."""
    manager = manager_of(request)
    manager.records.beats()
    try:
        manager.check_space()
    except ToolError as error:
        raise Unready(**error.to_dict()) from None
    return Health(version=VERSION, build=build())


@router.get("/metrics", response_class=PlainTextResponse, responses=problems(401))
def get_metrics(request: Request, _: Owner) -> Response:
    """Return metrics in Prometheus's text format."""
    metrics: Metrics = request.app.state.metrics
    return Response(generate_latest(metrics.registry), media_type="text/plain; version=0.0.4")
