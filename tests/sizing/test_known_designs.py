"""The designs of tests/cases, and a FINN folder, through the library."""

import json
import threading
from pathlib import Path

import pytest

import fifofit
from support import finn_folder

CASES = Path(__file__).parents[1] / "cases"
WORDS = {"burst_chain": {"s_axis": 64}, "residual": {"s_axis": 120}}


def size(name, **options):
    return fifofit.size(CASES / name, words=WORDS[name], **options)


def depths_of(report):
    return {f"{edge.source}>{edge.target}": edge.depth for edge in report.edges}


def all_at(report, depth):
    return [fifofit.EdgeDepth(source=e.source, target=e.target, depth=depth) for e in report.edges]


@pytest.mark.parametrize("name", WORDS)
def test_search_finds_the_known_depths_and_check_the_known_cost_of_less(name):
    expected = json.loads((CASES / name / "expected.json").read_text())
    report = size(name, min_depth=2)
    assert (report.verdict, report.interval_cycles) == ("proven", expected["best_interval_cycles"])
    assert depths_of(report) == expected["depths"]
    assert (report.cost_gap, report.single_frame_drains, report.survives_stalls) == (0, True, True)
    assert fifofit.Report.model_validate_json(report.model_dump_json()).edges == report.edges

    shallow = fifofit.check(CASES / name, all_at(report, 2), words=WORDS[name])
    assert (shallow.interval_cycles or shallow.verdict) == expected["interval_with_all_depths_2"]


def test_an_edge_that_is_a_wire_stays_one_unless_it_needs_a_fifo():
    assert list(depths_of(size("burst_chain")).values()) == [0, 22, 19, 0]


def test_the_curves_are_each_nodes_unstalled_frame():
    report = size("burst_chain", method="phase-shift", min_depth=2)
    edge = report.curves.edges[1]
    # `a` reads 32, idles 10 and writes 64, twice; `b` reads 2 and writes 1, 64 times.
    assert (edge.writes.runs, edge.reads.runs) == ([(42, 64, 106, 2)], [(0, 2, 3, 64)])
    assert [node.interval_cycles for node in report.nodes] == [212, 192, 196]
    assert (report.slowest_node, report.period_cycles) == ("a", 212 + 10)
    assert [e.phase_shift_cycles for e in report.edges[:2]] == [0, 148 - 96]
    assert [e.depth for e in report.edges] == [max(e.phase_shift_depth, 2) for e in report.edges]


def test_the_pairwise_phase_shift_misses_a_skip_connection_and_the_verdict_says_so():
    report = size("residual", method="phase-shift", min_depth=2)
    assert (report.verdict, report.interval_cycles) == ("deadlock", None)


def test_peak_is_the_occupancy_of_frame_sized_fifos_over_two_frames():
    report = size("residual", method="peak", min_depth=2)
    # The fork runs on while the window empties, so both of its edges back up.
    assert depths_of(report)["fan.m0_axis>win.s_axis"] == 35
    assert depths_of(report)["fan.m1_axis>sum.s1_axis"] == 70
    assert report.verdict == "proven"


def test_a_finn_folder_needs_no_flags(tmp_path):
    finn_folder.write_finn_folder(tmp_path)
    stages = []
    report = fifofit.size(tmp_path, on_progress=lambda progress: stages.append(progress.stage))
    assert (report.verdict, report.interval_cycles) == ("proven", finn_folder.INTERVAL_CYCLES)
    assert report.fifo.startswith("finn")
    assert report.total_bits < report.current_total_bits / 10
    in_order = ["read", "slice", "characterise", "search", "prove"]
    assert list(dict.fromkeys(stages)) == in_order
    assert fifofit.check(tmp_path).verdict in ("proven", "too_slow")


@pytest.mark.parametrize("stage", ["slice", "search"])
def test_a_cancelled_job_raises(stage):
    cancel = threading.Event()
    with pytest.raises(fifofit.Cancelled):
        size("residual", cancel=cancel, on_progress=lambda p: p.stage == stage and cancel.set())
