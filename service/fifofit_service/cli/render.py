"""A report as tables and sentences."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from fifofit import EdgeDepth, Report
from fifofit.report import Consequence, Deadlock
from fifofit.resources import Resources
from fifofit_service.cli.terminal import console, plain_console, printable, warning_text

_VERDICTS = {
    "proven": ("green", "the control state recurs, so this interval holds for ever"),
    "simulated": ("green", "the target was met for the {frames} frames run"),
    "too_slow": ("yellow", "these depths miss the target"),
    "deadlock": ("red", "the design hangs with these depths"),
    "inconclusive": ("yellow", "the run ended undecided; raise --max-cycles"),
    "overflow": ("red", "a word that could not wait was refused or lost"),
    "underflow": ("red", "an output that cannot wait found no word"),
}
_OTHER_VERDICT = ("red", "the target is not met")
_SIMULATED_AS = {
    "rtl": "as their own RTL",
    "checked-counter": "as counters shown to equal their RTL",
    "profile": "by their profile",
}


def print_report(report: Report, *, as_json: bool = False) -> None:
    """Print the report on standard output, as JSON or for people."""
    print(report_json(report) if as_json else report_text(report, console()), end="", flush=True)


def report_text(report: Report, out: Console | None = None) -> str:
    """Return the report as `out` would show it, or else as plain text."""
    out = out or plain_console()
    return sections_text(_sections(report, out), out)


def sections_text(sections: Iterable[RenderableType], out: Console) -> str:
    with out.capture() as captured:
        for index, section in enumerate(sections):
            out.print(*([""] if index else []), section, sep="\n")
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def report_json(report: Report) -> str:
    return json.dumps(report.model_dump(mode="json"), indent=2) + "\n"


def number(value: float | None) -> str:
    """Format a count or a fractional interval."""
    return "-" if value is None else f"{value:,.3f}".rstrip("0").rstrip(".")


def in_bytes(bits: int) -> int:
    return -(-bits // 8)


def verdict_text(verdict: str) -> Text:
    return Text(verdict.replace("_", " "), f"bold {_VERDICTS.get(verdict, _OTHER_VERDICT)[0]}")


def _sections(report: Report, out: Console) -> Iterator[RenderableType]:
    names = _EndNames(report, short=False)
    if out.measure(_edges(report, names), options=out.options.update(width=9999))[1] > out.width:
        names = _EndNames(report, short=True)
    if report.settings:
        yield _settings(report)
    if not report.settings or any(edge.depth or edge.current_depth for edge in report.edges):
        yield _edges(report, names)
    if reasons := _reasons(report, names):
        yield reasons
    if report.frontier:
        yield _frontier(report)
    yield _summary(report)
    if report.deadlock:
        yield _ring(report.deadlock, names)
    if report.cure:
        yield _cure(report, names)
        yield Text(_after_cure(report))
    if report.warnings:
        yield Text("\n").join(map(warning_text, report.warnings))


class _EndNames:
    """Names an edge's ends. Short names leave out the port where a node has only one that way."""

    def __init__(self, report: Report, *, short: bool) -> None:
        self._short = short
        self._outputs = Counter(edge.source.rpartition(".")[0] for edge in report.edges)
        self._inputs = Counter(edge.target.rpartition(".")[0] for edge in report.edges)

    def __call__(self, source: str, target: str) -> tuple[Text, Text]:
        return self._end(source, self._outputs), self._end(target, self._inputs)

    def _end(self, end: str, ports: Counter[str]) -> Text:
        node, _, port = end.rpartition(".")
        if not node:
            return Text(printable(port))
        if self._short and ports[node] == 1:
            return Text(printable(node))
        return Text.assemble(printable(node), (f".{printable(port)}", "dim"))


