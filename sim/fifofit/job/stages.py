"""Takes an open design through the stages: slices, engine, survey, search and report."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fifofit.discovery.fifos import Finder
from fifofit.engine.simulator import open_engine
from fifofit.engine.tapes import Samples
from fifofit.errors import DesignError
from fifofit.job.guide import open_guide
from fifofit.job.mixes import Mix, check_mixes, mixes_of, size_mixes
from fifofit.job.scope import Job, open_problem, settings_of, values_for
from fifofit.model.design import Design, Doubt
from fifofit.model.report import Report, Stats
from fifofit.readers import OpenDesign
from fifofit.readers.depths import Given, resolve_depths
from fifofit.sizing.choices import as_built
from fifofit.sizing.explain.conclude import Extras, conclude
from fifofit.sizing.inputs import Aim, factor_of
from fifofit.sizing.meter import Meter
from fifofit.sizing.problem import Realised
from fifofit.sizing.proof.as_built import check_fifos
from fifofit.sizing.proof.stall_report import judge_sizing, with_stalls
from fifofit.sizing.search import methods
from fifofit.sizing.search.methods import Sizing
from fifofit.sizing.search.objectives import other_objective
from fifofit.sizing.search.safeguards import with_safe_floors
from fifofit.sizing.search.shared_depths import with_shared_depths
from fifofit.sizing.survey.survey import Recorder
from fifofit.toolchain.launch import Launcher

_FRAME_ERRORS = (
    "no-frame-size",
    "idle-call",
    "node-never-answers",
    "uneven-frames",
    "free-running",
)
_METHODS = {
    "search": methods.by_search,
    "phase-shift": methods.by_phase_shift,
    "peak": methods.by_peak,
}


class Judged(NamedTuple):
    """A report, and what its final run was of."""

    report: Report
    realised: Realised


@contextlib.contextmanager
def start_job(opened: OpenDesign, launcher: Launcher, *, heeds_stops: bool = True) -> Iterator[Job]:
    """Refuse what the design cannot take, and start the engine."""
    options = opened.options
    deadline = opened.begun_at + (options.time_limit or math.inf)
    meter = Meter(monitor=launcher.monitor, stats=Stats(), deadline=deadline)
    Aim.of(options)
    is_reference = options.engine == "reference"
    files = {
        port: launcher.permitted(opened.root / n, opened.root)
        for port, n in options.samples.items()
    }
    samples = Samples(
        files=files,
        element_bits=options.element_bits,
        seed=options.seed,
        port_clocks=options.port_clocks,
    )
    with open_engine(
        launcher,
        opened.sources,
        samples,
        meter.stats,
        top=opened.design.top,
        is_reference=is_reference,
    ) as engine:
        engine.heeds_stops = heeds_stops
        with_rtl = (e for e in opened.design.edges if any(f.core is not None for f in e.fifos))
        withdrawn = Doubt(as_written=tuple(edge.name for edge in with_rtl if is_reference))
        finder = Finder(opened, engine)
        yield Job(opened=opened, engine=engine, meter=meter, finder=finder, withdrawn=withdrawn)


def size_design(job: Job, recorder: Recorder | None = None) -> Judged:
    runs = _Runs(job)
    size = functools.partial(runs.report, functools.partial(_size, recorder=recorder))

    def check(mix: Mix, given: Given) -> Report:
        return runs.report(functools.partial(_check, given=given), mix)

    return runs.of(size_mixes(mixes, size, check) if (mixes := mixes_of(job.opened)) else size({}))


def check_design(job: Job, given: Given | None) -> Judged:
    """Judge the given depths and values, or the present ones."""
    runs = _Runs(job)
    check = functools.partial(runs.report, functools.partial(_check, given=given))
    return runs.of(check_mixes(mixes, check) if (mixes := mixes_of(job.opened)) else check({}))


class _Runs:
    """A range of packet lengths is run for several mixes, of which the report is of one."""

    def __init__(self, job: Job) -> None:
        self._job, self._realised = job, dict[str, Realised]()

    def report(self, work: Callable[[Job], Judged | Doubt], mix: Mix) -> Report:
        self._job.opened.packets = mix
        report, self._realised[str(mix)] = _without_doubts(self._job, work)
        return report

    def of(self, report: Report) -> Judged:
        return Judged(report, self._realised[str(report.worst_packets)])


def _without_doubts(job: Job, work: Callable[[Job], Judged | Doubt]) -> Judged:
    """Withdraw each shortcut and guess that the design does not bear out, until none is left."""
    while True:
        try:
            found = work(job)
        except DesignError as error:
            if error.code in _FRAME_ERRORS and (advice := job.opened.design.advice):
                error = DesignError(**error.to_dict() | {"remedy": advice + error.remedy})
            raise job.withdrawn.cause or error from None  # which was met with more room
        if isinstance(found, Judged):
            warnings = [*job.withdrawn.warnings, *found.report.warnings]
            return found._replace(report=found.report.model_copy(update={"warnings": warnings}))
        job = replace(job, withdrawn=job.withdrawn + found)


def _size(job: Job, recorder: Recorder | None) -> Judged | Doubt:
    options = job.opened.options
    with open_problem(job, recorder=recorder) as problem, contextlib.ExitStack() as stack:
        if isinstance(problem, Doubt):
            return problem
        guide = stack.enter_context(open_guide(problem, options))
        if problem.survey.best:
            floored = (i for i, knob in enumerate(problem.knobs) if knob.name in job.floors)
            problem = with_safe_floors(
                problem,
                {*(guide.counters if guide else ()), *floored},
                is_signed_off=options.sign_off is not False and not job.stretched,
            )
        guide = guide and guide.with_settings_of(problem)
        method, margin = _METHODS[options.method], factor_of(options.margin)
        if options.method == "search":
            sizing = guide.searched(problem, method) if guide else method(problem)
            sizing = methods.with_margin(problem, sizing, margin)
        else:
            sizing = (guide and guide.sized(problem, method)) or method(problem)
        sizing, stalls = judge_sizing(problem, with_shared_depths(problem, sizing), options)
        if options.method == "search" and not (sizing.keeps or problem.settings):
            present = as_built(problem.bench.design, problem.variants.rules)
            told = other_objective(problem, sizing, present, margin)
            sizing = replace(sizing, warnings=[*sizing.warnings, *told])
        with problem.realised(sizing.depths, keeps=sizing.keeps) as realised:
            fifos = check_fifos(realised.design, realised.built, problem.variants.rules, job.engine)
            if isinstance(fifos, Doubt):
                return fifos
            steps = guide.steps(sizing.depths) if guide else {}
            report = conclude(realised, options.method, sizing, fifos, Extras.of(options), steps)
            report = guide.described(report, sizing.depths, options) if guide else report
            return Judged(with_stalls(report, realised, options, stalls), realised)


def _check(job: Job, given: Given | None) -> Judged | Doubt:
    options, edges = job.opened.options, given.edges if given else None
    with open_problem(job, given or Given(edges=[])) as problem:
        if isinstance(problem, Doubt):
            return problem
        variants, base = problem.variants, problem.variants.base
        asked = zip(base.edges, resolve_depths(base, edges) or (), strict=False)
        changed = {i: n for i, (edge, n) in enumerate(asked) if n != edge.current_depth}
        values = variants.current | values_for(base, changed) | (given.values if given else {})
        values = {name: values[name] for name in variants.current}  # without any followers
        if doubt := job.engine.doubt(variants.design(values)):
            return doubt
        with variants.testbench(problem.survey.bench, values) as bench:
            wanted = resolve_depths(bench.design, edges)
            built = as_built(bench.design, variants.rules, wanted and _taken(bench.design, wanted))
            rounded = [
                f"{edge.name}: depth {depth} is built as {each.depth}."
                for edge, depth, each in zip(bench.design.edges, wanted or (), built, strict=False)
                if depth != each.depth
            ]
            own = (knob.setting.value(values[knob.name]) for knob in problem.settings)
            sizing = Sizing(depths=(*(each.depth for each in built), *own), warnings=rounded)
            realised = Realised(problem, bench, sizing.depths, built)
            fifos = check_fifos(bench.design, built, variants.rules, job.engine)
            if isinstance(fifos, Doubt):
                return fifos
            report = conclude(realised, "check", sizing, fifos, Extras.of(options))
            if not report.met:  # its FIFOs' occupancy then shows what went wrong
                with open_guide(problem, options) as guide:
                    report = guide.described(report, sizing.depths, options) if guide else report
            return Judged(with_stalls(report, realised, options), realised)


def _taken(design: Design, depths: list[int]) -> list[int]:
    """An edge that runs as written has got its depth through its parameter."""
    pairs = zip(design.edges, depths, strict=True)
    return [edge.current_depth if settings_of(edge) else depth for edge, depth in pairs]
