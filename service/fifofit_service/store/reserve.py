"""Disk space that is held back, as even deleting a job must first write to the database."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa

from fifofit_service.store.database import is_full

T = TypeVar("T")
_BYTES = 8 << 20  # twice what SQLite's log grows to before it is written over


class Reserve:
    def __init__(self, data_dir: Path) -> None:
        self._file = data_dir / "reserve"
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def released(self) -> Iterator[None]:
        """Free the space, and afterwards take back as much of it as is left."""
        with self._lock:
            with contextlib.suppress(OSError):
                self._file.unlink()
            try:
                yield
            finally:
                self._take()

    def even_if_full(self, change: Callable[[], T]) -> T:
        """Change the database, and once more with the space freed if there was no room."""
        try:
            return change()
        except sa.exc.DBAPIError as error:
            if not is_full(error):
                raise
        with self.released():
            return change()

    def top_up(self) -> None:
        with self._lock:
            self._take()

    def _take(self) -> None:
        with contextlib.suppress(OSError), self._file.open("ab") as file:
            size_bytes = min(_BYTES, file.tell() + shutil.disk_usage(self._file).free)
            os.posix_fallocate(file.fileno(), 0, size_bytes)
