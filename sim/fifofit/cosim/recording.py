"""The engine `pyverilator`: a node's characteristic functions, from its unsliced RTL.

It steps the node from Python and shares no code with the fast path, so it can check that path.
"""

import importlib.metadata
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from fifofit.cosim import process, top
from fifofit.cosim.compiler import VERILATOR_FLAGS, Compiler, refused_rtl
from fifofit.curves import Curve
from fifofit.design import Drive, Node
from fifofit.errors import DesignError, ToolError
from fifofit.frames import Payload
from fifofit.netlist import memories
from fifofit.netlist.shell import payload_bits, write_shell
from fifofit.toolchain.launch import Command, Launcher, python_module

_SHELL = "fifofit_shell"
_STEPPER = "fifofit.cosim.stepper"
# Python may already hold an older C++ library than the model needs, so the model brings its own.
# pyverilator's wrapper replaces the runtime's vl_finish.
_LINK_FLAGS = (
    *("-shared", "-static-libstdc++", "-static-libgcc"),
    "-Wl,--exclude-libs,ALL,-Bsymbolic,--allow-multiple-definition",
)


class Recording(BaseModel):
    curves: list[Curve]  # in the order of the node's streams
    cycles: int
    cpu_seconds: float  # of stepping alone


def record_node(
    node: Node,
    words: Sequence[int],
    launcher: Launcher,
    folder: Path,
    *,
    max_cycles: int,
    inputs: Mapping[int, Payload] | None = None,
) -> Recording:
    """Run a node alone and unstalled until each stream has moved its `words`, in a new `folder`.

    `inputs` has the words that an input repeats, by stream index; the default is zeros. Raises
    DesignError if the RTL dies, or is not done within `max_cycles`.
    """
    compiler = Compiler(launcher)
    shell = write_shell(node, _SHELL, payload_bits(node, inputs=False))
    recipe: list[str | bytes] = [importlib.metadata.version("pyverilator-mm"), *_LINK_FLAGS, shell]
    model = compiler.cached(
        [*recipe, *(Path(name).read_bytes() for name in node.files)],
        lambda: _build(node, shell, compiler, launcher, folder / "generated"),
        folder / "program",
    )
    (run := folder / "run").mkdir()
    memories.stage(node.memories, run)
    feeds, lsb = {}, 0
    for index, stream in enumerate(node.streams):
        if stream.is_input and stream.width_bits and inputs and index in inputs:
            inputs[index].tofile(run / f"in{index}")
            feeds[index] = {"file": f"in{index}", "word_bytes": top.word_bytes(stream), "lsb": lsb}
        lsb += stream.width_bits * stream.is_input
    plan = {
        "model": str(model),
        "words": list(words),
        "inputs": feeds,
        "max_cycles": max_cycles,
        "double_clock": any(Drive.DOUBLE_CLOCK in pin.drive for pin in node.pins),
        "watchdog_seconds": process.WATCHDOG_SECONDS,
    }
    (run / "plan.json").write_text(json.dumps(plan))
    command = Command(argv=python_module(_STEPPER, "step"), folder=run, reads=[model.parent])
    finished = process.supervise(launcher, command)
    if finished.status or not (run / "recording.json").exists():
        names = {f"TOP.{_SHELL}.node": node.name}
        raise process.rtl_fault(finished, names, node.name) or ToolError(
            code="simulation-failed",
            place=node.name,
            cause=f"pyverilator ended with status {finished.status}:\n{finished.output[-2000:]}",
            remedy="Use the default engine, and please report this.",
        )
    recording = Recording.model_validate_json((run / "recording.json").read_bytes())
    for stream, curve, wanted in zip(node.streams, recording.curves, words, strict=True):
        if curve.words < wanted:
            raise DesignError(
                code="node-unfinished",
                place=f"{node.name}.{stream.name}",
                cause=f"In {max_cycles:,} cycles the unsliced node moved {curve.words:,} of this "
                f"port's {wanted:,} words.",
                remedy="Check the words per frame, or raise max_cycles.",
            )
    return recording


def _build(node: Node, shell: str, compiler: Compiler, launcher: Launcher, folder: Path) -> Path:
    folder.mkdir(parents=True)
    (folder / f"{_SHELL}.sv").write_text(shell, encoding="utf-8")
    # pyverilator insists on --trace, whose code would take most of the build.
    flags = [*VERILATOR_FLAGS, "--top-module", _SHELL, "--trace-depth", "1"]
    plan = {"files": node.files, "shell": f"{_SHELL}.sv", "flags": flags}
    (folder / "plan.json").write_text(json.dumps(plan))
    finished = launcher.run(
        Command(
            argv=python_module(_STEPPER, "generate"),
            folder=folder,
            reads=list({Path(name).parent for name in node.files}),
            env={"PATH": compiler.tools.env["PATH"]},
        )
    )
    if finished.status:
        raise refused_rtl(finished.output)
    return compiler.link(
        folder,
        [folder / "pyverilator_wrapper.cpp"],
        parts=["verilated_vcd_c"],
        defines=["VM_TRACE=1"],
        link_flags=_LINK_FLAGS,
    )
