"""Deepens FIFOs that stalls can hang, until it is proven that none can."""

from collections.abc import Sequence
from dataclasses import dataclass

from fifofit.model.options import Options
from fifofit.sizing.knobs import Depths, Knob, timings_of, with_depths
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.proof.any_stalls import Decision, decide
from fifofit.sizing.proof.stall_replay import Replay
from fifofit.sizing.search.methods import Sizing
from fifofit.sizing.testbench import IllegalValues, Testbench

_EFFORT_SHARE = 1 / 8  # for each of the many decisions


@dataclass(frozen=True, kw_only=True)
class StallCure:
    bench: Testbench
    knobs: Sequence[Knob]
    target: Target  # that deeper FIFOs must still meet
    options: Options

    def find(self, start: Depths, hang: Replay) -> Sizing | None:
        """Return the least deepening found that is proven, with the outcome of its full run.

        FIFOs that a hang fills are doubled until none is left, and then each is bisected.
        """
        depths = start
        while (deeper := self._doubled(depths, hang)) != depths:
            decision, outcome = self._try(depths := deeper)
            if outcome:
                return self._tightened(start, Sizing(depths=depths, outcome=outcome))
            if decision is None or decision.hang is None:
                break
            hang = decision.hang
        return None

    def _try(self, depths: Depths) -> tuple[Decision | None, Outcome | None]:
        """The outcome is given only if the depths are proven, and meet the target."""
        bench, timings = self.bench.exact or self.bench, timings_of(self.knobs, depths)
        options = self.options.model_copy(update={"effort": self.options.effort * _EFFORT_SHARE})
        try:
            decision = decide(bench, timings, options)
        except IllegalValues:
            return None, None
        if decision.answer != "proven":
            return decision, None
        outcome = bench.run(bench.full_run(timings))
        return decision, outcome if outcome.meets(self.target) else None

    def _doubled(self, depths: Depths, hang: Replay) -> Depths:
        """Whether a setting's FIFO was full is not seen, so each is taken to have been."""
        edges = hang.result.edges
        return tuple(
            max(depth, min(own.holding(2 * own.words(depth) or 1, depth), own.roomy))
            if index not in edges or edges[index].full
            else depth
            for index, (own, depth) in enumerate(zip(self.knobs, depths, strict=True))
        )

    def _tightened(self, start: Depths, sizing: Sizing) -> Sizing:
        costs = [own.cost(depth) for own, depth in zip(self.knobs, sizing.depths, strict=True)]
        for index in sorted(range(len(costs)), key=lambda index: -costs[index]):
            own = self.knobs[index]
            probe = low = start[index]
            while low <= probe < sizing.depths[index]:
                depths = with_depths(sizing.depths, {index: probe})
                if outcome := self._try(depths)[1]:
                    sizing = Sizing(depths=depths, outcome=outcome)
                else:
                    low = own.at_least(probe + 1)
                high = sizing.depths[index]
                probe = min(own.at_least((low + high) // 2), own.below(high) or low)
        return sizing
