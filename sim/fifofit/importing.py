"""Keeps imports quick, as they are most of what a small job takes."""

import contextlib
import gc
import importlib
import os
from collections.abc import Iterator
from typing import Any

_SPIN_VARIABLE = "OPENBLAS_THREAD_TIMEOUT"


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """Imports make many objects and no garbage, so looking for it is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # else the program has frozen objects of its own
            gc.freeze()  # with the next line, this moves all to the oldest generation unexamined
            gc.unfreeze()
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def without_spinning() -> Iterator[None]:
    """The threads that numpy starts as it is imported are to sleep until there is work."""
    is_ours = _SPIN_VARIABLE not in os.environ
    os.environ.setdefault(_SPIN_VARIABLE, "4")  # the least
    try:
        yield
    finally:
        if is_ours:
            os.environ.pop(_SPIN_VARIABLE, None)


class OnFirstUse:
    """Stands for a module. Unlike with importlib's lazy loader, any thread may be the first."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(importlib.import_module(self._module), name))
        return found
