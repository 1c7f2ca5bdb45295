"""Runs GHDL's synthesis on one entity. The parser's process does this, inside its own sandbox."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.hdl import budget
from fifofit.hdl.vhdl.ghdl_fixups import UNKNOWN_SIGNAL, mended, with_lost_latches
from fifofit.hdl.vhdl.library import Entity

_STANDARDS = ("08", "93c")  # the older is for designs that use the newer's keywords as names
_FLAGS = ("-frelaxed", "-fsynopsys", "-fexplicit", "--no-formal", "--latches")
_UNINFERRED = ("-di", "-dm")  # registers, latches and memories stay loops of multiplexers
_ERROR = re.compile(
    r"^(?:([^:\n]+):(\d+):\d+:|\S*ghdl\S*:)(?!warning|note)(?:error:)?\s*(.+)", re.M
)


def synthesise(
    texts: Mapping[Path, str], entity: Entity, generics: Mapping[str, str], root: Path
) -> str:
    """Return an entity as Verilog modules, its own last. Raises DesignError."""
    program = shutil.which("ghdl")
    if not program:
        raise DesignError(
            code="no-ghdl",
            place=entity.path.name,
            cause=f"{entity.name} is written in VHDL, and GHDL, which reads it, is not installed.",
            remedy="Install it, as with `apt install ghdl`, or use fifofit's container image.",
        )
    if unset := [g.name for g in entity.generics if not g.default and g.name not in generics]:
        raise DesignError(
            code="vhdl-error",
            place=entity.path.name,
            cause=f"These generics of {entity.name} have no value: {', '.join(unset)}.",
            remedy=f"Give each one, as in -G {unset[0]}=VALUE, or under `parameters`.",
        )
    with tempfile.TemporaryDirectory() as scratch:
        names = {}
        for number, (path, text) in enumerate(texts.items()):
            copy = Path(scratch, f"{number}.vhd")
            copy.write_text(text, encoding="latin-1", errors="replace")
            names[str(copy)] = str(path.relative_to(root) if path.is_relative_to(root) else path)
        values = [f"-g{name}={value}" for name, value in generics.items()]
        failures = []
        for standard in _STANDARDS:
            start = [program, "--synth", f"--std={standard}", *_FLAGS]
            rest = [*values, *names, "-e", entity.name]
            ran = _run([*start, "--out=verilog", *rest], root)
            if not ran.returncode:
                verilog = mended(ran.stdout, _run([*start, *rest], root).stdout)
                if not UNKNOWN_SIGNAL.search(verilog):
                    return verilog
                return with_lost_latches(verilog, _run([*start, *_UNINFERRED, *rest], root).stdout)
            failures.append(ran.stderr)
    raise _refusal(entity, values, failures[0], names)


def _run(argv: Sequence[str], folder: Path) -> "subprocess.CompletedProcess[str]":
    """`folder` is where the design's own file names, as of a ROM's contents, start from."""
    seconds = budget.scale() * budget.ELABORATING_SECONDS
    try:
        return subprocess.run(
            argv, cwd=folder, input="", capture_output=True, encoding="latin-1", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise budget.exceeded(f"{seconds} s for GHDL") from None


def _refusal(
    entity: Entity, values: Sequence[str], said: str, names: Mapping[str, str]
) -> DesignError:
    file, line, message = next(iter(_ERROR.findall(said)), ("", "", "it stopped"))
    given = f" with {', '.join(each.removeprefix('-g') for each in values)}" if values else ""
    if "GHDL Bug occurred" in said:
        return DesignError(
            code="vhdl-error",
            place=entity.path.name,
            cause=f"GHDL crashed on {entity.name}{given}. That is a fault of GHDL's, and not of "
            "the source.",
            remedy="Put another version of GHDL first on the PATH. Versions 2 and 5 are known.",
        )
    return DesignError(
        code="vhdl-error",
        place=f"{names[file]}:{line}" if file in names else entity.path.name,
        cause=f"GHDL cannot synthesise {entity.name}{given}: {message.strip().rstrip('.')}.",
        remedy="Add any file that it needs, and give the top's generics under `parameters`. If "
        "your own tools build it so, this is a limit of GHDL's: try another version on the PATH.",
    )
