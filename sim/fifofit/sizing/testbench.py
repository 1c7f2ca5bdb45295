"""Runs the whole design with given FIFOs, and reads what the run shows."""

import graphlib
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from fifofit.errors import DesignError
from fifofit.model.design import Design, End
from fifofit.model.profiles import Timing
from fifofit.model.report import Verdict
from fifofit.model.runs import WIRE, Boundary, Limits, Result, Run, Simulator
from fifofit.sizing.layout import Layout
from fifofit.sizing.meter import Meter
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.ports import port_intervals
from fifofit.sizing.survey.counts import WATCH_CYCLES, Counts

# The default budget of a run that is to prove something: see docs/method.md.
_PROOF_CYCLES, _PROOF_LAPS, _PROOF_WORK, _LEAST_LAPS = 10**7, 2000, 2 * 10**9, 16
_UNPROVABLE_CYCLES, _MIX_CYCLES = 10**5, 3 * 10**6
_DRIFTING_CYCLES = 10**6  # where the clocks' phases cannot recur within the budget
# A trial that has shown no recurrence by then may be judged by its laps.
_PATIENCE_WORK = 300_000
_BLURRED_LAPS, _BLURRED_CYCLES = 16, 10**5  # of a trial with several clocks: at least so many
_USUAL_LAPS = 3
_LONG_FRAME_CYCLES = 200_000
_REPLAY_STEPS = 10**8
_OVERHEAD_WORK = 1500  # of a run, per edge
MOST_EDGE_WORK = 100_000  # that a run counts for, so that longer frames buy no fewer trials


class IllegalValues(DesignError):
    def __init__(self, values: Mapping[str, int], cause: str) -> None:
        super().__init__(
            code="illegal-value",
            place=", ".join(f"{name} = {value}" for name, value in values.items()),
            cause=cause,
            remedy="Give values that the RTL takes.",
        )


