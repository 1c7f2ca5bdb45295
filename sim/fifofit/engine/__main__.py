"""`python -m fifofit.engine` gets the tool chain and builds the kernel, ahead of the first job."""

import sys

from fifofit.engine.runtime import prepare
from fifofit.errors import FifofitError
from fifofit.progress import Monitor, Progress

_told: set[str] = set()


def _tell(progress: Progress) -> None:
    if progress.detail not in _told:
        _told.add(progress.detail)
        sys.stderr.write(f"{progress.detail}\n")


try:
    prepare(Monitor(_tell))
except FifofitError as error:
    sys.exit(str(error))
