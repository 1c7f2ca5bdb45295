"""`fifofit size`."""

from pathlib import Path
from typing import Any

import click

import fifofit
from fifofit_service.cli.flags import design_argument, local_options, sizing_flags
from fifofit_service.cli.outputs import Outputs, output_flags
from fifofit_service.cli.watch import watch


@click.command()
@design_argument
@sizing_flags
@output_flags
def size(path: Path, options: dict[str, Any], outputs: Outputs) -> None:
    """Find the smallest FIFO depths for a design.

    PATH is a folder, zip, tar or Verilog file. Flags win over the design's fifofit.toml.
    """
    options = local_options(path, options)
    with watch(quiet=outputs.quiet) as job:
        report = fifofit.size(path, on_progress=job.on_progress, cancel=job.cancel, **options)
    outputs.finish(report)