@dataclass(frozen=True, kw_only=True)
class Testbench:
    """A design with its sources and sinks."""

    design: Design
    simulator: Simulator
    counts: Counts
    boundaries: Mapping[End, Boundary]
    lap_frames: int
    pace_cycles: int  # about the best interval, to scale budgets by
    max_cycles: int | None
    seed: int
    is_mix: bool  # see RunRules
    meter: Meter
    # Else some ports outrun others, as at an arbiter, and one edge's laps foretell nothing.
    is_in_step: bool = True
    settings: int = 0  # for which a run of the whole design has timings, after those of the edges
    exact: "Testbench | None" = (
        None  # for verdicts, where this one takes a shortcut to the settings
    )
    _loops: dict[frozenset[int], list[int]] = field(default_factory=dict, init=False)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.design)

    @cached_property
    def outputs(self) -> list[int]:
        """Those that are not idle."""
        moved = self.counts.drained[max(self.counts.drained)]
        return [
            index
            for index, (edge, words) in enumerate(zip(self.design.edges, moved, strict=True))
            if edge.target.node is None
            and (words or self.counts.words[index])
            and self.design.words.get(edge.target.stream) != 0
        ]

    @cached_property
    def live_outputs(self) -> list[int]:
        return [index for index in self.outputs if self.counts.words[index]]

    @cached_property
    def ports(self) -> list[int]:
        """The edges that must keep moving: the outputs, and then the inputs."""
        inputs = (i for i, edge in enumerate(self.design.edges) if edge.source.node is None)
        return list(dict.fromkeys([*self.outputs, *(i for i in inputs if self.counts.words[i])]))

    @cached_property
    def inputs(self) -> list[int]:
        """Those of `ports` that a top-level input feeds."""
        return [index for index in self.ports if self.design.edges[index].source.node is None]

    @cached_property
    def port_cycles(self) -> Fraction:
        """An interval that the ports alone allow no design to beat."""
        intervals = port_intervals(self.design, self.simulator, self.boundaries, self.counts.words)
        inputs = (self.design.edges[i].source for i in self.inputs if self.is_in_step)
        outputs = (self.design.edges[i].target for i in self.outputs)
        return max((intervals[end] for end in (*inputs, *outputs)), default=Fraction(0))

    @cached_property
    def _laps_until_in_phase(self) -> int:
        """After how many laps the clocks are in the same phase, if the ports set the pace."""
        if not self.design.has_domains or math.ceil(self.port_cycles) != self.pace_cycles:
            return 1
        return (self.simulator.common_cycles / (self.port_cycles * self.lap_frames)).numerator

    @cached_property
    def strict_pace(self) -> tuple[End, Fraction] | None:
        """The strict port that sets the interval, and that interval."""
        intervals = port_intervals(self.design, self.simulator, self.boundaries, self.counts.words)
        strict = [(end, n) for end, n in intervals.items() if n and self.boundaries[end].is_strict]
        sources = [each for each in strict if self.design.is_input(each[0].stream)]
        # Sources of unequal rates may feed one arbiter, so a frame waits for the slowest.
        slowest = sorted(sources, key=lambda each: each[1])[-1:]
        paces = slowest + [each for each in strict if each not in sources]
        return min(paces, key=lambda each: each[1], default=None)

    @cached_property
    def longest_rest(self) -> int:
        """Of any port, in cycles, beyond what `pace_cycles` allows for."""
        rests = (
            port.start_cycle
            + port.stall_cycles
            + max((b.idle_cycles for b in port.bursts), default=0)
            for port in self.boundaries.values()
        )
        return max(rests, default=0)

    @cached_property
    def has_hidden_state(self) -> bool:
        return not all(facts.sliced for facts in self.simulator.facts.values())

    @cached_property
    def is_random(self) -> bool:
        has_stalls = any(port.stall_cycles for port in self.boundaries.values())
        return has_stalls or any(facts.is_random for facts in self.simulator.facts.values())

    @cached_property
    def is_sampled(self) -> bool:
        """Timing depends on data, or on chance."""
        reads_data = any(facts.data_dependent for facts in self.simulator.facts.values())
        return self.is_random or reads_data or self.counts.round_words is not None

    @cached_property
    def _may_loop(self) -> bool:
        return bool(self._find_loop(range(len(self.design.edges))))

    def combinational_loop(self, timings: Sequence[Timing], edges: Sequence[int] = ()) -> list[int]:
        """Return the edges of a loop that wires close through nodes' logic, if there is one.

        The timings are of `edges`, or else of all.
        """
        if not self._may_loop:
            return []
        timed = zip(edges or range(len(timings)), timings, strict=True)
        wires = frozenset(index for index, timing in timed if timing == WIRE)
        if wires not in self._loops:
            self._loops[wires] = self._find_loop(wires)
        return self._loops[wires]

    def _find_loop(self, wires: Collection[int]) -> list[int]:
        across: dict[End, tuple[End, int]] = {}
        for index in sorted(wires):
            edge = self.design.edges[index]
            across |= {edge.source: (edge.target, index), edge.target: (edge.source, index)}
        paths = self.simulator.combinational_paths
        needs = {
            end: [across[offer][0] for offer in paths.get(end, ()) if offer in across]
            for end in across
        }
        try:
            graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as error:
            return sorted({across[end][1] for end in error.args[1]})
        return []

    def tell_proof(self, done: int, total: int | None, detail: str) -> None:
        """Say that runs begin which fill the design, and then go on for a few laps."""
        self.meter.monitor.tell("prove", done, total, detail)
        laps_cycles = _USUAL_LAPS * self.pace_cycles * self.lap_frames
        self.meter.monitor.expect_run(self.counts.frame_cycles + laps_cycles)

    def full_run(self, timings: Sequence[Timing]) -> Run:
        """Return a run that goes on until its state recurs, or the budget is spent."""
        lap_cycles = self.pace_cycles * self.lap_frames
        lap_work = lap_cycles + sum(self.counts.words) * self.lap_frames
        if self.is_sampled or self.has_hidden_state:
            laps = 0 if self.is_sampled and not self.is_random else _UNPROVABLE_CYCLES // lap_work
        elif self.design.is_swept:
            laps = _DRIFTING_CYCLES // lap_cycles
        elif self.is_mix:
            laps = _MIX_CYCLES // lap_cycles
        else:
            laps = min(max(_PROOF_CYCLES // lap_cycles, _PROOF_LAPS), _PROOF_WORK // lap_work)
            if self._laps_until_in_phase > laps:
                laps = min(laps, _DRIFTING_CYCLES // lap_cycles)
        pause = 2 * (self.counts.frame_cycles * self.lap_frames + lap_cycles) + self.longest_rest
        silence = 32 * pause + (_UNPROVABLE_CYCLES if self.has_hidden_state else _PROOF_CYCLES)
        may_prove = not (self.is_mix or self.is_sampled)
        limits = Limits(
            anchor=self.live_outputs[0],
            outputs=self.live_outputs,
            watch_cycles=pause,
            max_cycles=self.max_cycles,
            max_laps=None if self.max_cycles else max(laps, _LEAST_LAPS),
            quiet_cycles=None if self.max_cycles else silence,
            replay_steps=self.max_cycles or _REPLAY_STEPS // (1 if may_prove else 100),
        )
        return Run(
            timings=dict(enumerate(timings)),
            limits=limits,
            boundaries=self.boundaries,
            words=self.counts.words,
            lap_frames=self.lap_frames,
            lap_words=self.counts.lap_words(self.lap_frames),
        )

    def trial_run(self, timings: Sequence[Timing], target: Target, settle_laps: int | None) -> Run:
        """Return a run that stops as soon as it is clear whether the target is met.

        With `settle_laps`, that many laps on time are taken for clear.
        """
        run = self.full_run(timings)
        pause = run.limits.watch_cycles or 0
        lap_cycles = (target.interval_cycles or 16 * pause) * self.lap_frames
        guesses = settle_laps is not None and self.is_in_step and not self.is_sampled
        patience = _PATIENCE_WORK * self.pace_cycles // (self.pace_cycles + sum(self.counts.words))
        limits = replace(
            run.limits,
            latency_cycles=target.latency_cycles,
            lap_cycles=float(lap_cycles),
            patience_cycles=patience // (10 if self.has_hidden_state else 1) if guesses else None,
            settle_laps=settle_laps or 1,
            replay_steps=run.limits.replay_steps // (1 if settle_laps is None else 500),
            quiet_cycles=4 * pause + 2 * math.ceil(lap_cycles) + WATCH_CYCLES,
        )
        is_blurred = self.design.has_domains or self.design.is_swept  # no lap is judged alone
        if guesses and is_blurred and limits.max_laps:
            laps = max(_BLURRED_CYCLES // (self.pace_cycles * self.lap_frames), _BLURRED_LAPS)
            limits = replace(limits, max_laps=min(limits.max_laps, laps))
        return replace(run, limits=limits)

    def collect(self, ticket: int) -> Result:
        result = self.simulator.result(ticket)
        work = min(result.work, MOST_EDGE_WORK * len(result.edges))
        self.meter.work += work + _OVERHEAD_WORK * (len(result.edges) + 8)
        self.meter.stats.trials += 1
        self.meter.stats.trial_cycles += result.cycles
        self.meter.stats.trial_cpu_seconds += result.cpu_seconds
        return result

    def short_edges(self, result: Result, among: Iterable[int]) -> list[int]:
        """Return the edges that move fewer frames in a period than any input, if none has more."""

        def frames(edge: int) -> Fraction:
            return result.edges[edge].period_words / self.counts.per_frame(edge)

        fed = min(map(frames, self.inputs), default=0)
        if any(frames(edge) > fed for edge in self.live_outputs):
            return []
        return [edge for edge in among if self.counts.words[edge] and frames(edge) < fed]

    def _fault_at(self, port: str) -> Literal["overflow", "underflow"]:
        return "overflow" if self.design.is_input(port) else "underflow"

    def read(self, run: Run, result: Result) -> Outcome:
        words, is_whole = self.counts.words, run.nodes is None
        outputs = self.outputs if is_whole else run.limits.outputs
        ports = self.ports if is_whole else outputs
        if result.missed_port is not None:
            return Outcome(result=result, is_exact=True, fault=self._fault_at(result.missed_port))
        if result.stop == "recurred":
            moved = {index: result.edges[index].period_words for index in ports}
            # A source that cannot wait goes on whatever happens, and so does one that is dropped.
            fed = {i: self.design.edges[i].source for i in ports if i not in outputs}
            unready = any(
                moved[i] for i, end in fed.items() if not self.design.stream(end).has_ready
            )
            drops_all = fed and all(bool(moved[i]) == (i in fed) for i in ports)
            if not all(moved.values()) and not (unready or drops_all):
                return Outcome(result=result, is_exact=True, is_deadlock=True)
            if is_whole and not self.is_sampled and self.short_edges(result, outputs):
                return Outcome(result=result, is_exact=True, fault="overflow", loses_words=True)
            if not all(moved.values()):
                return Outcome(result=result, is_exact=True, is_deadlock=True)
            frames = min(moved[i] / (self.counts.per_frame(i) or Fraction(1)) for i in outputs)
            return Outcome(
                result=result, is_exact=True, interval_cycles=result.period_cycles / frames
            )
        if result.stop not in ("steady", "budget") or not all(
            result.edges[i].timed_laps for i in ports
        ):
            return Outcome(result=result)
        # A slow edge further up may not have reached the outputs yet, so every edge counts.
        lap_cycles = result.longest_lap_cycles
        last_words = (result.edges[i].moved_words / words[i] for i in outputs)
        if (
            result.stop == "budget"
            and min(last_words) / self.lap_frames * lap_cycles
            < (result.cycles - (result.latency_cycles or 0)) / 2
        ):
            return Outcome(result=result)  # the laps that were timed came before a long silence
        interval = lap_cycles / self.lap_frames
        laps = min((result.edges[i].timed_laps for i in ports), default=1)
        blur = result.blur_cycles / (laps * self.lap_frames)
        if is_whole and blur and interval - blur <= self.port_cycles:
            interval, blur = self.port_cycles, Fraction(0)
        if is_whole and result.stop == "budget" and self.strict_pace:
            if interval - blur > self.strict_pace[1] and not self.is_sampled:
                return Outcome(result=result, fault=self._fault_at(self.strict_pace[0].stream))
            interval, blur = self.strict_pace[1], Fraction(0)
        return Outcome(result=result, interval_cycles=interval, blur_cycles=blur)

    def start(self, run: Run) -> list[int]:
        """Return a ticket for each phase of the clocks, or none for a run that cannot be made."""
        if run.nodes is None and self.combinational_loop(list(run.timings.values())):
            return []
        try:
            return [
                self.simulator.start(replace(run, phase=n)) for n in range(self.simulator.phases)
            ]
        except IllegalValues:
            return []

    def finish(self, run: Run, tickets: Sequence[int]) -> Outcome:
        """With several clocks, return the worst of their phases."""
        outcomes = [self.read(run, self.collect(ticket)) for ticket in tickets]
        worst = max(outcomes, key=lambda each: each.interval_cycles or math.inf, default=None)
        if len(outcomes) > 1 and worst and worst.result and worst.interval_cycles:
            latest = max(outcomes, key=lambda each: each.latency_cycles or math.inf)
            result = replace(worst.result, latency_cycles=latest.latency_cycles)
            return replace(worst, result=result, is_exact=all(each.is_exact for each in outcomes))
        return worst or Outcome(result=None)

    def run(self, run: Run) -> Outcome:
        return self.finish(run, self.start(run))

    def settled(self, timings: Sequence[Timing]) -> Outcome:
        """Return an outcome that needs no proof, as that of long frames can be dear.

        Their first laps are enough, if they give a whole number of cycles.
        """
        run = self.full_run(timings)
        if self.pace_cycles >= _LONG_FRAME_CYCLES and not (self.max_cycles or self.strict_pace):
            limits = replace(run.limits, max_laps=_LEAST_LAPS, replay_steps=0)
            outcome = self.run(replace(run, limits=limits))
            interval = outcome.interval_cycles
            if outcome.is_exact or (interval and interval.denominator == 1):
                return outcome
        return self.run(run)

    def verdict(self, outcome: Outcome, target: Target) -> Verdict:
        if outcome.fault:
            return outcome.fault
        if outcome.is_deadlock:
            return "deadlock"
        if outcome.interval_cycles is None:
            return "inconclusive"
        if not outcome.meets(target):
            return "too_slow"
        return (
            "proven" if outcome.is_exact and not (self.is_sampled or self.is_mix) else "simulated"
        )
