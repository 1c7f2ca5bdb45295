"""Closes in on the cheapest depths from below.

The cheapest depths outside every box cost no more than the optimum. If they pass, they are the
optimum; if not, they give the next box.
"""

import math
from collections.abc import Sequence

from fifofit.sizing.knobs import OPEN, Depths, with_depths
from fifofit.sizing.search.boxes import Box, is_inside, is_within, largest_box, rough_box
from fifofit.sizing.search.solver import Row, minimise
from fifofit.sizing.search.tighten import Search
from fifofit.sizing.search.windows import is_large, narrow_searches

_SOLVE_WORK, _ITERATION_WORK = 300_000, 5000  # of one integer programme
_BOX_TRIALS = 16  # about what one box takes
# The gap that is worth no more work grows to this, as the work is spent.
_LAST_GAP, _LAST_GAP_IF_DEAR = 0.03, 0.1
_WIDE_GAP_EFFORT = 3  # a gap that is wider still gets so many times the work
_LEAST_MARGIN_SHARE = 0.005  # of all bits; below it, boxes are made as large as they can be
_WORD_BITS = 16  # and so they are below about a word


def close_gap(search: Search, depths: Depths, work: int) -> tuple[Depths, int]:
    """Return the cheapest depths known when the work is spent, and a lower bound on any cost."""
    meter = search.trials.bench.meter
    gap, began = _Gap(search, depths, []), meter.work
    if work and gap.share > _last_gap(search):
        gap = _Gap(search, depths, _boxes_of_windows(search, depths, work))
    gap.close(work, began)
    if gap.bound > search.cost(gap.depths) or any(is_inside(gap.depths, b) for b in gap.boxes):
        search.bounds_hold = False
    return gap.depths, gap.bound


def _last_gap(search: Search) -> float:
    """Nodes that read payloads have no tables, so their trials are dearer than they count for."""
    is_dear = is_large(search) or search.trials.bench.simulator.carries_payloads
    return _LAST_GAP_IF_DEAR if is_dear else _LAST_GAP


def _boxes_of_windows(search: Search, depths: Depths, work: int) -> list[Box]:
    """What misses the interval in a window does so in the design, and is sooner found there."""
    boxes: list[Box] = []
    windows = list(narrow_searches(search))
    excesses = [sum(search.excess(e, depths) for e in own.trials.edges) for own in windows]
    told = search.step("raising the lower bound, a window at a time", len(windows))
    for done, (own, excess) in enumerate(zip(windows, excesses, strict=True), 1):
        edges = own.trials.edges
        if (
            excess > 0
            and not own.trials.bench.meter.must_hurry()
            and own.passes(local := tuple(depths[edge] for edge in edges))
        ):
            inside = [box for box in boxes if box.keys() <= {*edges}]
            known = [{edges.index(e): span for e, span in box.items()} for box in inside]
            gap = _Gap(own, local, known)
            gap.close(work * excess // sum(excesses), own.trials.bench.meter.work)
            own.trials.drop_unasked()
            boxes = [box for box in boxes if box not in inside]
            boxes += [{edges[e]: span for e, span in box.items()} for box in gap.boxes]
        told.reach(done)
    return boxes


class _Gap:
    """Between the cheapest depths known to pass, and the bound that some boxes give."""

    def __init__(self, search: Search, depths: Depths, boxes: list[Box]) -> None:
        self._search, self.depths, self.boxes = search, depths, boxes
        self._cheapest, self.bound = _cheapest_outside(search, boxes)
        self._loose: set[int] = set()  # edges whose depths are those of a box

    @property
    def share(self) -> float:
        return 1 - self.bound / cost if (cost := self._search.cost(self.depths)) else 0

    def close(self, work: int, began: int) -> None:
        """Work is counted from `began`."""
        search = self._search
        meter, box_work = search.trials.bench.meter, _BOX_TRIALS * search.trials.work_of_one
        most_work = _WIDE_GAP_EFFORT * work
        told = search.step("raising the lower bound", 100)
        margin_bits = (search.bits(self.depths) - search.bits(self._cheapest or self.depths)) // 4

        def may_go_on() -> bool:
            told.reach(100 * (meter.work - began) // max(most_work, 1))
            return meter.work - began < most_work and not meter.must_hurry()

        while (cheapest := self._cheapest) and may_go_on():
            spent = (meter.work + box_work - began) / work
            if self.share <= _last_gap(search) * min(2 * spent, 1):
                break
            if margin_bits > max(_LEAST_MARGIN_SHARE * search.bits(self.depths), _WORD_BITS):
                box = rough_box(search, cheapest, margin_bits, self.boxes, may_go_on, self._adopt)
            elif search.passes(cheapest):
                self.depths = min(self.depths, cheapest, key=search.cost)
                break
            else:
                box = largest_box(search, cheapest, may_go_on)
            if box is None:
                margin_bits //= 2
                continue
            self.boxes = [*(each for each in self.boxes if not is_within(each, box)), box]
            self._cheapest, better = _cheapest_outside(search, self.boxes)
            self.bound = max(self.bound, better)
        self.depths = search.tighten(self.depths, [e for e in search.order if e in self._loose])

    def _adopt(self, passing: Box) -> None:
        """A box that passes may show a cheaper way to share words among its edges."""
        search = self._search
        tops = {edge: high for edge, (_, high) in passing.items() if high != OPEN}
        depths = with_depths(self.depths, tops)
        if search.cost(depths) < search.cost(self.depths) and search.passes(depths):
            self.depths = depths
            self._loose.update(tops)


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
    search.trials.bench.meter.work += _SOLVE_WORK + _ITERATION_WORK * solved.iterations
    for edge, depth in (
        column for column, x in zip(columns, solved.values, strict=True) if x > 0.5
    ):
        depths[edge] = depth
    return tuple(depths), base + math.ceil(solved.bound - 1e-4)
