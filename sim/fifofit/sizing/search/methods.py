"""The three ways to choose depths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from fifofit.model.runs import Limits, Run
from fifofit.sizing.choices import is_untouchable
from fifofit.sizing.knobs import Depths, Knob, at_least, timings_of, with_depths
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.ports import limited
from fifofit.sizing.problem import Problem
from fifofit.sizing.proof.robust import Robustness, try_robustness
from fifofit.sizing.search.bound import close_gap
from fifofit.sizing.search.known_outcomes import KnownOutcomes
from fifofit.sizing.search.schedule import scheduled_depths
from fifofit.sizing.search.tighten import Search
from fifofit.sizing.search.trades import trade
from fifofit.sizing.search.trials import Question, Timings, Trials
from fifofit.sizing.search.windows import by_windows, is_large, with_slack, without_excess
from fifofit.sizing.survey.counts import WATCH_CYCLES
from fifofit.sizing.testbench import Testbench

EFFORT_WORK = 4 * 10**7  # for trading, and again for the bound, at effort 1; about half a second
# If depths that trials passed fail their full run, the search is made again with longer trials,
# and with none foretold.
_FIRST_SETTLE_LAPS, _LATER_SETTLE_LAPS = (1, 2, 4, 8), (8, None)
_TRADE_TRIALS = 30  # about what one trade takes
_NEW_FIFO_GAIN = 0.1  # of the cost, that a new FIFO must save where a setting could grow instead
_DEEPENED = "Some FIFOs are deeper than the target needs, or a single frame or a stall would hang."
HURRIED = "The search was stopped early, so cheaper depths may exist. These are its best so far."


@dataclass(frozen=True, kw_only=True)
class Sizing:
    depths: Depths
    outcome: Outcome | None = None  # of a full run, if one was made
    robustness: Robustness | None = None
    lower_bound: int | None = None  # of the knobs' cost
    keeps: bool = False  # no depths would do, so all but the pinned are as the design has them
    warnings: list[str] = field(default_factory=list)

    def changed(self, depths: Depths) -> "Sizing":
        """Return it at other depths, which are then yet to be run."""
        is_same = depths == self.depths
        return self if is_same else replace(self, depths=depths, outcome=None, robustness=None)


def by_phase_shift(problem: Problem) -> Sizing:
    return _with_least_settings(problem, at_least(problem.edges, problem.survey.shift_depths))


def by_peak(problem: Problem) -> Sizing:
    """Return the most words that each FIFO holds over two frames, when it has room for one."""
    bench, edges = problem.survey.bench, problem.edges
    timings = {
        index: each.timing(each.floor) if each.is_fixed else each.profile.unbounded(max(words, 2))
        for index, (each, words) in enumerate(zip(edges, bench.counts.words, strict=True))
    }
    relaxed = {end: each.able_to_wait() for end, each in bench.boundaries.items()}
    boundaries = limited(bench.design, relaxed, 2)
    pause = 2 * (bench.counts.frame_cycles + bench.pace_cycles)
    limits = Limits(watch_cycles=WATCH_CYCLES, quiet_cycles=pause)
    run = Run(timings=timings, limits=limits, boundaries=boundaries, traced=True)
    results = bench.collect(bench.simulator.start(run)).edges.values()
    peaks = [max(edge.high_words, default=0) for edge in results]
    # A FIFO that never holds a second word does nothing that a wire would not.
    return _with_least_settings(problem, at_least(edges, [n * (n > 1) for n in peaks]))


def _with_least_settings(problem: Problem, depths: Depths) -> Sizing:
    """A setting whose FIFO is no plain counter has no curves, so only a search can size it."""
    if not problem.settings:
        return Sizing(depths=depths)
    pairs = zip(problem.edges, depths, strict=True)
    knobs = [*(replace(own, spans=[(depth, depth)]) for own, depth in pairs), *problem.settings]
    found = problem.survey.best and cheapest(problem.bench, knobs, problem.survey.reachable, 0)
    names = ", ".join(knob.name for knob in problem.settings)
    warning = f"No curves were recorded for {names}, which got the least that meets the target."
    if not found:
        return Sizing(depths=depths + tuple(knob.current for knob in problem.settings))
    return replace(found, lower_bound=None, warnings=[*found.warnings, warning])


def by_search(problem: Problem) -> Sizing:
    survey, knobs = problem.survey, problem.knobs
    if survey.is_cut_short:
        return Sizing(depths=tuple(each.roomy for each in knobs))
    if survey.best is None:
        return _left_as_it_is(problem)
    start = scheduled_depths(survey.bench.design, survey.curves, survey.shift_cycles)
    start = start and [*start, *(each.roomy for each in problem.settings)]
    sizing = cheapest(
        problem.bench, knobs, survey.reachable, problem.effort, start=start, wants_bound=True
    )
    return with_what_pays(problem, sizing) if sizing else _nearest(problem)


def with_what_pays(problem: Problem, sizing: Sizing) -> Sizing:
    """A setting whose new value builds what its present one does keeps that."""
    same = {
        index: knob.current
        for index, knob in enumerate(problem.settings, len(problem.edges))
        if knob.builds_as_now(sizing.depths[index])
    }
    if (depths := with_depths(sizing.depths, same)) == sizing.depths:
        return sizing
    trials = Trials(problem.bench, problem.survey.reachable)
    return sizing.changed(depths) if trials.passes(timings_of(problem.knobs, depths)) else sizing


def with_margin(problem: Problem, sizing: Sizing, margin: Fraction) -> Sizing:
    def deeper(knob: Knob, depth: int) -> int:
        words = math.ceil(knob.words(depth) * margin)
        low, high = depth, knob.holding(words, depth)
        while probe := next(knob.legal_between(low, high, (low + high) // 2), 0):
            low, high = (low, probe) if knob.words(probe) >= words else (probe, high)
        return high

    if margin == 1 or sizing.keeps:
        return sizing
    pairs = zip(problem.knobs, sizing.depths, strict=True)
    return sizing.changed(tuple(deeper(k, n) if n > k.floor else n for k, n in pairs))


def _left_as_it_is(problem: Problem, warnings: Sequence[str] = ()) -> Sizing:
    knobs = enumerate(problem.knobs)
    depths = tuple(k.floor if index in problem.unpinned else k.current for index, k in knobs)
    return Sizing(depths=depths, keeps=True, warnings=list(warnings))


def _nearest(problem: Problem) -> Sizing:
    """Size for what can be reached, where pins, ranges or a profile rule the target out."""
    bench, knobs, target = problem.bench, problem.knobs, problem.survey.reachable
    roomy = tuple(each.roomy for each in knobs)
    warnings = [f"No depths that can be built were found to meet the target.{_limits(problem)}"]
    reach = bench.run(bench.full_run(timings_of(knobs, roomy)))
    if reach.interval_cycles and reach.latency_cycles:
        interval = max(reach.interval_cycles, target.interval_cycles or Fraction(0))
        latency = target.latency_cycles and max(reach.latency_cycles, target.latency_cycles)
        if sizing := cheapest(bench, knobs, Target(interval, latency), problem.effort, start=roomy):
            return replace(sizing, lower_bound=None, warnings=[*sizing.warnings, *warnings])
    return _left_as_it_is(problem, warnings)


def _limits(problem: Problem) -> str:
    """Say which pins fail and what they need or, where none does, what else holds FIFOs back."""
    knobs = [problem.unpinned.get(index, knob) for index, knob in enumerate(problem.knobs)]
    free = problem.unpinned and cheapest(problem.bench, knobs, problem.survey.reachable, 0)
    needs = [
        f" {knob.name} is pinned at {knob.floor:,}, and needs {free.depths[index]:,}."
        for index in problem.unpinned
        for knob in [problem.knobs[index]]
        if free and free.depths[index] > knob.floor
    ]
    edges = zip(problem.bench.design.edges, problem.edges, strict=True)
    held = [e.name for e, each in edges if each.roomy < each.room_words and not is_untouchable(e)]
    held += [each.name for each in problem.settings if each.setting.span.max is not None]
    limited_ones = f" These are limited by a pin, a range or the profile: {', '.join(held)}."
    return "".join(needs) or limited_ones * bool(held)


def cheapest(
    bench: Testbench,
    knobs: Sequence[Knob],
    target: Target,
    effort: float,
    *,
    start: Sequence[int] | None = None,
    robust: bool = True,
    wants_bound: bool = False,
) -> Sizing | None:
    """Return the cheapest depths found that meet a target in a full run, or None."""
    exact = bench.exact or bench

    def is_robust(timings: Timings) -> bool:
        return not try_robustness(bench, timings).can_be_cured

    attempts = _attempts(bench, knobs, target)
    work = int(EFFORT_WORK * effort)
    sizing = None
    while attempts:
        trials = attempts[0]
        search = Search(trials, knobs)
        found = _search(search, tuple(start) if start else None, work, wants_bound=wants_bound)
        trials.drop_unasked()
        if found is None:
            return sizing
        depths, bound = found
        garbled = [(k, n) for k, n in zip(knobs, depths, strict=True) if not k.confirm(n)]
        if any(knob.at_least(depth) != depth for knob, depth in garbled):
            continue
        attempts.pop(0)
        bench.tell_proof(0, 2, "one frame alone, and stalls")
        run = exact.full_run(timings := search.timings(depths))
        outcome = None if bench.settings else trials.proof_of(timings)
        tickets = None if outcome else exact.start(run)
        robustness = try_robustness(exact, timings) if robust and (outcome or tickets) else None
        bench.tell_proof(1, 2, "running until the state recurs")
        outcome = outcome or exact.finish(run, tickets or [])
        sizing = Sizing(
            depths=depths,
            outcome=outcome,
            robustness=robustness,
            lower_bound=bound if search.bounds_hold else None,
            warnings=[_DEEPENED] * bool(trials.also) + [HURRIED] * bench.meter.was_hurried,
        )
        if not outcome.meets(target):
            continue
        if not robustness or not robustness.can_be_cured or trials.also:
            break
        attempts = [
            Trials(each.bench, target, each.settle_laps, is_robust) for each in (trials, *attempts)
        ]
    return sizing


def _attempts(bench: Testbench, knobs: Sequence[Knob], target: Target) -> list[Trials]:
    """Return ever longer trials, of which only the first foretell.

    An early first frame makes the next few look late, which trials must not hold against it.
    """

    def trials(laps: int | None, known: KnownOutcomes | None = None) -> Trials:
        return Trials(bench if laps else bench.exact or bench, target, laps, known=known)

    # A threshold makes frames come in fits and starts, so a few late ones show nothing.
    is_fitful = any(knob.is_threshold and not knob.is_fixed for knob in knobs)
    roomy = Question(timings_of(knobs, [knob.open for knob in knobs]))
    for laps in () if is_fitful else _FIRST_SETTLE_LAPS:
        first = trials(laps, KnownOutcomes(len(knobs)))
        if not first.ask(roomy).looks_late:
            return [first, *(trials(n) for n in _LATER_SETTLE_LAPS if n is None or n > laps)]
    return [trials(None, KnownOutcomes(len(knobs)))]


def _search(
    search: Search, start: Depths | None, work: int, *, wants_bound: bool
) -> tuple[Depths, int] | None:
    search.find_lows()
    is_done = not is_large(search) and search.passes(search.lows)
    windowed = None if is_done else by_windows(search, start, work)
    # Where trials are long, work on the bound seldom finds cheaper depths.
    bound_work = work if wants_bound or not windowed else 0
    if windowed and is_large(search):
        depths = search.lowered(start, windowed)
        if depths is None:
            return None
        # Many edges may then still be far too deep, unless no window was sized at all.
        if search.trials.bench.meter.was_hurried and windowed != search.lows:
            depths = min(depths, with_slack(search, windowed) or depths, key=search.cost)
        return close_gap(search, without_excess(search, depths, work), bound_work)
    # Depths that miss the latency are a poor start, as it is cheapest to mend both at once.
    depths = windowed if windowed and search.passes(windowed) else search.lowered(start)
    if depths is None:
        return None
    depths = search.polish(depths)
    # Where windows have traded and nothing has changed since, long trials are not worth it.
    spared = _TRADE_TRIALS * search.trials.work_of_one if depths == windowed else 0
    traded, bound = close_gap(search, trade(search, depths, work - spared), bound_work)
    inserts = any(now and not was for now, was in zip(traded, depths, strict=True))
    is_slight = search.cost(traded) > (1 - _NEW_FIFO_GAIN) * search.cost(depths)
    if traded == depths or (search.prefers_settings and inserts and is_slight):
        return depths, bound
    return search.polish(traded), bound
