"""Containment for commands that read or run RTL from someone else.

bubblewrap or Landlock decides which files a command sees. Under both, `_confine.py` drops its
privileges and installs the filter of `syscalls.py`, and the guard of `limits.py` measures it.
"""

import contextlib
import functools
import os
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import landlockpy
from landlockpy import AccessFS

from fifofit.errors import DesignError, ToolError
from fifofit.toolchain import tools
from fifofit.toolchain.launch import Command, Host, Launcher, Start
from fifofit.toolchain.limits import Guard, Limits
from fifofit.toolchain.syscalls import compile_filter

Mechanism = Literal["bubblewrap", "landlock"]
_OLDEST_LANDLOCK = 3  # Linux 6.2; before it, any file of the user's could be truncated
_SIGNAL_SCOPE_LANDLOCK = 6
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "*-linux-gnu")
_SHARED_PARTS = ("share/verilator", "share/perl*")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/alternatives", "/dev/urandom")
_NULL = Path(os.devnull)
_PACKAGE = Path(__file__).parents[1]


class Sandbox:
    """Contains the commands of one job, all of whose files are below `scratch`."""

    def __init__(self, mechanism: Mechanism, scratch: Path, limits: Limits | None = None) -> None:
        self.mechanism = mechanism
        self._limits = limits or Limits()
        self._guard = Guard(self._limits, scratch)

    def watching(self, group: int) -> contextlib.AbstractContextManager[None]:
        return self._guard.watching(group)

    def check_disk(self) -> None:
        self._guard.check_disk()

    @contextlib.contextmanager
    def prepare(self, command: Command) -> Iterator[Start]:
        """Yield how to start a command in the sandbox. Leave once it has been killed."""
        folder = command.folder.absolute()
        reads = [path.absolute() for path in (*visible(), *command.reads) if path.exists()]
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "LC_ALL": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUSERBASE": site.getuserbase(),
            "FIFOFIT_TOOLCHAIN_DIR": str(tools.home()),
        } | {k: os.environ[k] for k in ("PYTHONPATH", "LD_LIBRARY_PATH") if k in os.environ}
        with contextlib.ExitStack() as stack:
            if self.mechanism == "landlock":
                ruleset = stack.enter_context(_ruleset(folder, reads)).fileno()
                outer, scoped = [], landlockpy.abi_version() >= _SIGNAL_SCOPE_LANDLOCK
            else:
                ruleset, outer, scoped = -1, _bubblewrap(folder, reads), True
            confine = [
                *(sys.executable, "-I", "-S", str(_PACKAGE / "toolchain/_confine.py")),
                str(ruleset),
                compile_filter(signals_are_scoped=scoped).hex(),
                ",".join(f"{kind}={most}" for kind, most in self._limits.rlimits().items()),
            ]
            yield Start([*outer, *confine], env, [ruleset] if ruleset >= 0 else [])
        _mark_programs(folder)


def visible() -> list[Path]:
    """Return what every command may read: the system's programs, Python, us and the tool chain."""
    return [*_installed(os.environ.get("PATH")), tools.home()]


@functools.cache
def _installed(search: str | None) -> list[Path]:
    programs = (shutil.which(name, path=search) for name in ("verilator", "g++", "c++"))
    prefixes = {Path("/"), Path("/usr"), Path("/usr/local")}
    prefixes |= {Path(p) for p in (sys.prefix, sys.base_prefix)}
    prefixes |= {Path(program).resolve().parent.parent for program in programs if program}
    found = {path for p in prefixes for part in _PREFIX_PARTS for path in p.glob(part)}
    found |= {path for p in prefixes for part in _SHARED_PARTS for path in p.glob(part)}
    found |= {Path(sys.prefix, "pyvenv.cfg"), Path(sys.executable)}
    found |= {Path(p) for p in (*site.getsitepackages(), site.getusersitepackages())}
    # An environment may take its packages from another one, through a .pth file.
    found |= {path for path in map(Path, sys.path) if path.name == "site-packages"}
    found |= {_PACKAGE.parent, _PACKAGE.parents[1] / "rtl"}  # the latter in a checkout
    return sorted(found | {Path(name) for name in _SYSTEM_FILES})


