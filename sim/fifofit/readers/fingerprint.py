"""Tells whether a design would be sized as it was before."""

import functools
import hashlib
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from fifofit.options import parse_options
from fifofit.progress import Monitor
from fifofit.readers.opening import open_design
from fifofit.toolchain.cache import key_of
from fifofit.toolchain.launch import Launcher

# The libraries whose version can change what is read or simulated.
_TOOLS = ("pyslang", "pyosys", "numpy", "scipy")


@functools.cache
def code_digest(*packages: Path) -> str:
    """Return a digest of the library's code, and of the caller's `packages`."""
    named: list[str | bytes] = []
    for package in (Path(__file__).parents[1], *packages):
        for path in sorted(package.rglob("*")):
            if path.is_file() and path.parent.name != "__pycache__":
                named += [str(path.relative_to(package)), path.read_bytes()]
    return key_of(*map(version, _TOOLS), *named)


def fingerprint(path: Path, options: Mapping[str, Any], monitor: Monitor) -> str:
    """Return a digest of all that a report depends on. Raises DesignError.

    It is taken of the design as read, so it covers included files wherever they lie, and ignores
    time stamps, the design's place, and files that the design does not use.
    """
    digest = hashlib.sha256(code_digest().encode())
    with open_design(path, parse_options(options), Launcher(monitor)) as opened:
        design = opened.design
        nodes = (*design.nodes, *design.parts, *design.cores)
        files = [
            *(name for node in nodes for name in node.files),
            *(load.found for node in nodes for load in node.memories if load.found),
            *opened.options.samples.values(),
        ]
        contents = (
            file.read_bytes()
            for name in dict.fromkeys(files)
            if (file := opened.root / name).is_file()  # sizing itself reports a missing one
        )
        for content in (to_json([design, opened.options]), *contents):
            for folder in (opened.root, opened.work):
                content = content.replace(os.fsencode(folder), b"")
            digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()
