"""Each edge's reason, set against what the nodes of support/nodes.sv are written to do."""

import re

import pytest

import fifofit
from fifofit import Curve, Options
from fifofit.model.report import Consequence
from fifofit.sizing.explain.reasons import with_reasons
from support.graphs import Graph, chain, skip
from support.reports import chain_report, graph_report
from support.written import written_case


def reasons(report):
    return {edge.source: edge.reason for edge in report.edges}


@pytest.fixture(scope="module")
def skipping(tmp_path_factory):
    return skip(words=24, lag=10).write(tmp_path_factory.mktemp("skip"))


def test_a_skip_waits_for_the_words_that_the_window_takes_first(skipping):
    found = reasons(fifofit.size(skipping, min_depth=2))

    skipped = found.pop("fan.m1")
    assert (skipped.kind, skipped.nodes) == ("reconvergence", ["main"])
    assert "Waits for the branch through main, which takes 11 words before it" in skipped.text
    assert {reason.kind for reason in found.values()} == {"minimum"}


def test_what_the_nodes_of_a_branch_hold_adds_up_to_the_depth_of_its_skip(tmp_path):
    graph = Graph()
    near, far = graph.add("fork2", graph.input(200), name="fan")
    for name, lag in (("short", 20), ("long", 50)):
        near = graph.add("window", near, name=name, LAG=lag, FRAME=200)
    report = fifofit.size(graph.output(graph.add("join2", near, far)).write(tmp_path), min_depth=2)

    skipped = next(edge for edge in report.edges if edge.source == "fan.m1")
    total, shares = skipped.reason.text.split("holds up to ")[1].split(" words' worth: ")
    held = dict(each[::-1] for each in re.findall(r"(\d+) (?:in )?(\w+)", shares))
    assert sum(map(int, held.values())) == int(total) == pytest.approx(skipped.depth, abs=1)
    assert [int(held["short"]), int(held["long"])] == pytest.approx([20, 50], abs=3)


def test_a_check_explains_the_skip_that_hangs_and_names_the_options_that_it_ignores(skipping):
    report = fifofit.check(skipping, pin={"fan.m1": 64}, margin=10, min_depth=2, stalls=5)

    assert report.verdict == "deadlock"
    assert [r.kind for r in reasons(report).values()].count("pinned") == 4
    assert reasons(report)["fan.m1"].kind == "reconvergence"
    assert report.warnings[-2:] == [
        "A check takes the depths as they are. Not applied to them: pin, margin, min_depth.",
        "Only a cosimulation uses these options: stalls.",
    ]


def test_a_parameter_of_a_skips_fifo_names_the_branch_and_what_less_would_do(tmp_path):
    (setting,) = fifofit.size(written_case("holds_one_less", tmp_path)).settings

    assert (setting.reason.kind, setting.reason.nodes) == ("reconvergence", ["win"])
    assert f"to hold 58 words. With {setting.value - 1}, a frame takes" in setting.reason.text


def test_a_pin_that_cannot_be_built_is_announced(skipping):
    report = fifofit.size(skipping, pin={"main.s0": 1, "fan.m1 -> sum.s1": 20})

    assert report.warnings == [
        "fan.m0>main.s0: the pin of 1 is built as 2, the next depth that the profile generic has."
    ]
    assert reasons(report)["fan.m1"].kind == "pinned"


def test_a_burst_is_traced_to_its_node_through_an_even_one(tmp_path):
    graph = chain(
        16,
        ("burst", {"name": "gush", "READS": 16, "IDLE": 16, "WRITES": 16, "width": 32}),
        ("pipe", {"name": "even", "width": 1}),
        ("burst", {"name": "drip", "IDLE": 1}),
    )

    reason = reasons(fifofit.size(graph.write(tmp_path)))["even.m0"]

    assert (reason.kind, reason.nodes) == ("burst", ["gush"])
    assert "gush, unstalled, writes its 16 words within 16 of a frame's 48 cycles" in reason.text


def test_an_edge_on_a_loop_names_the_loop(tmp_path):
    graph = Graph()
    total = graph.add("join2", graph.input(12), None, name="sum", FREE=8)
    out, back = graph.add("fork2", total, name="fan")
    graph.edges.append((back, "sum.s1"))

    found = reasons(fifofit.size(graph.output(out).write(tmp_path)))

    looped = [reason for reason in found.values() if reason.kind == "loop"]
    assert looped and all(sorted(reason.nodes) == ["fan", "sum"] for reason in looped)
    assert found["in"].kind == found["fan.m0"].kind == "minimum"


def test_each_skip_of_a_nest_names_the_branch_that_it_bypasses():
    links = [
        "in f1",
        "f1 f2",
        "f2 slow",
        "slow j2",
        "f2 j2",
        "j2 late",
        "late j1",
        "f1 j1",
        "j1 out",
    ]
    report = graph_report(links, lags={"slow": 20, "late": 30}, depth=20)

    found = {
        link: e.reason for link, e in zip(links, with_reasons(report, Options()).edges, strict=True)
    }

    assert found["f2 j2"].nodes == ["slow"]
    assert found["f1 j1"].nodes == ["f2", "slow", "j2", "late"]
    assert found["f1 j1"].ahead_words[1::2] == [20, 30]
    assert [link for link in links if found[link].kind == "reconvergence"] == ["f2 j2", "f1 j1"]


@pytest.mark.parametrize(
    "links",
    [
        ["in f", "f a", "f b", "a j", "b j", "j out"],  # as slow as each other
        ["in slow", "in2 b", "slow j", "b j", "j out"],  # from two inputs, each of which can wait
    ],
)
def test_no_branch_is_blamed_where_none_holds_another_back(links):
    report = with_reasons(graph_report(links, lags={"slow": 20, "a": 9, "b": 9}), Options())

    assert all("No one node near it accounts for" in edge.reason.text for edge in report.edges)


def test_a_depth_that_only_the_latency_needs_says_so():
    report = chain_report(["a"], target_interval_cycles=990, target_latency_cycles=2000)
    less = Consequence(depth=2, verdict="too_slow", interval_cycles=990, latency_cycles=2001)
    report.edges[1] = report.edges[1].model_copy(update={"one_step_less": less})

    reason = with_reasons(report, Options()).edges[1].reason

    assert reason.kind == "latency"
    assert "the latency is 2,001 cycles, above the 2,000 allowed" in reason.text


def test_a_pace_that_drifts_is_not_described_by_its_short_bursts():
    report = chain_report(["a"], period_cycles=610)
    report.edges[1] = report.edges[1].model_copy(update={"depth": 60})
    report.curves.edges[1].writes = Curve(runs=[(0, 1, 2, 100), (200, 1, 8, 50)])

    text = with_reasons(report, Options()).edges[1].reason.text

    assert "writes at a pace that strays from an even one by 51 words" in text
