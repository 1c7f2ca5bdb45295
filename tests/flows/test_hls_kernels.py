"""Whole HLS kernels: calls, regions under a wrapper, and memory."""

import json
import subprocess

import pytest

import fifofit
from fifofit import DesignError
from fifofit.readers import memory
from fifofit_service.cli.render import report_text
from support import hls_folder as hls
from support.programs import conda_program
from support.reading import refusal, write


def icarus(folder, sources, **parameters):
    """Return the numbers that the module `bench` prints."""
    iverilog, program = conda_program("iverilog", "iverilog"), folder / "bench.out"
    values = [f"-Pbench.{name}={value}" for name, value in parameters.items()]
    subprocess.run([iverilog, "-g2012", "-sbench", "-o", program, *values, *sources], check=True)
    printed = subprocess.check_output([iverilog.with_name("vvp"), "-n", program], text=True)
    return [
        int(word) for line in printed.splitlines() if line[0].isdigit() for word in line.split()
    ]


def stream(report, variable):
    return next(edge for edge in report.edges if edge.variable == variable)


@pytest.fixture(scope="module")
def branches(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("branches"), hls.branches())
    return folder, fifofit.size(folder)


def test_words_are_learned_from_a_call_which_drains(branches):
    folder, report = branches

    assert {edge.words_per_frame for edge in report.edges if not edge.plumbing} == {hls.WORDS}
    assert (report.verdict, report.single_frame_drains, report.warnings) == ("proven", True, [])
    assert fifofit.size(folder, words={"in_a": 8}).model_dump() == report.model_dump()
    with pytest.raises(DesignError, match="A call takes 8 words here, not 9"):
        fifofit.size(folder, words={"in_a": 9})


def test_the_table_names_streams_and_leaves_plumbing_out(branches):
    text = report_text(branches[1])

    assert "\nwide " in text and "ap_sync" not in text and "--json also lists" in text


def test_a_report_with_the_first_release_s_plumbing_is_still_checked(branches, tmp_path):
    folder, report = branches
    former = [
        {"source": "ap_sync_start", "target": "start_sync.call", "depth": 0},
        {"source": "split_U0_starts.start[0]", "target": "left_U0.ap_start", "depth": 2},
    ]
    edges = [edge.model_dump() for edge in report.edges if not edge.plumbing]
    edges += [each | {"current_depth": each["depth"], "pinned": True} for each in former]
    write(tmp_path, {"old.json": json.dumps({"edges": edges})})

    checked = fifofit.check(folder, tmp_path / "old.json")

    assert (checked.verdict, checked.total_bits) == ("proven", report.total_bits)


def test_frames_of_several_calls_run_with_the_start_held_high(tmp_path):
    one = fifofit.check(write(tmp_path, hls.chain()))
    three = fifofit.check(tmp_path, words={"in_image": 3 * hls.WORDS})

    assert (three.verdict, three.interval_cycles) == ("proven", 3 * one.interval_cycles)


def test_a_region_in_a_loop_under_a_wrapper_is_sized(tmp_path):
    write(tmp_path, hls.wrapped())
    with pytest.raises(DesignError, match=r"idle-call.*zero until --tie NAME=VALUE sets them: n\."):
        fifofit.size(tmp_path, top="outer")

    report = fifofit.size(tmp_path, top="outer", tie={"n": 3})

    edge = stream(report, "net/layer2_out")
    assert (report.verdict, edge.words_per_frame) == ("proven", 3 * hls.WORDS)
    assert edge.source == "grp_net_fu_12.pad_U0.layer2_out" and edge.depth < hls.WORDS
    directives = fifofit.export(report, "hls-tcl").content.decode()
    assert f"set_directive_stream -depth {edge.depth} net layer2_out" in directives
    assert "// In net:" in fifofit.export(report, "hls-pragmas").content.decode()


def test_a_kernel_on_memory_runs_in_icarus_as_reported(tmp_path):
    def measured(depth):
        folder = write(tmp_path / str(depth), hls.load_store(depth))
        ends = icarus(folder, [*folder.iterdir(), hls.CASES / "memory_bench.v"], LATENCY=40, N=4)
        return ends[-1] - ends[-2], ends[0]

    report = fifofit.size(
        write(tmp_path / "given", hls.load_store()),
        tie={"n": 4},
        memory={"gmem": {"latency_cycles": 40}},
        latency_slack=0,
    )

    edge, timing = stream(report, "words"), (report.interval_cycles, report.latency_cycles)
    assert (report.verdict, edge.words_per_frame) == ("proven", 32)
    assert measured(edge.depth) == timing == measured(64) != measured(edge.depth - 1)
    assert any("behind m_axi_gmem it answers after 40 cycles" in each for each in report.warnings)


def test_data_that_steers_a_kernel_comes_from_a_file(tmp_path):
    write(tmp_path, hls.load_store() | {"half.hex": "// every other word\n" + "0\n5a\n" * 8})
    options = {"tie": {"n": 2}, "parameters": {"SKIPS": 1}}
    with pytest.raises(DesignError, match="`contents` under `memory`"):
        fifofit.check(tmp_path, **options)

    report = fifofit.check(tmp_path, memory={"m_axi": {"contents": "half.hex"}}, **options)

    assert (report.verdict, stream(report, "words").words_per_frame) == ("proven", 8)


@pytest.mark.parametrize(
    ("given", "mention"),
    [
        ({"gmem7": {}}, "no AXI master of that name"),
        ({"gmem": {"contents": "../half.hex"}}, "no such file"),
        ({"gmem": {"contents": "fifos.v"}}, "not a number in hex"),
    ],
)
def test_bad_memories(tmp_path, given, mention):
    write(tmp_path, {"half.hex": "0"})

    assert mention in str(refusal(write(tmp_path / "design", hls.load_store()), memory=given))


@pytest.mark.parametrize(("latency", "beat"), [(1, 1), (23, 3)])
def test_the_memory_model_keeps_its_contract(tmp_path, latency, beat):
    sources = [memory.MODEL, hls.CASES / "memory_model_bench.v"]

    faults, reads, writes = icarus(tmp_path, sources, LATENCY=latency, BEAT=beat)

    assert faults == 0 and min(reads, writes) > 200
