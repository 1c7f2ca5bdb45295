"""What a report says beyond its verdict: cures, one step less, and the frontier."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from fifofit.report import Consequence, EdgeDepth, FrontierPoint, Interval, SettingValue
from fifofit.sizing.choices import Built, DepthChoices
from fifofit.sizing.methods import Sizing
from fifofit.sizing.problem import Problem
from fifofit.sizing.settings import Values
from fifofit.sizing.testbench import Outcome, Target, Testbench
from fifofit.sizing.totals import totals

FRONTIER_STEPS = 8


def plain(cycles: Fraction | None) -> Interval | None:
    return None if cycles is None else int(cycles) if cycles.denominator == 1 else float(cycles)


def _listed(values: Values) -> list[SettingValue]:
    return [SettingValue(parameter=name, value=value) for name, value in values.items()]


def consequence(bench: Testbench, outcome: Outcome, target: Target, depth: int) -> Consequence:
    return Consequence(
        depth=depth,
        verdict=bench.verdict(outcome, target),
        interval_cycles=plain(outcome.interval_cycles),
        latency_cycles=outcome.latency_cycles,
    )


def find_cure(
    problem: Problem, built: Sequence[Built], values: Values, target: Target
) -> tuple[list[EdgeDepth], list[SettingValue], Interval | None]:
    """Return the cheapest deepening found that meets a target, and the interval that it gives."""
    edges = problem.survey.bench.design.edges
    choices = [
        own if edge.is_fixed and own.kept else own.from_built(now)
        for edge, own, now in zip(edges, problem.survey.choices, built, strict=True)
    ]
    sizing = problem.cheapest(choices, target, values, robust=False)
    if not sizing or not sizing.outcome or not sizing.outcome.meets(target):
        return [], [], None
    deepened = [
        EdgeDepth(source=str(edge.source), target=str(edge.target), depth=depth)
        for edge, own, depth in zip(edges, choices, sizing.depths, strict=True)
        if depth != own.floor
    ]
    raised = _listed({p: n for p, n in sizing.values.items() if n != values[p]})
    return deepened, raised, plain(sizing.outcome.interval_cycles)


def one_step_less(
    bench: Testbench, choices: Sequence[DepthChoices], built: Sequence[Built], target: Target
) -> dict[int, Consequence]:
    found = {}
    for edge, own in enumerate(choices):
        if not own.is_fixed and (depth := own.below(built[edge].depth)) is not None:
            bench.meter.monitor.tell("prove", edge, len(built), bench.design.edges[edge].name)
            timings = [each.timing for each in built]
            timings[edge] = own.timing(depth)
            found[edge] = consequence(bench, bench.run(bench.full_run(timings)), target, depth)
    return found


def frontier(problem: Problem) -> list[FrontierPoint]:
    """Size for intervals from the best to that of the cheapest depths that do not deadlock."""
    survey, variants = problem.survey, problem.variants
    fastest = survey.best.interval_cycles if survey.best else None
    problem = replace(problem, effort=problem.effort / 4)

    def point(sizing: Sizing, outcome: Outcome) -> tuple[int, FrontierPoint]:
        design = variants.design(sizing.values)
        built = problem.built(design, survey.choices, sizing)
        total = totals(design, built, variants.settings, sizing.values)
        return total.cost(by_device=variants.rules.by_device), FrontierPoint(
            interval_cycles=plain(outcome.interval_cycles) or 0,
            latency_cycles=outcome.latency_cycles or 0,
            total_bits=total.bits,
            resources=total.resources,
            verdict=survey.bench.verdict(outcome, Target()),
            depths=[each.depth for each in built],
            settings=_listed(sizing.values),
        )

    def sized(interval: Fraction | None) -> list[tuple[Fraction, int, FrontierPoint]]:
        sizing = problem.cheapest(survey.choices, Target(interval), problem.floors)
        if not sizing or not sizing.outcome or not sizing.outcome.interval_cycles:
            return []
        return [(sizing.outcome.interval_cycles, *point(sizing, sizing.outcome))]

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
