"""Writes the report of the final depths and values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from fifofit.model.curves import Activity, Curves, Occupancy
from fifofit.model.options import Options
from fifofit.model.report import Consequence, EdgeReport, FifoReport, NodeReport, Report
from fifofit.model.runs import Result
from fifofit.sizing.choices import as_built, chosen_profile
from fifofit.sizing.explain import advice
from fifofit.sizing.explain.advice import plain
from fifofit.sizing.explain.setting_reports import setting_reports
from fifofit.sizing.explain.totals import totals
from fifofit.sizing.outcome import Target
from fifofit.sizing.ports import assumed_traffic, port_mhz
from fifofit.sizing.problem import Realised
from fifofit.sizing.proof.as_built import measured_capacity
from fifofit.sizing.proof.final_run import final_run
from fifofit.sizing.search.methods import Sizing
from fifofit.sizing.survey.survey import Survey
from fifofit.sizing.testbench import Testbench

_FEW_EDGES = 16  # each of which is explained unasked, beside a port that cannot wait


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a report is to hold besides."""

    explain: bool = False
    frontier: bool = False
    cure: bool = True

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(explain=options.explain, frontier=options.frontier)


def conclude(
    realised: Realised,
    method: Literal["search", "phase-shift", "peak", "check"],
    sizing: Sizing,
    fifos: Sequence[FifoReport],
    extras: Extras,
    known_steps: Mapping[int, Consequence] | None = None,  # by knob
) -> Report:
    problem, bench, built, design = (
        realised.problem,
        realised.bench,
        realised.built,
        realised.design,
    )
    survey, variants, values = problem.survey, problem.variants, problem.values(realised.depths)
    base, rules = variants.base, variants.rules
    final = final_run(survey, bench, sizing, built)
    outcome, verdict, robustness = final.outcome, final.verdict, final.robustness
    is_met = verdict in ("proven", "simulated")
    cure = {}
    if (
        not is_met
        and verdict != "inconclusive"
        and survey.best
        and method != "search"
        and extras.cure
    ):
        cure = advice.find_cure(realised, survey.target if verdict == "too_slow" else Target())
    was_sized = method != "check" and not sizing.keeps and outcome.meets(survey.reachable)
    edges, settings = range(len(built)), range(len(built), len(problem.knobs))
    steps = dict(known_steps or {}) if was_sized else {}
    is_told = extras.explain or bool(was_sized and bench.strict_pace and len(built) <= _FEW_EDGES)
    asked = [*edges] * is_told + [index for index in settings if was_sized and index not in steps]
    steps |= advice.one_step_less(realised, asked)
    garbled = (
        f"With {knob.name} = {values[knob.name]}, that FIFO was not seen to give out the words "
        "that it takes. Many work only at powers of two."
        for knob, depth in zip(problem.settings, realised.depths[len(built) :], strict=True)
        if not knob.confirm(depth)
    )
    total = totals(design, built, variants.settings, values)
    as_it_is = as_built(base, replace(rules, family=None))
    present = totals(base, as_it_is, variants.settings, variants.current)
    cost = total.cost(by_device=rules.by_device)
    sized = sum(knob.cost(depth) for knob, depth in zip(problem.knobs, sizing.depths, strict=True))
    # What is only kept out of caution was not shown to be needed.
    sized += sum(k.cost(k.floor) - k.cost(k.unkept.floor) for k in problem.settings if k.unkept)
    bound = None if sizing.lower_bound is None else max(sizing.lower_bound + cost - sized, 0)
    costs_more = was_sized and cost > present.cost(by_device=rules.by_device)
    interval, latency = outcome.interval_cycles, outcome.latency_cycles
    best_latency = survey.best.latency_cycles if survey.best else None
    mhz = port_mhz(design, bench.simulator, design.counted_port)
    caveats = (
        f"{edge.name}: {caveat}"
        for edge, chain in zip(design.edges, built, strict=True)
        for caveat in chain.caveats
        if not edge.as_written
    )
    rows = list(setting_reports(realised, steps, was_sized=was_sized))
    listed = {fifo.name for fifo in fifos}
    others = dict.fromkeys(name for each in rows for name in each.fifos if name not in listed)
    fifos = [
        *fifos,
        *(FifoReport(name=n, simulated_as="rtl") for n in others if not base.has_models),
    ]
    moved = outcome.result.edges if outcome.result else {}
    return Report(
        method=method,
        verdict=verdict,
        interval_cycles=plain(interval),
        best_interval_cycles=plain(survey.best.interval_cycles) if survey.best else None,
        latency_cycles=latency,
        total_bits=total.bits,
        edges=_edges(realised, steps),
        nodes=_nodes(survey),
        warnings=[
            *final.warnings,
            *caveats,
            *garbled,
        ],
        assumptions=[*assumed_traffic(design), *design.assumptions, *problem.assumptions],
        settings=rows,
        as_it_is=advice.as_it_is(problem) if costs_more else None,
        fifos=fifos,
        unsized=list(problem.unsized),
        top=design.top,
        fifo=chosen_profile(design, rules).name,
        slowest_node=survey.slowest_node,
        best_latency_cycles=best_latency and min(best_latency, latency or best_latency),
        target_interval_cycles=plain(survey.target.interval_cycles),
        target_latency_cycles=survey.target.latency_cycles,
        frames_per_second=mhz * 1e6 / interval if mhz and interval else None,
        interval_ns=1e3 * interval / mhz if mhz and interval else None,
        latency_ns=1e3 * latency / mhz if mhz and latency else None,
        port_clocks=dict(bench.simulator.port_clocks),
        violation=final.violation,
        headroom=final.headroom,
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
        deadlock=final.deadlock,
        **cure,
        frontier=advice.frontier(problem) if extras.frontier else [],
        curves=_with_trace(bench, survey.curves, final.trace) if final.trace else survey.curves,
        stats=bench.meter.stats,
    )


