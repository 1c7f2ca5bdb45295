"""Adds to a report whether any stalls can hang the design, with the hang and its cure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fifofit.options import Options
from fifofit.report import EdgeDepth, Hang, Report, SettingValue
from fifofit.sizing.advice import plain
from fifofit.sizing.any_stalls import Decision, decide
from fifofit.sizing.choices import Built
from fifofit.sizing.methods import Sizing
from fifofit.sizing.problem import Problem
from fifofit.sizing.ring import find_ring, ring_edges
from fifofit.sizing.settings import Values
from fifofit.sizing.stall_cure import StallCure
from fifofit.sizing.stall_replay import Replay, drains_unstalled
from fifofit.sizing.testbench import Target, Testbench

_DEEPENED = "Some FIFOs are deeper than the target needs, or certain stalls would hang the design."
_HOLDS = "After some frames a node holds words for the next, so the last may not come out whole."
_UNASKED = "Certain stalls at the ports hang the design. The option any_stalls tells which."


def judge_sizing(
    problem: Problem, sizing: Sizing, options: Options
) -> tuple[Sizing, Decision | None]:
    """Return a search's depths, deepened if that is asked and helps, and what was decided."""
    survey = problem.survey
    if not options.any_stalls or options.method != "search" or not survey.best:
        return sizing, None
    survey.bench.meter.monitor.tell("prove", detail="any stalls")
    with problem.variants.testbench(survey.bench, sizing.values) as bench:
        built = problem.built(bench.design, survey.choices, sizing)
        decision = decide(bench, [each.timing for each in built], options)
    cure = StallCure(
        problem=problem, choices=survey.choices, target=survey.reachable, options=options
    )
    if decision.hang and (deeper := cure.find(sizing, decision.hang)):
        changes: dict[str, Any] = {"robustness": None, "warnings": [*sizing.warnings, _DEEPENED]}
        changes |= {"depths": deeper.depths, "values": deeper.values, "outcome": deeper.outcome}
        return replace(sizing, **changes), Decision(answer="proven")
    return sizing, decision


def with_stalls(
    report: Report,
    problem: Problem,
    bench: Testbench,
    built: Sequence[Built],
    values: Values,
    options: Options,
    decision: Decision | None = None,
) -> Report:
    """Unless `any_stalls` was asked for, only a proof is recorded, and a hang is a warning."""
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
            fields |= _cure(problem, built, values, options, decision.hang)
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


def _cure(
    problem: Problem, built: Sequence[Built], values: Values, options: Options, hang: Replay
) -> dict[str, Any]:
    edges = problem.survey.bench.design.edges
    choices = [
        own if edge.is_fixed and own.kept else own.from_built(now)
        for edge, own, now in zip(edges, problem.survey.choices, built, strict=True)
    ]
    start = Sizing(depths=tuple(own.floor for own in choices), values=values)
    cure = StallCure(problem=problem, choices=choices, target=Target(), options=options)
    if not (cured := cure.find(start, hang)) or not cured.outcome:
        return {}
    return {
        "cure": [
            EdgeDepth(source=str(edge.source), target=str(edge.target), depth=depth)
            for edge, before, depth in zip(edges, start.depths, cured.depths, strict=True)
            if depth != before
        ],
        "cure_settings": [
            SettingValue(parameter=name, value=value)
            for name, value in cured.values.items()
            if value != values[name]
        ],
        "cure_interval_cycles": plain(cured.outcome.interval_cycles),
    }
