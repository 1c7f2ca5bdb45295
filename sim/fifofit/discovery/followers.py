"""Keeps a FIFO's address width in step with its depth, where the RTL leaves that to its user."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from fifofit.design import Candidate, Design, Node, Storage, Variant
from fifofit.report import Reason, Report, SettingReport, SettingValue
from fifofit.sizing.variants import Sources


class Specimens(Sources, Protocol):
    def specimen(self, path: str, values: Mapping[str, int], all_outputs: bool) -> Node: ...


class Followed:
    """A design's sources, in which a value for a depth also sets the widths that follow it."""

    def __init__(self, sources: Specimens) -> None:
        self._sources = sources
        self._offsets: dict[str, Mapping[str, int]] = {}  # by depth; see Candidate.followers

    def add(self, candidate: Candidate) -> None:
        for name in (candidate.parameter, candidate.setting):
            self._offsets[name] = candidate.followers

    def following(self, values: Mapping[str, int]) -> dict[str, int]:
        return {
            follower: (value - 1).bit_length() + offset
            for name, value in values.items()
            for follower, offset in self._offsets.get(name, {}).items()
        }

    def read(self, variant: Variant) -> Design:
        values = variant.values | self.following(variant.values)
        return self._sources.read(replace(variant, values=values))

    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage:
        return self._sources.storage(paths, {**values, **self.following(values)})

    def specimen(self, path: str, values: Mapping[str, int], all_outputs: bool) -> Node:
        return self._sources.specimen(path, {**values, **self.following(values)}, all_outputs)


def with_followers(report: Report, sources: Sources) -> Report:
    """Return a report with the followers wherever it gives values."""
    if not isinstance(sources, Followed):
        return report
    following = sources.following

    def listed(values: Sequence[SettingValue]) -> list[SettingValue]:
        more = following({each.parameter: each.value for each in values})
        return [*values, *(SettingValue(parameter=p, value=n) for p, n in more.items())]

    settings = []
    for each in report.settings:
        was = following({each.parameter: each.current_value})
        reason = Reason(kind="minimum", text=f"It follows {each.parameter}.")
        settings.append(each)
        settings += [
            SettingReport(parameter=name, value=value, current_value=was[name], reason=reason)
            for name, value in following({each.parameter: each.value}).items()
        ]
    frontier = [p.model_copy(update={"settings": listed(p.settings)}) for p in report.frontier]
    cure = listed(report.cure_settings)
    return report.model_copy(
        update={"settings": settings, "cure_settings": cure, "frontier": frontier}
    )
