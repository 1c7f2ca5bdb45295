"""The ways in which a command hands over its report."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import click

from fifofit import DesignError, Report
from fifofit_service.cli.flags import json_flag, quiet_flag
from fifofit_service.cli.render import print_report, report_json
from fifofit_service.cli.status import status_of_report


@dataclass(frozen=True, kw_only=True)
class Outputs:
    as_json: bool
    quiet: bool
    output: Path | None

    def finish(self, report: Report) -> NoReturn:
        """Print the report, write the files asked for, and exit with the verdict's status."""
        try:
            if self.output:
                write_text(self.output, report_json(report))
        finally:
            print_report(report, as_json=self.as_json)
        sys.exit(status_of_report(report))


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def check_writable(path: Path) -> None:
    """Refuse now, rather than after a long job, a path that cannot be written or made."""
    nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))  # noqa: PTH110
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise DesignError(
            code="output-unwritable",
            place=str(path),
            cause=f"{nearest} cannot be written to.",
            remedy="Choose a place in a folder that you may write to.",
        )


def output_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its `outputs` argument."""
    file = click.Path(dir_okay=False, readable=False, path_type=Path)

    @json_flag
    @click.option("-o", "--output", type=file, help="Also write the report to this JSON file.")
    @quiet_flag
    @functools.wraps(command)
    def gathered(*, as_json: bool, quiet: bool, output: Path | None, **rest: Any) -> None:
        if output:
            check_writable(output)
        command(outputs=Outputs(as_json=as_json, quiet=quiet, output=output), **rest)

    return gathered