def _bubblewrap(folder: Path, reads: list[Path]) -> list[str]:
    argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--proc", "/proc"]
    argv += ["--remount-ro", "/proc"]  # root needs no capability to write /proc/sys
    shown = {_NULL: "--dev-bind", Path("/dev/urandom"): "--dev-bind", folder: "--bind"}
    for path in sorted(set(reads)):
        if not any(parent in shown for parent in (path, *path.parents)):
            shown[path] = "--ro-bind"
    for path, how in sorted(shown.items()):
        argv += [how, str(path), str(path)]
    return [*argv, "--remount-ro", "/", "--chdir", str(folder), "--"]


@contextlib.contextmanager
def _ruleset(folder: Path, reads: list[Path]) -> Iterator[landlockpy.Ruleset]:
    if landlockpy.abi_version() < _OLDEST_LANDLOCK:
        raise OSError("it needs Linux 6.2 or later, with Landlock enabled")
    read = AccessFS.READ_FILE | AccessFS.EXECUTE
    write = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    arrange = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REFER
    arrange |= AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    with landlockpy.Ruleset(scoped=landlockpy.Scope.SIGNAL) as ruleset:
        for path in reads:
            ruleset.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        ruleset.allow_path(_NULL, read | write)
        ruleset.allow_path(folder, read | AccessFS.READ_DIR | write | arrange)
        yield ruleset


def _mark_programs(folder: Path) -> None:
    """Make executable what a linker wrote, since its own chmod did nothing."""
    for path in folder.rglob("*"):
        if not path.suffix and not path.is_symlink() and path.is_file():
            with contextlib.suppress(OSError), path.open("rb") as file:
                if file.read(4) == b"\x7fELF":
                    os.fchmod(file.fileno(), os.fstat(file.fileno()).st_mode | 0o111)


def choose_mechanism(wanted: Mechanism | None, scratch: Path, private: list[Path]) -> Mechanism:
    """Return a mechanism that is seen to run a command and to hide a file from it.

    Raises ToolError if there is none, and DesignError if a `private` path would be visible.
    """
    for path in private:
        for shown in visible():
            if path.resolve().is_relative_to(shown.resolve()):
                raise DesignError(
                    code="bad-setting",
                    place=str(path),
                    cause=f"Uploads could read this, as it is inside {shown}, which tools need.",
                    remedy="Choose a place outside it.",
                )
    faults = []
    mechanisms: list[Mechanism] = [wanted] if wanted else ["bubblewrap", "landlock"]
    for mechanism in mechanisms:
        if not (fault := _try(mechanism, scratch)):
            return mechanism
        faults.append(f"{mechanism}: {fault}")
    raise ToolError(
        code="no-sandbox",
        cause=f"No sandbox works here, and Verilog can run commands ({'; '.join(faults)}).",
        remedy="Install bubblewrap and libseccomp, or pass --no-sandbox if you trust every user.",
    )


def _try(mechanism: Mechanism, scratch: Path) -> str:
    """Return what is wrong with a mechanism, or nothing."""
    folder, marker = scratch / "trial", scratch / "marker"
    folder.mkdir(exist_ok=True)
    marker.write_text("outside\n")
    script = 'echo contained > own && cat own; cat "$0" 2> /dev/null'
    try:
        launcher = Launcher(host=Host(sandbox=Sandbox(mechanism, scratch)))
        ran = launcher.run(Command(argv=["/bin/sh", "-c", script, marker], folder=folder))
    except (OSError, RuntimeError) as error:
        return str(error)
    return "" if ran.output == "contained\n" else f"a trial printed {ran.output.strip()!r}"
