"""Folders of built files, kept under a hash of all that they were built from.

An entry holds the checksums of its files, so one that is damaged counts as absent.
"""

import contextlib
import errno
import hashlib
import io
import logging
import os
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import platformdirs
from pydantic import ByteSize, TypeAdapter, ValidationError

from fifofit.errors import DesignError, ToolError, disk_full

log = logging.getLogger(__name__)
_CHECKSUMS = "SHA256SUMS"
_ENTRIES = "[0-9a-f]" * 2 + "/" + "[0-9a-f]" * 40
_PARTITIONS = "partitions"
_TALLY = ".added"  # grows by a byte for each block stored since the cache was last measured
_BLOCK_BYTES = 4096
_HEADROOM = 0.1  # the share of the limit that may be stored between two measurements


class Remote(Protocol):
    """A store that several machines' caches share. It need not check what it holds."""

    def fetch(self, key: str) -> bytes | None: ...
    def publish(self, key: str, content: bytes) -> None: ...


def key_of(*parts: str | bytes) -> str:
    digests = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:40]


def _default_folder() -> Path:
    given = os.environ.get("FIFOFIT_CACHE_DIR")
    return Path(given).resolve() if given else platformdirs.user_cache_path("fifofit")


def _default_max_bytes() -> int:
    if not (given := os.environ.get("FIFOFIT_CACHE_SIZE")):
        return 4 << 30
    try:
        return TypeAdapter(ByteSize).validate_python(given)
    except ValidationError:
        raise DesignError(
            code="bad-setting",
            place="FIFOFIT_CACHE_SIZE",
            cause=f"{given!r} is not a size.",
            remedy="Write it as 500MB or 4GiB.",
        ) from None


@dataclass(frozen=True, kw_only=True)
class Cache:
    """Threads and processes may share one. Past `max_bytes`, the longest unused entries go."""

    folder: Path = field(default_factory=_default_folder)
    max_bytes: int = field(default_factory=_default_max_bytes)
    partition: str = ""
    """Caches of one folder share its limit, but see only the entries of their own partition."""
    remote: Remote | None = None

    def get(self, key: str, name: str) -> bytes | None:
        """Return one file of an entry as it was put, or None."""
        entry = self._entry(key)
        files = _read(entry)
        if files is not None:
            with contextlib.suppress(OSError):  # the cache may be read-only
                os.utime(entry)
        elif self.remote is not None and (files := _unzip(self.remote.fetch(key))):
            self._store(entry, files)
        return (files or {}).get(name)

    def put(self, key: str, files: Mapping[str, bytes]) -> None:
        """Add an entry. Raises ToolError if the folder cannot be written."""
        sealed = {**files, _CHECKSUMS: _checksums(files)}
        self._store(self._entry(key), sealed)
        if self.remote is not None:
            self.remote.publish(key, _zip(sealed))

    def offer(self, key: str, files: Mapping[str, bytes]) -> None:
        """Add an entry that a job can do without, if the folder can be written."""
        with contextlib.suppress(ToolError):
            self.put(key, files)

    def _entry(self, key: str) -> Path:
        own = self.folder / _PARTITIONS / key_of(self.partition) if self.partition else self.folder
        return own / key[:2] / key

    def _store(self, entry: Path, files: Mapping[str, bytes]) -> None:
        try:
            _write(entry, files)
            with (self.folder / _TALLY).open("ab") as tally:
                tally.write(b"." * sum(_blocks(len(content)) for content in files.values()))
                if is_due := tally.tell() * _BLOCK_BYTES > _HEADROOM * self.max_bytes:
                    tally.truncate(0)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise disk_full(self.folder) from error
            raise ToolError(
                code="cache-unwritable",
                place=str(self.folder),
                cause=f"The cache cannot be written: {error.strerror}.",
                remedy="Set FIFOFIT_CACHE_DIR to a folder that you can write.",
            ) from error
        if is_due:
            self._prune()

    def _prune(self) -> None:
        entries = []
        for entry in (*self.folder.glob(_ENTRIES), *self.folder.glob(f"*/*/{_ENTRIES}")):
            with contextlib.suppress(OSError):  # another job is pruning too
                blocks = sum(_blocks(path.stat().st_size) for path in entry.iterdir())
                entries.append((entry.stat().st_mtime_ns, blocks * _BLOCK_BYTES, entry))
        room_bytes = (1 - _HEADROOM) * self.max_bytes
        for _, size_bytes, entry in sorted(entries, reverse=True):
            room_bytes -= size_bytes
            if room_bytes < 0:
                shutil.rmtree(entry, ignore_errors=True)


def _blocks(size_bytes: int) -> int:
    return -(-size_bytes // _BLOCK_BYTES)


def _checksums(files: Mapping[str, bytes]) -> bytes:
    names = sorted(files.keys() - {_CHECKSUMS})
    return "".join(f"{hashlib.sha256(files[n]).hexdigest()}  {n}\n" for n in names).encode()


def _if_whole(files: dict[str, bytes]) -> dict[str, bytes] | None:
    return files if len(files) > 1 and files.get(_CHECKSUMS) == _checksums(files) else None


def _read(entry: Path) -> dict[str, bytes] | None:
    try:
        return _if_whole({path.name: path.read_bytes() for path in entry.iterdir()})
    except OSError:
        return None


def _write(entry: Path, files: Mapping[str, bytes]) -> None:
    """Make an entry appear at once, in place of a damaged one. Of two jobs, either may win."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=entry.parent, prefix=".new-") as scratch:
        (new := Path(scratch, "new")).mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        with contextlib.suppress(FileNotFoundError):
            entry.rename(Path(scratch, "old"))
        try:
            new.rename(entry)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise


def _zip(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        for name, each in files.items():
            zipped.writestr(name, each)
    return content.getvalue()


def _unzip(content: bytes | None) -> dict[str, bytes] | None:
    if content is None:
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            return _if_whole({Path(name).name: zipped.read(name) for name in zipped.namelist()})
    except Exception as error:  # zipfile meets damage with errors of a dozen kinds
        log.warning("a shared cache entry is damaged, and is built again: %s", error)
        return None
