"""Tries depths as a board uses them: with one frame alone, and with stalls at the ports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fifofit.design import End
from fifofit.profiles import Timing
from fifofit.runs import Boundary, Limits, Run
from fifofit.sizing.testbench import Testbench

STALLED_FRAMES = 3
_STALL_WORK = 3_000_000  # small designs get more seeds
_MOST_SEEDS = 8


@dataclass(frozen=True, kw_only=True)
class Robustness:
    single_frame_drains: bool
    node_holds_words: bool  # no FIFO makes a single frame drain
    survives_stalls: bool
    can_be_cured: bool  # roomy FIFOs let more words out in one of the runs
    gives_more_words: bool = False  # than with roomy FIFOs, in one of the runs


def try_robustness(bench: Testbench, timings: Sequence[Timing]) -> Robustness:
    counts, seed = bench.counts, bench.seed
    frame_work = STALLED_FRAMES * (4 * bench.pace_cycles + sum(counts.words))
    seeds = 1 if bench.has_hidden_state else min(1 + _STALL_WORK // frame_work // 3, _MOST_SEEDS)
    sides = [(True, False), (False, True), (True, True)]
    runs = [(1, _run(bench, timings, 1, False, False, 0))]
    for number, (sources, sinks) in enumerate(sides * seeds):
        runs.append(
            (
                STALLED_FRAMES,
                _run(bench, timings, STALLED_FRAMES, sources, sinks, seed << 8 | number),
            )
        )
    tickets = [(frames, bench.simulator.start(run)) for frames, run in runs]
    complete, surplus = [], False
    for frames, ticket in tickets:
        edges = bench.collect(ticket).edges
        surplus |= sum(edges[i].moved_words - counts.drained[frames][i] for i in bench.outputs) > 0
        complete.append(
            all(edges[i].moved_words >= counts.drained[frames][i] for i in bench.outputs)
        )
    holds = any(counts.drained[1][i] < counts.words[i] for i in bench.outputs)
    return Robustness(
        single_frame_drains=complete[0] and not holds,
        node_holds_words=holds,
        survives_stalls=all(complete[1:]),
        can_be_cured=not all(complete),
        gives_more_words=surplus,
    )


def _run(
    bench: Testbench, timings: Sequence[Timing], frames: int, sources: bool, sinks: bool, seed: int
) -> Run:
    """Most stalls are short. About one a frame is long enough for the design to fill or drain."""
    longest = 2 * bench.pace_cycles + 16
    boundaries: dict[End, Boundary] = {}
    for index, edge in enumerate(bench.design.edges):
        words = max(bench.counts.words[index], 1)
        for end, stalls, limit in (
            (edge.source, sources, frames * words),
            (edge.target, sinks, None),
        ):
            if end.node is None:
                boundaries[end] = replace(
                    bench.boundaries.get(end, Boundary()),
                    limit_words=limit,
                    stall_cycles=longest * stalls,
                    stall_words=words,
                    seed=seed << 16 | len(boundaries),
                )
    pause = longest + bench.counts.frame_cycles
    limits = Limits(watch_cycles=pause, quiet_cycles=4 * pause)
    return Run(timings=dict(enumerate(timings)), limits=limits, boundaries=boundaries)
