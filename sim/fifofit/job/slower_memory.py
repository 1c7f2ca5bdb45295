"""Tells how the depths move when memory answers later than was assumed."""

from collections.abc import Callable, Sequence

from fifofit.errors import DesignError
from fifofit.model.options import MAX_MEMORY_CYCLES, Memory, Options
from fifofit.model.report import Report
from fifofit.model.wording import number

FACTOR = 4
_SHORT_FRAME_CYCLES = 20_000  # up to which a second sizing is made unasked
_NAMED = 6


def with_slower_memory(
    report: Report,
    options: Options,
    defaults: Sequence[str],
    size: Callable[[Options], Report],
) -> Report:
    """Size again, if `explain` asks for it or the memory is the default and frames are short."""
    memories = options.memory | dict.fromkeys(defaults, Memory())
    is_cheap = (report.interval_cycles or 0) <= _SHORT_FRAME_CYCLES
    if not (memories and report.met and (options.explain or (is_cheap and not options.memory))):
        return report
    slower = {
        port: each.model_copy(
            update={"latency_cycles": min(FACTOR * each.latency_cycles, MAX_MEMORY_CYCLES)}
        )
        for port, each in memories.items()
    }
    effort = options.effort if options.explain else options.effort / 4
    plain = {"explain": False, "frontier": False, "any_stalls": False, "effort": effort}
    try:
        outcome = _changes(report, size(options.model_copy(update={"memory": slower, **plain})))
    except DesignError as error:
        outcome = f"the design could not be sized: {error.cause}"
    warning = f"With memory that answers {FACTOR} times as late, {outcome}"
    return report.model_copy(update={"warnings": [*report.warnings, warning]})


def _depths(report: Report) -> dict[str, int]:
    edges = {e.variable or f"{e.source}>{e.target}": e.depth for e in report.edges}
    return edges | {each.parameter: each.value for each in report.settings}


def _changes(report: Report, slower: Report) -> str:
    if not slower.met:
        return f"no depths were found that meet the target: the verdict is {slower.verdict}."
    before = _depths(report)
    moved = [
        f"{name} needs {depth:,} and not {before[name]:,}"
        for name, depth in _depths(slower).items()
        if depth != before.get(name, depth)
    ]
    more = f", and {len(moved) - _NAMED:,} more change" * (len(moved) > _NAMED)
    listed = ", ".join(moved[:_NAMED]) + more or "the same depths are found"
    return f"the interval is {number(slower.interval_cycles)} cycles, and {listed}."
