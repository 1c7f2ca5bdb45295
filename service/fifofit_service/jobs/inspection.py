"""Inspects an upload at once. Nothing of it is kept."""

import shutil
import tempfile
from pathlib import Path

import fifofit
from fifofit import Inspection
from fifofit_service.jobs.manager import JobManager, Submission
from fifofit_service.jobs.scratch import remove
from fifofit_service.store.uploads import digest_upload, open_upload


def inspect_upload(manager: JobManager, asked: Submission, upload: Path) -> Inspection:
    """Raises DesignError."""
    limits = {"max_bytes": manager.settings.max_unpacked, "max_files": manager.settings.max_files}
    digest_upload(upload, asked.upload_name, **limits)
    folder = Path(tempfile.mkdtemp())
    try:
        (copy := folder / "upload" / asked.upload_name).parent.mkdir()
        shutil.copyfile(upload, copy)
        found = fifofit.inspect(open_upload(copy, folder), **asked.options)
    finally:
        remove(folder)
    redact = manager.redactor.text
    obstacles = [
        each.model_copy(update={name: redact(text) for name, text in each})
        for each in found.obstacles
    ]
    storage = [each.model_copy(update={"place": redact(each.place)}) for each in found.storage]
    warnings = list(map(redact, found.warnings))
    return found.model_copy(
        update={"obstacles": obstacles, "storage": storage, "warnings": warnings}
    )
