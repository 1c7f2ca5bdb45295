"""Opens a folder, an archive or one source file as a Design."""

import contextlib
import functools
import json
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from fifofit.design import Design
from fifofit.errors import DesignError, ToolError
from fifofit.netlist import budget
from fifofit.options import Options, overlay
from fifofit.readers.archive import unpack
from fifofit.readers.settings import FILE_NAME, read_settings
from fifofit.toolchain.launch import Command, Finished, Launcher, python_module

log = logging.getLogger(__name__)
_ONE_FILE = (
    ".v",
    ".sv",
    ".f",
    ".cfg",
    ".ini",
    ".onnx",
)  # these are read alone; others name their folder
_FOLDER_FILES = (FILE_NAME, "fifofit-nodes.json")


@dataclass(frozen=True, kw_only=True)
class OpenDesign:
    design: Design
    options: Options  # the given ones, laid over the design's own
    root: Path  # the design's folder, unpacked if need be
    work: Path  # scratch, which lasts as long as the design is open


@functools.cache
def design_reader() -> TypeAdapter[Design]:
    return TypeAdapter(Design)


@contextlib.contextmanager
def open_design(
    path: str | os.PathLike[str], given: Options, launcher: Launcher
) -> Iterator[OpenDesign]:
    """Read a design without changing it. Raises DesignError."""
    launcher.monitor.tell("read")
    with located(path, given) as (root, options, work):
        folder = work / "sources"
        folder.mkdir()
        result = ask_child("fifofit.readers.parse", root, options, folder, launcher)
        design = design_reader().validate_json(result)
        # This process copies the files that the parser names, and must not be led elsewhere.
        for node in design.nodes:
            for name in node.files:
                launcher.permitted(Path(name), folder)
            for load in node.memories:
                launcher.permitted(Path(load.found or root), root)
        yield OpenDesign(design=design, options=options, root=root, work=work)


@contextlib.contextmanager
def located(path: str | os.PathLike[str], given: Options) -> Iterator[tuple[Path, Options, Path]]:
    """Yield a design's folder, unpacked if need be, its merged options, and a scratch folder."""
    with tempfile.TemporaryDirectory(prefix="fifofit-") as scratch:
        work = Path(scratch).resolve()
        yield *locate(Path(path), given, work), work


def locate(path: Path, given: Options, work: Path) -> tuple[Path, Options]:
    source = path.resolve()
    if not source.exists():
        raise DesignError(
            code="no-such-path",
            place=os.fspath(path),
            cause="There is no such file or folder.",
            remedy="Give a design's folder, or a zip or tar of it.",
        )
    one_file = source.is_file() and source.suffix.lower() in _ONE_FILE
    if source.is_dir():
        root = source
    elif one_file or source.name in _FOLDER_FILES:
        root = source.parent
    else:
        root = unpack(source, work / "unpacked")
    options = overlay(read_settings(root), given)
    if one_file and not options.sources:
        options = options.model_copy(update={"sources": [source.name]})
    return root, options


def find_checkpoint(root: Path, options: Options) -> Path | None:
    """Return the model that `sources` names, or that is all that the folder holds."""
    names = options.sources or [p.name for p in root.iterdir() if p.suffix != ".toml"]
    alone = len(names) == 1 and names[0].lower().endswith(".onnx")
    return root / names[0] if alone else None


def ask_child(module: str, root: Path, options: Options, folder: Path, launcher: Launcher) -> bytes:
    """Run a module that parses RTL, and return its result as JSON. Raises its DesignError."""
    (folder / "options.json").write_text(options.model_dump_json(), encoding="utf-8")
    env = {budget.SCALE_VARIABLE: str(budget.scale())}
    argv = python_module(module, root)
    finished = launcher.run(Command(argv=argv, folder=folder, reads=[root], env=env))
    if finished.status:
        raise budget.stopped(finished.status) or _parser_failed(root, finished)
    if (folder / "error.json").exists():
        raise DesignError(**json.loads((folder / "error.json").read_bytes()))
    return (folder / "result.json").read_bytes()


def _parser_failed(root: Path, finished: Finished) -> ToolError:
    """A traceback names the machine's paths, so it goes to the log, and only its type to users."""
    log.info("the parser failed:\n%s", finished.output[-4000:])
    raised = re.findall(r"^(\w+(?:Error|Exception))\b", finished.output, re.MULTILINE)
    return ToolError(
        code="parser-failed",
        place=root.name,
        cause=f"The parser stopped with {raised[-1] if raised else f'status {finished.status}'}.",
        remedy="Please report this, with the log and the design if you can.",
    )


def answer(work: Callable[[Path, Options, Path], Any]) -> None:
    """Be the child of `ask_child`: do the work, and leave its result or its error."""
    folder = Path.cwd()
    options = Options.model_validate_json((folder / "options.json").read_bytes())
    try:
        with budget.enforced():
            result = work(Path(sys.argv[1]), options, folder)
        (folder / "result.json").write_bytes(to_json(result))
    except DesignError as error:
        (folder / "error.json").write_bytes(to_json(error.to_dict()))
