"""Gets nodes sliced: from the cache, or by slicer processes working side by side."""

import contextlib
import functools
import importlib.metadata
import itertools
import json
import queue
import shutil
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from fifofit.errors import DesignError, ToolError
from fifofit.hdl import budget, memories
from fifofit.hdl.marks import LOST_LATCH, SLICING_MACRO
from fifofit.hdl.shell import other_bits, write_shell
from fifofit.model.design import MemoryLoad, Node, PinBit
from fifofit.model.report import Stats
from fifofit.progress import Step
from fifofit.slices.slice import NETLIST, SHELL, Slice, SliceRequest, to_json
from fifofit.toolchain import cache
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Launcher, python_module
from fifofit.toolchain.lines import Lines

_SLICE = TypeAdapter(Slice)
_NARROW_BITS, _ARGUMENT_BITS = 16, 64
_PRUNED_BYTES = 25_000  # less text is lowered sooner than the parser is loaded
_PRUNED_NODES = 8  # unless there are this many, of which some may come out equal
_PATIENCE_SECONDS = 0.3  # less work does not repay the start of a second process


class Wanted(NamedTuple):
    """What a slice is to compute."""

    node: Node
    bits: Sequence[PinBit] = ()
    handshakes: bool = True
    flags: Collection[str] = ()  # its outputs of one bit that others read, and so may want later


@functools.cache
def slicer_identity() -> str:
    here = Path(__file__).parent
    files = sorted([*here.glob("*.py"), *here.parent.glob("hdl/pruning/*.py")])
    return cache.key_of(importlib.metadata.version("pyosys"), *map(Path.read_bytes, files))


def _exposed(wanted: Wanted, *, is_short: bool) -> list[PinBit]:
    """Return the bits that the shell brings out: more than asked, to spare Yosys another run."""
    node, named, flags = wanted.node, {bit.pin for bit in wanted.bits}, {*wanted.flags}
    # What is brought out cannot be pruned, but neither glue nor a short text would be.
    is_whole = is_short or node.is_glue
    most_bits = 0 if named <= flags else _ARGUMENT_BITS if is_whole else _NARROW_BITS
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
            else "the name of its file is empty, or not a constant."
        ),
        remedy="Put that file in the design's folder, below a folder of the name that it had.",
    )


