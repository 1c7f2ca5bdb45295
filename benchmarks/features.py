"""Times each feature through the command, the library and the service, with an empty cache.

    python benchmarks/features.py FOLDER [FEATURE...]

The times are wall seconds. The service is started beforehand, on loopback. `cosim` and `export`
take the report of a plain sizing. Other options, such as `bench`, go in the fifofit.toml.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fifofit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.service import FIFOFIT, Service

OPTIONS = ("explain", "any_stalls", "frontier", "sign_off")  # of `size`
FEATURES = ("inspect", "check", "size", *OPTIONS, "cosim", "export")


def by_command(feature: str, design: Path, report: Path) -> None:
    arguments: dict[str, list[str | Path]] = {
        **{each: ["size", design, f"--{each.replace('_', '-')}"] for each in OPTIONS},
        "cosim": ["cosim", design, "--depths", report],
        "export": ["export", report, "csv", "-o", report.with_suffix(".csv")],
    }
    argv = [*FIFOFIT, *arguments.get(feature, [feature, design])]
    finished = subprocess.run(argv, capture_output=True, text=True, check=False)
    if finished.returncode > 1:
        raise SystemExit(finished.stderr)


def by_call(api: Any, feature: str, design: Path, report: Path) -> None:
    """`api` is the library, or a client of the service."""
    if feature in OPTIONS:
        api.size(design, **{feature: True})
    elif feature == "cosim":
        api.cosim(design, report)
    else:
        getattr(api, feature)(design)


def seconds_of(work: Callable[..., object], *arguments: object) -> str:
    begun = time.perf_counter()
    work(*arguments)
    return f"{time.perf_counter() - begun:.1f}"


def row(feature: str, design: Path, report: Path, folder: Path) -> list[str]:
    os.environ["FIFOFIT_CACHE_DIR"] = str(folder / "command")
    times = [seconds_of(by_command, feature, design, report)]
    os.environ["FIFOFIT_CACHE_DIR"] = str(folder / "library")
    if feature == "export":
        saved = fifofit.Report.model_validate_json(report.read_bytes())
        return [*times, seconds_of(fifofit.export, saved, "csv"), ""]
    times.append(seconds_of(by_call, fifofit, feature, design, report))
    with Service(folder, env={"FIFOFIT_CACHE_DIR": folder / "service"}) as service:
        return [*times, seconds_of(by_call, service.client, feature, design, report)]


def main(design: Path, features: list[str]) -> None:
    print("| Feature | Command | Library | Service |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        if {"cosim", "export"} & {*features}:
            report.write_text(fifofit.size(design).model_dump_json())
        for feature in features:
            times = row(feature, design, report, Path(scratch, feature))
            print(f"| {' | '.join([feature, *times])} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(FEATURES))
