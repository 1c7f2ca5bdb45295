"""Trades depth between edges: one shrinks on room that others lend, and most of that is repaid."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from fifofit.sizing.knobs import OPEN, Depths, Knob, with_depths
from fifofit.sizing.search.tighten import Search

_LENDERS = 32
_WORTHWHILE_GAIN = 0.01
_CLIFF_SHARE, _CLIFF_WORDS = 0.8, 8


class _Offer(NamedTuple):
    """An edge goes a step down on a loan."""

    loan: dict[int, int]  # by lender: its depth meanwhile
    lowered: list[int]  # the edges that then fall as far as they can, in turn


def trade(search: Search, depths: Depths, work: int) -> Depths:
    """Return depths that cost no more. It stops once `work` is spent on trades of little gain."""
    meter, improved = search.trials.bench.meter, True
    until_work = meter.work + work
    told = search.step("trading depth between edges", 100)
    while improved and work > 0:
        improved = False
        for edge in sorted(search.order, key=lambda e: -search.excess(e, depths)):
            for offer in _offers(search, depths, edge):
                if (began := meter.work) >= until_work or meter.must_hurry():
                    return depths
                told.reach(100 - 100 * (until_work - began) // work)
                traded = _traded(search, depths, edge, offer)
                if search.cost(traded) < (1 - _WORTHWHILE_GAIN) * search.cost(depths):
                    until_work += meter.work - began
                if search.cost(traded) < search.cost(depths):
                    depths, improved = traded, True
                    break
    return depths


def _offers(search: Search, depths: Depths, edge: int) -> Iterator[_Offer]:
    """Yield all the room of the cheaper edges nearby, then of all nearby, then a step of each.

    Where one step saves much, as below a power of two, the lenders need only make up for that.
    """
    if search.excess(edge, depths) <= 0 or search.is_least(edge, depths[edge]):
        return
    edges, own = search.trials.edges, search.choices[edge]
    near = set(edges)
    if not search.prefers_settings:
        near = set(itertools.islice(search.trials.bench.layout.edges_from(edges[edge]), _LENDERS))
    place = search.order.index(edge)
    dearer, cheaper = search.order[:place], search.order[place + 1 :]
    groups = (tuple(e for e in each if edges[e] in near) for each in (cheaper, dearer + cheaper))
    loans = [dict.fromkeys(lenders, OPEN) for lenders in dict.fromkeys(groups)]
    yield from (_Offer(loan, [edge, *loan]) for loan in loans)
    step = own.below(depths[edge]) or 0
    if step > search.lows[edge] and _is_cliff(own, step, depths[edge]):
        yield from (_Offer(loan, [*loan]) for loan in loans)
    steps = {e: search.choices[e].at_least(depths[e] + 1) for e in dearer + cheaper}
    yield _Offer(steps, [edge, *steps])


def _is_cliff(knob: Knob, step: int, depth: int) -> bool:
    """Whether a step down saves much, and more than a word's share."""
    kept_share = knob.cost(step) / knob.cost(depth)
    return kept_share < _CLIFF_SHARE and knob.words(depth) > _CLIFF_WORDS


def _traded(search: Search, depths: Depths, edge: int, offer: _Offer) -> Depths:
    step = search.choices[edge].below(depths[edge])
    if not offer.loan or step is None:
        return depths
    if not search.passes(lent := with_depths(depths, offer.loan | {edge: step})):
        return depths
    likely = with_depths(depths, {edge: search.lows[edge]})
    below_cost = search.cost(depths) - search.tolerance * search.choices[edge].cost(depths[edge])
    return search.tighten(lent, offer.lowered, likely=likely, below_cost=below_cost)
