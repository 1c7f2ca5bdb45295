"""Uploads and results, in a folder or an S3-compatible bucket."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from fifofit import DesignError, ToolError
from fifofit.host import disk_full
from fifofit_service.settings import WorkerSettings

MODELS = "models"
_CHUNK_BYTES = 1 << 20


def design_key(id: str) -> str:
    return f"jobs/{id}/design"


def log_key(id: str) -> str:
    return f"jobs/{id}/log.txt"


def artifact_key(id: str, run: str | None, name: str) -> str:
    return f"jobs/{id}/{run}/{name}"


def store_folder(settings: WorkerSettings) -> Path | None:
    """Return the store's folder, or None for a bucket."""
    if settings.store and "://" in settings.store:
        return None
    return Path(settings.store).expanduser() if settings.store else settings.data_dir / "store"


class Files:
    """Every method raises FileNotFoundError for a missing key, and ToolError for other faults."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._folder = store_folder(settings)
        self._store: LocalStore | S3Store
        if self._folder:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._store = LocalStore(self._folder)
        elif settings.store and settings.store.startswith("s3://"):
            with _faults():
                self._store = S3Store.from_url(
                    settings.store,
                    client_options={"allow_http": True, "timeout": timedelta(minutes=10)},
                    retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=15)},
                )
        else:
            remedy = "Give a folder, or s3://BUCKET/PREFIX with the address in AWS_ENDPOINT_URL."
            cause = "This kind of URL is not known."
            raise DesignError(code="bad-setting", place="--store", cause=cause, remedy=remedy)

    def probe(self) -> None:
        """Raise ToolError unless the store can be written."""
        key = f"probe-{uuid.uuid4().hex}"
        try:
            self.put(key, b"")
            with _faults():
                self._store.delete(key)
        except FileNotFoundError as error:
            raise _unavailable(error) from error

    def put(self, key: str, content: Path | bytes) -> None:
        """Store content under a key, whole or not at all, so that it survives a power cut."""
        with _faults():
            self._store.put(key, content, max_concurrency=2)
            if self._folder:
                for name in (Path(key), *Path(key).parents):
                    descriptor = os.open(self._folder / name, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)

    def copy(self, source: str, target: str) -> None:
        with _faults():
            self._store.copy(source, target)

    def stream(self, key: str) -> tuple[int, Iterator[bytes]]:
        """Return the size of what a key holds, and its pieces."""
        with _faults():
            found = self._store.get(key)
            return found.meta["size"], map(bytes, found.stream(min_chunk_size=_CHUNK_BYTES))

    def read(self, key: str) -> bytes:
        with _faults():
            return bytes(self._store.get(key).bytes())

    def download(self, key: str, path: Path) -> None:
        with _faults(), path.open("wb") as file:
            file.writelines(self.stream(key)[1])

    def remove_models(self, stored_before: float) -> None:
        with _faults():
            for batch in self._store.list(f"{MODELS}/"):
                for entry in batch:
                    if entry["last_modified"].timestamp() < stored_before:
                        with contextlib.suppress(FileNotFoundError):
                            self._store.delete(entry["path"])

    def remove_job(self, id: str) -> None:
        with _faults():
            if not self._folder:
                for entry in self._store.list(f"jobs/{id}/").collect():
                    self._store.delete(entry["path"])
            else:
                with contextlib.suppress(FileNotFoundError):
                    shutil.rmtree(self._folder / "jobs" / id)


@contextlib.contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except (BaseError, OSError) as error:
        if "No space left on device" in str(error) or "quota exceeded" in str(error):
            raise disk_full() from error
        raise _unavailable(error) from error


def _unavailable(error: Exception) -> ToolError:
    return ToolError(
        code="store-unavailable",
        cause=f"The store of uploads and results failed: {str(error).splitlines()[0]}",
        remedy="Try again. If it lasts, the operator should check --store and its credentials.",
    )
