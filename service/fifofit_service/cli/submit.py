"""`fifofit submit`."""

import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from fifofit import CosimReport, DesignError, Report
from fifofit_service.cli.cosim import print_cosim, waveform_flag
from fifofit_service.cli.flags import (
    data_flags,
    depths_flag,
    design_argument,
    local_options,
    sizing_flags,
)
from fifofit_service.cli.outputs import Outputs, check_writable, output_flags, write_file
from fifofit_service.cli.status import MET, NOT_MET
from fifofit_service.cli.watch import watch
from fifofit_service.schema import Kind


@click.command()
@design_argument
@click.option(
    "--url",
    envvar="FIFOFIT_URL",
    default="http://127.0.0.1:8000",
    metavar="URL",
    help="The server. Default: FIFOFIT_URL, else http://127.0.0.1:8000.",
)
@click.option("--check", is_flag=True, help="Judge depths as `fifofit check` does, not size them.")
@click.option("--cosim", is_flag=True, help="Run the unsliced RTL as `fifofit cosim` does.")
@depths_flag
@click.option("--no-wait", is_flag=True, help="Print the job as JSON once it has been accepted.")
@sizing_flags
@data_flags
@waveform_flag
@output_flags
def submit(
    path: Path,
    url: str,
    check: bool,
    cosim: bool,
    waveform: Path | None,
    depths: Path | None,
    no_wait: bool,
    options: dict[str, Any],
    outputs: Outputs,
) -> None:
    """Size a design on a server, and print the result as `fifofit size` does.

    If the server needs a token, put it in FIFOFIT_TOKEN. Ctrl-C cancels the job.
    """
    from fifofit_service.client import Client

    kind: Kind = "cosim" if cosim else "check" if check or depths else "size"
    if cosim and (check or outputs.html or outputs.exports):
        raise _clash("--cosim", "A cosimulation goes with none of --check, --html and --export.")
    if waveform:
        if no_wait or not cosim:
            raise _clash("--waveform", "Only --cosim, without --no-wait, fetches a waveform.")
        check_writable(waveform)
    options = local_options(path, options)
    with Client(url) as client:
        if no_wait:
            job = client.submit(path, kind, depths, **options)
            click.echo(job.model_dump_json(indent=2))
            return
        with watch(quiet=outputs.quiet) as monitor:
            given = {"on_progress": monitor.on_progress, "cancel": monitor.cancel, **options}
            report: Report | CosimReport
            if kind == "cosim":
                report = client.cosim(path, depths, waveform=waveform, **given)
            elif kind == "check":
                report = client.check(path, depths, **given)
            else:
                report = client.size(path, **given)
    if isinstance(report, CosimReport):
        _finish_cosim(report, outputs)
    outputs.finish(report)


def _finish_cosim(report: CosimReport, outputs: Outputs) -> NoReturn:
    try:
        if outputs.output:
            write_file(outputs.output, f"{report.model_dump_json(indent=2)}\n".encode())
    finally:
        print_cosim(report, as_json=outputs.as_json)
    sys.exit(MET if report.met else NOT_MET)


def _clash(flag: str, cause: str) -> DesignError:
    return DesignError(code="bad-option", place=flag, cause=cause, remedy="Leave one of them out.")
