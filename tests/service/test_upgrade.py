"""Today's service, started on the data folders that releases wrote."""

import json
import sys

import pytest

from fifofit import Curves, Report
from support.releases import FIRST, SECOND, upgraded_service


def serving(tmp_path_factory, stored):
    with upgraded_service(tmp_path_factory.mktemp("upgrade"), stored) as service:
        service.jobs = {job.name: job for job in service.client.jobs()}
        yield service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    yield from serving(tmp_path_factory, FIRST)


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    yield from serving(tmp_path_factory, SECOND)


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def whole_report(service, folder, name):
    """Return a stored job's report, once all that was stored of it is seen to be read."""
    id = service.jobs[name].id
    read, routes = {"report.json": service.client.result(id)}, ["log"]
    if isinstance(read["report.json"], Report):
        read["curves.json"] = Curves.model_validate_json(service.client.artifact(id, "curves.json"))
        routes += ["exports/csv", "curves/0", "page"]

    for file, value in read.items():
        (stored,) = folder.glob(f"store/jobs/{id}/*/{file}")
        assert holds(value.model_dump(mode="json"), json.loads(stored.read_text()))
    for route in routes:
        assert service.http.get(f"/v1/jobs/{id}/{route}").status_code == 200
    return read["report.json"]


@pytest.mark.parametrize("name", ["sized", "checked", "cosimulated", "listed"])
def test_results_open_whole(service, name):
    report = whole_report(service, FIRST, name)
    assert isinstance(report, Report) and report.verdict == "proven"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("packets", "proven"),
        ("clocks", "proven"),
        ("overflow", "overflow"),
        ("cosimulated", "mismatch"),
    ],
)
def test_results_with_settings_and_traffic_open_whole(second, name, verdict):
    assert whole_report(second, SECOND, name).verdict == verdict


def test_a_waiting_check_of_a_setting_is_run(second):
    report = second.client.result(second.client.wait(second.jobs["waiting"].id).id)
    assert (report.verdict, [each.value for each in report.settings]) == ("proven", [192])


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
