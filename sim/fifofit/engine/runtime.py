"""Builds the kernel, once for each tool chain."""

import shutil
import tempfile
from pathlib import Path

from fifofit.engine import messages
from fifofit.errors import ToolError
from fifofit.progress import Monitor
from fifofit.toolchain import cache
from fifofit.toolchain.launch import Command, Host, Launcher
from fifofit.toolchain.tools import Toolchain, find_toolchain, home

_SOURCES = Path(__file__).with_name("kernel")
_FLAGS = ("-std=gnu++17", "-O2", "-w", "-pipe", "main.cpp", "-o", "kernel", "-pthread", "-ldl")


def prepare(monitor: Monitor) -> Path:
    """Return the kernel's program, installing the tool chain and building first if need be."""
    tools = find_toolchain(monitor)
    sources = (path.read_bytes() for path in sorted(_SOURCES.iterdir()))
    key = cache.key_of(tools.identity, *_FLAGS, messages.header(), *sources)
    folder = home() / f"runtime-{key[:16]}"
    if not folder.is_dir():
        from filelock import FileLock  # slow to import

        monitor.tell("install", detail="Building the simulation kernel (once)")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name("runtime.lock")):
                if not folder.is_dir():
                    _build(tools, folder, monitor)
        except OSError as error:
            raise ToolError(
                code="toolchain-unwritable",
                place=str(home()),
                cause=f"The kernel cannot be built there: {error.strerror}.",
                remedy="Set FIFOFIT_TOOLCHAIN_DIR to a folder that you can write.",
            ) from error
    return folder / "kernel"


def _build(tools: Toolchain, folder: Path, monitor: Monitor) -> None:
    launcher = Launcher(monitor, Host())  # these sources are our own
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
        work = Path(scratch, "runtime")
        shutil.copytree(_SOURCES, work, copy_function=shutil.copyfile)
        work.chmod(0o755)
        (work / "messages.h").write_text(messages.header(), encoding="utf-8")
        finished = launcher.run(Command(argv=[tools.compiler, *_FLAGS], folder=work, env=tools.env))
        if finished.status:
            raise ToolError(
                code="kernel-build-failed",
                place=str(tools.compiler),
                cause=finished.output[-2000:],
                remedy="Take this Verilator off PATH, and fifofit will fetch its own.",
            )
        work.rename(folder)
