"""Gathers the sources of a plain Verilog or SystemVerilog design."""

import os
import re
import shlex
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.netlist.sources import HEADER_SUFFIXES, SourceSet, read_text
from fifofit.options import Options
from fifofit.toolchain.launch import permitted

SOURCE_SUFFIXES = (".v", ".sv")
MAX_FILES = 20_000
_LITTER = ("__MACOSX", "obj_dir", "node_modules")


def files_below(root: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(s for s in subfolders if s[0] != "." and s not in _LITTER)
        paths = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        found += [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]
        if len(found) > MAX_FILES:
            raise DesignError(
                code="too-many-files",
                place=str(root),
                cause=f"The folder holds more than {MAX_FILES} source files.",
                remedy="Give the design's own folder, or list `sources` in fifofit.toml.",
            )
    return found


def source_set(root: Path, options: Options) -> SourceSet:
    """Return what `sources` names, else every source file below `root`."""
    found = SourceSet(root=root, files=[])
    headers = files_below(root, HEADER_SUFFIXES)
    for entry in options.sources:
        _add(found, root, entry, "sources", ())
    if not options.sources:
        found.files = files_below(root, SOURCE_SUFFIXES) + headers
    if not any(path.suffix.lower() not in HEADER_SUFFIXES for path in found.files):
        raise DesignError(
            code="no-sources",
            place=root.name,
            cause="There is no Verilog or SystemVerilog file here.",
            remedy="Give a FINN output folder, or a folder with the stitched top and its nodes.",
        )
    found.include_dirs += dict.fromkeys([root, *(path.parent for path in headers)])
    return found


def _add(found: SourceSet, base: Path, entry: str, place: str, lists: tuple[Path, ...]) -> None:
    path = permitted(base / entry.replace("\\", "/"), found.root)
    if re.search(r"[*?]", entry):
        matches = sorted(Path(path.anchor).glob(str(path.relative_to(path.anchor))))
    else:
        matches = files_below(path, SOURCE_SUFFIXES) if path.is_dir() else [path] * path.exists()
    if not matches:
        raise DesignError(
            code="missing-file",
            place=place,
            cause=f"There is no file {entry}.",
            remedy="Give paths relative to the file that lists them.",
        )
    for match in (Path(os.path.normpath(match)) for match in matches if match.is_file()):
        if match.suffix.lower() != ".f":
            found.files.append(match)
        elif match not in lists:
            _add_list(found, match, (*lists, match))


def _add_list(found: SourceSet, path: Path, lists: tuple[Path, ...]) -> None:
    """Read a simulator's file list."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        words = shlex.split(re.sub(r"(^|\s)//.*", "", line).replace("\\", "/"), comments=True)
        for word in words:
            if word.startswith("+incdir+"):
                folders = filter(None, word.split("+")[2:])
                found.include_dirs += [permitted(path.parent / f, found.root) for f in folders]
            elif word.startswith("+define+"):
                for name, _, value in (d.partition("=") for d in word.split("+")[2:] if d):
                    found.defines[name] = value or "1"
            elif not word.startswith(("-", "+")):
                _add(found, path.parent, word, f"{path.name}:{number}", lists)
