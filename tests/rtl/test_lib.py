"""Each module of rtl/lib under cocotb, against numpy, with both sides stalling."""

import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fifofit import DesignError
from fifofit.bundled import rtl_folder
from fifofit.cosim.drivers import cocotb_environment, link_for_cocotb
from fifofit.toolchain.launch import Command, Launcher
from fifofit.toolchain.verilator import Compiler

LIB = rtl_folder() / "lib"
layers = SimpleNamespace(**runpy.run_path(rtl_folder() / "examples/layers.py"))


@pytest.fixture
def random():
    return np.random.default_rng(1)


def words(elements, per_word, bits):
    rows = np.reshape(elements, (-1, per_word)).tolist()
    return [sum(value % 2**bits << i * bits for i, value in enumerate(row)) for row in rows]


def moves(run, port):
    """The cycles in which a port moved a word."""
    return np.flatnonzero(np.all(run["trace"][port], axis=1))


def verilate(folder, module, parameters):
    flags = [f"-G{name}={value}" for name, value in parameters.items()]
    flags += ["--vpi", "--public-flat-rw", "-y", LIB, LIB / f"{module}.sv"]
    Compiler(Launcher()).verilate(flags, folder, [])


@pytest.fixture
def bench(tmp_path):
    def run(module, parameters, inputs, expected):
        """Check that every pass gives the expected words, and return the passes."""
        verilate(tmp_path, module, parameters)
        program = link_for_cocotb(Compiler(Launcher()), tmp_path)
        (tmp_path / "plan.json").write_text(json.dumps({"inputs": inputs, "outputs": [*expected]}))
        env = cocotb_environment("support.stream_bench", module)
        finished = Launcher().run(Command(argv=[program], folder=tmp_path, env=env))
        assert (tmp_path / "passes.json").exists(), finished.output
        passes = json.loads((tmp_path / "passes.json").read_text())
        for name, one in passes.items():
            assert one["words"] == expected, f"stalling: {name}"
        return passes

    return run


@pytest.mark.parametrize("depth", [2, 5])
def test_fifo_has_the_timing_of_the_generic_profile(bench, random, depth):
    sent = random.integers(0, 2**12, 200).tolist()
    parameters = {"WIDTH_BITS": 12, "DEPTH_WORDS": depth}

    passes = bench("stream_fifo", parameters, {"s_axis": sent}, {"m_axis": sent})

    for run in passes.values():
        writes, reads = (np.array(run["trace"][port]) for port in ("s_axis", "m_axis"))
        held = np.cumsum(writes.all(axis=1).astype(int) - reads.all(axis=1))[:-1]
        assert np.array_equal(writes[1:, 1], held < depth)
        assert np.array_equal(reads[1:, 0], held > 0)
    assert np.ptp(moves(passes["none"], "m_axis")) == len(sent) - 1


@pytest.mark.parametrize(("ins", "outs", "narrow_port"), [(1, 3, "s_axis"), (4, 1, "m_axis")])
def test_width_converter_keeps_its_narrow_side_busy(bench, random, ins, outs, narrow_port):
    parts = random.integers(0, 32, 120)
    parameters = {"IN_BITS": 5 * ins, "OUT_BITS": 5 * outs}
    sent, expected = words(parts, ins, 5), words(parts, outs, 5)

    passes = bench("stream_width_converter", parameters, {"s_axis": sent}, {"m_axis": expected})

    assert np.ptp(moves(passes["none"], narrow_port)) == len(parts) - 1


def test_fork_gives_every_word_to_both_outputs_once(bench, random):
    sent = random.integers(0, 256, 150).tolist()

    passes = bench("stream_fork", {}, {"s_axis": sent}, {"m0_axis": sent, "m1_axis": sent})

    assert np.ptp(moves(passes["none"], "m1_axis")) == len(sent) - 1


def test_pad_borders_each_frame_and_then_stays_silent(bench, random):
    images = random.integers(0, 256, (2, 3, 4, 2))
    parameters = {"ROWS": 3, "COLS": 4, "PIXEL_WORDS": 2, "PAD": 2, "PAD_WORD": 7}
    expected = words(layers.pad(images, 2, code=7), 1, 8)

    passes = bench("stream_pad", parameters, {"s_axis": words(images, 1, 8)}, {"m_axis": expected})

    assert np.ptp(moves(passes["none"], "m_axis")) == len(expected) - 1


@pytest.mark.parametrize(("kernel", "stride"), [(3, 2), (1, 3)])
def test_window_sends_the_pixels_under_each_position(bench, random, kernel, stride):
    images = random.integers(0, 256, (3, 6, 8, 2))
    parameters = {"ROWS": 6, "COLS": 8, "PIXEL_WORDS": 2, "KERNEL": kernel, "STRIDE": stride}
    windows = sliding_window_view(images, (kernel, kernel), axis=(1, 2))[:, ::stride, ::stride]
    expected = words(np.moveaxis(windows, 3, -1), 1, 8)

    bench("stream_window", parameters, {"s_axis": words(images, 1, 8)}, {"m_axis": expected})


