"""Real designs through a real server, by HTTP, the client and the command."""

import json
import shutil
import subprocess
import sys
import threading

import pytest

import fifofit
from fifofit import Cancelled, DesignError, EdgeDepth, Report
from support.checkpoints import current, save
from support.service import CASES, FIFOFIT, Service, case, own_environment, zipped
from support.written import written_case

BROKEN_JOBS = """
import os, shutil, sys
def fail(*_):
    raise KeyError(os.getcwd(), sys.executable)
shutil.copyfileobj = fail  # with which a job unpacks its upload
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("jobs")) as running:
        yield running


def depths_of(report):
    return {f"{edge['source']}>{edge['target']}": edge["depth"] for edge in report["edges"]}


def command(*arguments):
    argv = [*FIFOFIT, "submit", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True, env=own_environment())


@pytest.mark.parametrize("name", ["burst_chain", "residual"])
def test_known_answers_over_http_and_at_once_the_second_time(service, name):
    folder, options, expected = case(name)
    form = {"files": {"design": zipped(folder)}, "data": {"options": json.dumps(options)}}
    route = service.http.post("/v1/jobs", **form).headers["location"]

    job = service.http.get(route, params={"wait": 300}).json()
    report = service.http.get(f"{route}/result").json()

    assert (job["state"], job["error"], job["reused"]) == ("succeeded", None, False)
    assert depths_of(report) == expected["depths"]
    assert report["interval_cycles"] == expected["best_interval_cycles"]
    assert job["summary"]["verdict"] == report["verdict"] == "proven"
    curves = service.http.get(f"{route}/artifacts/curves.json").json()
    assert len(curves["edges"]) == len(report["edges"])
    log = service.http.get(f"{route}/log").text
    assert "verdict: proven" in log and str(service.data) not in log

    again = service.client.submit(folder, **options)  # packed anew, with other dates
    assert (again.state, again.reused) == ("succeeded", True)
    service.http.delete(route)
    assert service.client.result(again.id) == Report.model_validate(report)

    printed = command(folder, "--url", service.url, "--json", *expected["flags"].split())
    assert (printed.returncode, json.loads(printed.stdout)) == (0, report)


def test_a_check_that_finds_a_deadlock_has_succeeded(service, tmp_path):
    folder, options, expected = case("residual")
    ends = (name.split(">") for name in expected["depths"])
    depths = [EdgeDepth(source=source, target=target, depth=2) for source, target in ends]
    stages = []

    report = service.client.check(folder, depths, on_progress=stages.append, **options)

    assert (report.method, report.verdict) == ("check", "deadlock")
    assert report.curves and stages[0].stage == "upload"
    (saved := tmp_path / "report.json").write_text(report.model_dump_json())
    printed = command(folder, "--url", service.url, "--depths", saved, *expected["flags"].split())
    assert printed.returncode == 1 and "deadlock" in printed.stdout


def test_a_bad_design_fails_with_its_cause_and_place(service, tmp_path):
    (source := tmp_path / "my top.v").write_text("module top;\nwire = ;\nendmodule\n")

    printed = command(source, "--url", service.url, "--json")

    assert (printed.returncode, printed.stdout) == (2, "")
    job = next(service.client.jobs())
    assert (job.state, job.name, job.error.fault) == ("failed", "my top.v", "design")
    assert job.error.place.startswith("my_top.v:2") and job.error.cause in printed.stderr
    reply = service.http.get(f"/v1/jobs/{job.id}/result")
    assert (reply.status_code, reply.json()["code"]) == (422, job.error.code)


def test_a_folder_keeps_its_layout_and_may_be_named_by_absolute_paths(service, tmp_path):
    folder, options, expected = case("burst_chain")
    rtl = shutil.copytree(folder, tmp_path / "rtl")
    (rtl / "loop").symlink_to(tmp_path)
    sources = ["rtl/nodes.v", str(rtl / "burst_chain.v")]

    report = service.client.size(tmp_path, sources=sources, **options)

    assert depths_of(report.model_dump()) == expected["depths"]


def test_a_checkpoint_is_sized_as_it_is_locally(service, tmp_path):
    nodes = {
        "Burst_hls_0": (["x"], ["a"], current(["1111110000000000"], ["0000001111110000"])),
        "MVAU_hls_0": (["a", "w"], ["y"], current(["1001001001001001"], ["0000000000000001"])),
    }
    model = save(tmp_path / "model.onnx", nodes)

    printed = command(model, "--url", service.url, "--json")

    assert json.loads(printed.stdout) == fifofit.size(model).model_dump(mode="json")


@pytest.mark.parametrize("name", ["increment.v", "files.f", "fifofit.toml"])
def test_a_file_is_sent_with_what_it_needs_of_its_folder(service, tmp_path, name):
    design = shutil.copytree(CASES / "increment", tmp_path / "design")
    (design / "files.f").write_text("increment.v\n")
    if name != "fifofit.toml":
        (design / "unused.v").write_text("module increment; no Verilog")

    assert service.client.size(design / name).total_bits == 48


def test_a_fault_of_ours_reaches_the_operator_whole_and_the_client_without_our_paths(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(BROKEN_JOBS)
    with Service(tmp_path, env={"PYTHONPATH": tmp_path / "site"}) as service:
        job = service.client.wait(service.client.submit(CASES / "increment").id)
        replies = [
            service.http.get(f"/v1/jobs/{job.id}{end}").text for end in ("", "/result", "/log")
        ]
        (told,) = service.events("job failed")

    assert job.error.code == "internal-error" and "Traceback" in told["log"]
    for text in replies:
        assert "KeyError" in text
        assert not any(part in text for part in ("Traceback", str(tmp_path), sys.prefix, '.py"'))


def test_the_clients_cancel_reaches_the_server(tmp_path):
    folder, options, _ = case("residual")
    cancel = threading.Event()

    def on_progress(progress):
        if progress.stage != "upload":
            cancel.set()

    with Service(tmp_path, "--concurrency", 0) as idle:
        with pytest.raises(Cancelled):
            idle.client.size(folder, on_progress=on_progress, cancel=cancel, **options)
        assert next(idle.client.jobs()).state == "cancelled"


def test_a_missing_path_is_the_callers_fault(service, tmp_path):
    with pytest.raises(DesignError, match="No such file"):
        service.client.submit(tmp_path / "absent")


def test_without_tokens_web_pages_are_kept_off(service):
    assert service.http.get("/v1/jobs", headers={"Origin": service.url}).status_code == 200
    assert service.http.get("/v1/jobs", headers={"Host": "localhost:1"}).status_code == 200
    for headers in ({"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}):
        assert service.http.post("/v1/jobs", headers=headers).status_code == 403


def test_an_export_reads_the_design_in_the_sandbox(tmp_path):
    with Service(tmp_path) as service:
        job = service.client.wait(service.client.submit(CASES / "increment").id)
        route = f"/v1/jobs/{job.id}/exports/rtl"
        assert service.http.get(route).status_code == 200

        service.kill()
        service.argv += ["--concurrency", 0, "--job-disk", 1]  # which only the sandbox enforces
        service.start()
        assert service.http.get(route).json()["code"] == "limit-exceeded"


def test_an_overflow_is_stored_listed_and_shown(service, tmp_path):
    design = zipped(written_case("camera", tmp_path))
    form = {"files": {"design": design}, "data": {"kind": "check", "name": "a small line FIFO"}}
    route = service.http.post("/v1/jobs", **form).headers["location"]

    job = service.http.get(route, params={"wait": 300}).json()
    listed = next(j for j in service.http.get("/v1/jobs").json()["jobs"] if j["id"] == job["id"])
    report = Report.model_validate_json(service.http.get(f"{route}/result").content)

    assert (job["state"], listed["summary"]["verdict"]) == ("succeeded", "overflow")
    assert (report.verdict, report.violation.place) == ("overflow", "s_axis")
    said = f"s_axis cannot wait, and was refused a word in cycle {report.violation.cycle}."
    assert said in service.http.get(f"{route}/page").text
