"""Opens a folder, an archive or one source file as a Design."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from fifofit.design import Design
from fifofit.errors import DesignError, ToolError
from fifofit.options import Options, overlay
from fifofit.readers.archive import unpack
from fifofit.readers.settings import FILE_NAME, read_settings
from fifofit.toolchain.launch import Command, Launcher, permitted, python_module

# What the parser's process leaves: a design, or the fields of its error.
OUTCOME: TypeAdapter[Design | dict[str, str]] = TypeAdapter(Design | dict[str, str])


@dataclass(frozen=True, kw_only=True)
class OpenDesign:
    design: Design
    options: Options  # the given ones, laid over the design's own
    root: Path  # the design's folder, unpacked if need be
    work: Path  # scratch, which lasts as long as the design is open


@contextlib.contextmanager
def open_design(
    path: str | os.PathLike[str], given: Options, launcher: Launcher
) -> Iterator[OpenDesign]:
    """Read a design without changing it. Raises DesignError."""
    launcher.monitor.tell("read")
    source = Path(path).resolve()
    if not source.exists():
        raise DesignError(
            code="no-such-path",
            place=os.fspath(path),
            cause="There is no such file or folder.",
            remedy="Give a design's folder, or a zip or tar of it.",
        )
    with tempfile.TemporaryDirectory(prefix="fifofit-") as scratch:
        work = Path(scratch).resolve()
        one_file = source.is_file() and source.suffix.lower() in (".v", ".sv", ".f")
        if source.is_dir():
            root = source
        elif one_file or source.name == FILE_NAME:
            root = source.parent
        else:
            root = unpack(source, work / "unpacked")
        options = overlay(read_settings(root), given)
        if one_file and not options.sources:
            options = options.model_copy(update={"sources": [source.name]})
        design = _parse(root, options, work / "sources", launcher)
        yield OpenDesign(design=design, options=options, root=root, work=work)


def _parse(root: Path, options: Options, folder: Path, launcher: Launcher) -> Design:
    folder.mkdir()
    (folder / "options.json").write_text(options.model_dump_json(), encoding="utf-8")
    argv = python_module("fifofit.readers.parse", root)
    finished = launcher.run(Command(argv=argv, folder=folder, reads=[root]))
    if finished.status:
        raise ToolError(
            code="parser-failed",
            place=root.name,
            cause=f"The parser stopped with status {finished.status}: {finished.output[-2000:]}",
            remedy="Please report this, with the design if you can.",
        )
    outcome = OUTCOME.validate_json((folder / "design.json").read_bytes())
    if isinstance(outcome, dict):
        raise DesignError(**outcome)
    # This process copies the files that the parser names, and must not be led elsewhere.
    for node in outcome.nodes:
        for name in node.files:
            permitted(Path(name), folder)
        for load in node.memories:
            permitted(Path(load.found or root), root)
    return outcome