@pytest.mark.parametrize(("simd", "pe"), [(2, 3), (8, 1)])
def test_matvec_multiplies_at_one_fold_a_cycle(bench, random, tmp_path, simd, pe):
    vectors, matrix = random.integers(0, 16, (20, 8)), random.integers(-8, 8, (6, 8))
    vectors[0], matrix[0] = 15, -8  # the largest sum
    layers.write_memory(tmp_path / "weights.mem", layers.fold_weights(matrix, simd, pe), 4)
    parameters = {"INPUTS": 8, "OUTPUTS": 6, "SIMD": simd, "PE": pe, "SUM_BITS": 11}
    sent, expected = words(vectors, simd, 4), words(vectors @ matrix.T, pe, 11)

    passes = bench("stream_matvec", parameters, {"s_axis": sent}, {"m_axis": expected})

    assert set(np.diff(moves(passes["none"], "m_axis"))) == {8 // simd}


def test_threshold_counts_the_steps_that_each_element_reaches(bench, random, tmp_path):
    sums, steps = random.integers(-12, 12, (40, 6)), np.sort(random.integers(-10, 10, (6, 7)))
    layers.write_memory(tmp_path / "thresholds.mem", steps.reshape(3, -1), 6)
    parameters = {"CHANNELS": 6, "PE": 2, "IN_BITS": 6, "OUT_BITS": 3}
    codes = np.transpose(
        [np.searchsorted(s, x, "right") for s, x in zip(steps, sums.T, strict=True)]
    )
    sent, expected = words(sums, 2, 6), words(codes, 2, 3)

    bench("stream_threshold", parameters, {"s_axis": sent}, {"m_axis": expected})


def test_maxpool_keeps_the_largest_of_each_tile(bench, random):
    images = random.integers(0, 256, (2, 3, 9, 6))
    parameters = {"COLS": 9, "CHANNELS": 6, "PE": 2, "ELEMENT_BITS": 8, "POOL": 3}
    sent, expected = words(images, 2, 8), words(layers.maxpool(images, 3), 2, 8)

    bench("stream_maxpool", parameters, {"s_axis": sent}, {"m_axis": expected})


@pytest.mark.parametrize(
    "scales",
    [
        [(0.02, 128), (0.05, 100), (0.06, 120)],
        [(0.0039, 0), (0.71, 255), (0.33, 250)],
        [(1.9, 17), (1.7, 200), (0.0101, 64)],
    ],
)
def test_add_is_within_a_code_of_floating_point(bench, random, scales):
    a, b, result = scales = [layers.Scale(*pair) for pair in scales]
    pairs = np.indices((256, 256)).reshape(2, -1)
    real = (a.scale * (pairs[0] - a.zero) + b.scale * (pairs[1] - b.zero)) / result.scale
    exact = np.clip(real + result.zero, 0, 255)
    fixed = layers.add(*pairs, scales, bits=8)
    unsaturated = random.choice(np.flatnonzero((exact > 0) & (exact < 255)), 400)
    tried = [0, 255, 255 * 256, -1, *unsaturated, *random.integers(0, 2**16, 100)]
    parameters = {"PE": 4}
    for port, (scale, zero) in zip(("S0", "S1", "M"), scales, strict=True):
        parameters |= {f"{port}_SCALE": scale, f"{port}_ZERO": zero}
    sent = {f"s{side}_axis": words(pairs[side, tried], 4, 8) for side in (0, 1)}

    bench("stream_add", parameters, sent, {"m_axis": words(fixed[tried], 4, 8)})

    assert np.abs(fixed - exact).max() < 1


@pytest.mark.parametrize(
    ("module", "parameters", "reason"),
    [
        ("stream_fifo", {"DEPTH_WORDS": 1}, "DEPTH_WORDS_must_be_at_least_2"),
        ("stream_width_converter", {"OUT_BITS": 20}, "2 or more whole times"),
        ("stream_fork", {"WIDTH_BITS": 0}, "WIDTH_BITS must be at least 1"),
        ("stream_pad", {"PAD": 0}, "PAD must be at least 1"),
        ("stream_window", {"KERNEL": 5}, "KERNEL must fit"),
        ("stream_window", {"STRIDE": 0}, "STRIDE must be at least 1"),
        ("stream_matvec", {"SIMD": 3}, "SIMD must divide INPUTS"),
        ("stream_matvec", {"SIMD": 0}, "SIMD must divide INPUTS"),
        ("stream_matvec", {"PE": 3}, "PE must divide OUTPUTS"),
        ("stream_matvec", {"SUM_BITS": 9}, "sums can overflow"),
        ("stream_threshold", {"PE": 3}, "PE must divide CHANNELS"),
        ("stream_threshold", {"OUT_BITS": 9}, "OUT_BITS must be 1 to 8"),
        ("stream_maxpool", {"POOL": 3}, "divide COLS"),
        ("stream_add", {"M_SCALE": 0.0}, "scales must be positive"),
        ("stream_add", {"S1_SCALE": 600.0}, "less than 256 times"),
        ("stream_add", {"S0_ZERO": 256}, "zero points must be codes"),
    ],
)
def test_illegal_parameters_stop_elaboration_with_the_reason(tmp_path, module, parameters, reason):
    with pytest.raises(DesignError, match=f"%Error.*{module}[:_].*{reason}"):
        verilate(tmp_path, module, parameters)
