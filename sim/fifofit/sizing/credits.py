"""Tells whether a parameter that sets a FIFO, and logic beside it too, is a count of credits.

It is if the FIFO itself never holds the inputs back, while the parameter decides how many words
they may be ahead of an output, and changes neither when the first word comes nor how many do.
"""

from collections.abc import Sequence
from dataclasses import replace

from fifofit.design import End
from fifofit.options import Span
from fifofit.runs import Boundary
from fifofit.sizing.robust import finite_run, try_robustness
from fifofit.sizing.safeguards import intake
from fifofit.sizing.setting_search import SettingSearch
from fifofit.sizing.settings import Setting, Values
from fifofit.sizing.variants import IllegalValues


class CountsCredits(Exception):
    """These parameters are to be sized in place of their FIFOs' own, and the job begun again."""

    def __init__(self, parameters: Sequence[str]) -> None:
        super().__init__(parameters)
        self.parameters = parameters


def counts_credits(
    search: SettingSearch, roomy: Values, parameter: str, own: Sequence[str]
) -> bool:
    """`own` are the settings of the FIFOs that `parameter` gives their depth."""
    variants, bench = search.variants, search.bench
    outputs = [bench.design.edges[index].target for index in bench.outputs]
    present = roomy | {name: variants.current[name] for name in own}
    if own and intake(search, present, outputs) != intake(search, roomy, outputs):
        return False
    outer = Setting(parameter, Span(), variants.sources.storage)
    others = [each for each in variants.settings if each.parameter not in own]
    search = replace(search, variants=replace(variants, settings=[*others, outer]))
    now = {each.parameter: roomy[each.parameter] for each in others}
    more = now | {parameter: outer.holding(2 * outer.rows(outer.current) + 2, outer.current)}
    now |= {parameter: outer.current}
    try:
        if _first_words(search, more, outputs) != _first_words(search, now, outputs):
            return False
        if not any(
            intake(search, more, [each], swapped=False) > intake(search, now, [each], swapped=False)
            for each in outputs
        ):
            return False
        with search.variants.testbench(bench, more) as larger:
            tried = try_robustness(larger, search.timings(larger.design))
    except IllegalValues:
        return False
    return not (tried.gives_more_words or tried.can_be_cured)


def _first_words(search: SettingSearch, values: Values, outputs: Sequence[End]) -> list[int]:
    """Return the cycle in which each output gives its first word."""
    with search.variants.testbench(search.bench, values) as bench:
        run = finite_run(bench, search.timings(bench.design), 1)
        ports = {**run.boundaries, **dict.fromkeys(outputs, Boundary(limit_words=1))}
        result = bench.collect(bench.simulator.start(replace(run, boundaries=ports, traced=True)))
        return [result.edges[index].last_cycle for index in bench.outputs]
