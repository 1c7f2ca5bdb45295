"""What a report says beyond its verdict: cures, one step less, safe ranges and the frontier."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from fifofit.model.report import Consequence, EdgeDepth, FrontierPoint, Interval, SettingValue
from fifofit.progress import Step
from fifofit.sizing.explain.totals import totals
from fifofit.sizing.knobs import Depths, Values, timings_of, with_depths
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.problem import Problem, Realised
from fifofit.sizing.search.methods import Sizing, cheapest
from fifofit.sizing.search.trials import Trials
from fifofit.sizing.testbench import Testbench

FRONTIER_STEPS = 8
_NO_FAULT = ("proven", "simulated", "inconclusive")
_FARTHEST_THRESHOLD = 1 << 12  # above the chosen one, where no range ends the search


def plain(cycles: Fraction | None) -> Interval | None:
    return None if cycles is None else int(cycles) if cycles.denominator == 1 else float(cycles)


def _listed(problem: Problem, values: Values) -> list[SettingValue]:
    every = values | problem.variants.sources.following(values)
    return [SettingValue(parameter=name, value=value) for name, value in every.items()]


def consequence(bench: Testbench, outcome: Outcome, target: Target, depth: int) -> Consequence:
    result = outcome.result
    return Consequence(
        depth=depth,
        verdict=bench.verdict(outcome, target),
        interval_cycles=plain(outcome.interval_cycles),
        latency_cycles=outcome.latency_cycles,
        missed_port=result and result.missed_port,
        missed_cycle=result.cycles - 1 if result and result.missed_port else None,
    )


def find_cure(realised: Realised, target: Target) -> dict[str, Any]:
    """Return the report's fields for the cheapest deepening found that meets a target."""
    problem = realised.problem
    sizing = cheapest(problem.bench, realised.growing, target, problem.effort, robust=False)
    is_cured = sizing and sizing.outcome and sizing.outcome.meets(target)
    return cure_fields(realised, sizing) if sizing and is_cured else {}


def cure_fields(realised: Realised, cured: Sizing) -> dict[str, Any]:
    problem, start = realised.problem, tuple(each.floor for each in realised.growing)
    edges = zip(realised.design.edges, start, cured.depths, strict=False)
    before, after = problem.values(start), problem.values(cured.depths)
    return {
        "cure": [
            EdgeDepth(source=str(edge.source), target=str(edge.target), depth=depth)
            for edge, was, depth in edges
            if depth != was
        ],
        "cure_settings": _listed(problem, {p: n for p, n in after.items() if n != before[p]}),
        "cure_interval_cycles": plain(cured.outcome.interval_cycles if cured.outcome else None),
    }


def one_step_less(realised: Realised, indices: Iterable[int]) -> dict[int, Consequence]:
    """Return, by knob, how the design runs with that one a step down."""
    problem, target, found = realised.problem, realised.problem.survey.reachable, {}
    bench, knobs, count = problem.bench, problem.knobs, len(realised.built)
    timings = [
        *(each.timing for each in realised.built),
        *timings_of(problem.settings, realised.depths[count:]),
    ]
    free = [index for index in indices if not knobs[index].is_fixed]
    step = Step(bench.meter.monitor, "prove", "one step less", len(free))
    for done, index in enumerate(free):
        knob = knobs[index]
        depth = knob.below(realised.built[index].depth if index < count else realised.depths[index])
        while depth is not None and not knob.confirm(depth):
            depth = knob.below(depth)
        if depth is not None:
            step.reach(done, f"one step less on {knob.name}")
            less = [*timings[:index], knob.timing(depth), *timings[index + 1 :]]
            # Several clocks may take long to recur, and a trial mostly shows what goes wrong.
            outcome = bench.design.has_domains and bench.run(bench.trial_run(less, Target(), 1))
            if not outcome or bench.verdict(outcome, target) in _NO_FAULT:
                outcome = bench.settled(less)
            value = depth if index < count else problem.settings[index - count].setting.value(depth)
            found[index] = consequence(bench, outcome, target, value)
    return found


def as_it_is(problem: Problem) -> Consequence:
    """Return how the design runs with the depths that it has."""
    bench, survey = problem.bench, problem.survey
    depths = tuple(knob.current for knob in problem.knobs)
    built = problem.built(survey.bench.design, depths, keeps=True)
    timings = [*(b.timing for b in built), *timings_of(problem.settings, depths[len(built) :])]
    outcome = bench.run(bench.trial_run(timings, Target(), 1))
    known = replace(outcome, result=outcome.result and replace(outcome.result, stop="budget"))
    return consequence(bench, known, survey.target, 0)


def farthest_safe(problem: Problem, depths: Depths, index: int) -> int | None:
    """Return the greatest depth up to which a threshold meets the target, if that has an end."""
    knob, trials = (
        problem.settings[index - len(problem.edges)],
        Trials(problem.bench, problem.survey.reachable),
    )
    most = knob.setting.span.max

    def passes(depth: int) -> bool:
        return trials.passes(timings_of(problem.knobs, with_depths(depths, {index: depth})))

    low = depths[index]
    end = low + _FARTHEST_THRESHOLD if most is None else most
    while low < end and passes(probe := min(2 * low + 1, end)):
        low = probe
    if low >= end:
        return most
    while probe - low > 1:
        middle = (low + probe) // 2
        low, probe = (middle, probe) if passes(middle) else (low, middle)
    return low


def frontier(problem: Problem) -> list[FrontierPoint]:
    """Size for intervals from the best to that of the cheapest depths that do not deadlock."""
    survey, variants = problem.survey, problem.variants
    fastest = survey.best.interval_cycles if survey.best else None

    def point(depths: Depths, outcome: Outcome) -> tuple[int, FrontierPoint]:
        design = variants.design(values := problem.values(depths))
        total = totals(design, built := problem.built(design, depths), variants.settings, values)
        return total.cost(by_device=variants.rules.by_device), FrontierPoint(
            interval_cycles=plain(outcome.interval_cycles) or 0,
            latency_cycles=outcome.latency_cycles or 0,
            total_bits=total.bits,
            resources=total.resources,
            verdict=survey.bench.verdict(outcome, Target()),
            depths=[each.depth for each in built],
            settings=_listed(problem, values),
        )

    def sized(interval: Fraction | None) -> list[tuple[Fraction, int, FrontierPoint]]:
        sizing = cheapest(problem.bench, problem.knobs, Target(interval), problem.effort / 4)
        if not sizing or not sizing.outcome or not sizing.outcome.interval_cycles:
            return []
        return [(sizing.outcome.interval_cycles, *point(sizing.depths, sizing.outcome))]

    if not fastest or not (found := sized(None)):
        return []
    ratio = float(found[0][0] / fastest)
    # The first few percent of interval save the most, so the steps start small.
    steps = (
        float(fastest) * ratio ** (step / FRONTIER_STEPS) ** 2 for step in range(1, FRONTIER_STEPS)
    )
    for interval in sorted({fastest, *(Fraction(int(s)) for s in steps if s >= fastest + 1)}):
        found += sized(interval)
    points, least = [], None
    for _, cost, each in sorted(found, key=lambda each: each[:2]):
        if least is None or cost < least:
            least = cost
            points.append(each)
    return points
