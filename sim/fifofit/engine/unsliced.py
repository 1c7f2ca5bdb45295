"""Builds a node that could not be sliced, with Verilator, as a library that the kernel loads."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.hdl import memories
from fifofit.hdl.shell import other_bits, payload_bits, write_shell
from fifofit.model.report import Stats
from fifofit.slices.plan import NodePlan
from fifofit.slices.slice import SHELL
from fifofit.toolchain import cache
from fifofit.toolchain.launch import Launcher
from fifofit.toolchain.verilator import SHARED_LIBRARY_FLAGS, Compiler

_HERE = Path(__file__).parent
_OWN_FILES = (_HERE / "unsliced.cpp", _HERE / "kernel" / "abi.h")


def input_bits(plan: NodePlan) -> int:
    node = plan.node
    return len(node.streams) + len(payload_bits(node, inputs=True)) + len(other_bits(node))


def build_unsliced(plan: NodePlan, launcher: Launcher, folder: Path, stats: Stats) -> str:
    """Put the library and its memories' files in the kernel's folder, and return its path there."""
    node, streams = plan.node, len(plan.node.streams)
    if node.is_glue:  # Verilator takes no defparam beside a connection, and stubs need none
        node = replace(node, overrides={})
    texts = [
        Path(name).read_text(encoding="utf-8") for name in (*node.files, f"{_HERE}/unsliced.sv")
    ]
    text = "\n".join([*texts, write_shell(node, SHELL, plan.dout)])
    flags = [
        *("--top-module", "model", "--no-assert", f"-GSTREAMS={streams}"),
        f"-GPAYLOAD_BITS={len(payload_bits(node, inputs=True))}",
        f"-GINPUT_BITS={input_bits(plan)}",
        f"-GOUTPUT_BITS={streams + len(plan.dout)}",
    ]
    recipe = [text, *flags, *(path.read_text(encoding="utf-8") for path in _OWN_FILES)]
    name, compiler = cache.key_of(*recipe), Compiler(launcher)

    def build() -> Path:
        launcher.monitor.tell("compile", detail=node.name)
        (generated := folder.with_name(name)).mkdir()
        (generated / "node.sv").write_text(text, encoding="utf-8")
        source, _ = (Path(shutil.copy(path, generated)) for path in _OWN_FILES)
        try:
            compiler.verilate([*flags, "node.sv"], generated, [])
        except DesignError as error:
            raise _unreadable(plan, error) from None
        stats.models_compiled += 1
        return compiler.link(generated, [source], link_flags=SHARED_LIBRARY_FLAGS)

    if not (folder / name).exists():
        compiler.cached(recipe, build, folder / name)
    memories.stage(node.memories, folder)
    return f"./{name}/model"


def _unreadable(plan: NodePlan, error: DesignError) -> DesignError:
    node = plan.node
    errors = re.findall(r"%Error[-\w]*: (?:\S+:\d+:\d+: )?(.+)", error.cause)
    place, _, complaint = node.complaint.partition(": ")
    return DesignError(
        code="unreadable-node",
        place=place or node.place,
        cause=f"Neither Yosys nor Verilator can read {node.name}: "
        f"{complaint or (errors[0] if errors else error.cause)}",
        remedy="If your own tools build it, this is a limit of fifofit's, and not of the source.",
    )
