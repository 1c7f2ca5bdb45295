"""RTL that breaks the handshake rules, computes wrongly when squeezed, or dies."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import fifofit
from fifofit import Cancelled, DesignError, Options
from fifofit.cosim import process
from fifofit.cosim.assembly import Changes, assemble
from fifofit.cosim.simulator import Simulator
from fifofit.cosim.stimulus import Stimulus
from fifofit.readers import open_design
from fifofit.toolchain.launch import Launcher

BREAKS_RULES = {"top": "breaks_rules", "words": {"a": 16, "b": 16}, "driver": "cpp"}
DIES = {"top": "dies", "words": {"in": 2}}
DRIVERS = ["cocotb", "cpp"]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(Path(__file__).with_name("faulty.sv"), tmp_path)
    return tmp_path


def test_stalls_expose_each_node_that_breaks_a_handshake_rule(folder):
    assert fifofit.cosim(folder, **BREAKS_RULES).met

    report = fifofit.cosim(folder, stalls=50, **BREAKS_RULES)

    breaches = {f.place: f for f in report.failures if f.kind == "handshake"}
    assert report.verdict == "handshake"
    assert breaches.keys() == {"blinker.m", "counter.m"}
    assert breaches["blinker.m"].message.startswith("blinker dropped valid on m in cycle")
    assert breaches["counter.m"].message.startswith("counter changed its data on m in cycle")
    assert all(failure.with_stalls for failure in report.failures)


def test_without_expected_outputs_data_is_compared_with_a_run_on_large_fifos(folder):
    slow_sink = {"y": {"idle_cycles": 1}}

    report = fifofit.cosim(folder, pace=slow_sink, handshake_rules=False, **BREAKS_RULES)

    assert report.data_checked_against == {"x": "large-fifos", "y": "large-fifos"}
    mismatch = report.failures[0]
    assert (mismatch.kind, mismatch.place, mismatch.frame, mismatch.word) == ("mismatch", "y", 0, 1)
    assert mismatch.actual == (mismatch.expected + 1) % 256


@pytest.fixture(scope="module", params=DRIVERS)
def deadly(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deadly")
    shutil.copy(Path(__file__).with_name("faulty.sv"), folder)
    with open_design(folder, Options(parameters={"DEADLY": 1}, **DIES), Launcher()) as opened:
        design, work = opened.design, opened.work / "cosim"
        assembly = assemble(opened, design, Changes(), Launcher(), work / "sources")
        yield Simulator(design, assembly, Launcher(), work, driver=request.param)


@pytest.mark.parametrize(
    ("word", "code", "message"),
    [
        (0xF1, "rtl-stopped", "^culprit: .*word f1 is illegal"),
        (0xF2, "rtl-stopped", r"called \$finish"),
        (0xF3, "rtl-hung", "endless loop"),
        (0xF4, "rtl-crashed", "died of SIG"),
    ],
)
def test_rtl_that_dies_ends_in_a_message(deadly, monkeypatch, word, code, message):
    if code == "rtl-hung":
        monkeypatch.setattr(process, "WATCHDOG_SECONDS", 1)
    fed = Stimulus(
        inputs={"in": np.array([[1], [2], [word]], np.uint8)},
        words={"in": 1, "out": 1},
        frames=9,
        patience_cycles=99,
    )

    with pytest.raises(DesignError, match=message) as caught:
        deadly.run(fed)

    assert caught.value.code == code


def test_a_fatal_reaches_the_caller_of_cosim_with_its_node_and_its_text(folder):
    np.save(folder / "in.npy", [[1, 2], [3, 0xF1]])

    with pytest.raises(DesignError, match=r"^culprit: .*word f1 is illegal"):
        fifofit.cosim(folder, samples={"in": "in.npy"}, driver="cpp", **DIES)


def test_a_running_cosimulation_can_be_cancelled(folder):
    np.save(folder / "in.npy", [[1, 2]])
    endless = {"frames": 10**6, "pace": {"out": {"idle_cycles": 10**4}}, "driver": "cpp"}
    cancel = threading.Event()

    def on_progress(progress):
        if progress.stage == "cosimulate" and progress.done:
            cancel.set()

    with pytest.raises(Cancelled):
        fifofit.cosim(
            folder,
            samples={"in": "in.npy"},
            on_progress=on_progress,
            cancel=cancel,
            **endless,
            **DIES,
        )
