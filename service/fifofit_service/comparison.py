"""What moved between two reports. The command and the dashboard show the same comparison."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from fifofit import Report

Trend = Literal["same", "better", "worse", "changed"]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Figure(_Value):
    name: str
    before: int | float | str | None
    after: int | float | str | None
    trend: Trend


class Move(_Value):
    """A setting or an edge that differs. A side is null where that report does not have it."""

    name: str
    before: int | None
    after: int | None
    before_bits: int
    after_bits: int
    reason: str | None
    """Why it has its later value."""


class Comparison(_Value):
    figures: list[Figure]
    settings: list[Move]
    edges: list[Move]
    """Those whose storage moved the most come first."""
    same_settings: int
    same_edges: int


# By name: the value, its bits, and its reason.
_Values = dict[str, tuple[int, int, str | None]]


def compare_reports(before: Report, after: Report) -> Comparison:
    settings, same_settings = _moves(_settings(before), _settings(after))
    edges, same_edges = _moves(_edges(before), _edges(after))
    verdict: Trend = "same" if before.verdict == after.verdict else "changed"
    if before.met != after.met:
        verdict = "better" if after.met else "worse"
    figures = [Figure(name="Verdict", before=before.verdict, after=after.verdict, trend=verdict)]
    for (name, old), new in zip(_figures(before).items(), _figures(after).values(), strict=True):
        always = name.startswith(("Interval", "Storage"))
        if always or (old != new if isinstance(old, str) else old or new):
            figures.append(Figure(name=name, before=old, after=new, trend=_trend(old, new)))
    return Comparison(
        figures=figures,
        settings=settings,
        edges=edges,
        same_settings=same_settings,
        same_edges=same_edges,
    )


def _figures(report: Report) -> dict[str, int | float | str | None]:
    """Return the figures to compare. Of each number, less is better."""
    return {
        "Interval, cycles": report.interval_cycles,
        "Latency, cycles": report.latency_cycles,
        "Storage, bytes": -(-report.total_bits // 8),
        "LUTs": report.resources.luts,
        "BRAM18": report.resources.bram18,
        "URAM": report.resources.uram,
        "Top": report.top,
        "Slowest node": report.slowest_node or "",
        "FIFO profile": report.fifo,
        "Method": report.method,
    }


def _trend(old: float | str | None, new: float | str | None) -> Trend:
    if old == new:
        return "same"
    if isinstance(old, int | float) and isinstance(new, int | float):
        return "better" if new < old else "worse"
    return "changed"


def _settings(report: Report) -> _Values:
    return {
        s.parameter: (s.value, s.bits, s.reason.text if s.reason else None) for s in report.settings
    }


def _edges(report: Report) -> _Values:
    return {
        f"{e.source}>{e.target}": (
            e.depth,
            e.depth * e.width_bits,
            e.reason.text if e.reason else None,
        )
        for e in report.edges
    }


def _moves(before: _Values, after: _Values) -> tuple[list[Move], int]:
    """Return what differs, and how many do not."""
    moves = []
    for name in (names := before | after):
        old, old_bits, _ = before.get(name, (None, 0, None))
        new, new_bits, reason = after.get(name, (None, 0, None))
        if (old, old_bits) != (new, new_bits):
            bits = {"before_bits": old_bits, "after_bits": new_bits}
            moves.append(Move(name=name, before=old, after=new, reason=reason, **bits))
    moves.sort(key=lambda move: -abs(move.after_bits - move.before_bits))
    return moves, len(names) - len(moves)
