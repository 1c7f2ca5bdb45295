"""Decides what of a design is sized, and surveys it."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from fifofit.discovery.fifos import Finder, not_named
from fifofit.errors import DesignError
from fifofit.model.assumption import Assumption
from fifofit.model.design import Design, Doubt, Edge, Variant, outside_models
from fifofit.model.options import Span
from fifofit.model.report import UnsizedStorage
from fifofit.model.runs import Engine, Simulator
from fifofit.readers import OpenDesign
from fifofit.readers.depths import Given, by_edge, resolve_depths
from fifofit.readers.frame_size import learn_words, with_learned_words
from fifofit.sizing.choices import EdgeKnob, as_built, chosen_profile, edge_knobs, is_untouchable
from fifofit.sizing.inputs import Aim, FifoRules, RunRules
from fifofit.sizing.knobs import Knob, Values
from fifofit.sizing.meter import Meter
from fifofit.sizing.problem import Problem
from fifofit.sizing.proof.as_built import check_declared, start_cycles_by_kind, with_start_cycles
from fifofit.sizing.settings import Setting
from fifofit.sizing.survey.calls import words_per_call
from fifofit.sizing.survey.endless import endless_words
from fifofit.sizing.survey.roomy import Roomy, is_stuck, roomy_survey
from fifofit.sizing.survey.survey import Recorder, Survey, survey
from fifofit.sizing.testbench import IllegalValues
from fifofit.sizing.variants import Variants


@dataclass(frozen=True, kw_only=True)
class Job:
    opened: OpenDesign
    engine: Engine
    meter: Meter
    finder: Finder
    withdrawn: Doubt = field(default_factory=Doubt)
    # By knob, the depths that sign-off has found to be the least and the greatest safe ones.
    floors: Values = field(default_factory=dict)
    ceilings: Values = field(default_factory=dict)
    by_hand: frozenset[str] = frozenset()  # FIFOs that no patch can change, nor is to add to
    stretched: tuple[str, ...] = ()  # the parameters that ring buffers were given, to be sized


class _Scope(NamedTuple):
    """What is sized."""

    settings: list[Setting]
    fixed: Literal["all", "wires", "none"]  # the edges that are not
    unsized: list[UnsizedStorage]


@contextlib.contextmanager
def open_problem(
    job: Job, given: Given | None = None, recorder: Recorder | None = None
) -> Iterator[Problem | Doubt]:
    """Survey the design, to be sized or, with `given`, to be checked."""
    with contextlib.ExitStack() as stack:
        yield _problem(job, given, recorder, stack)


def _problem(
    job: Job, given: Given | None, recorder: Recorder | None, stack: contextlib.ExitStack
) -> Problem | Doubt:
    options, fitted = job.opened.options, {n: c.profile for n, c in job.opened.counters.items()}
    rules = replace(FifoRules.of(options), fitted=fitted)
    if isinstance(base := _read(job, is_sized=given is None), Doubt):
        return base
    start_cycles = start_cycles_by_kind(base, job.engine)
    if doubt := check_declared(with_start_cycles(base, start_cycles), rules, job.engine):
        return doubt
    settings, fixed, unsized = _scope(job, base, given)
    edge_pins, pins = _pins(job, base, settings) if given is None else ({}, {})
    for each in settings:
        each.limit(job.floors.get(each.parameter), job.ceilings.get(each.parameter))
    left = {each.name for each in unsized}
    stores = job.opened.design.stores
    beside = (
        edge.name
        for edge in base.edges
        if not (edge.fifos or job.by_hand.isdisjoint((edge.source.node, edge.target.node)))
    )
    variants = Variants(
        sources=job.finder.sources,
        engine=job.engine,
        rules=rules,
        as_written=job.withdrawn.as_written,
        base=replace(base, stores=tuple(s for s in stores if (s.path or s.module) in left)),
        start_cycles=start_cycles,
        settings=settings,
        fixed=fixed,
        kept_edges={*job.ceilings, *beside},
    )

    is_unshrunk = given is None and bool(base.idle_buses)

    def surveyed(design: Design, simulator: Simulator) -> Survey:
        held = {i: depth for i, depth in edge_pins.items() if is_untouchable(design.edges[i])}
        knobs, runs = edge_knobs(design, rules, held, job.floors), RunRules.of(options)
        if is_unshrunk:
            knobs = [
                knob if knob.is_fixed or not knob.current else knob.from_built(now)
                for knob, now in zip(knobs, as_built(design, rules), strict=True)
            ]
        aim, period = Aim.of(options), options.period
        return survey(design, simulator, knobs, runs, aim, job.meter, period, recorder)

    try:
        roomy = roomy_survey(variants, surveyed, stack)
    except DesignError as error:
        if error.code == "free-running" and not job.opened.endless_words:
            with job.engine.simulator(base) as simulator:
                job.opened.endless_words = endless_words(base, simulator)
            if job.opened.endless_words:
                return _problem(job, given, recorder, stack)
        if not (doubt := _doubt_of(error, variants, job.withdrawn)):
            raise
        return doubt
    if isinstance(roomy, Doubt):
        return roomy
    problem = Problem(
        survey=roomy.survey,
        variants=variants,
        bench=stack.enter_context(variants.varied(roomy.survey.bench)),
        edges=_with_idle_fifos_kept(roomy, rules),
        settings=[s.knob(roomy.highest[s.parameter], by_device=rules.by_device) for s in settings],
        effort=options.effort,
        unsized=[u.model_copy(update={"name": outside_models(u.name)}) for u in unsized],
    )
    if is_unshrunk:
        problem = _unshrunk(problem, base.idle_buses)
    return _pinned(problem, edge_pins, pins)


def _with_buses_judged(job: Job, design: Design) -> Design:
    """Leave a design its `idle_buses` only if what is written over them can reach a handshake."""
    with contextlib.suppress(DesignError):  # as timing then depends on an untied input
        untied = job.opened.read(Variant(as_written=job.withdrawn.as_written, buses_idle=False))
        untied = replace(design, nodes=untied.nodes, parts=untied.parts, idle_buses=())
        as_read = (*design.nodes, *design.parts)
        if not job.engine.doubt(untied) and all(
            untied.node(name) in as_read for name in job.engine.unsliced_nodes(untied)
        ):
            is_as_good = design.is_generated and job.opened.options.engine == "fast"
            return untied if is_as_good else replace(design, idle_buses=())  # and is sliced already
    return design


def _unshrunk(problem: Problem, buses: Sequence[str]) -> Problem:
    text = (
        f"Registers that are written over {' and '.join(buses)} can change the timing. They were "
        "left as after reset, and so no FIFO is made smaller. Give the writes as `setup`, or "
        f"`setup = []` if there are none. {problem.variants.base.advice}"
    ).strip()
    why = "Registers that were not written may need it, so it keeps its depth."
    assumed = Assumption(kind="registers", subject=", ".join(buses), basis="guessed", text=text)
    settings = [knob.kept(why) for knob in problem.settings]
    return replace(problem, settings=settings, assumptions=[assumed])


def _read(job: Job, *, is_sized: bool) -> Design | Doubt:
    """Return the design as it stands, with the words of its frames."""
    opened = job.opened
    design = opened.read(Variant(as_written=job.withdrawn.as_written))
    if is_sized and design.idle_buses:
        design = _with_buses_judged(job, design)
    if not (design.calls or design.unknown_words) or opened.learned_words is not None:
        return design
    if doubt := job.engine.doubt(design):
        return doubt
    learn = words_per_call if design.calls else learn_words
    with job.engine.simulator(design) as simulator:
        job.meter.monitor.tell("characterise", detail="learning the words of a frame")
        words = learn(design, simulator, opened.options.max_cycles)
    if isinstance(words, Doubt):
        return words
    opened.learned_words = words
    return with_learned_words(design, words)


def _doubt_of(error: DesignError, variants: Variants, withdrawn: Doubt) -> Doubt | None:
    """Return what may be to blame if frames do not pass with room to spare."""
    if is_stuck(error) and (found := [s.parameter for s in variants.settings if not s.is_named]):
        reason = "With the FIFOs that were found made larger, frames no longer pass."
        return Doubt(left_alone=dict.fromkeys(found, reason), cause=error)
    wires = [name for name in _entangled_wires(variants.base) if name not in withdrawn.as_written]
    if not wires or error.code not in ("node-never-answers", "uneven-frames"):
        return None
    warning = (
        "No FIFO is put between the nodes, as frames do not pass with large ones there. A flag "
        "may have a meaning while valid is low, or a signal overtake the words."
    )
    return Doubt(as_written=tuple(wires), warnings=(warning,), cause=error)


def _entangled_wires(design: Design) -> list[str]:
    """Return the wires between nodes, if more than whole words may pass between those."""
    wires = [e for e in design.edges if e.source.node and e.target.node and not e.fifos]
    widths = (
        [f.width_bits for f in design.stream(e.target).fields if f.kind == "data"] for e in wires
    )
    has_flags = any(min(each, default=0) == 1 < max(each) for each in widths)
    has_signals = any(each.node and not each.tap for node in design.nodes for each in node.signals)
    is_generated = design.calls or any(edge.variable for edge in design.edges)
    return [
        e.name for e in wires if (has_flags or has_signals) and not (is_generated or e.as_written)
    ]


def _scope(job: Job, base: Design, given: Given | None) -> _Scope:
    """Without names from the user, that is every edge and every FIFO that is found."""
    options, finder, stores = job.opened.options, job.finder, job.opened.design.stores
    least = max(chosen_profile(base, FifoRules.of(options)).min_depth, options.min_depth or 0)
    spans = options.vary or {
        fifo.setting: Span(min=options.min_depth if fifo.is_declared else least * fifo.depth_scale)
        for edge in base.edges
        for fifo in edge.fifos
        if fifo.setting and settings_of(edge)
    }
    fixed: Literal["all", "wires", "none"] = "none" if options.insert else "wires"
    found = None if options.vary else finder.discover(stores, job.withdrawn.left_alone)
    covered = finder.covers(found, given.values) if found and given else set()
    if given and (named := given.values.keys() - spans.keys() - covered):
        found = None
        spans = spans | {name: Span() for name in given.values if name in named | covered}
        depths = resolve_depths(base, given.edges) or []
        inserts = any(n and not e.fifos for e, n in zip(base.edges, depths, strict=True))
        fixed = fixed if inserts else "all"
    settings = [finder.named(name, span, stores) for name, span in spans.items()]
    settings += finder.settings(found, options.min_depth) if found else []
    settings += [
        Setting(name, Span(min=2), finder.sources.storage, is_named=False)
        for name in job.stretched
        if name not in job.withdrawn.left_alone
    ]
    unsized = found.unsized if found else not_named(stores, settings)
    return _Scope(settings, "all" if options.vary else fixed, unsized)


def _pins(job: Job, base: Design, settings: list[Setting]) -> tuple[dict[int, int], Values]:
    """Return the pins of edges, and of settings. A parameter that is pinned becomes one."""
    edges, values = dict[int, int](), Values()
    for name, depth in job.opened.options.pin.items():
        if own := [s for s in settings if name in (s.parameter, s.found and s.found.instance)]:
            values[own[0].parameter] = depth
            continue
        try:
            edges |= by_edge(base, {name: depth}, "pin")
        except DesignError as no_edge:
            owners = (s for s in settings if name in s.owners(s.current))
            try:
                setting = next(owners, None) or job.finder.named(name, Span(), ())
            except DesignError:
                raise no_edge from None
            settings += [setting] * (setting not in settings)
            values[setting.parameter] = depth
    return edges, values_for(base, edges) | values


def _pinned(problem: Problem, edge_pins: Mapping[int, int], values: Values) -> Problem:
    """The survey is without the pins, so that a pin which is too small can be told as such."""
    design, rules = problem.bench.design, problem.variants.rules
    edges, settings, unpinned = list(problem.edges), list(problem.settings), dict[int, Knob]()
    for index, pinned in enumerate(edge_knobs(design, rules, edge_pins, {}) if edge_pins else ()):
        if index in edge_pins and not design.edges[index].as_written:
            unpinned[index] = edges[index]
            edges[index] = replace(pinned, room_words=edges[index].room_words)
    for index, knob in enumerate(problem.settings):
        if (value := values.get(knob.name)) is not None:
            if refusal := knob.setting.refusal(depth := knob.setting.value(value)):
                raise IllegalValues({knob.name: value}, refusal)
            unpinned[len(edges) + index] = knob
            settings[index] = replace(knob, spans=[(depth, depth)])
    return replace(problem, edges=edges, settings=settings, unpinned=unpinned)


def _with_idle_fifos_kept(roomy: Roomy, rules: FifoRules) -> list[EdgeKnob]:
    """What no word of this traffic reaches may be needed by another."""
    bench = roomy.survey.bench
    edges = zip(
        roomy.survey.choices, bench.counts.words, as_built(bench.design, rules), strict=True
    )
    return [
        knob
        if words or knob.is_fixed or not knob.current or bench.design.is_generated
        else replace(knob, spans=[(present.depth,) * 2], kept=present)
        for knob, words, present in edges
    ]


def settings_of(edge: Edge) -> list[str]:
    """Return the parameters through which an edge that runs as written is sized."""
    if not edge.as_written or edge.is_control:
        return []
    return [fifo.setting for fifo in edge.fifos if fifo.setting]


def values_for(design: Design, depths: Mapping[int, int]) -> Values:
    """Return the values that give other depths to edges that run as written."""
    changed = ((design.edges[i], n) for i, n in depths.items())
    return {
        names[0]: depth * edge.fifos[0].depth_scale
        for edge, depth in changed
        if len(names := settings_of(edge)) == len(edge.fifos) == 1
    }
