"""Runs the final depths on the whole design, for the verdict and all that goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fifofit.model.profiles import Timing
from fifofit.model.report import (
    Deadlock,
    Headroom,
    Verdict,
    Violation,
)
from fifofit.model.runs import Result
from fifofit.sizing.choices import Built
from fifofit.sizing.outcome import Outcome
from fifofit.sizing.proof import strict
from fifofit.sizing.proof.ring import find_ring, ring_edges
from fifofit.sizing.proof.robust import Robustness, drains_if_later, try_robustness
from fifofit.sizing.search.methods import Sizing
from fifofit.sizing.survey import diagnosis
from fifofit.sizing.survey.survey import Survey
from fifofit.sizing.testbench import Testbench

STARVED = "Other ports keep moving words, but these are starved for ever"
_NOTHING_TO_SIZE = (
    "The ports meet the top's own logic, where no FIFO can be put. To size FIFOs there, "
    "instantiate it in a top that passes its streams through."
)
_TRACED_LAPS = 3


@dataclass(frozen=True, kw_only=True)
class FinalRun:
    outcome: Outcome
    verdict: Verdict
    trace: Result | None
    robustness: Robustness | None
    violation: Violation | None
    headroom: list[Headroom]
    deadlock: Deadlock | None
    warnings: list[str]  # with those of the survey and the sizing


def final_run(survey: Survey, bench: Testbench, sizing: Sizing, built: Sequence[Built]) -> FinalRun:
    bench.tell_proof(0, None, "")
    timings = [each.timing for each in built]
    known = None if bench.design.has_domains else sizing.outcome  # a trial sees only one phase
    outcome = known or bench.run(bench.full_run(timings))
    trace = _trace(bench, timings, outcome)
    robustness = sizing.robustness
    if robustness is None and outcome.interval_cycles:
        robustness = try_robustness(bench, timings)
    if robustness and robustness.loses_words and not bench.is_sampled:
        outcome = Outcome(result=robustness.loses_words, fault="overflow", loses_words=True)
    violation, said = (
        strict.violation(survey, bench, timings, outcome) if outcome.fault else (None, "")
    )
    holds_words = robustness is not None and robustness.node_holds_words
    loses_first_words = holds_words and drains_if_later(bench, timings)
    # A source that can wait may be held in reset too, so what it loses then is only a warning.
    if loses_first_words and not violation and (port := _strict_input(bench)):
        outcome = Outcome(result=outcome.result, fault="overflow", loses_words=True)
        violation = Violation(place=port, cycle=None)
    verdict = bench.verdict(outcome, survey.target)
    has_headroom = verdict in ("proven", "simulated") and bench.strict_pace
    return FinalRun(
        outcome=outcome,
        verdict=verdict,
        trace=trace,
        robustness=robustness,
        violation=violation,
        headroom=strict.headroom(bench, timings) if has_headroom else [],
        deadlock=_deadlock(bench, built, trace) if trace and verdict == "deadlock" else None,
        warnings=[
            *filter(None, [said]),
            *survey.warnings,
            *sizing.warnings,
            *[_NOTHING_TO_SIZE]
            * bool(violation and _is_all_glue(bench) and not bench.design.values),
            *_run_warnings(survey, bench, timings, outcome, verdict),
            *_robustness_warnings(robustness, loses_first_words=loses_first_words),
        ],
    )


def _is_all_glue(bench: Testbench) -> bool:
    return all(node.is_glue for node in bench.design.nodes)


def _strict_input(bench: Testbench) -> str | None:
    strict_ports = (end.stream for end, each in bench.boundaries.items() if each.is_strict)
    return next(filter(bench.design.is_input, strict_ports), None)


def _trace(bench: Testbench, timings: Sequence[Timing], outcome: Outcome) -> Result | None:
    """Run again with probes on: to the deadlock, or else for a few frames."""
    if outcome.result is None:
        return None
    run = bench.full_run(timings)
    if not outcome.is_deadlock and not outcome.result.missed_port:
        cycles = (outcome.latency_cycles or 0) + _TRACED_LAPS * int(
            outcome.interval_cycles or bench.pace_cycles
        )
        run = replace(run, limits=replace(run.limits, max_cycles=cycles))
    return bench.collect(bench.simulator.start(replace(run, traced=True)))


def _deadlock(bench: Testbench, built: Sequence[Built], trace: Result) -> Deadlock:
    starved = next(index for index in bench.ports if not trace.edges[index].period_words)
    waits = find_ring(bench.design, trace, starved)
    return Deadlock(
        cycle=1 + max((trace.edges[wait.edge].last_cycle for wait in waits), default=-1),
        ring=ring_edges(bench.design, built, waits),
    )


def _run_warnings(
    survey: Survey, bench: Testbench, timings: Sequence[Timing], outcome: Outcome, verdict: Verdict
) -> list[str]:
    limit = survey.target.latency_cycles
    if outcome.result is None:
        loop = ", ".join(
            bench.design.edges[edge].name for edge in bench.combinational_loop(timings)
        )
        return [f"These wires close a combinational loop, so one of them needs a FIFO: {loop}."]
    if outcome.fault:
        return []
    if outcome.result.stop == "stopped":
        error = diagnosis.stopped(bench.design, outcome.result)
        return [f"{error.place}: {error.cause}"]
    warnings = []
    edges, states = bench.design.edges, outcome.result.edges
    if outcome.is_deadlock and any(states[index].period_words for index in bench.ports):
        still = (edges[index] for index in bench.ports if not states[index].period_words)
        names = ", ".join(str(e.target if e.target.node is None else e.source) for e in still)
        warnings.append(
            f"{STARVED}: {names}. An arbiter with priorities does that to inputs that never rest, "
            "so give them their `pace`."
        )
    elif survey.is_cut_short:
        return []  # the survey has said so
    elif survey.best is None:
        warnings.append("Even with roomy FIFOs on every edge, the design does not keep running.")
    if verdict == "too_slow" and limit is not None and (outcome.latency_cycles or 0) > limit:
        warnings.append(
            f"The latency, {outcome.latency_cycles} cycles, is above the {limit} allowed."
        )
    if not (outcome.is_exact or bench.is_sampled or bench.has_hidden_state or bench.is_mix):
        cause = "A free-running counter has"
        if (common := bench.simulator.common_cycles) > 1:
            cause = f"Clocks that are in phase only every {common:,} cycles have"
        warnings.append(
            f"The state did not recur within {outcome.result.cycles} cycles, so nothing is proven. "
            f"{cause} that effect; otherwise a higher `max_cycles` may help."
        )
    return warnings


def _robustness_warnings(robustness: Robustness | None, *, loses_first_words: bool) -> list[str]:
    if robustness is None:
        return []
    warnings = []
    if loses_first_words:
        warnings.append(
            "The words that come just after reset are taken and lost, as the design stays in reset "
            "for longer. If the inputs start later, give their pace a start_cycle."
        )
    elif robustness.node_holds_words:
        warnings.append("A single frame does not come out whole: a node holds words for the next.")
    elif not robustness.single_frame_drains:
        warnings.append("With these depths, a single frame does not come out whole.")
    if robustness.survives_stalls is False and robustness.takes_all:
        warnings.append(
            "With these depths, stalls at the top-level ports make the design drop words, or keep "
            "them: it takes every word, and gives too few."
        )
    elif robustness.survives_stalls is False:
        warnings.append("With these depths, stalls at the top-level ports can hang the design.")
    return warnings
