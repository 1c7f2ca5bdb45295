"""Cosimulations on a real server, in its sandbox."""

import json
import shutil

import pytest

import fifofit
from fifofit import DesignError
from support.command import run
from support.service import CASES, Service, zipped

DESIGN = CASES / "increment"
FST_HEADER = b"\0" + (329).to_bytes(8, "big")  # its first block's kind and length


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("cosim")) as running:
        yield running


def test_wrong_data_is_a_mismatch_with_a_waveform(service):
    fields = {"kind": "cosim", "options": json.dumps({"expected": {"m_axis": "wrong.hex"}})}
    posted = service.http.post("/v1/jobs", files={"design": zipped(DESIGN)}, data=fields)
    route = posted.headers["location"]

    job = service.http.get(route, params={"wait": 300}).json()

    assert (job["kind"], job["error"]) == ("cosim", None)
    assert job["summary"]["verdict"] == "mismatch"
    (failure,) = service.client.result(job["id"]).failures
    assert (failure.word, failure.expected, failure.actual) == (2, 9, 5)
    assert job["artifacts"] == ["report.json", "waveform.fst"]
    assert service.http.get(f"{route}/waveform").content.startswith(FST_HEADER)
    assert service.http.get(f"{route}/exports").json()["code"] == "wrong-kind"


def test_the_client_returns_what_the_library_does(service, tmp_path):
    given = {"depths": fifofit.size(DESIGN), "stalls": 30}

    report = service.client.cosim(DESIGN, waveform=tmp_path / "new/there.fst", **given)

    assert report.verdict == "passed"
    assert report == fifofit.cosim(DESIGN, waveform=tmp_path / "here.fst", **given)
    assert (tmp_path / "new/there.fst").read_bytes().startswith(FST_HEADER)
    with pytest.raises(DesignError, match="FST"):
        service.client.cosim(DESIGN, waveform=tmp_path / "run.vcd")


def test_submit_exits_with_the_verdict(service, tmp_path):
    submit = ["submit", DESIGN, "--url", service.url, "--cosim", "--driver", "cpp"]
    wrong = ["--expected", "m_axis=wrong.hex", "-o", tmp_path / "r.json"]

    assert "mismatch" in run(*submit, *wrong, status=1)[0]
    assert json.loads((tmp_path / "r.json").read_text())["method"] == "cosim"
    assert next(service.client.jobs()).artifacts == ["report.json"]
    assert "--export" in run(*submit, "--export", "csv", status=2)[1]


def test_the_design_runs_in_the_sandbox(service, tmp_path):
    design = shutil.copytree(DESIGN, tmp_path / "design")
    (secret := tmp_path / "secret.hex").write_text("3 4 5 6")
    act = f'initial $fwrite($fopen("{tmp_path}/marker"), "x");\n  assign s_axis_tready'
    source = design / "increment.v"
    source.write_text(source.read_text().replace("assign s_axis_tready", act))

    assert service.client.cosim(design, driver="cpp").verdict == "passed"
    assert not (tmp_path / "marker").exists()
    (design / "fifofit.toml").write_text(f'words.s_axis = 4\nexpected.m_axis = "{secret}"')
    with pytest.raises(DesignError, match="outside-upload"):
        service.client.cosim(design, samples={"s_axis": "in.hex"})
