"""Builds, once per tool chain, the kernel and the precompiled header that models share."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from fifofit.errors import ToolError
from fifofit.progress import Monitor
from fifofit.toolchain import cache
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Host, Launcher
from fifofit.toolchain.tools import Toolchain, find_toolchain, home

_SOURCES = Path(__file__).with_name("kernel")
_COMMON = ("-std=gnu++17", "-w", "-pipe", "-DVL_TIME_CONTEXT")
# A slice only fills tables, so time to compile counts for more than speed.
_MODEL = (
    *("-Og", "-fwhole-program", "-fno-exceptions", "-fno-asynchronous-unwind-tables"),
    *("-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"),
)


@dataclass(frozen=True)
class Runtime:
    tools: Toolchain
    folder: Path
    model_identity: str  # changes whenever a compiled model would

    @property
    def kernel(self) -> Path:
        return self.folder / "kernel"

    @property
    def compile_model(self) -> list[str | Path]:
        return [*_compiler(self.tools), *_MODEL, "-include", self.folder / "prelude.h"]


def _compiler(tools: Toolchain) -> list[str | Path]:
    return [tools.compiler, *_COMMON, f"-I{tools.include}", f"-I{tools.include / 'vltstd'}"]


def prepare(monitor: Monitor) -> Runtime:
    """Return the runtime, installing the tool chain and building first if need be."""
    tools = find_toolchain(monitor)
    sources = {path.name: path.read_bytes() for path in sorted(_SOURCES.iterdir())}
    identity = cache.key_of(
        tools.identity, *_COMMON, *_MODEL, sources["prelude.h"], sources["abi.h"]
    )
    folder = home() / f"runtime-{cache.key_of(identity, *sources.values())[:16]}"
    if not folder.is_dir():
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
    return Runtime(tools, folder, identity)


def _build(tools: Toolchain, folder: Path, monitor: Monitor) -> None:
    launcher = Launcher(monitor, Host())  # these sources are our own
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
        work = Path(
            shutil.copytree(_SOURCES, Path(scratch, "runtime"), copy_function=shutil.copyfile)
        )

        def compile_(arguments: tuple[str, ...]) -> None:
            argv = [*_compiler(tools), *arguments]
            finished = launcher.run(Command(argv=argv, folder=work, env=tools.env))
            if finished.status:
                raise ToolError(
                    code="kernel-build-failed",
                    place=str(tools.compiler),
                    cause=finished.output[-2000:],
                    remedy="Take this Verilator off PATH, and fifofit will fetch its own.",
                )

        steps = [
            ("-O2", "-c", "main.cpp"),
            ("-O1", "-c", "hosted.cpp"),
            (*_MODEL, "-x", "c++-header", "prelude.h", "-o", "prelude.h.gch"),
        ]
        with ThreadPoolExecutor(cores()) as pool:
            list(pool.map(compile_, steps))
        compile_(("main.o", "hosted.o", "-o", "kernel", "-rdynamic", "-pthread", "-ldl"))
        work.chmod(0o755)
        work.rename(folder)
