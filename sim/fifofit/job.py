"""Joins the layers: an open design gets its models, and sizing gets them as a simulator."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fifofit.model.simulator import open_simulator
from fifofit.readers import OpenDesign
from fifofit.readers.depths import by_edge
from fifofit.report import Report, Stats
from fifofit.sizing import methods
from fifofit.sizing.conclude import conclude
from fifofit.sizing.ladder import Ladder, as_built, make_ladders
from fifofit.sizing.survey import Recorder, Survey, check_options, survey
from fifofit.toolchain.launch import Launcher


def size_design(opened: OpenDesign, launcher: Launcher, recorder: Recorder | None = None) -> Report:
    options = opened.options
    with surveyed(opened, launcher, recorder) as found:
        if options.method == "search":
            choice = methods.by_search(found, options)
        else:
            choice = (methods.by_peak if options.method == "peak" else methods.by_phase_shift)(
                found
            )
        built = list(map(Ladder.built, found.ladders, choice.depths))
        return conclude(found, options, options.method, choice, built)


def check_design(opened: OpenDesign, launcher: Launcher, depths: Sequence[int] | None) -> Report:
    """Judge the given depths, which are in the order of the design's edges, or the present ones."""
    design, options = opened.design, opened.options
    built = as_built(design, options, depths)
    asked = depths or [edge.current_depth for edge in design.edges]
    rounded = [
        f"{edge.name}: depth {depth} is built as {each.depth}."
        for edge, depth, each in zip(design.edges, asked, built, strict=True)
        if depth != each.depth
    ]
    choice = methods.Choice(depths=tuple(each.depth for each in built), warnings=rounded)
    with surveyed(opened, launcher) as found:
        return conclude(found, options, "check", choice, built)


@contextlib.contextmanager
def surveyed(
    opened: OpenDesign, launcher: Launcher, recorder: Recorder | None = None
) -> Iterator[Survey]:
    design, options, stats = opened.design, opened.options, Stats()
    check_options(design, options)
    ladders = make_ladders(design, options, by_edge(design, options.pin, "pin"))
    with open_simulator(opened, launcher, stats) as simulator:
        found = survey(design, options, ladders, simulator, launcher.monitor, stats, recorder)
        warnings = [*design.warnings, *simulator.warnings, *found.warnings]
        if flagged := [name for name, facts in simulator.facts.items() if facts.data_dependent]:
            warnings.append(
                f"The timing of {', '.join(flagged)} depends on data. The depths hold for "
                f"{simulator.data_origin or 'the data that the design makes itself'}, "
                "and are not proven for any other."
            )
        yield replace(found, warnings=warnings)
