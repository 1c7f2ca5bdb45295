"""Today's service, started on a data folder that the first release wrote."""

import json
import sys

import pytest

from fifofit import Curves, Report
from support.first_release import STORED, upgraded_service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with upgraded_service(tmp_path_factory.mktemp("upgrade")) as service:
        service.jobs = {job.name: job for job in service.client.jobs()}
        yield service


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["sized", "checked", "cosimulated", "listed"])
def test_results_open_whole(service, name):
    id = service.jobs[name].id
    report = service.client.result(id)
    curves = Curves.model_validate_json(service.client.artifact(id, "curves.json"))

    assert isinstance(report, Report) and report.verdict == "proven"
    for read, file in ((report, "report.json"), (curves, "curves.json")):
        (stored,) = STORED.glob(f"store/jobs/{id}/*/{file}")
        assert holds(read.model_dump(mode="json"), json.loads(stored.read_text()))
    for route in ("exports/csv", "curves/0", "page"):
        assert service.http.get(f"/v1/jobs/{id}/{route}").status_code == 200


def test_a_cosimulation_that_ran_as_a_check_is_shown_as_one(service):
    assert service.jobs["cosimulated"].kind == "check"


def test_a_waiting_job_is_run(service):
    job = service.client.wait(service.jobs["waiting"].id)
    assert (job.kind, job.summary.verdict, job.summary.total_bits) == ("check", "proven", 48)


def test_a_key_still_names_its_job(service):
    job = service.jobs["sized"]
    upload = service.http.get(f"/v1/jobs/{job.id}/design").content
    again = service.http.post(
        "/v1/jobs", files={"design": upload}, headers={"Idempotency-Key": "sized"}
    )
    assert again.json()["id"] == job.id


@pytest.mark.parametrize("name", ["sized", "listed"])
def test_stored_designs_are_sized_as_before(service, tmp_path, name):
    id = service.jobs[name].id
    (upload := tmp_path / "design.zip").write_bytes(
        service.http.get(f"/v1/jobs/{id}/design").content
    )

    old, new = service.client.result(id), service.client.size(upload)

    assert [(e.source, e.target, e.depth) for e in new.edges] == [
        (e.source, e.target, e.depth) for e in old.edges
    ]


def test_a_stored_traceback_is_not_sent(service):
    route = f"/v1/jobs/{service.jobs['crashed'].id}"
    for text in (
        service.http.get(each).text
        for each in ("/v1/jobs", route, f"{route}/result", f"{route}/log")
    ):
        assert "AttributeError" in text
        assert not any(part in text for part in ("Traceback", sys.prefix, ", line "))
