"""Gets nodes sliced: from the cache, or by slicer processes working side by side."""

import contextlib
import functools
import importlib.metadata
import itertools
import queue
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from fifofit.design import MemoryLoad, Node, PinBit
from fifofit.errors import DesignError, ToolError
from fifofit.netlist import memories
from fifofit.netlist.shell import other_bits, write_shell
from fifofit.progress import Step
from fifofit.report import Stats
from fifofit.slices.slice import NETLIST, SHELL, Slice, SliceRequest, to_json
from fifofit.toolchain import cache
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Launcher, python_module
from fifofit.toolchain.lines import Lines

_SLICE = TypeAdapter(Slice)
_NARROW_BITS = 16
_PRUNED_BYTES = 25_000  # less text is lowered sooner than it is pruned


class Wanted(NamedTuple):
    """What a slice is to compute."""

    node: Node
    bits: Sequence[PinBit] = ()
    handshakes: bool = True


@functools.cache
def slicer_identity() -> str:
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.parent / "netlist" / "pruning.py"]
    return cache.key_of(importlib.metadata.version("pyosys"), *map(Path.read_bytes, files))


def _exposed(node: Node, wanted: Sequence[PinBit]) -> list[PinBit]:
    """Return the bits that the shell brings out: more than asked, to spare Yosys a second run."""
    named = {bit.pin for bit in wanted}
    flags = {pin.name for pin in node.pins if pin.width_bits == 1 and not pin.is_input}
    flags -= {part.pin for stream in node.streams for part in stream.fields}
    if node.is_glue and not wanted:
        return []
    most_bits = 0 if named <= flags else _NARROW_BITS  # what is brought out cannot be pruned
    pins = (p for p in node.pins if p.name in named or p.name in flags or p.width_bits <= most_bits)
    return [PinBit(pin.name, bit) for pin in pins for bit in range(pin.width_bits)]


def loaded_contents(loads: Sequence[MemoryLoad]) -> list[str | bytes]:
    """Return what memory files add to a cache key."""
    return [
        part
        for load in loads
        for part in (load.requested or "", Path(load.found).read_bytes() if load.found else b"")
    ]


def missing_memory(node: Node, load: MemoryLoad, why: str) -> DesignError:
    return DesignError(
        code="missing-memory",
        place=f"{node.name}.{load.memory}",
        cause=f"{why}, and "
        + (
            f"no one file in the design's folder stands for {load.requested}."
            if load.requested
            else "the name of its file is not a constant."
        ),
        remedy="Put that file in the design's folder, below a folder of the name that it had.",
    )


def missing_modules(node: Node, modules: Sequence[str], why: str) -> DesignError:
    return DesignError(
        code="missing-module",
        place=f"{node.name} ({node.place})",
        cause=f"No source defines these modules: {', '.join(modules)} (in {node.name}). {why}",
        remedy="Add their files to the design's folder, or models with the same timing.",
    )


