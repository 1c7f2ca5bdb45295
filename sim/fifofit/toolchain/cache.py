"""Folders of built files, kept under a hash of all that they were built from."""

import errno
import hashlib
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

import platformdirs

from fifofit.errors import ToolError
from fifofit.toolchain.launch import disk_full


class Remote(Protocol):
    """A store that several machines' caches share."""

    def fetch(self, key: str, folder: Path) -> bool:
        """Fill an empty folder with an entry's files, and return whether there was one."""

    def publish(self, key: str, folder: Path) -> None: ...


remote: Remote | None = None


def root() -> Path:
    given = os.environ.get("FIFOFIT_CACHE_DIR")
    return Path(given).resolve() if given else platformdirs.user_cache_path("fifofit")


def key_of(*parts: str | bytes) -> str:
    digests = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:40]


def get(key: str, name: str) -> bytes | None:
    """Return one file of an entry, or None if there is no such entry."""
    entry = root() / key[:2] / key
    if not entry.is_dir() and (store := remote):
        _commit(entry, lambda folder: store.fetch(key, folder))
    try:
        return (entry / name).read_bytes()
    except OSError:
        return None


def put(key: str, files: Mapping[str, bytes]) -> None:
    def fill(folder: Path) -> bool:
        for name, content in files.items():
            with (folder / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fdatasync(file)
        return True

    entry = root() / key[:2] / key
    _commit(entry, fill)
    if remote:
        remote.publish(key, entry)


def _commit(entry: Path, fill: Callable[[Path], bool]) -> None:
    """Make an entry appear whole or not at all. Of two jobs that make it, the first wins."""
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent, prefix=".new-") as scratch:
            folder = Path(scratch, "entry")
            folder.mkdir()
            if fill(folder):
                folder.rename(entry)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(root()) from error
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST) or not entry.is_dir():
            raise ToolError(
                code="cache-unwritable",
                place=str(root()),
                cause=f"The cache cannot be written: {error.strerror}.",
                remedy="Set FIFOFIT_CACHE_DIR to a folder that you can write.",
            ) from error
