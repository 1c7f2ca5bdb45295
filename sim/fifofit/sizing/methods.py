"""The three ways to choose depths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from fifofit.options import Options
from fifofit.runs import Boundary, Limits, Run
from fifofit.sizing.bench import Bench, Outcome, Target
from fifofit.sizing.bound import close_gap
from fifofit.sizing.counts import WATCH_CYCLES, feed
from fifofit.sizing.judge import Judge, Timings
from fifofit.sizing.ladder import OPEN, Depths, Ladder
from fifofit.sizing.precedents import Precedents
from fifofit.sizing.robust import Robustness, try_robustness
from fifofit.sizing.schedule import scheduled_depths
from fifofit.sizing.search import Search
from fifofit.sizing.survey import Survey

EFFORT_WORK = 4 * 10**7  # for trading, and again for the bound, at effort 1; about half a second
# If depths that trials passed fail their full run, the search is made again with longer trials,
# and with none foretold.
_SETTLE_LAPS = (1, 8, None)


@dataclass(frozen=True, kw_only=True)
class Choice:
    depths: Depths
    outcome: Outcome | None = None  # of a full run, if one was made
    robustness: Robustness | None = None
    lower_bound: int | None = None
    warnings: list[str] = field(default_factory=list)


def by_phase_shift(survey: Survey) -> Choice:
    return Choice(depths=tuple(map(Ladder.at_least, survey.ladders, survey.shift_depths)))


def by_peak(survey: Survey) -> Choice:
    """Return the most words that each FIFO holds over two frames, when it has room for one."""
    bench, ladders = survey.bench, survey.ladders
    timings = {
        index: each.timing(each.floor) if each.is_fixed else each.profile.unbounded(max(words, 2))
        for index, (each, words) in enumerate(zip(ladders, bench.counts.words, strict=True))
    }
    boundaries = dict(bench.boundaries)
    for end, fed in feed(bench.design, 2).items():
        boundaries[end] = replace(boundaries.get(end, Boundary()), limit_words=fed.limit_words)
    pause = 2 * (bench.counts.frame_cycles + bench.pace_cycles)
    limits = Limits(watch_cycles=WATCH_CYCLES, quiet_cycles=pause)
    run = Run(timings=timings, limits=limits, boundaries=boundaries, occupancy=True)
    edges = bench.collect(bench.simulator.start(run)).edges.values()
    peaks = [max(edge.high_words, default=0) for edge in edges]
    # A FIFO that never holds a second word does nothing that a wire would not.
    return Choice(depths=tuple(map(Ladder.at_least, ladders, (n * (n > 1) for n in peaks))))


def by_search(survey: Survey, options: Options) -> Choice:
    ladders = survey.ladders
    if survey.best is None:
        return Choice(depths=tuple(each.floor for each in ladders))
    target = survey.target
    if (survey.best.interval_cycles or 0) > (target.interval_cycles or math.inf):
        target = replace(target, interval_cycles=survey.best.interval_cycles)
    schedule = scheduled_depths(survey.bench.design, survey.curves, survey.shift_cycles)
    choice = cheapest(survey.bench, ladders, target, options, start=schedule)
    if choice is None:
        choice = _nearest(survey.bench, ladders, target, options)
    if options.margin:
        factor = 1 + Fraction(str(options.margin)) / 100
        depths = tuple(
            each.at_least(math.ceil(depth * factor)) if depth > each.floor else depth
            for each, depth in zip(ladders, choice.depths, strict=True)
        )
        choice = replace(choice, depths=depths, outcome=None, robustness=None)
    return choice


def _nearest(bench: Bench, ladders: Sequence[Ladder], target: Target, options: Options) -> Choice:
    """Size for what can be reached, where pins or the profile's limits rule the target out."""
    roomy = tuple(each.roomy for each in ladders)
    reach = bench.run(bench.full_run(list(map(Ladder.timing, ladders, roomy))))
    choice = Choice(depths=roomy, outcome=reach)
    if reach.interval_cycles and reach.latency_cycles:
        interval = max(reach.interval_cycles, target.interval_cycles or Fraction(0))
        latency = target.latency_cycles and max(reach.latency_cycles, target.latency_cycles)
        choice = cheapest(bench, ladders, Target(interval, latency), options, start=roomy) or choice
    edges = zip(bench.design.edges, ladders, strict=True)
    held = [e.name for e, each in edges if each.roomy < each.room_words and not e.is_control]
    warning = "No depths that can be built were found to meet the target."
    warning += (
        f" These edges are pinned, or limited by the profile: {', '.join(held)}." if held else ""
    )
    return replace(choice, lower_bound=None, warnings=[*choice.warnings, warning])


def cheapest(
    bench: Bench,
    ladders: Sequence[Ladder],
    target: Target,
    options: Options,
    *,
    start: Sequence[int] | None = None,
    robust: bool = True,
) -> Choice | None:
    """Return the cheapest depths found that meet a target in a full run, or None."""

    def is_robust(timings: Timings) -> bool:
        return not try_robustness(bench, timings, options.seed).can_be_cured

    attempts = [Judge(bench, target, laps) for laps in _SETTLE_LAPS]
    attempts[0].precedents = Precedents(len(ladders))
    choice = None
    while attempts:
        judge = attempts.pop(0)
        search = Search(judge, ladders)
        found = _search(search, start, int(EFFORT_WORK * options.effort))
        judge.drop_unasked()
        if found is None:
            return choice
        depths, bound = found
        bench.monitor.tell("prove")
        run = bench.full_run(timings := search.timings(depths))
        ticket = bench.simulator.start(run)
        robustness = try_robustness(bench, timings, options.seed) if robust else None
        outcome = bench.read(run, bench.collect(ticket))
        deepened = [
            "Some FIFOs are deeper than the target needs, or a single frame or a stall would hang."
        ]
        choice = Choice(
            depths=depths,
            outcome=outcome,
            robustness=robustness,
            lower_bound=bound if search.bounds_hold else None,
            warnings=deepened if judge.also else [],
        )
        if not outcome.meets(target):
            continue
        if not robustness or not robustness.can_be_cured or judge.also:
            break
        attempts = [
            Judge(bench, target, each.settle_laps, is_robust) for each in (judge, *attempts)
        ]
    return choice


def _search(search: Search, start: Sequence[int] | None, work: int) -> tuple[Depths, int] | None:
    search.find_lows()
    depths = search.lows
    if not search.passes(depths):
        starts = [search.open]
        if start:
            starts.insert(
                0, tuple(map(Ladder.at_least, search.ladders, map(max, start, search.lows)))
            )
        tightened = (search.tighten(each, search.order) for each in starts if search.passes(each))
        if (found := next((each for each in tightened if OPEN not in each), None)) is None:
            return None
        depths = found
    depths = search.polish(depths)
    traded, bound = close_gap(search, search.trade(depths, work), work)
    return traded if traded == depths else search.polish(traded), bound
