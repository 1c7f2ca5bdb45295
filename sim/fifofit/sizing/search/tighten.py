"""Tightens depths until no single one can fall."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from fifofit.progress import Monitor, Step
from fifofit.sizing.knobs import OPEN, Depths, Knob, at_least, timings_of, with_depths
from fifofit.sizing.search.bracket import Bracket
from fifofit.sizing.search.parts import part_round
from fifofit.sizing.search.trials import Inquiry, Question, Timings, Trials


class Search:
    """Knobs are known by their place among those of the trials. Most are edges, and so called."""

    def __init__(self, trials: Trials, choices: Sequence[Knob]) -> None:
        self.trials, self.choices, self._meter = trials, choices, trials.bench.meter
        counts = trials.bench.counts.words
        self.words = [counts[edge] if edge < len(counts) else max(counts) for edge in trials.edges]
        self._settings = {i for i, edge in enumerate(trials.edges) if edge >= len(counts)}
        self.free = [edge for edge, own in enumerate(choices) if not own.is_fixed]
        self.open = tuple(own.open for own in choices)
        self.lows = tuple(own.floor for own in choices)  # below which an edge is sure to fail
        self.tolerance = 0.0  # the share of a depth that is not worth the trials to save
        self.bounds_hold = True  # until a trial shows that a deeper FIFO can be slower
        # To cover a stretch of time, an edge holds its bits per frame: the dearest shrink first.
        self.order = sorted(self.free, key=lambda e: -choices[e].width_bits * self.words[e])
        # But FIFOs that the design has grow before more are added.
        grown = {e for e in self.free if choices[e].is_parameter}
        self.order.sort(key=grown.__contains__)
        self.prefers_settings = bool(grown)

    def timings(self, depths: Depths) -> Timings:
        return timings_of(self.choices, depths)

    def passes(self, depths: Depths) -> bool:
        return self.trials.passes(self.timings(depths))

    def cost(self, depths: Depths) -> int:
        return sum([own.cost(depth) for own, depth in zip(self.choices, depths, strict=True)])

    def bits(self, depths: Depths) -> int:
        return sum(depths[edge] * self.choices[edge].width_bits for edge in self.free)

    def excess(self, edge: int, depths: Depths) -> int:
        """Return what an edge costs above its bound."""
        return self.choices[edge].cost(depths[edge]) - self.choices[edge].cost(self.lows[edge])

    def short_of(self, depth: int) -> int:
        """Return the greatest depth that would be worth saving from this one."""
        return depth - max(1, int(self.tolerance * depth))

    def _rank(self, edge: int, depth: int) -> tuple[int, int]:
        return self.choices[edge].cost(depth), depth

    def step(self, title: str, total: int) -> Step:
        monitor = self.trials.bench.meter.monitor
        if self.trials.scope:  # which is counted as a whole
            monitor = Monitor(cancel=monitor.cancel)
        return Step(monitor, "search", title, total)

    def _so_far(self, passing: Depths) -> str:
        if OPEN in passing or not self.choices:
            return ""
        if self.choices[0].by_device:
            return f", at {self.cost(passing):,} LUT equivalents so far"
        return f", at {-(-self.cost(passing) // 8):,} bytes so far"

    def find_lows(self) -> None:
        """Bound each edge from below by the nodes round it alone, which costs little of a trial."""
        edges = [edge for edge in self.free if self.words[edge]]
        roomy = tuple(own.at_best(own.floor, own.open) for own in self.choices)
        step = self.step("bounding each edge", len(edges))
        lows = self.trials.side_by_side([self._low(edge, roomy) for edge in edges], step)
        self.lows = with_depths(self.lows, dict(zip(edges, lows, strict=True)))

    def _low(self, edge: int, roomy: Timings) -> Inquiry[int]:
        own = self.choices[edge]
        part = None if edge in self._settings else part_round(self.trials.bench, edge)
        if self._meter.must_hurry() or (part and not part.nodes):
            return own.floor

        def question(depth: int) -> Question:
            timing = own.at_best(own.floor, own.at_least(depth))
            if part is None:
                return Question((*roomy[:edge], timing, *roomy[edge + 1 :]))
            return Question((timing, *(roomy[other] for other in part.edges[1:])), part)

        low, high = own.floor, own.roomy
        if (yield question(low)).passes:
            return low
        if low == 1 < high and (yield question(2)).passes:  # one word seldom keeps a full rate
            return own.at_least(2)
        low, high = yield from _among_landmarks(own, low, high, question)
        bracket = Bracket(low, high, low if own.is_likely_low(low, high) else None)
        while bracket.is_open and not self._meter.must_hurry():
            bracket = (yield question(bracket.probe)).narrowed(bracket)
        if bracket.is_open:
            return own.at_least(bracket.low + 1)
        # A part that no depth helps does not behave alone as it does in the design.
        return own.at_least(bracket.high) if (yield question(bracket.high)).passes else own.floor

    def lowered(self, start: Depths | None, lows: Depths | None = None) -> Depths | None:
        """Return depths that pass, from the lows up, or None. `start` is a guess at such."""
        lows = lows or self.lows
        if self.passes(lows):
            return lows
        starts = [self.open]
        if start:
            starts.insert(0, at_least(self.choices, list(map(max, start, lows))))
        tightened = (
            self._closed(self.tighten(each, self.order, lows=lows, is_told=True))
            for each in starts
            if self.passes(each)
        )
        return next((each for each in tightened if OPEN not in each), None)

    def _closed(self, depths: Depths) -> Depths:
        """Give what a hurried search has left open the room that it was seen to use."""
        if OPEN not in depths or not self._meter.was_hurried:
            return depths
        result = self.trials.outcome(self.timings(depths)).result
        used = [edge.used_words + 1 for edge in result.edges.values()] if result else []
        for room in (dict(enumerate(used)), {}):
            closed = tuple(
                own.at_least(min(room.get(edge, OPEN), own.roomy)) if depth == OPEN else depth
                for edge, (own, depth) in enumerate(zip(self.choices, depths, strict=True))
            )
            if self.passes(closed):
                return closed
        return depths

    def tighten(
        self,
        depths: Depths,
        order: Iterable[int],
        *,
        lows: Depths | None = None,
        likely: Depths | None = None,
        below_cost: float = math.inf,
        is_worth: Callable[[Depths, int], bool] = lambda *_: True,
        is_told: bool = False,
    ) -> Depths:
        """Lower each edge in turn as far as the target allows. `depths` must pass.

        Most edges fall to their lower bound, so they are tried there many at a time, unless
        they are `likely` to need more. That spares trials, and changes no result.
        An edge stays OPEN if no depth that can be built passes. Once it is clear that the result
        will not be `below_cost`, or going on from some depths is not worth the most that is left
        to save, the other edges stay as they are.
        """
        lows = lows or self.lows
        likely = likely or lows
        waiting = [e for e in order if self._rank(e, lows[e]) < self._rank(e, depths[e])]
        group = total = len(waiting)
        step = self.step("lowering depths", total) if is_told else None
        while waiting and is_worth(depths, sum(self.excess(edge, depths) for edge in waiting)):
            if self._meter.must_hurry():
                break
            if step:
                step.reach(total - len(waiting), f"lowering depths{self._so_far(depths)}")
            edges = list(itertools.takewhile(lambda e: likely[e] <= lows[e], waiting[:group]))
            fallen = self._fallen(depths, edges, lows)
            depths = with_depths(depths, {e: lows[e] for e in edges[:fallen]})
            waiting = waiting[fallen:]
            if edges and fallen == len(edges):
                group *= 4
                continue
            edge, *waiting = waiting
            at_best = with_depths(depths, {e: lows[e] for e in (edge, *waiting)})
            most_cost = below_cost - 1 - self.cost(at_best) + self.choices[edge].cost(lows[edge])
            guess = None if edges else likely[edge]
            least = self._least(depths, edge, lows[edge] + bool(edges), most_cost, guess)
            if self.choices[edge].cost(least) > most_cost:
                break
            depths = with_depths(depths, {edge: least})
            group = 2 * (fallen + 1) if edges else group  # the next may be about as far on
        return depths

    def _fallen(self, depths: Depths, edges: list[int], lows: Depths) -> int:
        """Return how many of these edges, from the first, can fall to their bounds together."""

        def keeping(count: int) -> Question:
            fallen = {edge: lows[edge] for edge in edges[: len(edges) - count]}
            return Question(self.timings(with_depths(depths, fallen)))

        if not edges or self.trials.ask(keeping(0)).passes:
            return len(edges)
        return len(edges) - self.trials.first_passing(0, len(edges), keeping)

    def _least(
        self, depths: Depths, edge: int, low: int, most_cost: float, guess: int | None
    ) -> int:
        """Return an edge's cheapest depth from `low` up, with the others as they are.

        Depths above `most_cost` are not tried.
        """
        own, best = self.choices[edge], depths[edge]
        timings = self.timings(depths)

        def question(depth: int) -> Question:
            timing = own.timing(own.at_least(depth))
            return Question((*timings[:edge], timing, *timings[edge + 1 :]))

        for first, last in own.spans:  # latency differs between spans, so each is bisected apart
            first, last = max(first, own.at_least(low)), min(last, max(own.roomy, first))
            last = best if first <= best <= own.span_of(first)[1] else last
            if own.cost(last) > most_cost:
                last = own.deepest_for(most_cost, first, last)
            if first > last or self._rank(edge, first) >= self._rank(edge, best):
                continue
            failing, passing = first - 1, last if last == depths[edge] else None
            for depth in (self.short_of(guess), guess, first) if guess else ():
                if failing < depth <= last and depth != passing:
                    if self.trials.ask(question(depth)).passes:
                        passing = last = depth
                    else:
                        failing = depth
            if passing is not None or (failing < last and self.trials.ask(question(last)).passes):
                failing, last = self.trials.answer(_among_landmarks(own, failing, last, question))
                is_low = own.is_likely_low(failing, last)
                found = self.trials.first_passing(
                    failing, last, question, near_low=is_low, tolerance=self.tolerance
                )
                best = min(best, own.at_least(found), key=lambda depth: self._rank(edge, depth))
        return best

    def polish(self, depths: Depths) -> Depths:
        """Make sure, whatever the bounds say, that no edge can go one step or one span down."""
        while not self._meter.must_hurry():
            steps = [(e, depth) for e in self.order for depth in self._steps_down(e, depths[e])]
            timings = self.timings(depths)
            questions = [
                Question((*timings[:e], self.choices[e].timing(depth), *timings[e + 1 :]))
                for e, depth in steps
            ]
            told = self.step(f"trying one step less{self._so_far(depths)}", len(questions))
            for index, question in enumerate(questions):
                if self.trials.ask(question, questions[index + 1 :], by_run=True).passes:
                    break
                told.reach(index + 1)
            else:
                return depths
            edge, depth = steps[index]
            if depth < self.lows[edge]:
                self.lows = with_depths(self.lows, {edge: self.choices[edge].floor})
                self.bounds_hold = False
            depths = self.tighten(with_depths(depths, {edge: depth}), [edge])
        return depths

    def _steps_down(self, edge: int, depth: int) -> list[int]:
        own = self.choices[edge]
        lower = {own.below(depth), *(last for _, last in own.spans if last < depth)}
        steps = sorted((step for step in lower if step is not None), reverse=True)
        steps = steps[:1] + [step for step in steps[1:] if step >= self.lows[edge] or not step]
        return [step for step in steps if self._rank(edge, step) < self._rank(edge, depth)]

    def is_least(self, edge: int, depth: int) -> bool:
        """Return whether an edge needs this depth with any others, which is then its bound."""
        own = self.choices[edge]
        if (step := own.below(depth)) is None:
            return True
        timings = [each.at_best(each.floor, each.open) for each in self.choices]
        timings[edge] = own.at_best(own.floor, step)
        if self.trials.loop(tuple(timings)) or self.trials.passes(tuple(timings)):
            return False
        self.lows = with_depths(self.lows, {edge: depth})
        return True


def _among_landmarks(
    knob: Knob, failing: int, passing: int, question: Callable[[int], Question]
) -> Inquiry[tuple[int, int]]:
    while marks := knob.landmarks(failing, passing):
        probe = marks[len(marks) // 2]
        failing, passing = (failing, probe) if (yield question(probe)).passes else (probe, passing)
    return failing, passing