def _edges(realised: Realised, steps: Mapping[int, Consequence]) -> list[EdgeReport]:
    problem, bench, built, design = (
        realised.problem,
        realised.bench,
        realised.built,
        realised.design,
    )
    survey, variants = problem.survey, problem.variants
    free = {knob.name for knob in problem.settings if not knob.is_fixed}
    capacities = {
        index: measured_capacity(design, edge, variants.engine)
        for index, edge in enumerate(design.edges)
        if edge.hops
    }
    return [
        EdgeReport(
            source=str(edge.source),
            target=str(edge.target),
            width_bits=edge.width_bits,
            words_per_frame=bench.counts.words[index],
            depth=built[index].depth,
            current_depth=variants.base.edges[index].current_depth,
            phase_shift_cycles=survey.shift_cycles[index],
            phase_shift_depth=survey.shift_depths[index],
            parts=built[index].parts,
            capacity_words=capacities.get(index) or built[index].timing.capacity_words,
            resources=built[index].resources,
            current_fifos=[fifo.name for fifo in edge.fifos],
            pinned=problem.edges[index].is_fixed and not any(f.setting in free for f in edge.fifos),
            variable=edge.variable,
            plumbing=edge.is_control,
            one_step_less=steps.get(index),
        )
        for index, edge in enumerate(design.edges)
    ]


def _with_trace(bench: Testbench, curves: Curves, trace: Result) -> Curves:
    traced = (
        Occupancy.model_construct(**{name: getattr(edge, name) for name in Occupancy.model_fields})
        for edge in trace.edges.values()
    )
    edges = [
        e.model_copy(update={"occupancy": o}) for e, o in zip(curves.edges, traced, strict=True)
    ]
    timeline = [Activity(node=n.name, **trace.activity[n.name]) for n in bench.design.nodes]
    return curves.model_copy(update={"edges": edges, "timeline": timeline})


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
