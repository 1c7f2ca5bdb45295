"""Keeps imports quick, as they are most of what a small job takes."""

import contextlib
import gc
import importlib
from collections.abc import Iterator
from typing import Any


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


class OnFirstUse:
    """Stands for a module. Unlike with importlib's lazy loader, any thread may be the first."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(importlib.import_module(self._module), name))
        return found
