"""Whether any stalls can hang a design. ABC and Icarus Verilog judge the answers."""

from pathlib import Path

import pytest

import fifofit
from fifofit import EdgeDepth, Report
from fifofit_service.cli.render import report_text
from fifofit_service.cli.status import status_of_report
from support import hls_folder
from support.reading import write
from support.stall_graphs import StallGraph, decide_and_confirm

CASES = Path(__file__).parents[1] / "cases"
ASKED = {"any_stalls": True, "target_interval": 1000, "effort": 0.2}


def skip_round(stage, folder, depth=2, words=4):
    graph = StallGraph(words=words)
    main, skip = graph.node("split", graph.inputs[0], outputs=2)
    joined = graph.node("pair", graph.node(stage, main), graph.fifo(skip, depth))
    return graph.write(folder, joined)


def chain(folder, *stages, words=4):
    graph = StallGraph(words=words)
    stream = graph.inputs[0]
    for stage in stages:
        stream = graph.node(stage, stream)
    return graph.write(folder, stream)


@pytest.fixture(scope="module")
def dozing(tmp_path_factory):
    """After a pause, one branch gathers 8 words, for which the other has no room."""
    graph = skip_round("dozer #(100, 8)", tmp_path_factory.mktemp("dozing"), words=8)
    return graph, fifofit.check(graph.folder, **ASKED)


def test_a_cheap_proof_is_given_unasked_and_can_be_turned_off():
    report = fifofit.size(CASES / "residual", words={"s_axis": 120})
    assert report.any_stalls == "proven"
    assert "no pattern of stalls" in report_text(report)
    skipped = fifofit.check(CASES / "residual", report, words={"s_axis": 120}, any_stalls=False)
    assert (skipped.verdict, skipped.any_stalls) == ("proven", None)


def test_a_hang_comes_with_stalls_that_hang_the_rtl_and_with_its_ring(dozing):
    graph, report = dozing
    assert (report.verdict, report.survives_stalls) == ("proven", True)
    assert (report.any_stalls, status_of_report(report)) == ("refuted", 1)
    assert graph.hangs_in_icarus(report, report.hang.stalls, report.hang.frames)
    assert not graph.hangs_in_icarus(report, {}, report.hang.frames)
    assert ("split0.m1", "full") in [(wait.source, wait.state) for wait in report.hang.ring]
    assert Report.model_validate_json(report.model_dump_json()).hang == report.hang
    assert "s0_axis stalls from cycle" in report_text(report)


def test_the_cure_is_the_least_depth_that_is_proven(dozing, tmp_path):
    report = dozing[1]
    # The fork holds the eighth word.
    assert report.cure == [EdgeDepth(source="split0.m1", target="pair3.s1", depth=7)]
    for depth, hangs in ((6, True), (7, False)):
        graph = skip_round("dozer #(100, 8)", tmp_path / str(depth), depth, words=8)
        assert graph.hangs_in_icarus(report, report.hang.stalls, None) == hangs


def test_cosim_replays_a_saved_hang_with_a_waveform(dozing, tmp_path):
    graph, report = dozing
    saved, waveform = tmp_path / "hang.json", tmp_path / "hang.fst"
    options = {"waveform": waveform, "driver": "cpp", "target_interval": 1000}
    saved.write_text(report.model_dump_json())
    (failure,) = fifofit.cosim(graph.folder, saved, **options).failures
    assert (failure.kind, failure.with_stalls) == ("deadlock", True)
    assert waveform.stat().st_size
    ((start, cycles),) = report.hang.stalls["s0_axis"]
    too_short = {"s0_axis": [(start, cycles - 1)]}
    assert not graph.hangs_in_icarus(report, too_short, None)
    spared = report.model_copy(
        update={"hang": report.hang.model_copy(update={"stalls": too_short})}
    )
    assert fifofit.cosim(graph.folder, spared, **options).verdict == "passed"


def test_size_deepens_until_it_is_proven(dozing):
    report = fifofit.size(dozing[0].folder, **ASKED, insert=False)
    assert (report.any_stalls, max(edge.depth for edge in report.edges)) == ("proven", 7)
    assert any("certain stalls" in warning for warning in report.warnings)


def test_size_raises_a_setting_until_it_is_proven(dozing):
    report = fifofit.size(dozing[0].folder, **ASKED, vary=["plain_fifo2.DEPTH"])
    assert (report.any_stalls, report.settings[0].value) == ("proven", 7)


