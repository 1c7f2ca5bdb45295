"""Sizes found FIFOs as known ones are sized, in a second reading that has them on edges.

That reading gives them curves, and makes a trial of another depth as cheap as an edge's. It only
guides: the verdict is that of the design as it was first read, with each FIFO's own RTL.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from fifofit.errors import DesignError
from fifofit.model.design import Design, Variant
from fifofit.model.options import MAX_DEPTH, Options
from fifofit.model.profiles import Counter
from fifofit.model.report import Consequence, Report
from fifofit.readers.opening import with_counters
from fifofit.sizing.choices import EdgeKnob, edge_knobs
from fifofit.sizing.explain import advice
from fifofit.sizing.explain.conclude import Extras, conclude
from fifofit.sizing.explain.reasons import with_reasons
from fifofit.sizing.inputs import Aim, RunRules
from fifofit.sizing.knobs import Depths, Knob, at_least, timings_of
from fifofit.sizing.problem import Problem
from fifofit.sizing.proof.robust import try_robustness
from fifofit.sizing.search.counters import counters_of, value_for
from fifofit.sizing.search.methods import Sizing, with_what_pays
from fifofit.sizing.settings import SettingKnob
from fifofit.sizing.survey.survey import survey
from fifofit.sizing.variants import Sources

_MOST_READINGS = 4
_OF_A_STEP = ("strict", "latency")  # the reasons of an edge that tell what one step less does


@dataclass(frozen=True)
class Guide:
    problem: Problem
    places: Mapping[int, int]  # of the design's knobs, among the guide's
    counters: Mapping[int, SettingKnob]  # the design's knobs that are edges here
    is_whole: bool  # it has every choice that the design has

    def with_settings_of(self, real: Problem) -> "Guide":
        own = {knob.name: knob for knob in real.settings}
        settings = [own[knob.name] for knob in self.problem.settings]
        return replace(self, problem=replace(self.problem, settings=settings))

    def sized(self, real: Problem, method: Callable[[Problem], Sizing]) -> Sizing | None:
        """Return a method's result, in the design's own knobs."""
        if (own := method(self.problem)).keeps:
            return None

        def depth(index: int, knob: Knob) -> int:
            if index not in self.places or knob.is_fixed:
                return knob.floor
            found = own.depths[self.places[index]]
            return value_for(self.counters[index], found) if index in self.counters else found

        depths, bound = tuple(depth(*each) for each in enumerate(real.knobs)), None
        if own.lower_bound is not None and self.is_whole:
            fixed = (
                sum(k.cost(k.floor) for k in p.knobs if k.is_fixed) for p in (real, self.problem)
            )
            bound = own.lower_bound + next(fixed) - next(fixed)
        return Sizing(depths=depths, lower_bound=bound, warnings=own.warnings)

    def searched(self, real: Problem, search: Callable[[Problem], Sizing]) -> Sizing:
        """Search the design itself, unless its RTL bears out what the guide gives."""
        if sizing := self.sized(real, search):
            sizing, exact = with_what_pays(real, sizing), real.bench.exact or real.bench
            outcome = exact.run(exact.full_run(timings := timings_of(real.knobs, sizing.depths)))
            if outcome.meets(real.survey.reachable):
                robustness = try_robustness(exact, timings)
                return replace(sizing, outcome=outcome, robustness=robustness)
        return search(real)

    def _own(self, depths: Depths) -> Depths:
        own = [knob.floor for knob in self.problem.knobs]
        for index, place in self.places.items():
            knob = self.counters.get(index)
            own[place] = knob.words(depths[index]) if knob else depths[index]
        return at_least(self.problem.knobs, own)

    def steps(self, depths: Depths) -> dict[int, Consequence]:
        """Return, by the design's knob, what one step less does."""
        with self.problem.realised(self._own(depths)) as realised:
            steps = advice.one_step_less(realised, [self.places[i] for i in self.counters])
        return {
            index: step.model_copy(update={"depth": less})
            for index, knob in self.counters.items()
            if (step := steps.get(self.places[index])) and (less := knob.below(depths[index]))
            if knob.words(less) <= step.depth
        }

    def described(self, report: Report, depths: Depths, options: Options) -> Report:
        """Return the design's report, with the curves, phase shift and reason of each counter."""
        own = self._own(depths)
        with self.problem.realised(own) as realised:
            told = conclude(realised, "check", Sizing(depths=own), [], Extras(cure=False))
        places = {knob.name: self.places[index] for index, knob in self.counters.items()}
        steps = {
            places[s.parameter]: s.one_step_less for s in report.settings if s.parameter in places
        }
        edges = [
            e.model_copy(update={"one_step_less": steps.get(i)}) for i, e in enumerate(told.edges)
        ]
        told = with_reasons(
            told.model_copy(update={"method": report.method, "edges": edges}), options
        )
        settings = []
        for each in report.settings:
            fields: dict[str, Any] = {}
            if each.parameter in places:
                edge = told.edges[places[each.parameter]]
                fields = edge.model_dump(include={"phase_shift_cycles", "phase_shift_depth"})
                is_settled = each.reason and each.reason.kind in ("pinned", "minimum")
                if edge.reason and (report.method != "search" or not is_settled):
                    fields["reason"] = edge.reason
                    if each.reason and each.one_step_less and edge.reason.kind not in _OF_A_STEP:
                        text = f"{edge.reason.text} {each.reason.text}"
                        fields["reason"] = edge.reason.model_copy(update={"text": text})
            settings.append(each.model_copy(update=fields))
        assert report.curves and told.curves
        curves = {name: told.curves.edges[place] for name, place in places.items()}
        return report.model_copy(
            update={
                "settings": settings,
                "curves": report.curves.model_copy(update={"settings": curves}),
            }
        )


