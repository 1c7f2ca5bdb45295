"""Runs the final depths on the whole design, and writes the report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from fifofit.curves import Activity, Curves, Occupancy
from fifofit.options import Options
from fifofit.profiles import Timing
from fifofit.report import (
    Deadlock,
    EdgeDepth,
    EdgeReport,
    FifoReport,
    NodeReport,
    Report,
    SettingValue,
    Verdict,
)
from fifofit.runs import Result
from fifofit.sizing import advice, diagnosis, strict
from fifofit.sizing.advice import plain
from fifofit.sizing.as_built import check_fifos, measured_capacity
from fifofit.sizing.choices import Built, as_built, chosen_profile
from fifofit.sizing.methods import Sizing
from fifofit.sizing.ports import port_mhz
from fifofit.sizing.problem import Problem
from fifofit.sizing.ring import find_ring, ring_edges
from fifofit.sizing.robust import Robustness, try_robustness
from fifofit.sizing.safeguards import require_same_words
from fifofit.sizing.setting_reports import setting_reports
from fifofit.sizing.survey import Survey
from fifofit.sizing.testbench import Outcome, Target, Testbench
from fifofit.sizing.totals import totals

_TRACED_LAPS = 3


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a report is to hold besides."""

    explain: bool
    frontier: bool

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(explain=options.explain, frontier=options.frontier)


