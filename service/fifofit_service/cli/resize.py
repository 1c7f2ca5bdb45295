"""`fifofit size --watch`: sizes again whenever a source changes, and shows what moved."""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from fifofit import DesignError, Report
from fifofit.host import source_paths, stamps
from fifofit.progress import Monitor
from fifofit_service.cli.compare import as_text
from fifofit_service.cli.outputs import Outputs
from fifofit_service.cli.render import print_report
from fifofit_service.cli.terminal import print_error, print_warning
from fifofit_service.comparison import compare_reports

_POLL_SECONDS = 0.25
T = TypeVar("T")


def size_on_changes(
    size: Callable[[], Report], path: Path, options: Mapping[str, Any], outputs: Outputs
) -> NoReturn:
    """Go on until interrupted. A design that is wrong for now is reported, and waited on."""
    watched = [path.resolve() if path.is_dir() else path.resolve().parent]
    last: Report | None = None
    while True:
        with contextlib.suppress(DesignError):  # which sizing will report
            watched = source_paths(path, options, Monitor())
        before = _seen(watched)
        report = _tried(size)
        is_stale = _seen(watched) != before
        if report:
            _tried(functools.partial(outputs.write, report))
            if last is None or outputs.as_json:
                print_report(report, as_json=outputs.as_json)
            else:
                click.echo(as_text(compare_reports(last, report), ["Before", "Now"]), nl=False)
                for warning in (each for each in report.warnings if each not in last.warnings):
                    print_warning(warning)
            last = report
        seen = _seen(watched)  # with our own files written
        click.echo("Waiting for a change. Ctrl-C stops.", err=True)
        while not is_stale and _seen(watched) == seen:
            time.sleep(_POLL_SECONDS)
        while seen != (seen := _seen(watched)):  # until a build has written all its files
            time.sleep(_POLL_SECONDS)


def _tried(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except DesignError as error:
        print_error(error)
        return None


def _seen(watched: Sequence[Path]) -> dict[Path, object]:
    """Leave out what editors hide beside a file, and logs of our own output."""
    ours = {os.fstat(descriptor).st_ino for descriptor in (1, 2)}
    return {
        path: stamp
        for top in watched
        for path, stamp in stamps(top)
        if not path.name.startswith(".") and stamp.inode not in ours
    }
