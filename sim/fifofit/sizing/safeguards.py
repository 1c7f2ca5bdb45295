"""What the whole design must show before a FIFO that nobody named gets another depth.

The FIFO alone only stores words. But the logic round it may use it as a delay line, by waiting
until it is full, or may never look whether it is.
"""

from collections.abc import Mapping
from dataclasses import replace

from fifofit.design import End
from fifofit.runs import Boundary
from fifofit.sizing.robust import try_robustness
from fifofit.sizing.setting_search import SettingSearch
from fifofit.sizing.settings import Values
from fifofit.sizing.variants import IllegalValues


class ChangesResults(Exception):
    """Settings that were found must be left as they are, and the job begun again."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        super().__init__(reasons)
        self.reasons = reasons  # by setting


def require_same_words(search: SettingSearch, values: Values, roomy: Values) -> None:
    """Raise ChangesResults if less room lets more words out."""

    def gives_more(trial: Values) -> bool:
        try:
            with search.variants.testbench(search.bench, trial) as bench:
                return try_robustness(bench, search.timings(bench.design)).gives_more_words
        except IllegalValues:
            return False

    found = [each.parameter for each in search.variants.settings if each.is_found]
    if found and gives_more(values) and not gives_more(roomy):
        blamed = [name for name in found if gives_more(roomy | {name: values[name]})]
        reason = "Its depth changes how many words come out, as that of a delay line does."
        raise ChangesResults(dict.fromkeys(blamed or found, reason))


def unexercised(search: SettingSearch, values: Values, highest: Values) -> list[str]:
    """Return the found settings that fell as far as they can, with nothing waiting for them."""
    fallen = [
        each.parameter
        for each in search.variants.settings
        for value in [values[each.parameter]]
        if each.is_found
        and value < each.current
        and next(each.legal_between(each.floor - 1, value, value - 1), None) is None
    ]
    most = _intake(search, highest) if fallen else None
    return [name for name in fallen if _intake(search, highest | {name: values[name]}) == most]


def _intake(search: SettingSearch, values: Values) -> list[int]:
    """Return the words that each edge moves while the outputs take none."""
    with search.variants.testbench(search.bench, values) as bench:
        run = bench.full_run(search.timings(bench.design))
        outputs = (bench.design.edges[index].target for index in bench.outputs)
        closed: dict[End, Boundary] = dict.fromkeys(outputs, Boundary(limit_words=0))
        pause = run.limits.watch_cycles or 0
        limits = replace(run.limits, quiet_cycles=2 * pause, max_cycles=64 * pause)
        run = replace(run, boundaries={**run.boundaries, **closed}, limits=limits)
        result = bench.collect(bench.simulator.start(run))
        return [edge.moved_words for edge in result.edges.values()]
