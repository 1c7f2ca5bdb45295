"""The examples, sized and then run whole against their references."""

import json
import subprocess
import sys

import numpy as np
import pytest

import fifofit
from fifofit import DesignError
from fifofit.examples import NETWORKS, write_example


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    made = {}

    def get(name):
        if name not in made:
            folder = write_example(name, tmp_path_factory.mktemp("examples") / f"{name} é")
            made[name] = folder, fifofit.size(folder)
        return made[name]

    return get


@pytest.fixture
def mlp(tmp_path):
    """A copy to spoil, with weights of its own."""
    return write_example("mlp", tmp_path / "mlp", seed=5)


def command(*arguments):
    argv = [sys.executable, "-m", "fifofit_service.cli", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True)


@pytest.mark.parametrize("name", NETWORKS)
def test_an_example_at_its_sized_depths_matches_numpy_and_the_prediction(sized, name):
    folder, sizing = sized(name)
    outputs = [np.load(path) for path in (folder / "data").glob("*.npy") if path.stem != "s_axis"]

    report = fifofit.cosim(folder, sizing, stalls=30, driver="cocotb" if name == "mlp" else "cpp")

    assert report.failures == []
    assert list(report.data_checked_against.values()) == ["expected"] * len(outputs)
    assert report.interval_cycles == sizing.interval_cycles == sizing.best_interval_cycles
    assert report.latency_cycles == sizing.latency_cycles
    assert all(edge.peak_words <= edge.depth for edge in report.edges)
    assert f"({len(sizing.nodes)} nodes)" in NETWORKS[name]
    for frames in outputs:  # a network that had gone dead would match too easily
        assert len(np.unique(frames, axis=0)) == len(frames) >= 4


def test_the_resnet_deadlocks_at_depth_32_on_its_first_skip(tmp_path):
    report = fifofit.cosim(write_example("resnet", tmp_path), driver="cpp")

    assert {(edge.depth, edge.simulated_as) for edge in report.edges} == {(32, "rtl")}
    assert (report.verdict, report.predicted_verdict) == ("deadlock", "deadlock")
    (failure,) = report.failures
    skip = "b1_fork.m1_axis>b1_add.s1_axis"
    assert failure.place == skip
    assert f"b1_add waits on b1_add.s0_axis, while {skip} is full with 32 words" in failure.message
    assert report.interval_cycles is None


def test_a_corrupted_weight_is_a_mismatch_at_its_frame_and_word(mlp):
    weights = mlp / "weights/fc3.mem"
    lines = weights.read_text().split()
    for line in range(7 * 32, 8 * 32):  # the weights of output 7
        lines[line] = f"{int(lines[line], 16) ^ 1:x}"
    weights.write_text("\n".join(lines))

    finished = command("cosim", mlp, "--json", "--driver", "cpp")

    assert finished.returncode == 1
    (failure,) = json.loads(finished.stdout)["failures"]
    expected = np.load(mlp / "data/m_axis.npy")[0, 7]
    assert (failure["kind"], failure["place"]) == ("mismatch", "m_axis")
    assert (failure["frame"], failure["word"], failure["expected"]) == (0, 7, expected)
    assert f"is {failure['actual']}, but m_axis.npy has {expected}." in failure["message"]


def test_the_tolerance_is_the_largest_difference_that_passes(mlp):
    expected = np.load(mlp / "data/m_axis.npy")
    expected[5, 3] -= 2
    np.save(mlp / "data/m_axis.npy", expected)

    strict, lenient = (
        fifofit.cosim(mlp, tolerance=tolerance, driver="cpp") for tolerance in (1, 2)
    )

    (failure,) = strict.failures
    assert (failure.frame, failure.word, failure.actual) == (5, 3, expected[5, 3] + 2)
    assert lenient.met


def test_without_a_weight_file_timing_is_checked_and_data_is_not(mlp):
    (mlp / "weights/fc2.mem").unlink()
    asked = fifofit.cosim(mlp, driver="cpp")
    (mlp / "fifofit.toml").write_text('top = "mlp"\nwords.s_axis = 28\n')

    unasked = fifofit.cosim(mlp, driver="cpp")

    assert (asked.verdict, unasked.verdict) == ("unchecked", "passed")
    for report in (asked, unasked):
        assert report.missing_memories == ["weights/fc2.mem"]
        assert report.data_checked_against == {}
        assert report.interval_cycles == report.predicted_interval_cycles == 448
    assert any("weights/fc2.mem" in warning for warning in unasked.warnings)


def test_the_command_prints_both_timings_and_writes_a_waveform(sized, tmp_path):
    folder, _ = sized("mlp")

    finished = command("cosim", folder, "--waveform", tmp_path / "new/run.fst")

    assert finished.returncode == 0, finished.stderr
    assert "448 cycles (predicted: 448)" in finished.stdout
    assert "driven by cocotb" in finished.stdout
    header = (tmp_path / "new/run.fst").read_bytes()[:25]
    assert header[:9] == bytes([0, *(329).to_bytes(8)])  # FST's first block, and its length
    assert int.from_bytes(header[17:]) > 8 * 448 * 20  # the end time, in ns


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"expected": {"s_axis": "data/s_axis.npy"}}, "expected.s_axis: .* Choose from m_axis"),
        ({"expected": {"m_axis": "data/none.npy"}}, "none.npy: There is no such file"),
        ({"expected": {"m_axis": "data/s_axis.npy"}}, "do not divide among the 10 words"),
        ({"waveform": "mlp.sv"}, r"ends in \.fst"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sized, arguments, message):
    folder, _ = sized("mlp")

    with pytest.raises(DesignError, match=message):
        fifofit.cosim(folder, **arguments)


def test_an_example_overwrites_nothing(tmp_path):
    (tmp_path / "mlp.sv").write_text("mine")

    finished = command("example", "mlp", tmp_path)

    assert (finished.returncode, (tmp_path / "mlp.sv").read_text()) == (2, "mine")
    assert "not an empty folder" in finished.stderr


def test_an_unknown_example_is_answered_with_the_list(tmp_path):
    with pytest.raises(DesignError, match="mlp, conv, cnn, resnet"):
        write_example("../lib", tmp_path)