def new_table(left: Iterable[str], right: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for heading in left:
        table.add_column(heading, overflow="fold")
    for heading in right:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _settings(report: Report) -> Table:
    changed = report.method != "check" or any(s.value != s.current_value for s in report.settings)
    table = new_table(
        ["Parameter", "FIFOs"], [*(["Old", "New"] if changed else ["Value"]), "Bytes"]
    )
    for setting in report.settings:
        table.add_row(
            printable(setting.parameter),
            printable(", ".join(setting.fifos)),
            *([number(setting.current_value)] if changed else []),
            Text(number(setting.value), "" if setting.value == setting.current_value else "bold"),
            number(in_bytes(setting.bits)),
        )
    return table


def _reasons(report: Report, names: _EndNames) -> Table | None:
    """List the reasons that say more than the table does."""
    named = [(Text(printable(each.parameter)), each.reason) for each in report.settings]
    named += [(Text(" > ").join(names(e.source, e.target)), e.reason) for e in report.edges]
    table = Table.grid()
    for name, reason in named:
        if reason and reason.kind not in ("minimum", "pinned"):
            table.add_row(Text.assemble(name, (f"  {reason.kind}", "cyan"), overflow="fold"))
            table.add_row(
                Padding(Text(printable(reason.text), overflow="fold"), (0, 0, 0, 2), expand=False)
            )
    return _titled("Why:", table) if table.rows else None


def _edges(report: Report, names: _EndNames) -> Table:
    changed = report.method != "check" or any(e.depth != e.current_depth for e in report.edges)
    depths = ["Old", "New"] if changed else ["Depth"]
    table = new_table(["From", "To"], ["Bits", *depths, "Bytes"])
    notes = [
        "; ".join(
            (["pinned"] if edge.pinned else [])
            + ([f"as {' + '.join(map(number, edge.parts))}"] if len(edge.parts) > 1 else [])
            + ([_consequence(edge.one_step_less)] if edge.one_step_less else [])
        )
        for edge in report.edges
    ]
    if any(notes):
        table.add_column("Notes", overflow="fold")
    for edge, note in zip(report.edges, notes, strict=True):
        style = "" if edge.depth == edge.current_depth else "bold"
        table.add_row(
            *names(edge.source, edge.target),
            number(edge.width_bits),
            *([depth_text(edge.current_depth)] if changed else []),
            Text(depth_text(edge.depth), style),
            number(in_bytes(edge.depth * edge.width_bits)),
            *([note] if any(notes) else []),
        )
    return table


def depth_text(depth: int) -> str:
    return number(depth) if depth else "wire"


def _consequence(less: Consequence) -> str:
    outcome = verdict_text(less.verdict).plain
    if less.interval_cycles is not None:
        outcome += f", interval {number(less.interval_cycles)}"
        outcome += f", latency {number(less.latency_cycles)}"
    return f"at {depth_text(less.depth)}: {outcome}"


def _summary(report: Report) -> Table:
    meaning = _VERDICTS.get(report.verdict, _OTHER_VERDICT)[1].format(
        frames=number(report.frames_run)
    )
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Verdict", Text.assemble(verdict_text(report.verdict), f": {meaning}"))
    for label, value in _facts(report):
        table.add_row(label, Text(printable(value)))
    return table


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    if report.interval_cycles is not None:
        rate = report.frames_per_second
        yield (
            "Interval",
            f"{number(report.interval_cycles)} cycles a frame"
            + _against(report.best_interval_cycles, report.target_interval_cycles)
            + (f", {number(rate)} frames a second" if rate else ""),
        )
    if report.latency_cycles is not None:
        limits = _against(report.best_latency_cycles, report.target_latency_cycles)
        yield "Latency", f"{number(report.latency_cycles)} cycles{limits}"
    yield from (("Missed", each) for each in _missed(report))
    if report.slowest_node:
        own = [n.interval_cycles for n in report.nodes if n.name == report.slowest_node]
        yield "Slowest node", report.slowest_node + "".join(f" ({number(c)} cycles)" for c in own)
    yield "Storage", _storage(report)
    if report.resources != Resources():
        was = report.current_resources not in (Resources(), report.resources)
        before = f" (was {_resources(report.current_resources)})" if was else ""
        yield "Device", f"about {_resources(report.resources)}{before}"
    if report.cost_lower_bound is not None and report.cost_gap is not None:
        yield "Lower bound", _bound(report, report.cost_lower_bound, report.cost_gap)
    trials = [
        (report.single_frame_drains, "a single frame drains", "a single frame does NOT drain"),
        (report.survives_stalls, "random stalls cause no hang", "random stalls cause a HANG"),
    ]
    if told := [good if held else bad for held, good, bad in trials if held is not None]:
        yield "Also run", "; ".join(told)
    if data_dependent := [node.name for node in report.nodes if node.data_dependent]:
        yield "Data-dependent", ", ".join(data_dependent)
    if kinds := Counter(fifo.simulated_as for fifo in report.fifos):
        yield "FIFOs run", "; ".join(f"{n:,} {_SIMULATED_AS[kind]}" for kind, n in kinds.items())


def _missed(report: Report) -> Iterator[str]:
    """Say which target a design that is too slow misses, and which option moves that target."""
    if report.verdict != "too_slow":
        return
    interval, allowed = report.interval_cycles, report.target_interval_cycles
    if interval and allowed and interval > allowed:
        yield (
            f"the interval, by {number(interval - allowed)} of {number(allowed)} cycles; "
            f"--target-interval {math.ceil(interval)} would accept it"
        )
    latency, allowed = report.latency_cycles, report.target_latency_cycles
    if latency and allowed and latency > allowed and (best := report.best_latency_cycles):
        slack = -(-1000 * (latency - best) // best) / 10
        yield (
            f"the latency, by {number(latency - allowed)} of {number(allowed)} cycles; "
            f"--latency-slack {slack:.10g} would accept it"
        )


def _against(best: float | None, target: float | None) -> str:
    limits = [] if best is None else [f"best {number(best)}"]
    limits += [] if target in (None, best) else [f"target {number(target)}"]
    return f" ({', '.join(limits)})" if limits else ""


def _storage(report: Report) -> str:
    old, new = in_bytes(report.current_total_bits), in_bytes(report.total_bits)
    text = f"{number(new)} bytes in {report.fifo} FIFOs"
    if new < old:
        percent = (old - new) * 1000 // old / 10  # rounded down, so that 100% means all
        return f"{text}, was {number(old)}: {number(old - new)} saved ({number(percent)}%)"
    if new > old:
        return f"{text}, was {number(old)}: {number(new - old)} more"
    return text


def _resources(used: Resources) -> str:
    counts = {"LUTs": used.luts, "BRAM18": used.bram18, "URAM": used.uram}
    return ", ".join(f"{number(count)} {unit}" for unit, count in counts.items() if count) or "none"


def _bound(report: Report, bound: int, gap: float) -> str:
    least = f"{number(bound)} LUT equivalents"
    if report.objective == "bits":
        least = f"{number(in_bytes(bound))} bytes"
    if gap <= 0:
        return f"{least}: these depths are the cheapest"
    return f"{least}: at most {max(gap, 0.001):.1%} is left to save"


def _titled(title: str, body: RenderableType) -> Table:
    section = Table.grid()
    section.add_row(Text(title, "bold"))
    section.add_row(Padding(body, (0, 0, 0, 2), expand=False))
    return section


def _ring(deadlock: Deadlock, names: _EndNames) -> Table:
    table = new_table(["State", "From", "To"], ["Depth"])
    for wait in deadlock.ring:
        state = Text(wait.state, "red" if wait.state == "full" else "blue")
        table.add_row(state, *names(wait.source, wait.target), depth_text(wait.depth))
    return _titled(f"Stuck from cycle {number(deadlock.cycle)}, each waiting for the next:", table)


def _cure(report: Report, names: _EndNames) -> Table:
    def ends(edge: EdgeDepth) -> tuple[str, str]:
        return edge.source, edge.target

    now = {ends(edge): edge.depth for edge in report.edges}
    table = new_table(["From", "To"], ["Has", "Needs"])
    for change in report.cure:
        table.add_row(
            *names(*ends(change)), depth_text(now[ends(change)]), depth_text(change.depth)
        )
    if report.verdict == "deadlock":
        return _titled("The smallest change found that ends the deadlock:", table)
    return _titled("The edges that cost throughput:", table)


def _after_cure(report: Report) -> str:
    offer = "To write it, add --point cure to --export."
    if report.verdict == "too_slow":
        return f"{offer} `fifofit size` may meet the target with less."
    best = number(report.best_interval_cycles)
    return (
        f"That change need not reach the best interval, of {best} cycles: `fifofit size` finds "
        f"depths that do.\n{offer}"
    )


def _frontier(report: Report) -> Table:
    table = new_table([], ["Point", "Interval", "Latency", "Bytes", "Device", "Verdict"])
    for index, point in enumerate(report.frontier):
        table.add_row(
            str(index),
            number(point.interval_cycles),
            number(point.latency_cycles),
            number(in_bytes(point.total_bits)),
            _resources(point.resources),
            verdict_text(point.verdict),
        )
    return _titled("Storage against interval; --point chooses one to export:", table)
