"""Graphs that have hung boards, or fooled time-outs."""

from fractions import Fraction

import pytest

import fifofit
from support.graphs import Graph, chain, skip


def sized(graph, folder, frames=60, **options):
    """Size a graph, and assert that Icarus agrees with a proven report."""
    report = fifofit.size(graph.write(folder), **{"min_depth": 2} | options)
    assert report.verdict == "proven"
    interval, latency = graph.measure(folder, report, frames=frames)
    assert (float(interval), latency) == (report.interval_cycles, report.latency_cycles)
    return report


def depths(report):
    return {edge.source: edge.depth for edge in report.edges if edge.depth > 2}


def test_a_skip_path_of_over_65536_words(tmp_path):
    report = fifofit.size(skip(words=80_000, lag=70_000).write(tmp_path), min_depth=2)
    assert (report.verdict, depths(report)) == ("proven", {"fan.m1": 70_004})


@pytest.mark.parametrize("swapped", [False, True])
def test_curves_follow_the_connected_port_at_a_join(tmp_path, swapped):
    graph = Graph()
    long, short = graph.add("fork2", graph.input(24), name="fan")
    arms = [graph.add("window", long, LAG=10, FRAME=24), short]
    graph.output(graph.add("join2", *(arms[::-1] if swapped else arms), name="sum"))
    report = sized(graph, tmp_path)
    assert depths(report) == {"fan.m1": 14}
    assert next(e.target for e in report.edges if e.depth > 2) == f"sum.s{int(not swapped)}"


def test_a_node_with_three_inputs_after_nested_skips(tmp_path):
    graph = Graph()
    inner, outer = graph.add("fork2", graph.input(24), name="a")
    long, middle = graph.add("fork2", graph.add("window", inner, LAG=5, FRAME=24), name="b")
    graph.output(graph.add("join3", graph.add("window", long, LAG=10, FRAME=24), middle, outer))
    found = depths(sized(graph, tmp_path))
    assert found["a.m1"] > found["b.m1"] > 10


def test_several_inputs_and_outputs_and_a_stream_of_weights(tmp_path):
    graph = Graph()
    slow = graph.add("burst", graph.input(4, "b"), READS=4, IDLE=3, WRITES=8)
    x, y = graph.add("fork2", graph.add("join2", graph.input(8, "a"), slow))
    graph.output(graph.add("join2", x, graph.add("spring", name="weights")), "x")
    graph.output(graph.add("burst", y, READS=4, IDLE=1, WRITES=2), "y")
    report = sized(graph, tmp_path)
    words = {edge.source: edge.words_per_frame for edge in report.edges}
    assert (report.interval_cycles, words["weights.m0"]) == (15, 8)


def test_a_feedback_loop_sets_the_best_interval_and_says_so(tmp_path):
    graph = Graph()
    out, back = graph.add("fork2", graph.add("join2", graph.input(6), None, name="sum", FREE=2))
    graph.edges.append((back, "sum.s1"))
    report = sized(graph.output(out), tmp_path)
    # Two words circle through two registers and two FIFOs.
    assert report.best_interval_cycles == 6 * 4 / 2
    assert "not certified" in report.warnings[0]


def test_an_arbiter_merges_inputs_of_unequal_frames(tmp_path):
    graph = Graph()
    graph.output(graph.add("arbiter", graph.input(3, "a"), graph.input(9, "b")))
    report = sized(graph, tmp_path)
    assert (report.interval_cycles, report.edges[-1].words_per_frame) == (12, 12)
    assert [edge.reads.words for edge in report.curves.edges] == [3, 9, 12]


def test_millions_of_silent_cycles_are_no_deadlock(tmp_path):
    graph = skip(words=8, main="burst", READS=8, IDLE=3_000_000, WRITES=8)
    report = fifofit.size(graph.write(tmp_path), min_depth=2, effort=0)
    assert (report.verdict, report.interval_cycles) == ("proven", 3_000_016)
    assert report.curves.edges[-2].writes.runs == [(3_000_008, 8, 8, 1)]


