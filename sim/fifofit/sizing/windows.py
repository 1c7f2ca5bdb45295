"""Sizes a large design a window at a time, as a trial of all of it takes long.

A window must meet the design's interval, and may add its share of the slack to its own best
latency. Small windows come first, and find nearly all the depth that is needed. Those of the next
round lie across their borders, and later ones are larger. Each starts from the depths found so far.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fifofit.sizing.choices import Depths
from fifofit.sizing.parts import Part, window_of
from fifofit.sizing.search import Search
from fifofit.sizing.trades import trade

LARGE_NODES = 150  # from which a design is sized by windows
_SMALL_NODES, _WIDE_NODES = 36, 200  # of a window
_SLACK_SHARE = 0.005  # of its latency, that a window may lose
_LEFT_SHARE = 0.02  # of the cost, that may be left unsaved when the effort is spent
_EDGE_TRIALS = 12  # about what lowering one edge takes


def by_windows(search: Search, start: Depths | None, work: int) -> Depths | None:
    """Return depths at which every window passes, or None if the design has no windows.

    `search` is of the whole design, and has its lows.
    """
    if not (windows := list(_windows(search))):
        return None
    depths, done = list(search.lows), 0
    step = search.step("sizing a window at a time", sum(len(part.edges) for part in windows))
    for part in windows:
        if own := _search_of(search, part, _of(part, depths)):
            found = own.lowered(start and _of(part, start)) or own.lows
            if found != own.lows and len(part.nodes) <= _SMALL_NODES:
                found = trade(own, found, work // 4)
            own.trials.drop_unasked()
            for edge, depth in zip(part.edges, found, strict=True):
                depths[edge] = depth
        step.reach(done := done + len(part.edges))
    return tuple(depths)


def without_excess(search: Search, depths: Depths, work: int) -> Depths:
    """Take back what the windows needed and the design does not, the greatest savings first."""
    meter, cost = search.trials.bench.meter, search.cost(depths)
    until_work = meter.work + work - _EDGE_TRIALS * search.trials.work_of_one

    def is_worth(saving: int) -> bool:
        return saving > _LEFT_SHARE * cost or meter.work < until_work

    order = sorted(search.order, key=lambda edge: -search.excess(edge, depths))
    return search.tighten(depths, order, is_worth=is_worth, is_told=True)


def _search_of(search: Search, part: Part, lows: Depths) -> Search | None:
    """Return None for a window that does not behave alone as it does in the design."""
    trials, choices = search.trials, [search.choices[edge] for edge in part.edges]
    target = replace(trials.target, latency_cycles=None)
    best = trials.within(part, target).outcome(tuple(each.timing(each.open) for each in choices))
    if not best.meets(target):
        return None
    if trials.target.latency_cycles and best.latency_cycles:
        share = len(part.nodes) / len(trials.bench.design.nodes)
        slack = _SLACK_SHARE * share * trials.target.latency_cycles
        target = replace(target, latency_cycles=best.latency_cycles + int(slack))
    own = Search(trials.within(part, target), choices)
    own.lows = lows
    return own


def _of(part: Part, depths: Sequence[int]) -> Depths:
    return tuple(depths[edge] for edge in part.edges)


def _windows(search: Search) -> Iterator[Part]:
    bench = search.trials.bench
    nodes = len(bench.design.nodes)
    for size in (n for n in (_SMALL_NODES, _WIDE_NODES) if nodes >= max(LARGE_NODES, 2 * n)):
        for first in (size, size // 2):
            for names in bench.layout.stretches(first, size):
                part = window_of(bench, names)
                if part and len(part.nodes) <= 2 * size:  # else signals tie it to too many
                    yield part
