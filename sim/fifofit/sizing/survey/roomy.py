"""Surveys a design with its settings as large as they may be, or as large as helps."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fifofit.errors import DesignError
from fifofit.model.design import Design, Doubt
from fifofit.model.runs import Simulator
from fifofit.sizing.knobs import Values
from fifofit.sizing.settings import Setting
from fifofit.sizing.survey.survey import Survey
from fifofit.sizing.testbench import IllegalValues
from fifofit.sizing.variants import Variants

_ROOM_FRAMES = (2, 16, 128)  # what a setting without a range is grown to hold, in turn
_ROOM_WORDS = 128  # and this much more, for frames that are shorter than a pipeline
_ROOM_PACKETS = 256
_MOST_ROWS = 1 << 22
_RANGE_ROWS = 1 << 16  # a range is cut off where it holds this many, and the largest room
_STUCK = ("node-never-answers", "uneven-frames", "rtl-stopped")


@dataclass(frozen=True)
class Roomy:
    survey: Survey
    highest: Values  # the depths that may be chosen: the survey's, unless it went past a range


def roomy_survey(
    variants: Variants, survey: Callable[[Design, Simulator], Survey], stack: contextlib.ExitStack
) -> Roomy | Doubt:
    """Its simulator lasts as long as `stack`. Raises DesignError if no values let frames pass."""
    most_rows = max(_rooms(variants)[-1], _RANGE_ROWS)
    limits = {each.parameter: each.greatest(most_rows) for each in variants.settings}
    errors: list[DesignError] = []
    tried: list[Values] = []
    found: tuple[Survey, Values] | None = None
    for ladder, stops_when_level in _ladders(variants, limits):
        for depths in (each for each in ladder if each not in tried):
            if found and _interval(found[0]) <= found[0].port_cycles:
                break
            tried.append(depths)
            values = {s.parameter: s.value(depths[s.parameter]) for s in variants.settings}
            try:
                if found and stops_when_level and _is_no_faster(variants, found[0], values):
                    break
                design = variants.design(values)
                if doubt := variants.engine.doubt(design):
                    return doubt
                made = survey(design, stack.enter_context(variants.engine.simulator(design)))
            except DesignError as error:
                if not is_stuck(error):
                    raise
                errors.append(error)
                continue
            if not found or _interval(made) < _interval(found[0]):
                found = made, depths
            elif found[0].best and stops_when_level:
                break
        has_thresholds = any(not each.has_arrays for each in variants.settings)
        if found and found[0].best and not (has_thresholds and stops_when_level):
            break
    if found is None:
        raise errors[0]
    made, depths = found
    return Roomy(made, {p: min(n, limits[p] or n) for p, n in depths.items()})


def _is_no_faster(variants: Variants, made: Survey, values: Values) -> bool:
    """One run with the FIFOs swapped for others may show that, and spare a reading and a survey."""
    if not made.best:
        return False
    design = variants.swapped(made.bench.design, values)
    if design.edges is not made.bench.design.edges or variants.engine.doubt(design):
        return False
    with variants.engine.simulator(design) as simulator:
        bench = replace(made.bench, design=design, simulator=simulator)
        interval = bench.settled([knob.timing(knob.open) for knob in made.choices]).interval_cycles
    return interval == made.best.interval_cycles


def is_stuck(error: DesignError) -> bool:
    """Whether other values might let the design run."""
    return error.code in _STUCK or isinstance(error, IllegalValues)


def _interval(survey: Survey) -> float:
    return float(survey.best.interval_cycles or math.inf) if survey.best else math.inf


def _rooms(variants: Variants) -> list[int]:
    words = max(variants.base.words.values())
    rooms = [min(frames * (words + _ROOM_WORDS), _MOST_ROWS) for frames in _ROOM_FRAMES]
    # A capture is one frame, of which a FIFO seldom needs to hold more than some packets.
    packets = (
        p for each in variants.base.traffic.values() if not each.is_video for p in each.packets
    )
    first = _ROOM_PACKETS * max((packet.words for packet in packets), default=0)
    return [first, *rooms] if 0 < first < rooms[0] else rooms


def _ladders(
    variants: Variants, limits: dict[str, int | None]
) -> Iterator[tuple[Iterator[Values], bool]]:
    """Yield rows of depths to try, each with whether to leave it once one is no better.

    First come ever larger depths. A threshold is safe only in a window, so next come values all
    over its range. The last are for a design that does not run at any of those: powers of two,
    which is all that some FIFOs can be, and depths past the ranges.
    """
    rooms, settings = _rooms(variants), variants.settings

    def grown(rows: int, ends: dict[str, int | None]) -> Values:
        return {
            each.parameter: each.holding(rows, each.current) if end is None else end
            for each in settings
            for end in [ends.get(each.parameter)]
        }

    def windows() -> Iterator[Values]:
        largest = grown(rooms[0], limits)
        grids = {s.parameter: _grid(s, largest[s.parameter]) for s in settings if not s.has_arrays}
        for step in range(max(map(len, grids.values()), default=0)):
            yield largest | {name: grid[step % len(grid)] for name, grid in grids.items()}

    def past_ranges() -> Iterator[Values]:
        rounded = {name: end and 1 << end.bit_length() >> 1 for name, end in limits.items()}
        if all(s.floor <= (rounded[s.parameter] or s.floor) for s in settings):
            yield grown(rooms[0], rounded)
        for rows in rooms[:2]:
            yield {name: max(n, limits[name] or 0) for name, n in grown(rows, {}).items()}

    yield (grown(rows, limits) for rows in rooms), True
    yield windows(), False
    yield past_ranges(), False


def _grid(setting: Setting, largest: int) -> list[int]:
    """Return the present depth, its doubles and halves, and then the quarters of the range."""
    now = min(max(setting.current, setting.floor, 1), largest)
    scaled = (each for bits in range(1, 5) for each in (now << bits, now >> bits))
    quarters = (setting.floor + (largest - setting.floor) * share // 4 for share in (2, 1, 3, 0))
    depths = dict.fromkeys([now, *scaled, *quarters])
    return [n for n in depths if setting.floor <= n <= largest and setting.is_legal(n)] or [largest]
