"""Curves stepped from the unsliced RTL with pyverilator, against those of the fast path."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import fifofit
from fifofit import DesignError, Options
from fifofit.cosim import process
from fifofit.cosim.recording import record_node
from fifofit.readers import open_design
from fifofit.toolchain.launch import Launcher

HERE = Path(__file__).parent


def curves(report):
    return {(e.source, e.target): (e.writes, e.reads) for e in report.curves.edges}


@pytest.mark.parametrize(
    ("design", "options"),
    [
        (HERE.parent / "cases/residual", {"top": "residual", "words": {"s_axis": 120}}),
        (HERE / "packets.sv", {"top": "packets", "words": {"in": 12}}),
    ],
)
def test_both_engines_record_the_same_curves(design, options):
    fast = fifofit.size(design, method="phase-shift", **options)
    stages = []

    stepped = fifofit.size(
        design, method="phase-shift", engine="pyverilator", on_progress=stages.append, **options
    )

    assert curves(stepped) == curves(fast)
    assert stepped.edges == fast.edges
    assert sum(progress.stage == "record" and progress.done > 0 for progress in stages) == len(
        fast.nodes
    )


@pytest.mark.parametrize(
    ("word", "max_cycles", "code"),
    [
        (0xF1, 999, "rtl-stopped"),
        (0xF2, 999, "rtl-stopped"),
        (0xF3, 999, "rtl-hung"),
        (0xF4, 999, "rtl-crashed"),
        (0x00, 50, "node-unfinished"),
    ],
)
def test_a_node_that_dies_or_lags_is_named(tmp_path, monkeypatch, word, max_cycles, code):
    if code == "rtl-hung":
        monkeypatch.setattr(process, "WATCHDOG_SECONDS", 1)
    shutil.copy(HERE / "faulty.sv", tmp_path)
    options = Options(top="dies", words={"in": 1}, parameters={"DEADLY": 1})
    with (
        open_design(tmp_path, options, Launcher()) as opened,
        pytest.raises(DesignError, match=r"^culprit") as caught,
    ):
        node = opened.design.node("culprit")
        fed = {node.stream_index("s"): np.array([[word]], np.uint8)}
        folder = opened.work / "node"
        record_node(node, [100, 100], Launcher(), folder, max_cycles=max_cycles, inputs=lambda: fed)

    assert caught.value.code == code