def missing_modules(node: Node, modules: Sequence[str], why: str) -> DesignError:
    if latches := [name.removeprefix(LOST_LATCH) for name in modules if LOST_LATCH in name]:
        return DesignError(
            code="vhdl-error",
            place=f"{node.name} ({node.place})",
            cause=f"Timing depends on a latch, which GHDL 2 drops: {', '.join(latches)}.",
            remedy="Assign the signal on every path through its process, or use GHDL 5.",
        )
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
        self._made: dict[tuple[str, str], bytes] = {}  # by netlist, and what was asked of it
        self._busy: dict[str, threading.Lock] = {}
        self._pruned_bytes, self.may_prune = _PRUNED_BYTES, True
        self._first_child = threading.Lock()  # held once it has been started
        self._patient_until = 0.0
        self._has_failed = False  # so the threads that still work are to give up

    def close(self) -> None:
        """End the processes. More are started if they are needed."""
        idle, self._idle, self._first_child = self._idle, queue.SimpleQueue(), threading.Lock()
        # One that is killed leaves an orphan, and Yosys's CPU time is then not counted as ours.
        with self._children, contextlib.suppress(queue.Empty, EOFError):
            while True:
                lines, _ = idle.get_nowait()
                lines.send("null")
                lines.receive()

    def slice_all(self, jobs: Sequence[Wanted]) -> list[Slice]:
        """Return a slice for each job, or one that says why the node is unreadable."""
        with self._launcher.monitor.aside():
            return self._slice_all(jobs) if jobs else []

    def _slice_all(self, jobs: Sequence[Wanted]) -> list[Slice]:
        if len(jobs) >= _PRUNED_NODES:
            self._pruned_bytes = 0
        starts = 1 if self._first_child.locked() else 2  # the first one's start is no work
        self._patient_until = time.monotonic() + starts * _PATIENCE_SECONDS
        step = Step(self._launcher.monitor, "slice", "", len(jobs))
        pool = ThreadPoolExecutor(cores())
        try:
            futures = {pool.submit(self._slice, job): job.node.name for job in jobs}
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                step.reach(done, futures[future])
            return [future.result() for future in futures]
        except BaseException:
            self._has_failed = True
            pool.shutdown(cancel_futures=True)
            self._has_failed = False
            self.close()
            raise
        finally:
            pool.shutdown()

    def _check(self) -> None:
        self._launcher.monitor.check()
        if self._has_failed:
            raise CancelledError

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
        texts = [Path(name).read_bytes() for name in node.files]
        source_bytes = sum(map(len, texts))
        exposed = _exposed(wanted, is_short=source_bytes < _PRUNED_BYTES)
        places = {bit: index for index, bit in enumerate(exposed)}
        request = SliceRequest(
            files=list(node.files),
            shell=write_shell(node, SHELL, exposed),
            macros=[SLICING_MACRO, *map(memories.skip_macro, sorted(skipped))],
            load_mark=memories.MARK,
            skipped_sites=sorted(skipped),
            streams=len(node.streams) * wanted.handshakes,
            dout=[places[bit] for bit in wanted.bits],
            may_simplify=self.may_prune,
            # A fault must not go unseen, and all of glue's pins are read.
            may_prune=self.may_prune
            and source_bytes >= self._pruned_bytes
            and not (node.complaint or node.is_glue),
        )
        loads = [load for load in node.memories if load.site not in skipped]
        contents = cache.key_of(*loaded_contents(loads))
        key = cache.key_of(slicer_identity(), to_json(replace(request, files=[])), contents, *texts)
        with self._lock(key):  # equal nodes are sliced once
            if key not in self._slices:
                stored = self._launcher.cache.get(key, "slice.json")
                made = stored or self._make(node, request, loads, contents)
                is_refused = _parsed(made).unreadable and not _parsed(made).is_too_large
                if is_refused and request.may_prune:  # which may be of our making
                    made = self._make(node, replace(request, may_prune=False), loads, contents)
                self._slices[key] = _parsed(made)
                self._stats.slices_made += not stored
                # Being unreadable may be for want of memory, and pass.
                if not stored and not self._slices[key].unreadable:
                    self._launcher.cache.put(key, {"slice.json": made})
        return self._slices[key]

    def _lock(self, key: str) -> threading.Lock:
        return self._busy.setdefault(key, threading.Lock())

    def _make(
        self, node: Node, request: SliceRequest, loads: list[MemoryLoad], contents: str
    ) -> bytes:
        """Nodes whose texts are equal once pruned share one run of Yosys."""
        with self._child(node) as (lines, home):
            lines.send(to_json(request))
            netlist = cache.key_of(lines.receive(), contents)
            key = netlist, str((request.streams, request.dout))
            with self._lock(netlist):
                if key not in self._made:
                    (folder := home / str(next(self._numbers))).mkdir()
                    if earlier := self._netlists.get(netlist):
                        shutil.copyfile(earlier, folder / NETLIST, follow_symlinks=False)
                    else:
                        memories.stage(loads, folder)
                    lines.send(json.dumps(folder.name))
                    lines.receive()
                    self._made[key] = (folder / "slice.json").read_bytes()
                    if (folder / NETLIST).exists():
                        self._netlists[netlist] = folder / NETLIST
        return self._made[key]

    @contextlib.contextmanager
    def _child(self, node: Node) -> Iterator[tuple[Lines, Path]]:
        is_first = self._first_child.acquire(blocking=False)
        try:
            child = self._idle.get(not is_first, max(self._patient_until - time.monotonic(), 0))
        except queue.Empty:
            self._check()
            child = self._start_child()
        try:
            yield child
        except (EOFError, FileNotFoundError):
            said = (child[1] / "log").read_text(errors="replace")
            raise ToolError(
                code="slicer-failed",
                place=node.name,
                cause=f"The slicer stopped: {said[-2000:]}",
                remedy="Check that pyosys is installed, and that the disk is not full.",
            ) from None
        self._idle.put(child)

    def _start_child(self) -> tuple[Lines, Path]:
        home = self._folder / f"slicer{next(self._numbers)}"
        home.mkdir(parents=True)
        argv = python_module("fifofit.slices.yosys_child")
        env = {budget.SCALE_VARIABLE: str(budget.scale())}
        command = Command(argv=argv, folder=home, reads=[self._reads], env=env)
        with (home / "log").open("wb") as log:
            process = self._children.enter_context(self._launcher.spawn(command, stderr=log))
        return Lines(process, self._check), home


@functools.lru_cache(64)
def _parsed(made: bytes) -> Slice:
    return _SLICE.validate_json(made)


def second_clock(node: Node, pin: str) -> DesignError:
    origin = next(each.origin for each in node.pins if each.name == pin)
    return DesignError(
        code="second-clock",
        place=f"{node.name}.{pin} ({node.place})",
        cause=f"The node runs in a second clock domain, from {origin}.",
        remedy="If that is an input of the top, give each clock with --clocks PIN=MHZ. A clock "
        "that the design makes itself cannot be followed.",
    )
