"""Holds a report's settings against Icarus Verilog, which runs the patched copy of the design."""

import contextlib
import shutil
import subprocess

import fifofit
from support.plain_bench import PHASE_STEPS, Miss, Refused, measure

# Of a second clock: with the first, just after it, just before it, and between.
_PHASES = (0, 1, PHASE_STEPS - 1, *range(8, PHASE_STEPS, 12))
_DEEPENED = "Some values are larger than the target needs"


def size_and_confirm_settings(design, folder):
    """Size a random design in `folder`, assert that Icarus agrees, and return the report."""
    original = design.write(folder / "design")
    report = fifofit.size(original)
    (folder / "report.json").write_text(report.model_dump_json(indent=2))
    patch = fifofit.export(report, "patch", original).content
    confirm_settings(report, patched_copy(original, patch, folder / "patched"), design)
    return report


def confirmed_outcome(design, folder):
    """Return the verdict, or `refused` for a design that no values in its ranges keep running."""
    try:
        return size_and_confirm_settings(design, folder).verdict
    except fifofit.DesignError as error:
        if error.code != "node-never-answers":
            raise
    highest = {name: each[-1] for name, each in design.vary.items()}
    assert not measure(folder / "design", design.ports, highest).runs, "It is refused, and runs."
    return "refused"


def patched_copy(original, patch, folder):
    shutil.copytree(original, folder)
    if patch:
        subprocess.run(["patch", "-p1", "--batch", "--quiet"], input=patch, cwd=folder, check=True)
    return folder


def confirm_settings(report, folder, design):
    """Assert what a report says of the design in `folder`, which has the reported values."""
    values = {each.parameter: each.value for each in report.settings}
    assert values.keys() == design.vary.keys(), f"The report has the settings {list(values)}."
    assert all(value in design.vary[name] for name, value in values.items()), "Out of range."
    built = list(_runs(folder, design))
    assert built[0] == measure(folder, design.ports, values), "The patch sets other values."
    best = _runs(folder, design, {name: each[-1] for name, each in design.vary.items()})
    if report.verdict == "deadlock":
        assert any(each.hangs for each in built), f"It is said to hang, and does not: {built}."
        assert not all(each.runs for each in best), "The largest values do not hang."
    if report.verdict in ("overflow", "underflow"):
        _confirm_violation(report, design, built)
        if _warns(report, "No depth is enough"):
            assert any(each.miss for each in best), "The largest values are enough."
    if report.verdict == "simulated":
        assert all(each.runs for each in built), f"It is said to run, and does not: {built}."
    if report.verdict == "too_slow":
        assert not _meets(built, report), f"It is said to be too slow, and is not: {built}."
    if report.verdict == "proven":
        said = (report.interval_cycles, report.latency_cycles)
        assert _agrees(built, *said), f"Icarus sees {built}, not {said}."
        assert _meets(built, report), f"It misses its own target: {built}."
        if len(built) == 1 and (largest := next(best)).runs:
            said = (report.best_interval_cycles, report.best_latency_cycles)
            assert _agrees([largest], *said), f"The largest values give {largest}, not {said}."
        for name, value in values.items():
            is_least = not _meets_one_step_less(folder, design, name, value, report)
            assert is_least or _warns(report, _DEEPENED), f"{name} can be less than {value}."


def _confirm_violation(report, design, built):
    misses = [each.miss for each in built if each.miss]
    assert misses, f"It is said to miss a word, and does not: {built}."
    place, cycle = report.violation.place, report.violation.cycle
    if len(built) == 1 and cycle is not None and all(port.has_ready for port in design.ports):
        said = Miss(place, cycle)
        if misses != [said]:  # two ports may miss in one cycle
            is_tie = misses[0].cycle == cycle and all(port.pace.strict for port in design.ports)
            assert is_tie, f"Icarus sees {misses[0]}, not {said}."


def _runs(folder, design, values=()):
    """Measure the design once, or with two clocks at each of their phases."""
    has_two_clocks = len({port.clock for port in design.ports}) > 1
    for phase in _PHASES if has_two_clocks else [0]:
        yield measure(folder, design.ports, values, phase=phase)


def _meets_one_step_less(folder, design, name, value, report):
    """Try one setting at the next legal value below, if there is one."""
    for lower in reversed(range(design.vary[name][0], value)):
        with contextlib.suppress(Refused):
            return _meets(_runs(folder, design, {name: lower}), report)
    return False


def _warns(report, words):
    return any(words in warning for warning in report.warnings)


def _agrees(runs, interval, latency):
    """The interval is that of the slowest phase, and the latency that of any."""
    return (
        all(each.runs for each in runs)
        and float(max(each.interval_cycles for each in runs)) == interval
        and any(each.latency_cycles == latency for each in runs)
    )


def _meets(runs, report):
    latency = report.target_latency_cycles
    return all(
        each.runs
        and float(each.interval_cycles) <= report.target_interval_cycles
        and (latency is None or each.latency_cycles <= latency)
        for each in runs
    )
