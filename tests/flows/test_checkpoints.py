"""FINN checkpoints that hold characteristic functions."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import fifofit

CASES = Path(__file__).parents[1] / "cases/phase_shift.jsonl"


def accumulated(*ports):
    return np.array([np.cumsum([int(c) for c in port * 2]) for port in ports], dtype=np.int32)


def current(reads, writes):
    sides = {"io_chrc_in": accumulated(*reads), "io_chrc_out": accumulated(*writes)}
    return {k: numpy_helper.from_array(v) for k, v in sides.items()} | {
        "io_chrc_period": len(reads[0])
    }


def older(reads, writes):
    both = accumulated(*reads, *writes).ravel().tolist()
    return {"io_characteristic": both, "io_characteristic_period": len(reads[0])}


def oldest(reads, writes):
    return older(reads, writes) | {"io_characteristic": [int(c) for c in reads[0] + writes[0]]}


def save(path, nodes, elements=12):
    """`nodes` gives each name's inputs, outputs and attributes. Tensors hold 4-bit elements."""
    made = [
        helper.make_node(name.rpartition("_")[0], inputs, outputs, name=name, **attributes)
        for name, (inputs, outputs, attributes) in nodes.items()
    ]
    names = ["x", *(tensor for node in made for tensor in node.output)]
    first, *inner, last = (helper.make_tensor_value_info(n, 1, [1, elements]) for n in names)
    weights = numpy_helper.from_array(np.zeros(1), "w")
    graph = helper.make_graph(made, "g", [first], [last], [weights], value_info=inner)
    for name in names:
        note = graph.quantization_annotation.add(tensor_name=name)
        note.quant_parameter_tensor_names.add(key="finn_datatype", value="INT4")
    onnx.save(helper.make_model(graph), path)
    return path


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
