"""`fifofit worker`."""

import click

from fifofit import DesignError
from fifofit_service.cli.setting_flags import setting_flags
from fifofit_service.settings import WorkerSettings


@click.command()
@setting_flags(WorkerSettings)
def worker(settings: WorkerSettings) -> None:
    """Run a server's jobs on this machine.

    Give it the server's --database-url and --store or, on the server's machine, its --data-dir.
    Each flag can also be a variable: --database-url is FIFOFIT_DATABASE_URL.
    """
    from fifofit_service.jobs.pool import slots
    from fifofit_service.jobs.startup import prepare, stop_on_signals

    if not settings.concurrency:
        cause, remedy = "Such a worker would run nothing.", "Give 1 or more."
        raise DesignError(code="bad-setting", place="--concurrency 0", cause=cause, remedy=remedy)
    with prepare(settings) as (settings, _):
        stop = stop_on_signals()
        with slots(settings, stop):
            stop.wait()
