"""What the whole design must show before a FIFO that nobody named gets another depth.

The FIFO alone only stores words, but the logic round it may never look whether it is full.
"""

import contextlib
from collections.abc import Collection, Iterable
from dataclasses import replace

from fifofit.model.design import End
from fifofit.model.runs import Boundary, Limits
from fifofit.sizing.knobs import Depths, timings_of, with_depths
from fifofit.sizing.problem import Problem
from fifofit.sizing.search.trials import Trials
from fifofit.sizing.settings import SettingKnob
from fifofit.sizing.testbench import IllegalValues

_FILLING_PAUSES = 64  # each as long as a few frames


def _unnamed(problem: Problem) -> dict[int, SettingKnob]:
    knobs = enumerate(problem.settings, len(problem.edges))
    return {index: knob for index, knob in knobs if not knob.setting.is_named}


def with_safe_floors(problem: Problem, exempt: Collection[int], *, is_signed_off: bool) -> Problem:
    """Let a FIFO that nobody named keep its depth, unless the design waits for it.

    It waits if, with the outputs stopped, the inputs give fewer words when that FIFO is small.
    Otherwise a smaller one may lose words unseen, or no word may ever have reached it.
    It is enough that a small FIFO fails where sign-off will see any loss, and where that test
    tells nothing: the words come from a memory, or no output can stop.
    `exempt` are the knobs whose FIFOs are on live streams, or whose floor sign-off has found.
    """
    shrinking = {
        i: knob
        for i, knob in _unnamed(problem).items()
        if knob.floor < knob.current and i not in exempt
    }
    if not shrinking:
        return problem
    roomy = tuple(knob.roomy for knob in problem.knobs)
    bench = problem.bench
    sinks = [bench.design.edges[index].target for index in bench.outputs]
    has_ready = any(bench.design.stream(end).has_ready for end in sinks)
    most = _intake(problem, roomy) if has_ready else 0
    can_stop = any(bench.design.stream(e).has_ready and bench.boundaries[e].can_wait for e in sinks)
    trials = Trials(bench, problem.survey.reachable)

    def waits_at_first(index: int, depths: Iterable[int]) -> bool:
        knob = shrinking[index]
        for depth in (n for n in depths if knob.is_legal(n) and knob.confirm(n)):
            with contextlib.suppress(IllegalValues):
                small = with_depths(roomy, {index: depth})
                return (most > 0 and _intake(problem, small) < most) or (
                    bool(is_signed_off or bench.design.memory_ports or not can_stop)
                    and not trials.passes(timings_of(problem.knobs, small))
                )
        return False

    def guarded(index: int, knob: SettingKnob) -> SettingKnob:
        powers = (1 << bits for bits in range(knob.current.bit_length()))
        below = [
            n for n in sorted({*range(1, 9), *powers, knob.floor}) if knob.floor <= n < knob.current
        ]
        # A frame FIFO drops a packet that it cannot hold whole, and waits only with room for one.
        if (
            index not in shrinking
            or waits_at_first(index, below)
            or waits_at_first(index, below[:0:-1])
        ):
            return knob
        return knob.kept("No input was seen to wait for it, so it keeps its depth.")

    knobs = enumerate(problem.settings, len(problem.edges))
    return replace(problem, settings=[guarded(index, knob) for index, knob in knobs])


def _intake(problem: Problem, depths: Depths) -> int:
    """Return the words that come in, or else that move at all, while the outputs take none."""
    bench, edges = problem.bench, problem.bench.design.edges
    run = bench.full_run(timings_of(problem.knobs, depths))
    closed: dict[End, Boundary] = {edges[i].target: Boundary(limit_words=0) for i in bench.outputs}
    pause = run.limits.watch_cycles or 0
    most_cycles = (_FILLING_PAUSES + 4 * len(depths)) * pause
    limits = Limits(watch_cycles=pause, quiet_cycles=2 * pause, max_cycles=most_cycles)
    run = replace(run, boundaries={**run.boundaries, **closed}, limits=limits)
    moved = bench.collect(bench.simulator.start(run)).edges
    inputs = [index for index in moved if edges[index].source.node is None]
    return sum(moved[index].moved_words for index in inputs or moved)
