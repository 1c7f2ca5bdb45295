"""`fifofit check`."""

from pathlib import Path
from typing import Any

import click

import fifofit
from fifofit_service.cli.flags import check_flags, depths_flag, design_argument, local_options
from fifofit_service.cli.outputs import Outputs, output_flags
from fifofit_service.cli.watch import watch


@click.command()
@design_argument
@depths_flag
@check_flags
@output_flags
def check(path: Path, depths: Path | None, options: dict[str, Any], outputs: Outputs) -> None:
    """Judge a design's present FIFO depths, or given ones.

    Exits with 0 if they meet the target. Otherwise it says which FIFOs to change, and exits with 1.
    """
    options = local_options(path, options)
    with watch(quiet=outputs.quiet) as job:
        report = fifofit.check(
            path, depths, on_progress=job.on_progress, cancel=job.cancel, **options
        )
    outputs.finish(report)
