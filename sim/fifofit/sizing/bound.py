"""Closes in on the cheapest depths from below.

A failed trial is widened to a *box*: a range of depths for each of a few edges, such that any
depths inside all those ranges fail too. The cheapest depths outside every box cost no more than
the optimum. If they pass, they are the optimum; if not, they give the next box.

All of this holds if more room, at no more latency, never slows a design.
"""

import math
from collections.abc import Callable, Sequence

from fifofit.sizing.choices import OPEN, Depths
from fifofit.sizing.search import Search
from fifofit.sizing.solver import Row, minimise
from fifofit.sizing.trials import Question

Box = dict[int, tuple[int, int]]  # by edge: its least and greatest depth
_SOLVE_WORK = 300_000  # of one integer programme, and a tenth as much again for each box
_BOX_FRAMES = 50  # about what the trials for one box run
_LAST_GAP = 0.1  # the gap that is worth no more work grows to this, as the work is spent


def close_gap(search: Search, depths: Depths, work: int) -> tuple[Depths, int]:
    """Return the cheapest depths known when the work is spent, and a lower bound on any cost."""
    bench = search.trials.bench
    began, until_work = bench.meter.work, bench.meter.work + work
    box_work = _BOX_FRAMES * (bench.pace_cycles + sum(search.words))
    boxes: list[Box] = []
    cheapest, bound = _cheapest_outside(search, boxes)
    told = search.step("raising the lower bound", 100)

    def may_go_on() -> bool:
        told.reach(100 * (bench.meter.work - began) // max(work, 1))
        return bench.meter.work < until_work

    while cheapest and may_go_on():
        spent = min((bench.meter.work + box_work - began) / work, 1)
        if bound >= search.cost(depths) * (1 - _LAST_GAP * spent):
            break
        if search.passes(cheapest):
            depths = min(depths, cheapest, key=search.cost)
            break
        boxes.append(_widen(search, cheapest, may_go_on))
        bench.meter.work += _SOLVE_WORK * (10 + len(boxes)) // 10
        cheapest, better = _cheapest_outside(search, boxes)
        bound = max(bound, better)
    if bound > search.cost(depths) or any(_is_inside(depths, box) for box in boxes):
        search.bounds_hold = False
    return depths, bound


def _is_inside(depths: Depths, box: Box) -> bool:
    return all(low <= depths[edge] <= high for edge, (low, high) in box.items())


def _widen(search: Search, failing: Depths, may_go_on: Callable[[], bool]) -> Box:
    choices, trials = search.choices, search.trials

    def question(box: Box) -> Question:
        ranges = (box.get(e, (each.floor, each.open)) for e, each in enumerate(choices))
        return Question(tuple(choices[e].at_best(*span) for e, span in enumerate(ranges)))

    box = {e: (choices[e].span_of(failing[e])[0], failing[e]) for e in search.order}
    answer = trials.ask(question(box))
    if answer.passes or trials.bench.combinational_loop(search.timings(failing)):
        loop = trials.bench.combinational_loop(search.timings(failing))
        return {e: (failing[e], failing[e]) for e in search.order if not loop or e in loop}
    if not trials.also:
        box = {e: (low, high if e in answer.filled else OPEN) for e, (low, high) in box.items()}

    # Free the edges that play no part, the cheapest first, as those are the easiest ways out.
    waiting = [e for e in reversed(search.order) if box[e] != (choices[e].floor, OPEN)]
    box = {e: box[e] for e in waiting}
    while waiting and may_go_on():

        def freeing(count: int, start: Box = box, edges: list[int] = waiting) -> Box:
            return {e: span for e, span in start.items() if e not in edges[:count]}

        count = trials.first_passing(0, len(waiting) + 1, lambda n: question(freeing(n)))
        box, waiting = freeing(count - 1), waiting[count:]

    def raised(edges: Sequence[int], start: Box, bits: int) -> Box:
        def top(e: int) -> int:
            return choices[e].at_least(start[e][1] + bits // max(choices[e].width_bits, 1))

        return start | {e: (start[e][0], top(e)) for e in edges}

    # Raise the rest: together at first, so that no one edge is left as a cheap way out.
    bounded = [e for e in box if box[e][1] != OPEN]
    for edges in [bounded] * (len(bounded) > 1) + [[e] for e in bounded]:
        if not may_go_on():
            break
        unit = max(min(choices[e].width_bits for e in edges), 1)
        most = max(choices[e].roomy - box[e][1] for e in edges) + 1

        def step(n: int, edges: list[int] = edges, start: Box = box, unit: int = unit) -> Question:
            return question(raised(edges, start, n * unit))

        if most > 1 and not trials.ask(step(1)).passes:
            box = raised(
                edges, box, (trials.first_passing(1, most, step, near_low=True) - 1) * unit
            )
    return box


def _cheapest_outside(search: Search, boxes: Sequence[Box]) -> tuple[Depths | None, int]:
    """Return the cheapest depths found outside every box, and what none can cost less than."""
    candidates = []
    for edge, own in enumerate(search.choices):
        low = search.lows[edge]
        starts = {low, *(first for first, _ in own.spans)}
        starts |= {
            own.at_least(box[edge][1] + 1) for box in boxes if edge in box and box[edge][1] != OPEN
        }
        candidates.append(sorted(sorted(d for d in starts if d >= low), key=own.cost))
    depths = [each[0] for each in candidates]
    columns = [(e, d) for e in sorted({e for box in boxes for e in box}) for d in candidates[e]]
    if not columns:
        return None if boxes else tuple(depths), search.cost(tuple(depths))

    places: dict[int, list[tuple[int, int]]] = {}  # by edge: each depth's column
    for column, (edge, depth) in enumerate(columns):
        places.setdefault(edge, []).append((column, depth))

    def leaving(box: Box) -> dict[int, int]:
        return {
            c: 1 for e, (low, high) in box.items() for c, d in places[e] if not low <= d <= high
        }

    rows = [Row(leaving(box), 1, math.inf) for box in boxes]
    rows += [Row({column: 1 for column, _ in each}, 1, 1) for each in places.values()]
    extra = [search.choices[e].cost(d) - search.choices[e].cost(depths[e]) for e, d in columns]
    base = search.cost(tuple(depths))
    if (solved := minimise(extra, rows, binary=True)) is None:
        return None, base
    for edge, depth in (
        column for column, x in zip(columns, solved.values, strict=True) if x > 0.5
    ):
        depths[edge] = depth
    return tuple(depths), base + math.ceil(solved.bound - 1e-4)
