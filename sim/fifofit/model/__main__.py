"""`python -m fifofit.model` gets the tool chain and builds the kernel, ahead of the first job."""

import sys

from fifofit.errors import FifofitError
from fifofit.model.runtime import prepare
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