class Slicer:
    def __init__(self, launcher: Launcher, folder: Path, reads: Path, stats: Stats) -> None:
        self._launcher, self._folder, self._reads, self._stats = launcher, folder, reads, stats
        self._idle: queue.SimpleQueue[tuple[Lines, Path]] = queue.SimpleQueue()
        self._children = contextlib.ExitStack()
        self._numbers = itertools.count()
        self._netlists: dict[str, Path] = {}  # that Yosys has written for this job
        self._slices: dict[str, Slice] = {}
        self._busy: dict[str, threading.Lock] = {}

    def close(self) -> None:
        """End the processes. More are started if they are needed."""
        self._idle = queue.SimpleQueue()
        self._children.close()

    def slice_all(self, jobs: Sequence[Wanted]) -> list[Slice]:
        """Return a slice for each job, or one that says why the node is unreadable."""
        if not jobs:
            return []
        step = Step(self._launcher.monitor, "slice", "", len(jobs))
        pool = ThreadPoolExecutor(cores())
        try:
            futures = {pool.submit(self._slice, job): job.node.name for job in jobs}
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                step.reach(done, futures[future])
            return [future.result() for future in futures]
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            self.close()  # which ends the waits of the other threads
            raise
        finally:
            pool.shutdown()

    def _slice(self, wanted: Wanted) -> Slice:
        """Slice with every memory left empty, then load just those that turn out to matter."""
        node = wanted.node
        skipped = {load.site for load in node.memories}
        while (result := self._cached(wanted, skipped)).unloaded:
            for site, name in result.unloaded:
                loads = [load for load in node.memories if load.site == site]
                for load in [each for each in loads if each.memory == name] or loads:
                    if not load.found:
                        why = "The design's timing depends on what this memory holds"
                        raise missing_memory(node, load, why)
            skipped = skipped - {site for site, _ in result.unloaded}
        if result.black_boxes:
            raise missing_modules(node, result.black_boxes, "The design's timing depends on them.")
        if result.other_clocks:
            raise second_clock(node, other_bits(node)[result.other_clocks[0]].pin)
        return result

    def _cached(self, wanted: Wanted, skipped: set[int]) -> Slice:
        node = wanted.node
        exposed = _exposed(node, wanted.bits)
        places = {bit: index for index, bit in enumerate(exposed)}
        texts = [Path(name).read_bytes() for name in node.files]
        request = SliceRequest(
            files=list(node.files),
            shell=write_shell(node, SHELL, exposed),
            skipped_sites=sorted(skipped),
            streams=len(node.streams) * wanted.handshakes,
            dout=[places[bit] for bit in wanted.bits],
            # A fault must not go unseen, and all of glue's pins are read.
            may_prune=sum(map(len, texts)) >= _PRUNED_BYTES
            and not (node.complaint or node.is_glue),
        )
        loads = [load for load in node.memories if load.site not in skipped]
        netlist_key = cache.key_of(
            slicer_identity(),
            to_json(replace(request, files=[], streams=0, dout=[])),
            *texts,
            *loaded_contents(loads),
        )
        key = cache.key_of(netlist_key, str((request.streams, request.dout)))
        with self._busy.setdefault(netlist_key, threading.Lock()):  # equal nodes are sliced once
            if key not in self._slices:
                stored = self._launcher.cache.get(key, "slice.json")
                made = stored or self._make(node, request, loads, netlist_key)
                self._slices[key] = _SLICE.validate_json(made)
                # Being unreadable may be for want of memory, and pass.
                if not stored and not self._slices[key].unreadable:
                    self._launcher.cache.put(key, {"slice.json": made})
        return self._slices[key]

    def _make(
        self, node: Node, request: SliceRequest, loads: list[MemoryLoad], netlist_key: str
    ) -> bytes:
        with self._child() as (lines, home):
            folder = home / str(next(self._numbers))
            folder.mkdir()
            if netlist_key in self._netlists:
                shutil.copyfile(
                    self._netlists[netlist_key], folder / NETLIST, follow_symlinks=False
                )
            else:
                memories.stage(loads, folder)
            (folder / "request.json").write_text(to_json(request))
            try:
                lines.send(folder.name)
                lines.receive()
                made = (folder / "slice.json").read_bytes()
            except (EOFError, FileNotFoundError):
                said = (home / "log").read_text(errors="replace")
                raise ToolError(
                    code="slicer-failed",
                    place=node.name,
                    cause=f"The slicer stopped: {said[-2000:]}",
                    remedy="Check that pyosys is installed, and that the disk is not full.",
                ) from None
        self._stats.slices_made += 1
        if (folder / NETLIST).exists():
            self._netlists[netlist_key] = folder / NETLIST
        return made

    @contextlib.contextmanager
    def _child(self) -> Iterator[tuple[Lines, Path]]:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            home = self._folder / f"slicer{next(self._numbers)}"
            home.mkdir(parents=True)
            argv = python_module("fifofit.slices.yosys_child")
            command = Command(argv=argv, folder=home, reads=[self._reads])
            with (home / "log").open("wb") as log:
                process = self._children.enter_context(self._launcher.spawn(command, stderr=log))
            child = Lines(process, self._launcher.monitor), home
        idle = self._idle
        yield child
        idle.put(child)


def second_clock(node: Node, pin: str) -> DesignError:
    origin = next(each.origin for each in node.pins if each.name == pin)
    return DesignError(
        code="second-clock",
        place=f"{node.name}.{pin} ({node.place})",
        cause=f"The node runs in a second clock domain, from {origin}.",
        remedy="If that is an input of the top, give each clock with --clocks PIN=MHZ. A clock "
        "that the design makes itself cannot be followed.",
    )
