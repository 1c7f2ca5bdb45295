"""`fifofit serve`."""

import click

from fifofit_service.cli.setting_flags import setting_flags
from fifofit_service.settings import Settings


@click.command()
@setting_flags(Settings)
def serve(settings: Settings) -> None:
    """Serve the HTTP API and the dashboard, and run jobs.

    With --concurrency 0, jobs are left to `fifofit worker`. Each flag can also be a variable:
    --data-dir is FIFOFIT_DATA_DIR.
    """
    from fifofit_service.api.server import run_server

    run_server(settings)