@dataclass(frozen=True)
class _Reading:
    """`Sources` whose designs have the counters on edges."""

    sources: Sources
    knobs: Mapping[str, SettingKnob]  # by instance
    counters: Mapping[str, Counter]
    as_written: tuple[str, ...]
    base: Design | None = None  # once the counters are known

    def __getattr__(self, name: str) -> Any:
        return getattr(self.sources, name)

    def read(self, variant: Variant) -> Design:
        if self.base and variant == Variant():
            return self.base
        design = self.sources.read(
            replace(variant, as_written=self.as_written, counters=tuple(self.knobs))
        )
        return with_counters(design, self.counters)


@contextlib.contextmanager
def open_guide(real: Problem, options: Options) -> Iterator[Guide | None]:
    """Yield None if no setting sizes a plain FIFO on a stream."""
    with contextlib.ExitStack() as stack:
        guide = None
        if options.engine != "reference" and real.survey.best and not real.bench.design.has_domains:
            with contextlib.suppress(DesignError):  # which flattening may have brought about
                if reading := _read(real):
                    guide = _surveyed(real, reading, options, stack)
        yield guide


def _free(real: Problem, index: int) -> SettingKnob:
    return cast(SettingKnob, real.unpinned.get(index, real.knobs[index]))


def _read(real: Problem) -> _Reading | None:
    variants = real.variants
    knobs = {
        found.instance: _free(real, index)
        for index, knob in enumerate(real.settings, len(real.edges))
        if (found := knob.setting.found) and found.instance and knob.setting.is_plain
    }
    reading = _Reading(variants.sources, knobs, {}, variants.as_written)
    for _ in range(_MOST_READINGS):
        if not reading.knobs:
            break
        design = reading.read(Variant())
        fifos = [(e, f) for e in design.edges for f in e.fifos if f.name in reading.knobs]
        cores = {
            f.name: design.cores[f.core]
            for e, f in fifos
            if f.core is not None and not e.as_written
        }
        fits = counters_of([(knobs[name], core) for name, core in cores.items()], variants.engine)
        counters = {name: each for name, each in zip(cores, fits, strict=True) if each}
        doubt = variants.engine.doubt(design) if len(counters) == len(reading.knobs) else None
        if len(counters) == len(reading.knobs) and not doubt:
            return replace(reading, counters=counters, base=with_counters(design, counters))
        tapped = {f.name: e.name for e, f in fifos if doubt and e.name in doubt.as_written}
        others = (
            name for name in (doubt.as_written if doubt else ()) if name not in tapped.values()
        )
        kept = {name: knobs[name] for name in counters if name not in tapped}
        reading = replace(reading, knobs=kept, as_written=(*reading.as_written, *others))
    return None


