"""FINN checkpoints that hold characteristic functions."""

import json
from pathlib import Path

import pytest

import fifofit
from support.checkpoints import current, older, oldest, save

CASES = Path(__file__).parents[1] / "cases/phase_shift.jsonl"


@pytest.mark.parametrize("form", [current, older, oldest])
def test_a_burst_into_a_slow_reader(tmp_path, form):
    nodes = {
        "Burst_hls_0": (["x"], ["a"], form(["1111110000000000"], ["0000001111110000"])),
        "StreamingFIFO_rtl_1": (["a"], ["b"], {"depth": 32}),
        "MVAU_hls_0": (["b", "w"], ["y"], form(["1001001001001001"], ["0000000000000001"])),
    }

    report = fifofit.size(save(tmp_path / "step.onnx", nodes))

    assert (report.verdict, report.simulated, report.met) == ("inconclusive", False, False)
    assert "Not simulated" in report.warnings[0]
    assert [(e.target, e.depth, e.current_depth, e.width_bits) for e in report.edges] == [
        ("Burst_hls_0.in0_V", 2, 0, 8),
        ("MVAU_hls_0.in0_V", 4, 32, 8),
        ("m_axis_0", 2, 0, 48),
    ]


def test_the_depths_are_those_of_finns_own_rule(tmp_path):
    """Each case with a known answer becomes one edge of a fork, so ports must be matched too."""
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    cases = [case for case in cases if "1" in case["writes"] and "1" in case["reads"]]
    periods = [len(case["writes"]) for case in cases]
    cases = [case for case in cases if len(case["writes"]) == max(periods, key=periods.count)]
    streams, one = [f"s{i}" for i in range(len(cases))], "1".ljust(len(cases[0]["writes"]), "0")
    nodes = {
        "Fork_hls_0": (["x"], streams, current([one], [case["writes"] for case in cases])),
        "Join_hls_0": (streams, ["y"], current([case["reads"] for case in cases], [one])),
    }
    save(tmp_path / "step.onnx", nodes)

    report = fifofit.size(tmp_path)

    assert len({case["depth"] for case in cases}) > 1
    assert [e.phase_shift_depth for e in report.edges[1:-1]] == [case["depth"] for case in cases]
    assert "can deadlock" in report.warnings[1]


def test_checkpoints_that_cannot_serve(tmp_path):
    path = save(tmp_path / "early.onnx", {"MVAU_hls_0": (["x"], ["y"], {})})
    with pytest.raises(fifofit.DesignError, match=r"MVAU_hls_0: .* no characteristic function"):
        fifofit.size(path)
    with pytest.raises(fifofit.DesignError, match="holds no RTL"):
        fifofit.check(path)
    path.write_text("version https://git-lfs\n")
    with pytest.raises(fifofit.DesignError, match="not an ONNX model"):
        fifofit.size(path)
