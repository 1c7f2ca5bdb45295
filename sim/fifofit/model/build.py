"""Compiles node models with Verilator into shared objects that the kernel loads."""

import itertools
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from fifofit.errors import DesignError, ToolError
from fifofit.model.emit import MAX_STATE_BITS
from fifofit.model.plan import NodePlan
from fifofit.model.runtime import Runtime
from fifofit.model.slicing import SHELL, pin_bits
from fifofit.netlist import memories
from fifofit.netlist.shell import write_shell
from fifofit.report import Stats
from fifofit.toolchain import cache
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Finished, Launcher

# fmt: off
_VERILATE = (
    "--cc", "--top-module", "model", "-O3", "--x-assign", "0", "--x-initial", "0", "--no-timing",
    "--no-assert", "--output-split", "0", "--max-num-width", str(2 * MAX_STATE_BITS), "--quiet",
    "-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK",
    "-Werror-USERFATAL",
)
# fmt: on
# Starting the compiler costs as much as a few slices do, so they are compiled in batches.
_BATCH_BYTES = 200_000
_UNSLICED = Path(__file__).with_name("unsliced.sv")


@dataclass(frozen=True)
class Source:
    """The Verilog of one model, and the first node that needs it."""

    plan: NodePlan
    text: str
    flags: Sequence[str] = field(default_factory=tuple)
    key: str = ""

    @property
    def name(self) -> str:
        """Names the model's class, and its library."""
        return f"V{self.key[:24]}"


def source_of(plan: NodePlan, runtime: Runtime) -> Source:
    flags: list[str] = []
    if plan.slice:
        text = plan.slice.text
    else:
        node = plan.node
        texts = [Path(name).read_text(encoding="utf-8") for name in (*node.files, str(_UNSLICED))]
        text = "\n".join([*texts, write_shell(node, SHELL, pin_bits(node, plan.dout))])
        sizes = {"STREAMS": node.streams, "DIN_BITS": plan.din, "DOUT_BITS": plan.dout}
        flags = [f"-G{name}={max(len(items), 1)}" for name, items in sizes.items()]
    return Source(plan, text, flags, cache.key_of(runtime.model_identity, *_VERILATE, *flags, text))


class Builder:
    def __init__(self, runtime: Runtime, launcher: Launcher, folder: Path, stats: Stats) -> None:
        self._runtime, self._launcher, self._folder, self._stats = runtime, launcher, folder, stats
        self._done = itertools.count(1)
        self._total = 0

    def build(self, sources: Mapping[str, Source], into: Path) -> None:
        """Put `<name>.so` for each source into the folder where the kernel will run."""
        missing = []
        for source in {source.key: source for source in sources.values()}.values():
            if library := self._launcher.cache.get(source.key, "model.so"):
                (into / f"{source.name}.so").write_bytes(library)
            else:
                missing.append(source)
        self._total = len(missing)
        self._launcher.monitor.tell("compile", 0, self._total)
        pool = ThreadPoolExecutor(cores())
        try:
            list(pool.map(lambda batch: self._build_batch(batch, into), _batches(missing)))
        finally:
            pool.shutdown(cancel_futures=True)
        self._stats.models_compiled += len(missing)
        for source in sources.values():
            if not source.plan.slice:
                memories.stage(source.plan.node.memories, into)

    def _build_batch(self, batch: list[Source], into: Path) -> None:
        folder = self._folder / batch[0].name
        folder.mkdir(parents=True)
        tools = self._runtime.tools

        def run(source: Source, *argv: str | Path) -> None:
            finished = self._launcher.run(Command(argv=argv, folder=folder, env=tools.env))
            if finished.status:
                raise _failure(source, finished)

        lines = []
        for source in batch:
            name = source.name
            (folder / f"{name}.sv").write_text(source.text, encoding="utf-8")
            place = ("--prefix", name, "--Mdir", name, f"{name}.sv")
            run(source, tools.binary, *_VERILATE, *source.flags, *place)
            parts = sorted(path.name for path in (folder / name).glob("*.cpp"))
            lines += ["#undef VL_PCH_INCLUDED", *(f'#include "{name}/{part}"' for part in parts)]
            lines.append(f"FIFOFIT_EXPORT({name})")
        (folder / "batch.cpp").write_text("\n".join(lines) + "\n")
        run(batch[0], *self._runtime.compile_model, "-c", "batch.cpp")
        for source in batch:
            # Each library keeps only its own model, as it may be handed to another design's job.
            name = source.name
            (folder / "exports").write_text(f"{{ global: make_{name}; local: *; }};\n")
            keep = "-Wl,--gc-sections,--version-script=exports,--strip-all"
            run(
                source,
                tools.compiler,
                "-shared",
                "-nodefaultlibs",
                keep,
                "batch.o",
                "-o",
                "model.so",
            )
            library = (folder / "model.so").read_bytes()
            self._launcher.cache.put(source.key, {"model.so": library})
            (into / f"{name}.so").write_bytes(library)
            self._launcher.monitor.tell(
                "compile", next(self._done), self._total, source.plan.node.name
            )


def _batches(sources: list[Source]) -> list[list[Source]]:
    """Deal slices into batches of like size. An unsliced node, being the user's text, is alone."""
    slices = sorted((s for s in sources if s.plan.slice), key=lambda s: -len(s.text))
    rounds = 1 + sum(len(s.text) for s in slices) // (_BATCH_BYTES * cores())
    count = min(rounds * cores(), -(-len(slices) // 2))
    return [[s] for s in sources if not s.plan.slice] + [slices[i::count] for i in range(count)]


def _failure(source: Source, finished: Finished) -> DesignError | ToolError:
    node = source.plan.node
    errors = re.findall(r"(?:%Error[-\w]*: (?:\S+:\d+:\d+: )?|error: )(.+)", finished.output)
    message = errors[0] if errors else finished.output[-1000:]
    if source.plan.slice:
        return ToolError(
            code="model-build-failed",
            place=node.name,
            cause=f"The node's slice does not compile: {message}",
            remedy="Please report this, with the design if you can.",
        )
    place, _, complaint = node.complaint.partition(": ")
    return DesignError(
        code="unreadable-node",
        place=place or node.place,
        cause=f"Neither Yosys nor Verilator can read {node.name}: {complaint or message}",
        remedy="Correct the source.",
    )
