"""What a report says of each setting."""

from fifofit.design import outside_models
from fifofit.report import Consequence, Reason, SettingReport
from fifofit.sizing.advice import consequence
from fifofit.sizing.setting_search import SettingSearch
from fifofit.sizing.settings import Setting, Values, bits_of, resources_of
from fifofit.sizing.variants import IllegalValues

_UNEXERCISED = Reason(
    kind="pinned", text="No input was seen to wait for it, so it keeps its depth."
)


def setting_reports(
    search: SettingSearch, values: Values, *, was_sized: bool
) -> list[SettingReport]:
    reports = []
    for setting in search.variants.settings:
        value = values[setting.parameter]
        arrays = setting.arrays(value)
        owners = (outside_models(path.rpartition(".")[0] or path) for path in arrays)
        is_kept = setting.is_waited_for is False and value == setting.current
        below = _one_step_less(search, setting, values) if was_sized and not is_kept else None
        meets = below is not None and below.verdict in ("proven", "simulated")
        deepened = bool(
            below and meets and not search.is_robust(values | {setting.parameter: below.depth})
        )
        reason = _reason(search, below, was_deepened=deepened)
        reports.append(
            SettingReport(
                parameter=setting.parameter,
                value=value,
                current_value=setting.current,
                fifos=list(dict.fromkeys(owners)),
                bits=bits_of(arrays.values()),
                current_bits=bits_of(setting.arrays(setting.current).values()),
                resources=resources_of(arrays.values()),
                reason=(_UNEXERCISED if is_kept else reason) if was_sized else None,
                one_step_less=below,
            )
        )
    return reports


def _one_step_less(search: SettingSearch, setting: Setting, values: Values) -> Consequence | None:
    value = values[setting.parameter]
    for below in setting.legal_between(setting.floor - 1, value, value - 1):
        if not setting.confirm(below):
            continue
        try:
            outcome = search.outcome(values | {setting.parameter: below}, swapped=True)
        except IllegalValues:
            continue
        return consequence(search.bench, outcome, search.target, below)
    return None


def _reason(
    search: SettingSearch, below: Consequence | None, *, was_deepened: bool
) -> Reason | None:
    if below is None:
        return Reason(kind="minimum", text="The least legal value in its range.")
    less, goal = f"With {below.depth:,}", search.target.interval_cycles
    if below.verdict == "deadlock":
        is_packet = search.bench.simulator.reads_framing
        return Reason(
            kind="packet" if is_packet else "reconvergence", text=f"{less}, the design hangs."
        )
    if below.verdict == "overflow" and not search.bench.strict_pace:
        return Reason(kind="packet", text=f"{less}, words are dropped.")
    if below.verdict == "overflow":
        return Reason(kind="strict", text=f"{less}, a word that cannot wait is lost.")
    if below.verdict == "underflow":
        return Reason(kind="strict", text=f"{less}, a port that cannot wait finds no word.")
    if below.verdict == "inconclusive":
        return Reason(kind="minimum", text=f"{less}, the design is not seen to work.")
    if below.verdict != "too_slow":
        hangs = f"{less}, it meets the target, but a single frame or a stall hangs the design."
        return Reason(kind="reconvergence", text=hangs) if was_deepened else None
    if goal and (below.interval_cycles or 0) > float(goal):
        return Reason(
            kind="burst", text=f"{less}, a frame takes {below.interval_cycles:,.10g} cycles."
        )
    return Reason(kind="latency", text=f"{less}, the latency is {below.latency_cycles:,} cycles.")
