"""A surveyed design, with its edges and its settings to choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from fifofit.design import Design
from fifofit.report import UnsizedStorage
from fifofit.sizing import methods
from fifofit.sizing.choices import Built, DepthChoices, as_built
from fifofit.sizing.methods import Sizing
from fifofit.sizing.safeguards import with_safe_floors
from fifofit.sizing.setting_search import SettingSearch
from fifofit.sizing.settings import Values
from fifofit.sizing.survey import Survey
from fifofit.sizing.testbench import Target
from fifofit.sizing.variants import Variants


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Edges are sized first, with the settings large, so that FIFOs grow before more are added."""

    survey: Survey
    variants: Variants
    roomy: Values  # that the survey is of
    highest: Values
    effort: float
    unsized: Sequence[UnsizedStorage] = ()

    @property
    def floors(self) -> Values:
        return {each.parameter: each.floor for each in self.variants.settings}

    def built(self, design: Design, choices: Sequence[DepthChoices], sizing: Sizing) -> list[Built]:
        """Return the edges' FIFOs in a variant, where settings may give a fixed one's depth."""
        present = as_built(design, self.variants.rules) if self.highest else None
        return [
            present[index] if present and edge.is_fixed and own.kept else own.built(depth)
            for index, (edge, own, depth) in enumerate(
                zip(design.edges, choices, sizing.depths, strict=True)
            )
        ]

    def search(
        self, choices: Sequence[DepthChoices], sizing: Sizing, target: Target
    ) -> SettingSearch:
        return SettingSearch(
            variants=self.variants,
            bench=self.survey.bench,
            timings=lambda design: [each.timing for each in self.built(design, choices, sizing)],
            target=target,
        )

    def with_least_values(
        self, choices: Sequence[DepthChoices], sizing: Sizing, target: Target, floors: Values
    ) -> Sizing:
        """Add the settings to depths that were found with those large."""
        if not self.highest:
            return sizing
        highest = {name: max(value, floors[name]) for name, value in self.highest.items()}
        search = self.search(choices, sizing, target)
        safe_floors = with_safe_floors(search, floors, highest)
        if (least := search.least(safe_floors, highest)) is None:
            warning = "No values in the ranges meet the target, so these are the largest."
            warnings = [*sizing.warnings, warning]
            return Sizing(depths=sizing.depths, values=highest, warnings=warnings)
        deepened = (
            "Some values are larger than the target needs, or a single frame or a stall would hang."
        )
        return Sizing(
            depths=sizing.depths,
            values=least.values,
            outcome=least.outcome,
            values_bound=least.lower_bound - search.cost(safe_floors) + search.cost(floors),
            lower_bound=sizing.lower_bound,
            warnings=[*sizing.warnings, *[deepened] * search.robust],
        )

    def cheapest(
        self,
        choices: Sequence[DepthChoices],
        target: Target,
        floors: Values,
        *,
        robust: bool = True,
    ) -> Sizing | None:
        sizing = methods.cheapest(self.survey.bench, choices, target, self.effort, robust=robust)
        return sizing and self.with_least_values(choices, sizing, target, floors)

    def with_margin(self, sizing: Sizing, margin: Fraction) -> Sizing:
        values = {}
        for each in self.variants.settings:
            value = low = sizing.values[each.parameter]
            high = (
                each.holding(rows := -(-each.rows(low) * margin // 1), low)
                if low > each.floor
                else low
            )
            while value := next(each.legal_between(low, high, (low + high) // 2), 0):
                low, high = (low, value) if each.rows(value) >= rows else (value, high)
            values[each.parameter] = high
        if values == sizing.values:
            return sizing
        return replace(sizing, values=values, outcome=None, robustness=None)
