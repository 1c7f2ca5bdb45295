"""What a report says beyond its verdict: cures, one step less, and the frontier."""

from collections.abc import Sequence
from fractions import Fraction

from fifofit.options import Options
from fifofit.report import Consequence, EdgeDepth, FrontierPoint, Interval
from fifofit.resources import Resources
from fifofit.sizing.bench import Target
from fifofit.sizing.ladder import Built, Ladder
from fifofit.sizing.methods import Choice, cheapest
from fifofit.sizing.survey import Survey

FRONTIER_STEPS = 8


def plain(cycles: Fraction | None) -> Interval | None:
    return None if cycles is None else int(cycles) if cycles.denominator == 1 else float(cycles)


def find_cure(
    survey: Survey, options: Options, built: Sequence[Built], target: Target
) -> list[EdgeDepth]:
    """Return the cheapest deepening found that meets a target."""
    ladders = list(map(Ladder.from_built, survey.ladders, built))
    choice = cheapest(survey.bench, ladders, target, options, robust=False)
    if not choice or not choice.outcome or not choice.outcome.meets(target):
        return []
    return [
        EdgeDepth(source=str(edge.source), target=str(edge.target), depth=depth)
        for edge, depth, now in zip(survey.bench.design.edges, choice.depths, built, strict=True)
        if depth != now.depth
    ]


def one_step_less(survey: Survey, built: Sequence[Built]) -> dict[int, Consequence]:
    bench = survey.bench
    found = {}
    for edge, ladder in enumerate(survey.ladders):
        if (depth := ladder.below(built[edge].depth)) is not None:
            bench.monitor.tell("prove", edge, len(built), bench.design.edges[edge].name)
            timings = [each.timing for each in built]
            timings[edge] = ladder.timing(depth)
            outcome = bench.run(bench.full_run(timings))
            found[edge] = Consequence(
                depth=depth,
                verdict=bench.verdict(outcome, survey.target),
                interval_cycles=plain(outcome.interval_cycles),
                latency_cycles=outcome.latency_cycles,
            )
    return found


def frontier(survey: Survey, options: Options) -> list[FrontierPoint]:
    """Size for intervals from the best to that of the cheapest depths that do not deadlock."""
    bench, ladders = survey.bench, survey.ladders
    fastest = survey.best.interval_cycles if survey.best else None
    options = options.model_copy(update={"effort": options.effort / 4})

    def sized(interval: Fraction | None) -> list[tuple[Fraction, int, Choice]]:
        choice = cheapest(bench, ladders, Target(interval), options)
        if not choice or not choice.outcome or not choice.outcome.interval_cycles:
            return []
        return [
            (choice.outcome.interval_cycles, sum(map(Ladder.cost, ladders, choice.depths)), choice)
        ]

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
    for interval, cost, choice in sorted(found, key=lambda each: each[:2]):
        if choice.outcome and (least is None or cost < least):
            least = cost
            built = list(map(Ladder.built, ladders, choice.depths))
            points.append(
                FrontierPoint(
                    interval_cycles=plain(interval) or 0,
                    latency_cycles=choice.outcome.latency_cycles or 0,
                    total_bits=sum(
                        d * each.width_bits for d, each in zip(choice.depths, ladders, strict=True)
                    ),
                    resources=sum((each.resources for each in built), Resources()),
                    verdict=bench.verdict(choice.outcome, Target()),
                    depths=list(choice.depths),
                )
            )
    return points
