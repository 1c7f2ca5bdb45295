"""Finds the least values of the settings that meet a target, with the edges' depths given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fifofit.design import Design
from fifofit.profiles import Timing
from fifofit.sizing.robust import try_robustness
from fifofit.sizing.settings import Setting, Values
from fifofit.sizing.testbench import Outcome, Target, Testbench
from fifofit.sizing.variants import IllegalValues, Variants


@dataclass(frozen=True)
class LeastValues:
    values: Values
    outcome: Outcome  # of a full run
    lower_bound: int  # of their cost, if a larger value never slows the design


@dataclass(kw_only=True)
class SettingSearch:
    variants: Variants
    bench: Testbench  # of any variant
    timings: Callable[[Design], Sequence[Timing]]  # of the edges of a variant
    target: Target
    settle_laps: int | None = 1  # see Testbench.trial_run
    swapped: bool = True  # in trials; see Variants.testbench
    robust: bool = False  # values must also drain a single frame, and survive stalls
    _answers: dict[tuple[int, ...], bool | None] = field(default_factory=dict)

    def cost(self, values: Values) -> int:
        by_device = self.variants.rules.by_device
        return sum(s.cost(values[s.parameter], by_device=by_device) for s in self.variants.settings)

    def outcome(self, values: Values, *, swapped: bool = False) -> Outcome:
        with self.variants.testbench(self.bench, values, swapped=swapped) as bench:
            return bench.run(bench.full_run(self.timings(bench.design)))

    def is_robust(self, values: Values) -> bool:
        with self.variants.testbench(self.bench, values) as bench:
            return not try_robustness(bench, self.timings(bench.design)).can_be_cured

    def passes(self, values: Values) -> bool | None:
        """Return None for values that are not legal together."""
        if (key := tuple(values.values())) not in self._answers:
            detail = ", ".join(f"{name} = {value}" for name, value in values.items())
            self.bench.meter.monitor.tell("search", self.bench.meter.stats.trials, None, detail)
            try:
                with self.variants.testbench(self.bench, values, swapped=self.swapped) as bench:
                    timings = self.timings(bench.design)
                    trial = bench.run(bench.trial_run(timings, self.target, self.settle_laps))
                    self._answers[key] = trial.meets(self.target) and not (
                        self.robust and try_robustness(bench, timings).can_be_cured
                    )
            except IllegalValues:
                self._answers[key] = None
        return self._answers[key]

    def least(self, floors: Values, highest: Values) -> LeastValues | None:
        """Return None if `highest` do not meet the target."""
        if not self.passes(highest):
            return None
        settings = self.variants.settings
        lows = {s.parameter: self._least(s, floors, highest) for s in settings}
        values = lows
        if not self.passes(
            lows
        ):  # they stand in for each other, and the first to shrink gains most
            by_cost = sorted(
                settings, key=lambda s: -self.cost(lows | {s.parameter: highest[s.parameter]})
            )
            orders = (by_cost, by_cost[::-1])
            values = min((self._in_turn(order, lows, highest) for order in orders), key=self.cost)
        garbled = [s.parameter for s in settings if not s.confirm(values[s.parameter])]
        if any(values[name] != highest[name] for name in garbled):
            return self.least(floors, highest)
        outcome = self.outcome(values)
        if not outcome.meets(self.target) and self.settle_laps is not None:
            self.settle_laps, self._answers = None, {}
        elif not outcome.meets(self.target) and self.swapped and any(s.found for s in settings):
            self.swapped, self._answers = False, {}
        elif not self.robust and not self.is_robust(values) and self.is_robust(highest):
            self.robust, self._answers = True, {}
        else:
            return LeastValues(values, outcome, self.cost(lows))
        return self.least(floors, highest)

    def _in_turn(self, order: Sequence[Setting], floors: Values, values: Values) -> Values:
        for setting in order:
            values = values | {setting.parameter: self._least(setting, floors, values)}
        return values

    def _least(self, setting: Setting, floors: Values, passing: Values) -> int:
        """Bisect, first among the powers of two, as some FIFOs work at no other depth."""
        name = setting.parameter
        floor, high = floors[name], passing[name]
        low = floor - 1
        powers = (1 << bits for bits in range(high.bit_length()))
        marks = [floor, *(power for power in powers if floor < power < high)] * (floor < high)
        while marks:
            probe = marks.pop(0 if low < floor == marks[0] else len(marks) // 2)
            answer = self.passes(passing | {name: probe}) if setting.is_legal(probe) else None
            if answer is not None:
                low, high = (low, probe) if answer else (probe, high)
                marks = [mark for mark in marks if low < mark < high]
        # Where the RTL rounds up, all between builds what `high` does, and the first is enough.
        rounds = setting.is_legal(low + 1) and setting.arrays(low + 1) == setting.arrays(high)
        near = low + 1 if rounds else (low + high) // 2
        while True:
            probes = setting.legal_between(low, high, near)
            answers = ((probe, self.passes(passing | {name: probe})) for probe in probes)
            if (found := next((pair for pair in answers if pair[1] is not None), None)) is None:
                return high
            low, high = (low, found[0]) if found[1] else (found[0], high)
            near = (low + high) // 2
