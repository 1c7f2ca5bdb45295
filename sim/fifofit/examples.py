"""The bundled example designs."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from fifofit.bundled import rtl_folder
from fifofit.errors import DesignError, ToolError
from fifofit.options import parse_options
from fifofit.toolchain.launch import Command, Launcher

EXAMPLES = {
    "mlp": "A perceptron of three layers whose FIFOs are far too large (7 nodes).",
    "conv": "Four convolutions of one small image, joined by wires (13 nodes).",
    "cnn": "A CNN of seven layers whose FIFOs are far too large (25 nodes).",
    "resnet": "A ResNet with three skip connections whose FIFOs deadlock (39 nodes).",
}
"""What each example is, by name."""


def write_example(name: str, folder: str | os.PathLike[str], *, seed: int = 0) -> Path:
    """Write an example into a new or empty folder, and return that folder.

    It gets its RTL, `fifofit.toml`, its reference model, and the weights, inputs and expected
    outputs that the model draws from `seed`. Raises DesignError.
    """
    folder = Path(folder)
    parse_options({"seed": seed})
    if name not in EXAMPLES:
        raise DesignError(
            code="unknown-example",
            place=name,
            cause="There is no such example.",
            remedy=f"Choose one of {', '.join(EXAMPLES)}.",
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DesignError(
            code="output-exists",
            place=str(folder),
            cause="This is not an empty folder, and nothing in it will be overwritten.",
            remedy="Name a new or empty folder.",
        )
    with tempfile.TemporaryDirectory(prefix="fifofit-example-") as scratch:
        _generate(name, Path(scratch), seed)
        _copy_files(Path(scratch), folder)
    return folder


def _generate(name: str, folder: Path, seed: int) -> None:
    rtl = rtl_folder()
    _copy_files(rtl / "examples" / name, folder)
    _copy_files(rtl / "lib", folder / "lib")
    shutil.copyfile(rtl / "examples" / "layers.py", folder / "layers.py")
    argv = [sys.executable, "-B", "reference.py", str(seed)]
    finished = Launcher().run(Command(argv=argv, folder=folder, env={"PYTHONSAFEPATH": ""}))
    if finished.status:
        raise ToolError(
            code="example-failed",
            place=name,
            cause=f"The reference model failed:\n{finished.output}",
            remedy="Reinstall fifofit with numpy and scipy.",
        )


def _copy_files(source: Path, target: Path) -> None:
    """Copy contents alone, so that a read-only installation gives a writable example."""
    for file in source.rglob("*.*"):
        if file.suffix != ".pyc":
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
