"""Adds to a report whether any stalls can hang the design, with the hang and its cure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fifofit.model.options import Options
from fifofit.model.report import Hang, Report
from fifofit.sizing.choices import Built
from fifofit.sizing.explain.advice import cure_fields
from fifofit.sizing.knobs import timings_of
from fifofit.sizing.outcome import Target
from fifofit.sizing.problem import Problem, Realised
from fifofit.sizing.proof.any_stalls import Decision, decide
from fifofit.sizing.proof.ring import find_ring, ring_edges
from fifofit.sizing.proof.stall_cure import StallCure
from fifofit.sizing.proof.stall_replay import Replay, drains_unstalled
from fifofit.sizing.search.methods import Sizing
from fifofit.sizing.testbench import Testbench

_DEEPENED = "Some FIFOs are deeper than the target needs, or certain stalls would hang the design."
_HOLDS = "After some frames a node holds words for the next, so the last may not come out whole."
_UNASKED = "Certain stalls at the ports hang the design. The option any_stalls tells which."


def judge_sizing(
    problem: Problem, sizing: Sizing, options: Options
) -> tuple[Sizing, Decision | None]:
    """Return a search's depths, deepened if that is asked and helps, and what was decided."""
    survey = problem.survey
    if not options.any_stalls or options.method != "search" or not survey.best or sizing.keeps:
        return sizing, None
    survey.bench.meter.monitor.tell("prove", detail="exploring all stalls")
    bench = problem.bench.exact or problem.bench
    decision = decide(bench, timings_of(problem.knobs, sizing.depths), options)
    cure = StallCure(bench=bench, knobs=problem.knobs, target=survey.reachable, options=options)
    if decision.hang and (deeper := cure.find(sizing.depths, decision.hang)):
        warnings = [*sizing.warnings, _DEEPENED]
        deeper = replace(deeper, lower_bound=sizing.lower_bound, warnings=warnings)
        return deeper, Decision(answer="proven")
    return sizing, decision


def with_stalls(
    report: Report, realised: Realised, options: Options, decision: Decision | None = None
) -> Report:
    """Unless `any_stalls` was asked for, only a proof is recorded, and a hang is a warning."""
    problem, bench, built = realised.problem, realised.bench, realised.built
    if not options.any_stalls and (options.any_stalls is False or report.verdict != "proven"):
        return report
    if report.deadlock:
        hang = Hang(cycle=report.deadlock.cycle, ring=report.deadlock.ring, stalls={})
        return report.model_copy(update={"any_stalls": "refuted", "hang": hang})
    decision = decision or decide(bench, [each.timing for each in built], options)
    if not options.any_stalls and decision.answer != "proven":
        is_news = decision.hang and report.survives_stalls and report.single_frame_drains
        return report.model_copy(update={"warnings": report.warnings + [_UNASKED] * bool(is_news)})
    fields: dict[str, Any] = {"any_stalls": decision.answer, "obstacles": list(decision.obstacles)}
    if decision.answer == "proven" and report.single_frame_drains and not drains_unstalled(bench):
        fields["warnings"] = [*report.warnings, _HOLDS]
    if decision.hang:
        fields["hang"] = _hang(bench, built, decision.hang)
        if report.met and problem.survey.best:
            fields |= _cure(realised, options, decision.hang)
    return report.model_copy(update=fields)


def _hang(bench: Testbench, built: Sequence[Built], hang: Replay) -> Hang:
    waits = find_ring(bench.design, hang.result, hang.starved)
    still = (edge.last_cycle for edge in hang.result.edges.values() if not edge.period_words)
    return Hang(
        cycle=1 + max(still, default=-1),
        ring=ring_edges(bench.design, built, waits),
        stalls={
            port: [(start, end - start) for start, end in zip(each[::2], each[1::2], strict=True)]
            for port, each in sorted(hang.stalls.pauses.items())
            if each
        },
        frames=hang.stalls.frames,
        missing_words=hang.missing_words,
    )


def _cure(realised: Realised, options: Options, hang: Replay) -> dict[str, Any]:
    knobs = realised.growing
    cure = StallCure(bench=realised.problem.bench, knobs=knobs, target=Target(), options=options)
    cured = cure.find(tuple(each.floor for each in knobs), hang)
    return cure_fields(realised, cured) if cured else {}
