"""A quick subset of what benchmarks/random_graphs.py runs."""

import pytest

from support.oracles import search_and_enumerate, size_and_confirm


@pytest.mark.parametrize("seed", range(8))
def test_icarus_sees_the_reported_interval_and_that_no_depth_can_fall(tmp_path, seed):
    graph, report = size_and_confirm(seed, tmp_path)
    for edge in [edge for edge in report.edges if edge.depth > 2][:3]:
        interval, latency = graph.measure(tmp_path, report, {edge.source: edge.depth - 1})
        assert (
            interval is None
            or interval > report.interval_cycles
            or latency > report.target_latency_cycles
        )


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6, 7, 9])  # small enough to enumerate
def test_the_search_finds_the_optimum_and_its_bound_is_no_higher(tmp_path, seed):
    found, bound, optimum = search_and_enumerate(seed, tmp_path)
    assert bound <= optimum == found
