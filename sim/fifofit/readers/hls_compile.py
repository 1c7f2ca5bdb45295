"""Has the user's own HLS compiler turn a kernel's C++ into Verilog, and caches that."""

import contextlib
import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.toolchain.cache import key_of
from fifofit.toolchain.launch import Command, Launcher

_MARKS = {".cfg": re.compile(r"^\s*syn\.top\s*=", re.M), ".tcl": re.compile(r"\bcsynth_design\b")}
# By the kind of recipe, each program that takes it, with what stands before the file's name.
_PROGRAMS: dict[str, dict[str, tuple[str, ...]]] = {
    ".cfg": {"v++": ("-c", "--mode", "hls", "--config")},
    ".tcl": {"vitis_hls": ("-f",), "vitis-run": ("--mode", "hls", "--tcl"), "vivado_hls": ("-f",)},
}
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.M)
_WORD = re.compile(r'"([^"\n]+)"|\{([^{}\n]+)\}|=[ \t]*([^=,\n]+)')
# A recipe that works its paths out may read files that its text does not name.
_COMPUTED = re.compile(
    r"^[^#\n]*\b(add_files|source|syn\.\w+|relative_roots)\b.*[$\[*]|env\(", re.M
)
_SHOWN_LINES = 12
_ENTRY = "verilog.zip"


@contextlib.contextmanager
def compiled(path: Path, launcher: Launcher) -> Iterator[tuple[Path, list[Path]]]:
    """Yield the folder of a kernel's HLS config or Tcl script, and the Verilog made by that."""
    if launcher.host.sandbox:
        raise _error(path, "An uploaded design is never compiled.", "Upload its syn/verilog.")
    recipe = _find_recipe(path.resolve())
    argv = _command(recipe)
    key = _key(recipe, Path(argv[0]))
    with tempfile.TemporaryDirectory(prefix="fifofit-") as scratch:
        if (packed := key and launcher.cache.get(key, _ENTRY)) is None:
            launcher.monitor.tell("synthesise", detail=recipe.name)
            packed = _compile(recipe, argv, Path(scratch, "work"), launcher)
            if key:
                launcher.cache.put(key, {_ENTRY: packed})
        with zipfile.ZipFile(io.BytesIO(packed or b"")) as zipped:
            zipped.extractall(folder := Path(scratch, "verilog"))
        yield recipe.parent, sorted(folder.glob("*.v"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _find_recipe(path: Path) -> Path:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    known = (each for each in files if each.suffix.lower() in _MARKS and each.is_file())
    found = [each for each in known if _MARKS[each.suffix.lower()].search(_text(each))]
    if len(found) == 1:
        return found[0]
    raise _error(
        path,
        f"Several files could build the kernel: {', '.join(each.name for each in found)}."
        if found
        else "This is not, and does not hold, an HLS config with `syn.top` or a Tcl script with "
        "`csynth_design`.",
        "Give the path of the one config or script.",
    )


def _command(recipe: Path) -> list[str]:
    programs = _PROGRAMS[recipe.suffix.lower()]
    for name, flags in programs.items():
        if program := shutil.which(name):
            return [str(Path(program).absolute()), *flags, f"./{recipe.name}"]
    raise _error(
        recipe,
        f"It needs {' or '.join(programs)}, which is not on PATH.",
        "Source the settings64.sh of your Vitis first.",
    )


def _key(recipe: Path, program: Path) -> str | None:
    """Digest the compiler and all files that the recipe leads to; None if those are not known."""
    todo, folders, contents = [recipe], [recipe.parent], dict[Path, bytes]()
    while todo:
        if (path := todo.pop(0).resolve()) in contents:
            continue
        contents[path], text = path.read_bytes(), _text(path)
        if path.suffix.lower() in _MARKS:
            if _COMPUTED.search(text):
                return None
            names = [*re.split(r'[\s"{}=,;]+', text), *map("".join, _WORD.findall(text))]
            names = [name.strip().removeprefix("-I") for name in names]
            named = [recipe.parent / name for name in names if 0 < len(name) < 256]
            folders += filter(Path.is_dir, named)
        else:
            places = [path.parent, *folders]
            named = [folder / name for name in _INCLUDE.findall(text) for folder in places]
        todo += filter(Path.is_file, named)
    compiler = f"{program.resolve()} {program.stat().st_mtime_ns}"
    return key_of("hls", compiler, *contents.values())


def _solutions(folder: Path) -> dict[Path, int]:
    """Return each folder of synthesised Verilog, with when it was last written."""
    files = sorted((p.stat().st_mtime_ns, p.parent) for p in folder.glob("**/syn/verilog/*.v"))
    return {parent: written for written, parent in files}


def _compile(recipe: Path, argv: list[str], work: Path, launcher: Launcher) -> bytes:
    """A config is built in `work`. A script puts its project where it likes."""
    is_config = recipe.suffix.lower() == ".cfg"
    where = work if is_config else recipe.parent
    before = _solutions(where)
    argv = [*argv, "--work_dir", str(work)] if is_config else argv
    finished = launcher.run(Command(argv=argv, folder=recipe.parent))
    made = [each for each, written in _solutions(where).items() if before.get(each) != written]
    lines = finished.output.strip().splitlines()
    errors = [line for line in lines if re.search(r"^ERROR|\berror:", line)]
    if finished.status or not made:
        said = "\n".join(errors[:_SHOWN_LINES] or lines[-_SHOWN_LINES:])
        deed = f"ended with status {finished.status}" if finished.status else "wrote no Verilog"
        raise DesignError(
            code="hls-failed",
            place=recipe.name,
            cause=f"{Path(argv[0]).name} {deed}:\n{said}",
            remedy="Correct the kernel or its build, which must synthesise below its own folder.",
        )
    if len(made) > 1:
        names = ", ".join(str(each.relative_to(where)) for each in made)
        raise _error(recipe, f"It made several solutions: {names}.", "Size one, without --compile.")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for path in filter(Path.is_file, sorted(made[0].iterdir())):
            zipped.writestr(path.name, path.read_bytes())
    return packed.getvalue()


def _error(path: Path, cause: str, remedy: str) -> DesignError:
    return DesignError(code="cannot-compile", place=path.name, cause=cause, remedy=remedy)
