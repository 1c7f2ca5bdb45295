"""The two forms of an upload: an archive, or one file that is a whole design."""

import hashlib
import re
import sys
from pathlib import Path

from fifofit.host import archive
from fifofit_service.schema import LONE_DESIGNS


def safe_name(given: str) -> str:
    """Return an upload's file name, fit for a disk and a header."""
    last = re.split(r"[/\\]", given)[-1]
    return re.sub(r"[^A-Za-z0-9_.+-]", "_", last)[-100:].lstrip(".-") or "design"


def _is_lone_design(name: str) -> bool:
    return name.lower().endswith(LONE_DESIGNS)


def digest_upload(path: Path, name: str, *, max_bytes: int, max_files: int) -> str:
    """Return a digest of the files in an upload. Raises DesignError."""
    if not _is_lone_design(name):
        return archive.digest(path, place=name, max_bytes=max_bytes, max_files=max_files)
    with path.open("rb") as file:
        return f"{name} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def open_upload(path: Path, folder: Path) -> Path:
    """Return the design in a copy of an upload, whose size was checked when it was accepted."""
    if _is_lone_design(path.name):
        return path
    root = archive.unpack(path, folder / "design", max_bytes=sys.maxsize, max_files=sys.maxsize)
    path.unlink()
    return root
