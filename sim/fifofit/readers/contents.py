"""Tells whether a design's folder holds what it held before, without reading it as a design."""

import contextlib
import functools
import os
import re
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from fifofit.options import Options
from fifofit.toolchain.cache import key_of

# The libraries whose version can change what is read or simulated.
_TOOLS = ("pyslang", "pyosys", "numpy", "scipy", "highspy")
_MOST_FILES, _MOST_BYTES = 20_000, 256 << 20  # past which a folder takes too long to recognise
_LARGE_BYTES = 1 << 20  # such a file, as a bitstream, is known by its stamp
_RECENT_NS = 3 * 10**9  # unless it may be written again within a tick of the file system's clock
_LEADS_OUT = re.compile(r'\.\.|"[/\\~]')


class Stamp(NamedTuple):
    """What any write to a file changes."""

    mode: int
    size_bytes: int
    inode: int
    changed_ns: int


@functools.cache
def code_digest(*packages: Path) -> str:
    """Return a digest of the library's code, and of the caller's `packages`."""
    named: list[str | bytes] = []
    for package in (Path(__file__).parents[1], *packages):
        for folder, inner, names in os.walk(package):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            below = os.path.relpath(folder, package)
            for name in sorted(names):
                with contextlib.suppress(FileNotFoundError):  # an editor's lock is a broken link
                    named += [Path(folder, name).read_bytes(), f"{below}/{name}"]
    return key_of(*map(version, _TOOLS), *named)


def stamps(path: Path) -> Iterator[tuple[Path, Stamp]]:
    """Yield a file, or all that is below a folder, in order. Links are not followed."""
    try:
        found = path.lstat()
        is_folder = stat.S_ISDIR(found.st_mode)
        inside = sorted(path.iterdir()) if is_folder else []
    except OSError:  # what cannot be seen cannot be read either
        return
    if is_folder:
        yield path, Stamp(found.st_mode, 0, 0, 0)
    else:
        yield path, Stamp(found.st_mode, found.st_size, found.st_ino, found.st_ctime_ns)
    for each in inside:
        if each.name != ".git":
            yield from stamps(each)


@dataclass(frozen=True)
class Contents:
    """A design's folder at one moment."""

    root: Path
    key: str  # of its files, the options and our code
    _stamps: dict[Path, Stamp]

    def are_unchanged(self) -> bool:
        return dict(stamps(self.root)) == self._stamps


def contents_of(root: Path, options: Options) -> Contents | None:
    """Return None where the folder is too large, or a link or an option leads out of it."""
    said = options.model_dump_json()
    if _LEADS_OUT.search(said):
        return None
    found: dict[Path, Stamp] = {}
    parts, left_bytes = [said], _MOST_BYTES
    # The folder's own place matters only as far as its files spell it out, as `$readmem` may.
    unnamed = {name for name in root.parent.parts[1:] if name not in said}
    for path, stamp in stamps(root):
        found[path], held = stamp, b""
        if stat.S_ISLNK(stamp.mode):
            if not Path(os.path.realpath(path)).is_relative_to(root):
                return None
            held = os.fsencode(path.readlink())
        elif stamp.size_bytes > _LARGE_BYTES and time.time_ns() - stamp.changed_ns > _RECENT_NS:
            held = os.fsencode(f"{path} {stamp}")
        elif stat.S_ISREG(stamp.mode) and (left_bytes := left_bytes - stamp.size_bytes) >= 0:
            try:
                held = path.read_bytes()
            except OSError:
                return None
        if left_bytes < 0 or len(found) > _MOST_FILES:
            return None
        unnamed = {name for name in unnamed if os.fsencode(name) not in held}
        name = os.fsencode(path.relative_to(root.parent))
        parts.append(key_of(name, str(stat.S_IFMT(stamp.mode)), held))
    hidden = max((i for i, name in enumerate(root.parent.parts) if name in unnamed), default=-1)
    place = os.fsencode(Path(*root.parts[hidden + 1 :]))
    return Contents(root, key_of(code_digest(), place, *parts), found)
