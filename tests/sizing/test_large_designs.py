"""Sizing a window at a time, and bounding edges that trade depth."""

import threading

import fifofit
from fifofit.sizing.search import methods, windows
from support.graphs import Graph, chain


def blocks(count, words):
    graph = Graph()
    end = graph.input(words)
    for block in range(count):
        long, short = graph.add("fork2", end)
        long = graph.add("window", long, LAG=(9, 5)[block % 2], FRAME=words)
        end = graph.add("join2", graph.add("burst", long, IDLE=1 + (block == 3)), short)
    return graph.output(end)


def test_windows_find_depths_as_cheap_as_the_whole_search_and_icarus_agrees(tmp_path, monkeypatch):
    graph = blocks(7, words=40)
    design = graph.write(tmp_path)
    whole, details = fifofit.size(design, min_depth=2, effort=0.2), set()
    for name, nodes in (("_LARGE_NODES", 20), ("_SMALL_NODES", 9), ("_WIDE_NODES", 13)):
        monkeypatch.setattr(windows, name, nodes)

    report = fifofit.size(
        design, min_depth=2, effort=0.21, on_progress=lambda told: details.add(told.detail)
    )

    assert "sizing a window at a time" in details
    assert report.verdict == "proven"
    assert report.cost_lower_bound <= whole.cost
    assert report.cost <= 1.05 * whole.cost
    assert graph.measure(tmp_path, report) == (report.interval_cycles, report.latency_cycles)


def test_a_search_that_is_stopped_after_its_windows_stays_near_their_depths(tmp_path, monkeypatch):
    design, hurry = blocks(7, words=400).write(tmp_path), threading.Event()
    whole = fifofit.size(design, min_depth=2, latency_slack=100, effort=0.2)

    def a_little_short(*_):
        hurry.set()
        return tuple(max(edge.depth - 1, 2) if edge.depth else 0 for edge in whole.edges)

    monkeypatch.setattr(windows, "_LARGE_NODES", 20)
    monkeypatch.setattr(methods, "by_windows", a_little_short)
    monkeypatch.setattr(methods, "scheduled_depths", lambda *_: [300] * len(whole.edges))
    report = fifofit.size(design, min_depth=2, latency_slack=100, hurry=hurry)

    assert report.met
    assert report.cost <= 2 * whole.cost


def test_narrow_windows_raise_the_bound_and_find_depths_no_dearer(tmp_path, monkeypatch):
    graph, details = Graph(), set()
    end = graph.input(32)
    for words, cycles, width in [(1, 8, 8), (1, 4, 16), (32, 5, 8), (1, 4, 8)] * 3:
        idle = words * (cycles - 2)
        end = graph.add("burst", end, width=width, READS=words, WRITES=words, IDLE=idle)
    design = graph.output(end).write(tmp_path)
    whole = fifofit.size(design, min_depth=2, effort=0.3)
    monkeypatch.setattr(windows, "_NARROW_NODES", 6)
    monkeypatch.setattr(windows, "_LEAST_TRIAL_WORK", 0)

    report = fifofit.size(
        design, min_depth=2, effort=0.31, on_progress=lambda told: details.add(told.detail)
    )

    assert {"sizing a window at a time", "raising the lower bound, a window at a time"} <= details
    assert 0.85 * whole.cost <= report.cost_lower_bound <= report.cost <= whole.cost
    assert graph.measure(tmp_path, report) == (report.interval_cycles, report.latency_cycles)


def test_the_bound_comes_close_where_either_of_two_edges_can_hold_the_words(tmp_path):
    graph = Graph()
    long, short = graph.add("fork2", graph.input(600))
    long = graph.add("window", long, LAG=400, FRAME=600)
    graph.output(graph.add("join2", long, graph.add("pipe", short)))

    report = fifofit.size(graph.write(tmp_path), min_depth=2)

    assert report.total_bits > 400 * 8
    assert 0 <= report.cost_gap <= 0.1


def test_words_are_shared_out_where_one_fifo_would_be_rounded_up(tmp_path, monkeypatch):
    """Above 256 words, FINN builds only powers of two."""
    monkeypatch.setattr(methods, "close_gap", lambda search, depths, work: (depths, 0))
    steady = ("burst", {"IDLE": 1})
    bursty = ("burst", {"READS": 480, "IDLE": 480, "WRITES": 480})
    graph = chain(480, steady, ("pipe", {}), bursty)

    report = fifofit.size(graph.write(tmp_path), fifo="finn", min_depth=2, sign_off=False)

    depths = [edge.depth for edge in report.edges]
    assert report.verdict == "proven"
    assert max(depths) <= 256 < sum(depths) < 400


def test_a_longer_frame_is_no_dearer(tmp_path):
    costs = [
        fifofit.size(blocks(2, words).write(tmp_path / str(words)), effort=0.5).cost
        for words in (40_000, 160_000)
    ]
    assert costs[0] == costs[1]