def test_a_hang_that_was_not_asked_for_is_only_a_warning(dozing):
    report = fifofit.check(dozing[0].folder, target_interval=1000)
    assert (report.met, report.any_stalls) == (True, None)
    assert any("any_stalls" in warning for warning in report.warnings)


def test_a_time_out_too_long_to_explore_is_found(tmp_path):
    chain(tmp_path, "burst #(2, 2)", "watchdog #(600000, 2)")
    report = fifofit.check(tmp_path, **ASKED | {"effort": 0.1})
    ((_, cycles),) = report.hang.stalls["m0_axis"]
    assert 600_000 <= cycles < 1_200_000
    assert not report.cure


def test_what_cannot_be_explored_or_hung_is_unknown_and_named(tmp_path):
    chain(tmp_path, "burst #(2, 2)", "watchdog #(1000000000, 2)")
    report = fifofit.check(tmp_path, **ASKED | {"effort": 0.01})
    assert (report.any_stalls, status_of_report(report)) == ("unknown", 0)
    assert [each.nodes for each in report.obstacles] == [["watchdog1"]]
    assert "watchdog1: There are too many states" in report_text(report)


def test_a_lost_word_refutes_though_the_design_runs_on(tmp_path):
    graph = chain(tmp_path, "burst #(1, 1)", "watchdog #(7, 1)")
    report = fifofit.check(tmp_path, **ASKED)
    assert report.hang.missing_words == {"m0_axis": 1}
    assert graph.hangs_in_icarus(report, report.hang.stalls, report.hang.frames)
    assert not graph.hangs_in_icarus(report, report.hang.stalls, None)
    assert graph.can_hang(report)


def test_a_design_that_deadlocks_flat_out_is_refuted_without_stalls(tmp_path):
    skip_round("burst #(4, 4)", tmp_path)
    report = fifofit.check(tmp_path, **ASKED)
    assert (report.verdict, report.any_stalls, report.hang.stalls) == ("deadlock", "refuted", {})


def test_payloads_that_reach_a_handshake_keep_their_order_in_a_fifo(tmp_path):
    graph = chain(tmp_path, "marker #(0)", "plain_fifo #(.DEPTH(5))", "marker #(1)")
    report = fifofit.check(tmp_path, **ASKED)
    assert (report.any_stalls, report.fifos[0].simulated_as) == ("proven", "checked-counter")
    assert not graph.can_hang(report)


def test_a_kernel_is_proven_though_its_returns_cannot_be_stalled(tmp_path):
    assert fifofit.check(write(tmp_path, hls_folder.chain()), **ASKED).any_stalls == "proven"


@pytest.mark.parametrize(
    ("traffic", "answer"),
    [
        ({"pace": {"s0_axis": {"idle_cycles": 3, "start_cycle": 9}}}, "proven"),
        ({"pace": {"s0_axis": {"idle_cycles": 3, "strict": True}}}, "unknown"),
    ],
)
def test_a_pace_is_covered_unless_the_port_cannot_wait(traffic, answer, tmp_path):
    chain(tmp_path, "burst #(1, 1)")
    assert fifofit.check(tmp_path, **ASKED, **traffic).any_stalls == answer


def test_timing_that_depends_on_data_is_never_proven(tmp_path):
    (tmp_path / "parts.v").write_text((CASES / "residual/nodes.v").read_text())
    (tmp_path / "fifofit.toml").write_text('top = "top"\nwords = { s_axis = 4 }')
    ports = [f"{s}_axis_t{role}" for s in "sm" for role in ("data", "valid", "ready")]
    (tmp_path / "top.v").write_text(
        "module top (input clk, rst_n, input [7:0] s_axis_tdata, input s_axis_tvalid,"
        " m_axis_tready, output [7:0] m_axis_tdata, output s_axis_tready, m_axis_tvalid);"
        f" dwell slow (.clk(clk), .rst_n(rst_n), {', '.join(f'.{p}({p})' for p in ports)});"
        " endmodule"
    )
    report = fifofit.check(tmp_path, **ASKED)
    assert (report.any_stalls, report.obstacles[0].nodes) == ("unknown", ["slow"])


@pytest.mark.parametrize(
    ("seed", "answer"), [(3, "proven"), (6, "refuted"), (7, "refuted"), (8, "proven")]
)
def test_seeded_graphs_agree_with_their_rtl(seed, answer, tmp_path):
    assert decide_and_confirm(seed, tmp_path) == answer
