"""The model cache as a job sees it: one for each token, shared between machines by the store."""

import hashlib
import io
import logging
import os
import zipfile
from pathlib import Path

from fifofit import ToolError
from fifofit.toolchain import cache
from fifofit_service.settings import WorkerSettings
from fifofit_service.store.files import MODELS, Files

log = logging.getLogger("fifofit.job")


def use_cache_of(owner: str, settings: WorkerSettings) -> None:
    """Point this process at an owner's cache.

    Entries are keyed by content, but made by tools that read uploads. Apart, a token cannot reach
    another's models even through a flaw in such a tool, nor learn which designs it has sent.
    """
    part = hashlib.sha256(owner.encode()).hexdigest()[:16] if owner else "local"
    if owner:
        os.environ["FIFOFIT_CACHE_DIR"] = str(cache.root() / "tokens" / part)
    if settings.store:
        cache.remote = SharedModels(Files(settings), f"{MODELS}/{part}")


class SharedModels:
    """Each entry is one zip, and so whole or absent. A job does without a store that fails."""

    def __init__(self, files: Files, prefix: str) -> None:
        self._files, self._prefix = files, prefix
        self._works = True

    def fetch(self, key: str, folder: Path) -> bool:
        if not self._works:
            return False
        try:
            content = self._files.read(f"{self._prefix}/{key}.zip")
            zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
        except (FileNotFoundError, zipfile.BadZipFile):
            return False
        except ToolError as error:
            self._give_up(error)
        return self._works

    def publish(self, key: str, folder: Path) -> None:
        if not self._works:
            return
        with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
            for path in folder.iterdir():
                zipped.write(path, path.name)
        try:
            self._files.put(f"{self._prefix}/{key}.zip", content.getvalue())
        except ToolError as error:
            self._give_up(error)

    def _give_up(self, error: ToolError) -> None:
        self._works = False
        log.warning("going on without the shared models: %s", error.cause)
