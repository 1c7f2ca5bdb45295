"""Holds a report's settings against Icarus Verilog, which runs the patched copy of the design."""

import contextlib
import shutil
import subprocess

import fifofit
from support.plain_bench import Refused, measure
from support.random_designs import RandomDesign

CI_SEEDS = range(4)


def size_and_confirm_settings(seed, folder):
    """Size a random design in `folder`, assert that Icarus agrees, and return the report."""
    design = RandomDesign(seed)
    original = design.write(folder / "design")
    report = fifofit.size(original)
    (folder / "report.json").write_text(report.model_dump_json(indent=2))
    patch = fifofit.export(report, "patch", original).content
    confirm_settings(report, patched_copy(original, patch, folder / "patched"), design)
    return report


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
    built = measure(folder, design.ports)
    assert built == measure(folder, design.ports, values), "The patch sets other values."
    best = measure(folder, design.ports, {name: each[-1] for name, each in design.vary.items()})
    if report.verdict == "deadlock":
        assert built.hangs, f"It is said to hang, and runs: {built}."
        assert best.hangs, f"The largest values do not hang: {best}."
    if report.verdict == "simulated":
        assert not built.hangs, "It is said to run, and hangs."
    if report.verdict == "too_slow":
        assert not _meets(built, report), f"It is said to be too slow, and is not: {built}."
    if report.verdict == "proven":
        said = (report.interval_cycles, report.latency_cycles)
        assert _numbers(built) == said, f"Icarus sees {built}, not {said}."
        assert _meets(built, report), f"It misses its own target: {built}."
        if not best.hangs:
            said = (report.best_interval_cycles, report.best_latency_cycles)
            assert _numbers(best) == said, f"The largest values give {best}, not {said}."
        for name, value in values.items():
            lower = _one_step_less(folder, design, name, value)
            assert not lower or not _meets(lower, report), f"{name} can be less than {value}."


def _one_step_less(folder, design, name, value):
    """Measure the design with one setting at the next legal value below, if there is one."""
    for lower in reversed(range(design.vary[name][0], value)):
        with contextlib.suppress(Refused):
            return measure(folder, design.ports, {name: lower})
    return None


def _numbers(measured):
    return None if measured.hangs else (float(measured.interval_cycles), measured.latency_cycles)


def _meets(measured, report):
    latency = report.target_latency_cycles
    return (
        not measured.hangs
        and float(measured.interval_cycles) <= report.target_interval_cycles
        and (latency is None or measured.latency_cycles <= latency)
    )
