"""Sizes a design a window at a time, as a trial of all of it takes long.

A narrow window need only meet the design's interval, and those find nearly all the depth that is
needed. In a large design wider ones follow. Unless frames are long, those may also add no more
than their share of the slack to their own best latency. Each size has two rounds, the second across
the borders of the first, and each window starts from the depths found so far.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fifofit.sizing.knobs import Depths
from fifofit.sizing.outcome import Target
from fifofit.sizing.search.parts import Part, window_of
from fifofit.sizing.search.tighten import Search
from fifofit.sizing.search.trades import trade

_LARGE_NODES = 150  # from which a design has more than narrow windows
_LONG_FRAME_WORDS = 50_000  # on the mean edge
_NARROW_NODES, _SMALL_NODES, _WIDE_NODES = 10, 36, 200  # of a window
_LEAST_TRIAL_WORK = 100_000  # a shorter trial is mostly overhead, which windows would add to
_SLACK_SHARE = 0.005  # of its latency, that a window may lose
_LEFT_SHARE = 0.02  # of the cost, that may be left unsaved when the effort is spent
_TOLERANCE = 0.03  # of each depth, in a large design with long frames
_SLACK_FACTORS = (1, 1.25, 2, 4, 16)
_FIRST_EDGES = 2  # that are tried past the effort, unless one trial takes much of that
_EDGE_TRIALS = 12  # about what lowering one edge takes


def is_large(search: Search) -> bool:
    """Whether a trial of the whole design is too dear for trading, and for polishing each edge."""
    nodes = len(search.trials.bench.design.nodes)
    return nodes >= (_SMALL_NODES if _has_long_frames(search) else _LARGE_NODES)


def _has_long_frames(search: Search) -> bool:
    words = search.trials.bench.counts.words
    return sum(words) >= _LONG_FRAME_WORDS * len(words)


def by_windows(search: Search, start: Depths | None, work: int) -> Depths | None:
    """Return depths at which every window passes, or None if the design has no windows.

    `search` is of the whole design, and has its lows.
    """
    windows: list[tuple[Part, Callable[[Search, Part, Depths], Search | None]]]
    windows = [(part, _for_interval) for part in _narrow_windows(search)]
    if is_large(search) and _has_long_frames(search):
        search.tolerance = _TOLERANCE
        sizes = (2 * _NARROW_NODES, 4 * _NARROW_NODES)
        windows += [(part, _for_interval) for size in sizes for part in _windows(search, size)]
    elif is_large(search):
        sizes = (_SMALL_NODES, _WIDE_NODES)
        windows += [(part, _for_latency) for size in sizes for part in _windows(search, size)]
    if not windows:
        return None
    depths, done = list(search.lows), 0
    step = search.step("sizing a window at a time", sum(len(part.edges) for part, _ in windows))
    for part, search_of in windows:
        if search.trials.bench.meter.must_hurry():
            break
        if own := search_of(search, part, _of(part, depths)):
            found = own.lowered(start and _of(part, start)) or own.lows
            if found != own.lows and len(part.nodes) <= _SMALL_NODES:
                found = trade(own, found, work // 4)
            own.trials.drop_unasked()
            for edge, depth in zip(part.edges, found, strict=True):
                depths[edge] = depth
        step.reach(done := done + len(part.edges))
    return tuple(depths)


def with_slack(search: Search, depths: Depths) -> Depths | None:
    """Return the windows' depths, times the least factor at which the whole design passes."""
    scaled = (
        tuple(
            own.at_least(min(math.ceil(depth * factor), max(own.roomy, depth)))
            for own, depth in zip(search.choices, depths, strict=True)
        )
        for factor in _SLACK_FACTORS
    )
    return next(filter(search.passes, scaled), None)


def narrow_searches(search: Search) -> Iterator[Search]:
    return (_for_interval(search, part, _of(part, search.lows)) for part in _narrow_windows(search))


def without_excess(search: Search, depths: Depths, work: int) -> Depths:
    """Take back what the windows needed and the design does not, the greatest savings first."""
    meter, cost = search.trials.bench.meter, search.cost(depths)
    began, edge_work = meter.work, _EDGE_TRIALS * search.trials.work_of_one
    first_edges = _FIRST_EDGES * (4 * search.trials.work_of_one <= work)

    def is_worth(reached: Depths, left: int) -> bool:
        """Past the effort, a few edges are tried, and more for each share that is saved."""
        shares = (cost - search.cost(reached)) / (_LEFT_SHARE * cost or 1)
        more_work = first_edges * edge_work * (1 + 4 * shares) * (left > _LEFT_SHARE * cost)
        return meter.work - began < max(work - edge_work, more_work)

    order = sorted(search.order, key=lambda edge: -search.excess(edge, depths))
    return search.tighten(depths, order, likely=depths, is_worth=is_worth, is_told=True)


def _for_interval(search: Search, part: Part, lows: Depths) -> Search:
    return _within(search, part, lows, replace(search.trials.target, latency_cycles=None))


def _for_latency(search: Search, part: Part, lows: Depths) -> Search | None:
    """Return None for a window that does not behave alone as it does in the design."""
    own, whole = _for_interval(search, part, lows), search.trials.target
    best = own.trials.outcome(own.timings(own.open))
    if not best.meets(own.trials.target):
        return None
    if not (whole.latency_cycles and best.latency_cycles):
        return own
    share = len(part.nodes) / len(search.trials.bench.design.nodes)
    latency = best.latency_cycles + int(_SLACK_SHARE * share * whole.latency_cycles)
    return _within(search, part, lows, replace(whole, latency_cycles=latency))


def _within(search: Search, part: Part, lows: Depths, target: Target) -> Search:
    own = Search(search.trials.within(part, target), [search.choices[e] for e in part.edges])
    own.lows, own.tolerance = lows, search.tolerance
    return own


def _of(part: Part, depths: Sequence[int]) -> Depths:
    return tuple(depths[edge] for edge in part.edges)


def _narrow_windows(search: Search) -> list[Part]:
    is_long = search.trials.work_of_one >= _LEAST_TRIAL_WORK
    return list(_windows(search, _NARROW_NODES)) if is_long else []


def _windows(search: Search, size: int) -> Iterator[Part]:
    bench = search.trials.bench
    for first in (size, size // 2) if len(bench.design.nodes) >= 2 * size else ():
        for names in bench.layout.stretches(first, size):
            part = window_of(bench, names)
            if part and len(part.nodes) <= 2 * size:  # else signals tie it to too many
                yield part
