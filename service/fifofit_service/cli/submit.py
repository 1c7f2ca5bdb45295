"""`fifofit submit`."""

from pathlib import Path
from typing import Any

import click

from fifofit_service.cli.flags import depths_flag, design_argument, local_options, sizing_flags
from fifofit_service.cli.outputs import Outputs, output_flags
from fifofit_service.cli.watch import watch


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
@depths_flag
@click.option("--no-wait", is_flag=True, help="Print the job as JSON once it has been accepted.")
@sizing_flags
@output_flags
def submit(
    path: Path,
    url: str,
    check: bool,
    depths: Path | None,
    no_wait: bool,
    options: dict[str, Any],
    outputs: Outputs,
) -> None:
    """Size a design on a server, and print the result as `fifofit size` does.

    If the server needs a token, put it in FIFOFIT_TOKEN. Ctrl-C cancels the job.
    """
    from fifofit_service.client import Client

    options = local_options(path, options)
    with Client(url) as client:
        if no_wait:
            job = client.submit(path, "check" if check or depths else "size", depths, **options)
            click.echo(job.model_dump_json(indent=2))
            return
        with watch(quiet=outputs.quiet) as monitor:
            given = {"on_progress": monitor.on_progress, "cancel": monitor.cancel, **options}
            if check or depths:
                report = client.check(path, depths, **given)
            else:
                report = client.size(path, **given)
    outputs.finish(report)
