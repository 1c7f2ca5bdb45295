"""What the whole design must show before a FIFO that nobody named gets another depth.

The FIFO alone only stores words. But the logic round it may use it as a delay line, by waiting
until it is full, or may never look whether it is.
"""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fifofit.design import End
from fifofit.runs import Boundary, Limits
from fifofit.sizing.robust import try_robustness
from fifofit.sizing.setting_search import SettingSearch
from fifofit.sizing.settings import Setting, Values
from fifofit.sizing.variants import IllegalValues

_FILLING_PAUSES = 64  # each as long as a few frames


class ChangesResults(Exception):
    """Settings that were found must be left as they are, and the job begun again."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        super().__init__(reasons)
        self.reasons = reasons  # by setting


def require_same_words(search: SettingSearch, values: Values, roomy: Values) -> None:
    """Raise ChangesResults if less room lets more words out."""

    def gives_more(trial: Values) -> bool:
        try:
            with search.variants.testbench(search.bench, trial, swapped=True) as bench:
                return try_robustness(bench, search.timings(bench.design)).gives_more_words
        except IllegalValues:
            return False

    found = [each.parameter for each in search.variants.settings if each.found]
    if found and gives_more(values) and not gives_more(roomy):
        blamed = [name for name in found if gives_more(roomy | {name: values[name]})]
        reason = "Its depth changes how many words come out, as that of a delay line does."
        raise ChangesResults(dict.fromkeys(blamed or found, reason))


def with_safe_floors(search: SettingSearch, floors: Values, highest: Values) -> Values:
    """Return floors at which a found FIFO keeps its depth, unless the design waits for it.

    It waits if, with the outputs stopped, the inputs give fewer words when that FIFO is small.
    Otherwise a smaller one may lose words unseen, or no word may ever have reached it.
    """
    found = [s for s in search.variants.settings if s.found and floors[s.parameter] < s.current]
    unknown = [each for each in found if each.is_waited_for is None]
    outputs = [search.bench.design.edges[index].target for index in search.bench.outputs]
    most = intake(search, highest, outputs) if unknown else 0

    def waits_at_first(setting: Setting, values: Iterable[int]) -> bool:
        for value in (n for n in values if setting.is_legal(n) and setting.confirm(n)):
            with contextlib.suppress(IllegalValues):
                return intake(search, highest | {setting.parameter: value}, outputs) < most
        return False

    for each in unknown:
        powers = (1 << bits for bits in range(each.current.bit_length()))
        below = [n for n in sorted({*range(1, 9), *powers}) if each.floor <= n < each.current]
        # A frame FIFO drops a packet that it cannot hold whole, and waits only with room for one.
        each.is_waited_for = waits_at_first(each, below) or waits_at_first(each, below[:0:-1])
    return floors | {each.parameter: each.current for each in found if not each.is_waited_for}


def intake(
    search: SettingSearch, values: Values, outputs: Sequence[End], *, swapped: bool = True
) -> int:
    """Return the words that come in, or else that move at all, while these outputs take none."""
    with search.variants.testbench(search.bench, values, swapped=swapped) as bench:
        run, edges = bench.full_run(search.timings(bench.design)), bench.design.edges
        closed: dict[End, Boundary] = dict.fromkeys(outputs, Boundary(limit_words=0))
        pause = run.limits.watch_cycles or 0
        most_cycles = (_FILLING_PAUSES + 4 * len(values)) * pause
        limits = Limits(watch_cycles=pause, quiet_cycles=2 * pause, max_cycles=most_cycles)
        run = replace(run, boundaries={**run.boundaries, **closed}, limits=limits)
        moved = bench.collect(bench.simulator.start(run)).edges
        inputs = [index for index in moved if edges[index].source.node is None]
        return sum(moved[index].moved_words for index in inputs or moved)