def _surveyed(
    real: Problem, reading: _Reading, options: Options, stack: contextlib.ExitStack
) -> Guide | None:
    base, index_of = reading.read(Variant()), {k.name: i for i, k in enumerate(real.knobs)}
    at_end = {end: i for i, e in enumerate(real.bench.design.edges) for end in (e.source, e.target)}
    places, counters, merged = dict[int, int](), dict[int, SettingKnob](), set[int]()
    for place, edge in enumerate(base.edges):
        same = [at_end[end] for end in (edge.source, edge.target) if end in at_end]
        if edge.fifos and (knob := reading.knobs.get(edge.fifos[0].name)):
            places[index_of[knob.name]], counters[index_of[knob.name]] = place, knob
            merged.update(same)
        elif same and not edge.as_written and edge.current_depth == real.edges[same[0]].current:
            places[same[0]] = place
    rest = [(i, k) for i, k in enumerate(real.settings, len(real.edges)) if i not in counters]
    places |= {index: place for place, (index, _) in enumerate(rest, len(base.edges))}
    free = {place for index, place in places.items() if not _free(real, index).is_fixed}
    fitted = {name: each.profile for name, each in reading.counters.items()}
    variants = replace(
        real.variants,
        sources=cast(Sources, reading),
        rules=replace(real.variants.rules, fitted={**real.variants.rules.fitted, **fitted}),
        base=base,
        settings=[knob.setting for _, knob in rest],
        kept_edges={edge.name for place, edge in enumerate(base.edges) if place not in free},
        fixed="none",
    )
    design = variants.design({k.name: real.bench.design.values[k.name] for _, k in rest})
    simulator = stack.enter_context(variants.engine.simulator(design))
    choices, runs = edge_knobs(design, variants.rules, {}, {}), RunRules.of(options)
    made = survey(
        design, simulator, choices, runs, Aim.of(options), real.bench.meter, options.period
    )
    if not made.best:
        return None
    edges = list(made.choices)
    for index, place in places.items():
        if index in counters:
            edges[place] = _as_edge(cast(SettingKnob, real.knobs[index]), edges[place])
        elif place < len(edges) and place in free:
            edges[place] = replace(real.edges[index], room_words=edges[place].room_words)
    problem = replace(
        real,
        survey=replace(made, best=real.survey.best, target=real.survey.target),
        variants=variants,
        bench=stack.enter_context(variants.varied(made.bench)),
        edges=edges,
        settings=[knob for _, knob in rest],
        unpinned={},
    )
    counters = {i: knob for i, knob in counters.items() if made.bench.counts.words[places[i]]}
    is_whole = all(k.is_fixed or i in places or i in merged for i, k in enumerate(real.knobs))
    return Guide(problem, places, counters, is_whole) if len(counters) == len(fitted) else None


def _as_edge(knob: SettingKnob, edge: EdgeKnob) -> EdgeKnob:
    low, high = (
        edge.profile.round_up(min(knob.words(n), MAX_DEPTH)) for n in (knob.floor, knob.roomy)
    )
    return replace(edge, spans=[(low, high)], is_parameter=True, kept=None, follows_design=False)
