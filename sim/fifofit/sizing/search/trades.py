"""Trades depth between edges: one shrinks on room that others lend, and most of that is repaid."""

import itertools
from collections.abc import Iterator

from fifofit.sizing.knobs import OPEN, Depths, with_depths
from fifofit.sizing.search.tighten import Search

_LENDERS = 32
_WORTHWHILE_GAIN = 0.01
Loan = dict[int, int]  # by lender: its depth meanwhile


def trade(search: Search, depths: Depths, work: int) -> Depths:
    """Return depths that cost no more. It stops once `work` is spent on trades of little gain."""
    meter, improved = search.trials.bench.meter, True
    until_work = meter.work + work
    told = search.step("trading depth between edges", 100)
    while improved and work > 0:
        improved = False
        for edge in sorted(search.order, key=lambda e: -search.excess(e, depths)):
            for loan in _loans(search, depths, edge):
                if (began := meter.work) >= until_work or meter.must_hurry():
                    return depths
                told.reach(100 - 100 * (until_work - began) // work)
                traded = _traded(search, depths, edge, loan)
                if search.cost(traded) < (1 - _WORTHWHILE_GAIN) * search.cost(depths):
                    until_work += meter.work - began
                if search.cost(traded) < search.cost(depths):
                    depths, improved = traded, True
                    break
    return depths


def _loans(search: Search, depths: Depths, edge: int) -> Iterator[Loan]:
    """Yield all the room of the cheaper edges nearby, then of all nearby, then a step of each."""
    if search.excess(edge, depths) <= 0 or search.is_least(edge, depths[edge]):
        return
    edges = search.trials.edges
    near = set(edges)
    if not search.prefers_settings:
        near = set(itertools.islice(search.trials.bench.layout.edges_from(edges[edge]), _LENDERS))
    place = search.order.index(edge)
    dearer, cheaper = search.order[:place], search.order[place + 1 :]
    for lenders in dict.fromkeys(
        tuple(e for e in each if edges[e] in near) for each in (cheaper, dearer + cheaper)
    ):
        yield dict.fromkeys(lenders, OPEN)
    yield {e: search.choices[e].at_least(depths[e] + 1) for e in dearer + cheaper}


def _traded(search: Search, depths: Depths, edge: int, loan: Loan) -> Depths:
    step = search.choices[edge].below(depths[edge])
    if not loan or step is None:
        return depths
    if not search.passes(lent := with_depths(depths, loan | {edge: step})):
        return depths
    likely = with_depths(depths, {edge: search.lows[edge]})
    below_cost = search.cost(depths) - search.tolerance * search.choices[edge].cost(depths[edge])
    return search.tighten(lent, [edge, *loan], likely=likely, below_cost=below_cost)
