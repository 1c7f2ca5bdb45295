"""Runs the final depths on the whole design, and writes the report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from fifofit.curves import Curves, Occupancy
from fifofit.options import Options
from fifofit.profiles import Timing
from fifofit.report import Deadlock, EdgeReport, NodeReport, Report, RingEdge, Verdict
from fifofit.resources import Resources, device_cost
from fifofit.runs import Result
from fifofit.sizing import advice
from fifofit.sizing.advice import plain
from fifofit.sizing.bench import Bench, Outcome, Target
from fifofit.sizing.ladder import Built, as_built, chosen_profile
from fifofit.sizing.methods import Choice
from fifofit.sizing.ring import find_ring
from fifofit.sizing.robust import Robustness, try_robustness
from fifofit.sizing.survey import Survey

_TRACED_LAPS = 3


def conclude(
    survey: Survey,
    options: Options,
    method: Literal["search", "phase-shift", "peak", "check"],
    choice: Choice,
    built: Sequence[Built],
) -> Report:
    bench, design = survey.bench, survey.bench.design
    bench.monitor.tell("prove")
    timings = [each.timing for each in built]
    outcome = choice.outcome or bench.run(bench.full_run(timings))
    verdict = bench.verdict(outcome, survey.target)
    trace = _trace(bench, timings, outcome)
    robustness = choice.robustness
    if robustness is None and outcome.interval_cycles:
        robustness = try_robustness(bench, timings, options.seed)
    cure = []
    if verdict in ("deadlock", "too_slow") and survey.best and method != "search":
        goal = survey.target if verdict == "too_slow" else Target()
        cure = advice.find_cure(survey, options, built, goal)
    steps = advice.one_step_less(survey, built) if options.explain else {}
    present = as_built(design, options.model_copy(update={"fifo": None}))
    edges = [
        EdgeReport(
            source=str(edge.source),
            target=str(edge.target),
            width_bits=edge.width_bits,
            words_per_frame=bench.counts.words[index],
            depth=built[index].depth,
            current_depth=edge.current_depth,
            phase_shift_cycles=survey.shift_cycles[index],
            phase_shift_depth=survey.shift_depths[index],
            parts=built[index].parts,
            capacity_words=built[index].timing.capacity_words,
            resources=built[index].resources,
            current_fifos=[fifo.name for fifo in edge.fifos],
            pinned=survey.ladders[index].is_fixed,
            one_step_less=steps.get(index),
        )
        for index, edge in enumerate(design.edges)
    ]
    total_bits = sum(edge.depth * edge.width_bits for edge in edges)
    resources = sum((each.resources for each in built), Resources())
    cost = total_bits if options.objective == "bits" else device_cost(resources)
    interval, bound = outcome.interval_cycles, choice.lower_bound
    caveats = (
        f"{e.name}: {c}" for e, b in zip(design.edges, built, strict=True) for c in b.caveats
    )
    moved = outcome.result.edges if outcome.result else {}
    return Report(
        method=method,
        verdict=verdict,
        interval_cycles=plain(interval),
        best_interval_cycles=plain(survey.best.interval_cycles) if survey.best else None,
        latency_cycles=outcome.latency_cycles,
        total_bits=total_bits,
        edges=edges,
        nodes=_nodes(survey),
        warnings=[
            *survey.warnings,
            *choice.warnings,
            *_run_warnings(survey, timings, outcome, verdict),
            *_robustness_warnings(robustness),
            *caveats,
        ],
        top=design.top,
        fifo=chosen_profile(design, options).name,
        slowest_node=survey.slowest_node,
        best_latency_cycles=survey.best.latency_cycles if survey.best else None,
        target_interval_cycles=plain(survey.target.interval_cycles),
        target_latency_cycles=survey.target.latency_cycles,
        frames_per_second=options.clock_mhz * 1e6 / interval
        if options.clock_mhz and interval
        else None,
        period_cycles=survey.curves.period_cycles,
        frames_run=min(moved[i].moved_words // bench.counts.words[i] for i in bench.live_outputs)
        if moved
        else 0,
        current_total_bits=sum(edge.current_depth * edge.width_bits for edge in edges),
        resources=resources,
        current_resources=sum((each.resources for each in present), Resources()),
        objective=options.objective,
        cost=cost,
        cost_lower_bound=bound,
        cost_gap=None if bound is None else (cost - bound) / cost if cost else 0,
        single_frame_drains=robustness.single_frame_drains if robustness else None,
        survives_stalls=robustness.survives_stalls if robustness else None,
        deadlock=_deadlock(bench, built, trace) if trace and verdict == "deadlock" else None,
        cure=cure,
        frontier=advice.frontier(survey, options) if options.frontier else [],
        curves=_with_occupancy(survey.curves, trace) if trace else survey.curves,
        stats=bench.stats,
    )


def _trace(bench: Bench, timings: Sequence[Timing], outcome: Outcome) -> Result | None:
    """Run again with probes on: to the deadlock, or else for a few frames."""
    if outcome.result is None:
        return None
    run = bench.full_run(timings)
    if not outcome.is_deadlock:
        cycles = (outcome.latency_cycles or 0) + _TRACED_LAPS * int(
            outcome.interval_cycles or bench.pace_cycles
        )
        run = replace(run, limits=replace(run.limits, max_cycles=cycles))
    return bench.collect(bench.simulator.start(replace(run, occupancy=True)))


def _with_occupancy(curves: Curves, trace: Result) -> Curves:
    traced = (
        Occupancy(bucket_cycles=e.bucket_cycles, low_words=e.low_words, high_words=e.high_words)
        for e in trace.edges.values()
    )
    edges = [
        e.model_copy(update={"occupancy": o}) for e, o in zip(curves.edges, traced, strict=True)
    ]
    return curves.model_copy(update={"edges": edges})


def _deadlock(bench: Bench, built: Sequence[Built], trace: Result) -> Deadlock:
    starved = next(index for index in bench.outputs if not trace.edges[index].period_words)
    waits = find_ring(bench.design, trace, starved)
    edges = bench.design.edges
    return Deadlock(
        cycle=1 + max((trace.edges[wait.edge].last_cycle for wait in waits), default=-1),
        ring=[
            RingEdge(
                source=str(edges[wait.edge].source),
                target=str(edges[wait.edge].target),
                state=wait.state,
                depth=built[wait.edge].depth,
            )
            for wait in waits
        ],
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
    survey: Survey, timings: Sequence[Timing], outcome: Outcome, verdict: Verdict
) -> list[str]:
    bench, limit = survey.bench, survey.target.latency_cycles
    if outcome.result is None:
        loop = ", ".join(
            bench.design.edges[edge].name for edge in bench.combinational_loop(timings)
        )
        return [f"These wires close a combinational loop, so one of them needs a FIFO: {loop}."]
    warnings = []
    if survey.best is None:
        warnings.append("Even with roomy FIFOs on every edge, the design does not keep running.")
    if verdict == "too_slow" and limit is not None and (outcome.latency_cycles or 0) > limit:
        warnings.append(
            f"The latency, {outcome.latency_cycles} cycles, is above the {limit} allowed."
        )
    if not outcome.is_exact and not bench.is_sampled and not bench.has_hidden_state:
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
    if not robustness.survives_stalls:
        warnings.append("With these depths, stalls at the top-level ports can hang the design.")
    return warnings
