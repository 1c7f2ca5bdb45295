"""Closes in on the cheapest depths from below.

A failed trial is widened to a *box*: a range of depths for each of a few edges, such that any
depths inside all those ranges fail too. The cheapest depths outside every box cost no more than
the optimum. If they pass, they are the optimum; if not, they give the next box.

All of this holds if more room, at no more latency, never slows a design.
"""

import math
from collections.abc import Callable, Iterable, Sequence

from fifofit.sizing.choices import OPEN, Depths
from fifofit.sizing.search import Search
from fifofit.sizing.solver import Row, minimise
from fifofit.sizing.trials import Question

Box = dict[int, tuple[int, int]]  # by edge: its least and greatest depth
_SOLVE_WORK = 300_000  # of one integer programme, and a tenth as much again for each box
_BOX_TRIALS = 16  # about what one box takes
_LAST_GAP = 0.1  # the gap that is worth no more work grows to this, as the work is spent
_WIDE_GAP_EFFORT = 3  # a gap that is wider still gets so many times the work
_LEAST_MARGIN_SHARE = 0.005  # of all bits; below it, boxes are made as large as they can be
_WORD_BITS = 16  # and so they are below about a word
_REMEMBERED_BOXES = 2  # whose edges are tried first for the next one


def close_gap(search: Search, depths: Depths, work: int) -> tuple[Depths, int]:
    """Return the cheapest depths known when the work is spent, and a lower bound on any cost."""
    meter, trial_work = search.trials.bench.meter, search.trials.work_of_one
    began, most_work = meter.work, _WIDE_GAP_EFFORT * work
    boxes: list[Box] = []
    cheapest, bound = _cheapest_outside(search, boxes)
    told = search.step("raising the lower bound", 100)
    margin_bits = (_bits(search, depths) - _bits(search, search.lows)) // 4

    def may_go_on() -> bool:
        told.reach(100 * (meter.work - began) // max(most_work, 1))
        return meter.work - began < most_work

    while cheapest and may_go_on():
        spent = min(2 * (meter.work + _BOX_TRIALS * trial_work - began) / work, 1)
        if bound >= search.cost(depths) * (1 - _LAST_GAP * spent):
            break
        if margin_bits > max(_LEAST_MARGIN_SHARE * _bits(search, depths), _WORD_BITS):
            box = _rough_box(search, cheapest, margin_bits, boxes, may_go_on)
        elif search.passes(cheapest):
            depths = min(depths, cheapest, key=search.cost)
            break
        else:
            box = _largest_box(search, cheapest, may_go_on)
        if box is None:
            margin_bits //= 2
            continue
        boxes = [*(each for each in boxes if not _is_within(each, box)), box]
        meter.work += _SOLVE_WORK * (10 + len(boxes)) // 10
        cheapest, better = _cheapest_outside(search, boxes)
        bound = max(bound, better)
    if bound > search.cost(depths) or any(_is_inside(depths, box) for box in boxes):
        search.bounds_hold = False
    return depths, bound


def _bits(search: Search, depths: Depths) -> int:
    return sum(depths[edge] * search.choices[edge].width_bits for edge in search.free)


def _is_inside(depths: Depths, box: Box) -> bool:
    return all(low <= depths[edge] <= high for edge, (low, high) in box.items())


def _is_within(inner: Box, outer: Box) -> bool:
    return all(
        edge in inner and low <= inner[edge][0] and inner[edge][1] <= high
        for edge, (low, high) in outer.items()
    )


def _question(search: Search, box: Box) -> Question:
    ranges = ((each, box.get(e, (each.floor, each.open))) for e, each in enumerate(search.choices))
    return Question(tuple(each.at_best(*span) for each, span in ranges))


def _box_at(search: Search, depths: Depths) -> Box:
    return {e: (search.choices[e].span_of(depths[e])[0], depths[e]) for e in search.order}


def _raised(search: Search, box: Box, edges: Iterable[int], bits: int) -> Box:
    def top(edge: int) -> int:
        own = search.choices[edge]
        return own.at_least(box[edge][1] + bits // max(own.width_bits, 1))

    return box | {edge: (box[edge][0], top(edge)) for edge in edges if box[edge][1] != OPEN}


def _rough_box(
    search: Search,
    depths: Depths,
    margin_bits: int,
    earlier: Sequence[Box],
    may_go_on: Callable[[], bool],
) -> Box | None:
    """Return a box that reaches at least a margin past these depths on each edge, if there is one.

    That takes few trials, and only edges that matter by as much get into it.
    """

    def fails(box: Box) -> bool:
        return not search.trials.ask(_question(search, box)).passes

    corner = _raised(search, _box_at(search, depths), search.order, margin_bits)
    kinds = list(dict.fromkeys(frozenset(box) for box in reversed(earlier)))[:_REMEMBERED_BOXES]
    box = next(filter(fails, ({e: corner[e] for e in sorted(edges)} for edges in kinds)), None)
    if box is None:
        if not fails(corner):
            return None
        box = _without_bystanders(search, corner, may_go_on)
    while (more := _raised(search, box, box, margin_bits)) != box and may_go_on() and fails(more):
        box, margin_bits = more, 3 * margin_bits // 2
    more = _raised(search, box, box, margin_bits // 2)
    return more if fails(more) else box


def _without_bystanders(search: Search, box: Box, may_go_on: Callable[[], bool]) -> Box:
    """Free the edges that play no part, the cheapest first, as those are the easiest ways out."""
    choices, trials = search.choices, search.trials
    if not trials.also:
        filled = trials.ask(_question(search, box)).filled
        box = {e: (low, high if e in filled else OPEN) for e, (low, high) in box.items()}
    waiting = [e for e in reversed(search.order) if box[e] != (choices[e].floor, OPEN)]
    box = {e: box[e] for e in waiting}
    while waiting and may_go_on():

        def freeing(count: int, start: Box = box, edges: list[int] = waiting) -> Box:
            return {e: span for e, span in start.items() if e not in edges[:count]}

        count = trials.first_passing(0, len(waiting) + 1, lambda n: _question(search, freeing(n)))
        box, waiting = freeing(count - 1), waiting[count:]
    return box


def _largest_box(search: Search, failing: Depths, may_go_on: Callable[[], bool]) -> Box:
    choices, trials = search.choices, search.trials
    box = _box_at(search, failing)
    loop = trials.loop(search.timings(failing))
    if loop or trials.ask(_question(search, box)).passes:
        return {e: (failing[e], failing[e]) for e in search.order if not loop or e in loop}
    box = _without_bystanders(search, box, may_go_on)

    # Raise the rest: together at first, so that no one edge is left as a cheap way out.
    bounded = [e for e in box if box[e][1] != OPEN]
    for edges in [bounded] * (len(bounded) > 1) + [[e] for e in bounded]:
        if not may_go_on():
            break
        unit = max(min(choices[e].width_bits for e in edges), 1)
        most = max(choices[e].roomy - box[e][1] for e in edges) + 1

        def step(n: int, edges: list[int] = edges, start: Box = box, unit: int = unit) -> Question:
            return _question(search, _raised(search, start, edges, n * unit))

        if most > 1 and not trials.ask(step(1)).passes:
            count = trials.first_passing(1, most, step, near_low=True) - 1
            box = _raised(search, box, edges, count * unit)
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