def conclude(
    problem: Problem,
    bench: Testbench,
    method: Literal["search", "phase-shift", "peak", "check"],
    sizing: Sizing,
    built: Sequence[Built],
    extras: Extras,
) -> Report:
    """`bench` is of the design at the sizing's values. Raises NeedsRtl."""
    survey, variants, design = problem.survey, problem.variants, bench.design
    base, rules, values = variants.base, variants.rules, sizing.values
    fifos = check_fifos(design, built, rules, variants.engine)
    bench.tell_proof(0, None, "")
    timings = [each.timing for each in built]
    known = None if design.has_domains else sizing.outcome  # a trial sees only one phase
    outcome = known or bench.run(bench.full_run(timings))
    trace = _trace(bench, timings, outcome)
    robustness = sizing.robustness
    if robustness is None and outcome.interval_cycles:
        robustness = try_robustness(bench, timings)
    if robustness and robustness.loses_words and not bench.is_sampled:
        outcome = Outcome(result=robustness.loses_words, fault="overflow", loses_words=True)
    verdict = bench.verdict(outcome, survey.target)
    violation, said = (
        strict.violation(survey, bench, timings, outcome) if outcome.fault else (None, "")
    )
    is_met = verdict in ("proven", "simulated")
    cure, cure_settings, cure_interval = list[EdgeDepth](), list[SettingValue](), None
    if not is_met and verdict != "inconclusive" and survey.best and method != "search":
        goal = survey.target if verdict == "too_slow" else Target()
        cure, cure_settings, cure_interval = advice.find_cure(problem, built, values, goal)
    steps = (
        advice.one_step_less(bench, survey.choices, built, survey.target) if extras.explain else {}
    )
    was_sized = method != "check" and outcome.meets(survey.reachable)
    search = problem.search(survey.choices, sizing, survey.reachable)
    require_same_words(search, values, problem.roomy)
    garbled = (
        f"With {each.parameter} = {values[each.parameter]}, that FIFO was not seen to give out the "
        "words that it takes. Many work only at powers of two."
        for each in variants.settings
        if not each.confirm(values[each.parameter])
    )
    capacities = {
        index: measured_capacity(design, edge, variants.engine)
        for index, edge in enumerate(design.edges)
        if edge.hops
    }
    edges = [
        EdgeReport(
            source=str(edge.source),
            target=str(edge.target),
            width_bits=edge.width_bits,
            words_per_frame=bench.counts.words[index],
            depth=built[index].depth,
            current_depth=base.edges[index].current_depth,
            phase_shift_cycles=survey.shift_cycles[index],
            phase_shift_depth=survey.shift_depths[index],
            parts=built[index].parts,
            capacity_words=capacities.get(index) or built[index].timing.capacity_words,
            resources=built[index].resources,
            current_fifos=[fifo.name for fifo in edge.fifos],
            pinned=survey.choices[index].is_fixed
            and not any(fifo.setting in values for fifo in edge.fifos),
            variable=edge.variable,
            plumbing=edge.is_control,
            one_step_less=steps.get(index),
        )
        for index, edge in enumerate(design.edges)
    ]
    total = totals(design, built, variants.settings, values)
    as_it_is = as_built(base, replace(rules, family=None))
    present = totals(base, as_it_is, variants.settings, variants.current)
    cost, bound = total.cost(by_device=rules.by_device), sizing.lower_bound
    if values:
        # Edges were bounded with the settings large, and settings with the edges as they are.
        slack = None if sizing.values_bound is None else search.cost(values) - sizing.values_bound
        is_alone = all(
            each.is_fixed or not depth
            for each, depth in zip(survey.choices, sizing.depths, strict=True)
        )
        bound = max(cost - slack, 0) if slack is not None and is_alone else None
    interval, latency = outcome.interval_cycles, outcome.latency_cycles
    mhz = port_mhz(design, bench.simulator, design.counted_port)
    caveats = (
        f"{edge.name}: {caveat}"
        for edge, chain in zip(design.edges, built, strict=True)
        for caveat in chain.caveats
        if not edge.as_written
    )
    settings = setting_reports(search, values, was_sized=was_sized)
    listed = {fifo.name for fifo in fifos}
    others = dict.fromkeys(name for each in settings for name in each.fifos if name not in listed)
    fifos += [FifoReport(name=name, simulated_as="rtl") for name in others if not base.has_models]
    moved = outcome.result.edges if outcome.result else {}
    return Report(
        method=method,
        verdict=verdict,
        interval_cycles=plain(interval),
        best_interval_cycles=plain(survey.best.interval_cycles) if survey.best else None,
        latency_cycles=latency,
        total_bits=total.bits,
        edges=edges,
        nodes=_nodes(survey),
        warnings=[
            *filter(None, [said]),
            *survey.warnings,
            *sizing.warnings,
            *_run_warnings(survey, bench, timings, outcome, verdict),
            *_robustness_warnings(robustness),
            *caveats,
            *garbled,
        ],
        settings=settings,
        fifos=fifos,
        unsized=list(problem.unsized),
        top=design.top,
        fifo=chosen_profile(design, rules).name,
        slowest_node=survey.slowest_node,
        best_latency_cycles=survey.best.latency_cycles if survey.best else None,
        target_interval_cycles=plain(survey.target.interval_cycles),
        target_latency_cycles=survey.target.latency_cycles,
        frames_per_second=mhz * 1e6 / interval if mhz and interval else None,
        interval_ns=1e3 * interval / mhz if mhz and interval else None,
        latency_ns=1e3 * latency / mhz if mhz and latency else None,
        port_clocks=dict(bench.simulator.port_clocks),
        violation=violation,
        headroom=strict.headroom(bench, timings) if is_met and bench.strict_pace else [],
        period_cycles=survey.curves.period_cycles,
        frames_run=min(moved[i].moved_words // bench.counts.words[i] for i in bench.live_outputs)
        if moved
        else 0,
        current_total_bits=present.bits,
        resources=total.resources,
        current_resources=present.resources,
        objective="device" if rules.by_device else "bits",
        cost=cost,
        cost_lower_bound=bound,
        cost_gap=None if bound is None else (cost - bound) / cost if cost else 0,
        single_frame_drains=robustness.single_frame_drains if robustness else None,
        survives_stalls=robustness.survives_stalls if robustness else None,
        deadlock=_deadlock(bench, built, trace) if trace and verdict == "deadlock" else None,
        cure=cure,
        cure_settings=cure_settings,
        cure_interval_cycles=cure_interval,
        frontier=advice.frontier(problem) if extras.frontier else [],
        curves=_with_trace(bench, survey.curves, trace) if trace else survey.curves,
        stats=bench.meter.stats,
    )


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


def _with_trace(bench: Testbench, curves: Curves, trace: Result) -> Curves:
    traced = (
        Occupancy(bucket_cycles=e.bucket_cycles, low_words=e.low_words, high_words=e.high_words)
        for e in trace.edges.values()
    )
    edges = [
        e.model_copy(update={"occupancy": o}) for e, o in zip(curves.edges, traced, strict=True)
    ]
    timeline = [Activity(node=n.name, **trace.activity[n.name]) for n in bench.design.nodes]
    return curves.model_copy(update={"edges": edges, "timeline": timeline})


def _deadlock(bench: Testbench, built: Sequence[Built], trace: Result) -> Deadlock:
    starved = next(index for index in bench.ports if not trace.edges[index].period_words)
    waits = find_ring(bench.design, trace, starved)
    return Deadlock(
        cycle=1 + max((trace.edges[wait.edge].last_cycle for wait in waits), default=-1),
        ring=ring_edges(bench.design, built, waits),
    )


def _nodes(survey: Survey) -> list[NodeReport]:
    facts = survey.bench.simulator.facts
    return [
        NodeReport(
            name=node.name,
            interval_cycles=plain(survey.characters[node.name].interval_cycles) or 0,
            data_dependent=facts[node.name].data_dependent,
            module=node.module,
            sliced=facts[node.name].sliced,
        )
        for node in survey.bench.design.nodes
    ]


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
        warnings.append(f"Other ports keep moving words, but these are starved for ever: {names}.")
    elif survey.best is None:
        warnings.append("Even with roomy FIFOs on every edge, the design does not keep running.")
    if verdict == "too_slow" and limit is not None and (outcome.latency_cycles or 0) > limit:
        warnings.append(
            f"The latency, {outcome.latency_cycles} cycles, is above the {limit} allowed."
        )
    if not (outcome.is_exact or bench.is_sampled or bench.has_hidden_state or bench.is_mix):
        warnings.append(
            f"The state did not recur within {outcome.result.cycles} cycles, so nothing is proven. "
            "A free-running counter has that effect; otherwise a higher `max_cycles` may help."
        )
    return warnings


def _robustness_warnings(robustness: Robustness | None) -> list[str]:
    if robustness is None:
        return []
    warnings = []
    if robustness.node_holds_words:
        warnings.append("A single frame does not come out whole: a node holds words for the next.")
    elif not robustness.single_frame_drains:
        warnings.append("With these depths, a single frame does not come out whole.")
    if robustness.survives_stalls is False:
        warnings.append("With these depths, stalls at the top-level ports can hang the design.")
    return warnings
