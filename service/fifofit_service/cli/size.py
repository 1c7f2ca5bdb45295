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
@click.option(
    "--compile",
    "compiles",
    is_flag=True,
    help="PATH is or holds an HLS config or Tcl script: run your own v++ or vitis_hls on it first.",
)
@sizing_flags
@output_flags
def size(path: Path, compiles: bool, options: dict[str, Any], outputs: Outputs) -> None:
    """Find the smallest FIFO depths for a design.

    PATH is a folder, zip, tar or Verilog file. Flags win over the design's fifofit.toml.
    """
    options = local_options(path, options)
    with watch(quiet=outputs.quiet) as job:
        report = fifofit.size(
            path, compile=compiles, on_progress=job.on_progress, cancel=job.cancel, **options
        )
    outputs.finish(report)