def test_a_state_that_recurs_every_third_frame_gives_a_fractional_interval(tmp_path):
    uneven = {"READS": 6, "IDLE": 0, "WRITES": 6, "EXTRA": 10}
    report = sized(
        chain(6, ("burst", uneven), ("burst", {"READS": 6, "IDLE": 3, "WRITES": 6})), tmp_path
    )
    assert report.interval_cycles == float(12 + Fraction(10, 3))


@pytest.mark.parametrize(("words", "stages"), [(8, 3), (1, 20)])
def test_a_node_that_holds_words_until_the_next_frame(tmp_path, words, stages):
    report = sized(chain(words, ("holder", {"STAGES": stages}), ("pipe", {})), tmp_path)
    assert {edge.words_per_frame for edge in report.edges} == {words}
    assert report.single_frame_drains is False
    assert "holds words for the next" in report.warnings[-1]


@pytest.mark.parametrize("starved", ["x", "y"])
def test_one_starved_output_beside_a_live_one_is_a_deadlock(tmp_path, starved):
    graph = Graph()
    ends = dict(zip("xy", graph.add("fork2", graph.input(4)), strict=True))
    ends[starved] = graph.add("mute", ends[starved], name="mute", GIVES=100)
    report = fifofit.size(graph.output(ends["x"], "x").output(ends["y"], "y").write(tmp_path))
    assert (report.verdict, report.best_interval_cycles) == ("deadlock", None)
    assert [(e.source, e.state) for e in report.deadlock.ring] == [("mute.m0", "empty")]


def test_an_output_that_never_gives_a_word_is_idle(tmp_path):
    graph = Graph()
    live, silent = graph.add("fork2", graph.input(4))
    graph.output(live, "x").output(graph.add("mute", silent), "y").write(tmp_path)
    report = fifofit.size(tmp_path)
    assert (report.verdict, report.interval_cycles) == ("proven", 4)
    assert "taken to be idle: y" in report.warnings[0]


def test_a_free_running_counter_allows_no_proof_either_way(tmp_path):
    graph = skip()
    graph.edges.pop()
    graph.output(graph.add("timer", "sum.m0")).write(tmp_path)
    report = fifofit.size(tmp_path, min_depth=2, max_cycles=50_000, effort=0)
    assert (report.verdict, depths(report)) == ("simulated", {"fan.m1": 14})
    assert report.frames_run > 1000
    assert "did not recur" in report.warnings[0]
    assert fifofit.check(tmp_path, max_cycles=50_000).verdict == "inconclusive"


def test_wires_that_would_close_a_combinational_loop_get_a_fifo(tmp_path):
    graph = Graph()
    graph.output(graph.add("join2", *graph.add("bare_fork", graph.input(4), name="fan")))
    checked = fifofit.check(graph.write(tmp_path))
    assert checked.verdict == "inconclusive"
    assert "combinational loop" in checked.warnings[0]
    report = sized(graph, tmp_path, min_depth=None)
    assert any(edge.depth for edge in report.edges if edge.source.startswith("fan"))


def test_depths_that_a_stall_would_hang_are_deepened(tmp_path):
    graph = skip(words=16, main="fickle", LAG=9, FRAME=16)
    report = sized(graph, tmp_path)
    assert report.survives_stalls
    assert depths(report)["fan.m1"] >= 9
    assert "deeper than the target needs" in report.warnings[0]

    enough = [fifofit.EdgeDepth(source=e.source, target=e.target, depth=5) for e in report.edges]
    checked = fifofit.check(tmp_path, enough)
    assert (checked.verdict, checked.survives_stalls) == ("proven", False)


@pytest.mark.parametrize(
    ("words", "node", "code", "told"),
    [
        (4, ("mute", {}), "node-never-answers", "gives 0"),
        (23, ("burst", {"READS": 24}), "uneven-frames", "1 words for every 24"),
        (4, ("burst", {"READS": 3}), "uneven-frames", "n1"),
    ],
)
def test_frames_that_do_not_pass_are_refused_naming_the_node(tmp_path, words, node, code, told):
    with pytest.raises(fifofit.DesignError) as caught:
        fifofit.size(chain(words, ("pipe", {}), node).write(tmp_path))
    assert caught.value.code == code
    assert "n1" in caught.value.place
    assert told in str(caught.value)
