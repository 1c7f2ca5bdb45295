"""After an edit, only the runs that it can change are made again."""

import numpy as np
import pytest

import fifofit
from fifofit.engine import kept_runs
from fifofit.engine.messages import RunSpec
from fifofit.engine.process import Kernel
from support.graphs import Graph, chain


@pytest.fixture
def sized(tmp_path, monkeypatch):
    """Sizes a folder, and returns the report with the runs that reached the kernel."""
    sent, send = [], Kernel.send
    monkeypatch.setattr(kept_runs, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(Kernel, "send", lambda *given: sent.append(given[1]) or send(*given))

    def size(folder, cache="cache", **options):
        monkeypatch.setenv("FIFOFIT_CACHE_DIR", str(tmp_path / cache))
        sent.clear()
        report = fifofit.size(folder, min_depth=2, **options)
        return report, [each for each in sent if isinstance(each, RunSpec)]

    return size


def block(lag, width=8):
    graph = Graph()
    long, short = graph.add("fork2", graph.add("burst", graph.input(24), IDLE=2, width=width))
    return graph.output(graph.add("join2", graph.add("window", long, LAG=lag, FRAME=24), short))


def test_an_edit_to_a_datapath_repeats_no_run(tmp_path, sized):
    first, runs = sized(block(10).write(tmp_path / "design"), effort=0)
    wider, again = sized(block(10, width=9).write(tmp_path / "design"), effort=0)

    assert (bool(runs), again) == (True, [])
    assert wider.total_bits == first.total_bits + 2


def test_an_edit_to_timing_gives_the_report_of_an_empty_cache(tmp_path, sized):
    sized(block(10).write(tmp_path / "design"))
    edited, fewer = sized(design := block(11).write(tmp_path / "design"))
    cold, runs = sized(design, cache="empty")

    assert 0 < len(fewer) < len(runs)
    assert (edited.model_dump(), edited.curves) == (cold.model_dump(), cold.curves)


def test_other_samples_are_another_run(tmp_path, sized):
    design, intervals = chain(4, ("pipe", {}), ("dwell", {})).write(tmp_path / "design"), []
    for word in (0, 3):  # `dwell` takes two cycles a word, and as many more as the word says
        np.save(design / "frames.npy", np.full((1, 4), word, np.uint8))
        intervals.append(sized(design, samples={"in": "frames.npy"})[0].interval_cycles)

    assert intervals == [8, 20]
