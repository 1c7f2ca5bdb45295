"""Answers whether FIFOs meet a target: once for each question, and on all cores."""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from fifofit.model.profiles import Timing
from fifofit.model.runs import Result, Run
from fifofit.progress import Step
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.search.bracket import Bracket
from fifofit.sizing.search.known_outcomes import KnownOutcomes
from fifofit.sizing.search.parts import Part
from fifofit.sizing.testbench import MOST_EDGE_WORK, Testbench

Timings = tuple[Timing, ...]
T = TypeVar("T")
_TRIAL_FRAMES = 3


class Question(NamedTuple):
    timings: Timings
    part: Part | None = None  # that the timings are of, if not of the trials' own edges


class Answer(NamedTuple):
    passes: bool
    filled: frozenset[int]  # the edges that were ever full; more room elsewhere changes nothing
    late_cycles: Fraction | None = None  # by which a frame missed the target, where that was seen
    looks_late: bool = False  # it was given up on for a few long laps

    def narrowed(self, bracket: Bracket) -> Bracket:
        return bracket.after_pass() if self.passes else bracket.after_miss(self.late_cycles)


# A piece of search: it yields a question, is sent the answer, and returns its finding.
Inquiry = Generator[Question, Answer, T]


@dataclass
class Trials:
    bench: Testbench
    target: Target
    settle_laps: int | None = 1  # see Testbench.trial_run
    also: Callable[[Timings], bool] | None = None  # a further test for FIFOs that meet the target
    known: KnownOutcomes | None = None  # with which a question may be answered without a run
    scope: Part | None = None  # that is run in place of the design
    _answers: dict[Question, Answer] = field(default_factory=dict)
    _started: dict[Question, tuple[Run, list[int]]] = field(default_factory=dict)
    _proofs: dict[Timings, Outcome] = field(default_factory=dict)

    @cached_property
    def edges(self) -> Sequence[int]:
        """The knobs that a question's timings are of. An answer counts them from 0."""
        count = len(self.bench.design.edges) + self.bench.settings
        return self.scope.edges if self.scope else range(count)

    @cached_property
    def _run(self) -> Run:
        return self.bench.trial_run([], self.target, self.settle_laps)

    @property
    def work_of_one(self) -> int:
        """About what a trial of the whole design counts for."""
        words = self.bench.counts.words
        return min(
            _TRIAL_FRAMES * (self.bench.pace_cycles + sum(words)), MOST_EDGE_WORK * len(words)
        )

    def within(self, part: Part, target: Target) -> "Trials":
        known = self.known and KnownOutcomes(len(part.edges))
        within = Trials(self.bench, target, self.settle_laps, None, known, part)
        within._run = self._run
        return within

    def outcome(self, timings: Timings) -> Outcome:
        return self.bench.run(self._run_for(Question(timings)))

    def proof_of(self, timings: Timings) -> Outcome | None:
        """Return the trial of these FIFOs, if it passed and its state recurred."""
        return self._proofs.get(timings)

    def _run_for(self, question: Question) -> Run:
        if part := question.part or self.scope:
            latency = None if question.part else self.target.latency_cycles
            return part.run(self.bench, self._run, question.timings, latency)
        return replace(self._run, timings=dict(enumerate(question.timings)))

    def loop(self, timings: Timings) -> list[int]:
        """Return the edges of a loop that wires close, if there is one."""
        return list(map(self.edges.index, self.bench.combinational_loop(timings, self.edges)))

    def passes(self, timings: Timings) -> bool:
        return self.ask(Question(timings)).passes

    def ask(
        self, question: Question, ahead: Iterable[Question] = (), *, by_run: bool = False
    ) -> Answer:
        """Answer a question, and with `by_run` never from precedent.

        Spare cores work on those `ahead`, in case they are asked next.
        """
        if answer := self._known(question, by_run=by_run):
            return answer
        unknown = (other for other in ahead if not self._known(other, by_run=by_run))
        spare = (
            0 if self.bench.settings else self.bench.simulator.threads - 1
        )  # RTL is dear to make
        wanted = [question, *itertools.islice(unknown, spare)]
        self.drop_unasked(keep=wanted)
        for each in wanted:
            self._start(each)
        return self._finish(question)

    def _known(self, question: Question, *, by_run: bool) -> Answer | None:
        if question in self._answers or by_run or not self.known or question.part is not None:
            return self._answers.get(question)
        if self.loop(question.timings):
            return None
        foretold = self.known.foretell(question.timings)
        return foretold and Answer(*foretold)

    def drop_unasked(self, keep: Sequence[Question] = ()) -> None:
        for question in [each for each in self._started if each not in keep]:
            for ticket in self._started.pop(question)[1]:
                self.bench.simulator.abandon(ticket)

    def side_by_side(self, inquiries: Sequence[Inquiry[T]], step: Step) -> list[T]:
        """Run inquiries that do not depend on each other, a few at a time."""
        self.drop_unasked()
        findings: dict[int, T] = {}
        waiting: deque[tuple[int, Question]] = deque()

        def advance(number: int, answer: Answer | None) -> None:
            try:
                inquiry = inquiries[number]
                question = next(inquiry) if answer is None else inquiry.send(answer)
            except StopIteration as finished:
                findings[number] = finished.value
                step.reach(len(findings))
            else:
                self._start(question)
                waiting.append((number, question))

        for number in range(len(inquiries)):
            advance(number, None)
            is_last = number == len(inquiries) - 1
            while len(waiting) > (0 if is_last else 4 * self.bench.simulator.threads):
                asker, question = waiting.popleft()
                advance(asker, self._finish(question))
        return [findings[number] for number in range(len(inquiries))]

    def answer(self, inquiry: Inquiry[T]) -> T:
        try:
            question = next(inquiry)
            while True:
                question = inquiry.send(self.ask(question))
        except StopIteration as finished:
            return cast(T, finished.value)

    def first_passing(
        self,
        low: int,
        high: int,
        question: Callable[[int], Question],
        *,
        near_low: bool = False,
        tolerance: float = 0,
    ) -> int:
        """Bisect for the least number above `low` that passes, given that `high` does."""
        bracket = Bracket(low, high, low if near_low else None, tolerance=tolerance)

        def next_probes(first: Bracket) -> Iterator[Question]:
            brackets = deque([first])
            while brackets:
                if (each := brackets.popleft()).is_open:
                    yield question(each.probe)
                    brackets += sorted([each.after_miss(), each.after_pass()], key=_is_unguessed)

        # Every other such run is in vain, which only a machine with idle cores can afford.
        most_ahead = 4 * max(self.bench.simulator.threads - 2, 0)
        while bracket.is_open:
            ahead = itertools.islice(next_probes(bracket), 1, 1 + most_ahead)
            bracket = self.ask(question(bracket.probe), ahead).narrowed(bracket)
        return bracket.high

    def _start(self, question: Question) -> None:
        if question in self._answers or question in self._started:
            return
        tickets, run = [], self._run_for(question)
        if question.part is not None or not self.loop(question.timings):
            tickets = self.bench.start(run)
        if tickets:
            self._started[question] = run, tickets
        else:
            self._answers[question] = Answer(False, frozenset(range(len(question.timings))))

    def _finish(self, question: Question) -> Answer:
        if question not in self._answers:
            outcome = self.bench.finish(*self._started.pop(question))
            result = outcome.result
            assert result
            if question.part is None:
                passes = outcome.meets(self.target) and (
                    not self.also or self.also(question.timings)
                )
                if passes and outcome.is_exact:
                    self._proofs[question.timings] = outcome
                if self.known:
                    self.known.add(question.timings, result, passes=passes)
            else:
                passes = outcome.meets(Target(self.target.interval_cycles))
            used = zip(result.edges.values(), question.timings, strict=False)
            filled = frozenset(
                index
                for index, (edge, timing) in enumerate(used)
                if edge.used_words == timing.capacity_words
            ).union(range(len(result.edges), len(question.timings)))
            overdue = self._overdue_cycles(result)
            late_cycles = overdue or self._late_cycles(outcome)
            looks_late = result.stop == "late" and bool(result.latency_cycles) and not overdue
            self._answers[question] = Answer(passes, filled, late_cycles, looks_late)
            self.bench.meter.monitor.check()
        return self._answers[question]

    def _overdue_cycles(self, result: Result) -> Fraction:
        """Of the first frame."""
        latency, most = result.latency_cycles, self.target.latency_cycles
        return Fraction(max(latency - most, 0) if latency and most else 0)

    def _late_cycles(self, outcome: Outcome) -> Fraction | None:
        lap_cycles = outcome.result.longest_lap_cycles if outcome.result else Fraction(0)
        timed = Fraction(0) if outcome.is_exact else lap_cycles / self.bench.lap_frames
        interval = outcome.interval_cycles or timed
        target = self.target.interval_cycles
        return interval - target if target and interval > target else None


def _is_unguessed(bracket: Bracket) -> bool:
    return not bracket.is_guessed
