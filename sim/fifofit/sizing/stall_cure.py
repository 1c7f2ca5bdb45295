"""Deepens FIFOs that stalls can hang, until it is proven that none can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fifofit.options import Options
from fifofit.sizing.any_stalls import Decision, decide
from fifofit.sizing.choices import DepthChoices
from fifofit.sizing.methods import Sizing
from fifofit.sizing.problem import Problem
from fifofit.sizing.settings import Setting
from fifofit.sizing.stall_replay import Replay
from fifofit.sizing.testbench import Outcome, Target
from fifofit.sizing.variants import IllegalValues

_EFFORT_SHARE = 1 / 8  # for each of the many decisions


@dataclass(frozen=True, kw_only=True)
class StallCure:
    problem: Problem
    choices: Sequence[DepthChoices]
    target: Target  # that deeper FIFOs must still meet
    options: Options

    def find(self, start: Sizing, hang: Replay) -> Sizing | None:
        """Return the least deepening found that is proven, with the outcome of its full run.

        FIFOs that a hang fills are doubled until none is left, and then each is bisected.
        """
        sizing = start
        while (deeper := self._doubled(sizing, hang)) != sizing:
            decision, outcome = self._try(sizing := deeper)
            if outcome:
                return self._tightened(start, replace(sizing, outcome=outcome))
            if decision is None or decision.hang is None:
                break
            hang = decision.hang
        return None

    def _try(self, sizing: Sizing) -> tuple[Decision | None, Outcome | None]:
        """The outcome is given only if the sizing is proven, and meets the target."""
        problem = self.problem
        options = self.options.model_copy(update={"effort": self.options.effort * _EFFORT_SHARE})
        try:
            with problem.variants.testbench(problem.survey.bench, sizing.values) as bench:
                timings = [b.timing for b in problem.built(bench.design, self.choices, sizing)]
                decision = decide(bench, timings, options)
                if decision.answer != "proven":
                    return decision, None
                outcome = bench.run(bench.full_run(timings))
                return decision, outcome if outcome.meets(self.target) else None
        except IllegalValues:
            return None, None

    def _doubled(self, sizing: Sizing, hang: Replay) -> Sizing:
        edges = hang.result.edges
        depths = tuple(
            max(depth, own.at_least(min(2 * depth or 1, own.roomy))) if edges[i].full else depth
            for i, (own, depth) in enumerate(zip(self.choices, sizing.depths, strict=True))
        )
        values = dict(sizing.values)
        for each in self.problem.variants.settings:
            value, highest = values[each.parameter], self.problem.highest[each.parameter]
            if value < highest:
                values[each.parameter] = min(
                    each.holding(2 * each.rows(value) or 1, value), highest
                )
        return Sizing(depths=depths, values=values)

    def _tightened(self, start: Sizing, sizing: Sizing) -> Sizing:
        costs = [own.cost(depth) for own, depth in zip(self.choices, sizing.depths, strict=True)]
        for edge in sorted(range(len(costs)), key=lambda edge: -costs[edge]):
            sizing = self._least_depth(sizing, edge, start.depths[edge])
        for setting in self.problem.variants.settings:
            sizing = self._least_value(sizing, setting, start.values[setting.parameter])
        return sizing

    def _least_depth(self, sizing: Sizing, edge: int, low: int) -> Sizing:
        own, probe = self.choices[edge], low
        while low <= probe < sizing.depths[edge]:
            depths = (*sizing.depths[:edge], probe, *sizing.depths[edge + 1 :])
            if outcome := self._try(replace(sizing, depths=depths))[1]:
                sizing = replace(sizing, depths=depths, outcome=outcome)
            else:
                low = own.at_least(probe + 1)
            high = sizing.depths[edge]
            probe = min(own.at_least((low + high) // 2), own.below(high) or low)
        return sizing

    def _least_value(self, sizing: Sizing, setting: Setting, low: int) -> Sizing:
        name = setting.parameter
        probe = low if low < sizing.values[name] else None
        while probe is not None:
            values = sizing.values | {name: probe}
            if outcome := self._try(replace(sizing, values=values))[1]:
                sizing = replace(sizing, values=values, outcome=outcome)
            else:
                low = probe
            high = sizing.values[name]
            probe = next(setting.legal_between(low, high, (low + high) // 2), None)
        return sizing
