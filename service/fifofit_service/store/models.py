"""The model cache as a job sees it: one for each token, shared between machines by the store."""

import hashlib
import logging

from fifofit import ToolError
from fifofit.host import Cache
from fifofit_service.settings import WorkerSettings
from fifofit_service.store.files import MODELS, Files

log = logging.getLogger("fifofit.job")


def cache_of(owner: str, settings: WorkerSettings) -> Cache:
    """Return an owner's cache.

    Entries are keyed by content, but made by tools that read uploads. Apart, a token cannot reach
    another's models even through a flaw in such a tool, nor learn which designs it has sent.
    """
    part = hashlib.sha256(owner.encode()).hexdigest()[:16] if owner else "local"
    remote = SharedModels(Files(settings), f"{MODELS}/{part}") if settings.store else None
    return Cache(partition=owner, remote=remote)


class SharedModels:
    """Cache entries in the store. A job does without a store that fails."""

    def __init__(self, files: Files, prefix: str) -> None:
        self._files, self._prefix = files, prefix
        self._works = True

    def fetch(self, key: str) -> bytes | None:
        try:
            return self._files.read(f"{self._prefix}/{key}.zip") if self._works else None
        except FileNotFoundError:
            return None
        except ToolError as error:
            self._give_up(error)
            return None

    def publish(self, key: str, content: bytes) -> None:
        try:
            if self._works:
                self._files.put(f"{self._prefix}/{key}.zip", content)
        except ToolError as error:
            self._give_up(error)

    def _give_up(self, error: ToolError) -> None:
        self._works = False
        log.warning("going on without the shared models: %s", error.cause)
