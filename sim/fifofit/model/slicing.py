"""Gets nodes sliced: from the cache, or by slicer processes working side by side."""

import contextlib
import functools
import importlib.metadata
import itertools
import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from fifofit.design import MemoryLoad, Node, PinBit
from fifofit.errors import DesignError, ToolError
from fifofit.model.child import Lines
from fifofit.model.slice_data import Slice, SliceRequest, to_json
from fifofit.netlist import memories
from fifofit.netlist.shell import other_bits, write_shell
from fifofit.report import Stats
from fifofit.toolchain import cache
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Launcher, python_module

SHELL = "fifofit_shell"
_SLICE = TypeAdapter(Slice)
Wanted = Sequence[tuple[int, int]]  # output payload bits, each as a stream and a bit of it


@functools.cache
def _slicer_identity() -> str:
    code = (Path(__file__).with_name(f"{m}.py") for m in ("slicer", "cone", "emit", "slice_data"))
    return cache.key_of(importlib.metadata.version("pyosys"), *(path.read_bytes() for path in code))


def pin_bits(node: Node, wanted: Wanted) -> list[PinBit]:
    payloads = [stream.payload for stream in node.streams]
    return [payloads[stream][bit] for stream, bit in wanted]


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


class Slicer:
    def __init__(self, launcher: Launcher, folder: Path, reads: Path, stats: Stats) -> None:
        self._launcher, self._folder, self._reads, self._stats = launcher, folder, reads, stats
        self._idle: queue.SimpleQueue[tuple[Lines, Path]] = queue.SimpleQueue()
        self._children = contextlib.ExitStack()
        self._numbers = itertools.count()

    def close(self) -> None:
        self._children.close()

    def slice_all(self, jobs: Sequence[tuple[Node, Wanted]]) -> list[Slice]:
        """Return a slice for each job, or one that says why the node is unreadable."""
        pool = ThreadPoolExecutor(cores())
        try:
            futures = {pool.submit(self._slice, *job): job[0].name for job in jobs}
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                self._launcher.monitor.tell("slice", done, len(jobs), futures[future])
            return [future.result() for future in futures]
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            self.close()  # which ends the waits of the other threads
            raise
        finally:
            pool.shutdown()

    def _slice(self, node: Node, wanted: Wanted) -> Slice:
        """Slice with every memory left empty, then load just those that turn out to matter."""
        skipped = {load.site for load in node.memories}
        while (result := self._cached(node, wanted, skipped)).unloaded:
            for site, name in result.unloaded:
                loads = [load for load in node.memories if load.site == site]
                for load in [each for each in loads if each.memory == name] or loads:
                    if not load.found:
                        why = "The design's timing depends on what this memory holds"
                        raise missing_memory(node, load, why)
            skipped = skipped - {site for site, _ in result.unloaded}
        if result.other_clocks or result.other:
            raise _stray_input(node, result)
        return result

    def _cached(self, node: Node, wanted: Wanted, skipped: set[int]) -> Slice:
        inputs = [(index, s) for index, s in enumerate(node.streams) if s.is_input]
        request = SliceRequest(
            files=list(node.files),
            shell=write_shell(node, SHELL, pin_bits(node, wanted)),
            skipped_sites=sorted(skipped),
            din_streams=[index for index, stream in inputs for _ in range(stream.width_bits)],
            dout_streams=[stream for stream, _ in wanted],
        )
        loads = [load for load in node.memories if load.site not in skipped]
        key = cache.key_of(
            _slicer_identity(),
            to_json(replace(request, files=[])),
            *(Path(name).read_bytes() for name in node.files),
            *loaded_contents(loads),
        )
        if stored := self._launcher.cache.get(key, "slice.json"):
            return _SLICE.validate_json(stored)
        with self._child() as (lines, home):
            folder = home / str(next(self._numbers))
            folder.mkdir()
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
        result = _SLICE.validate_json(made)
        if not result.unreadable:  # which may be for want of memory, and pass
            self._launcher.cache.put(key, {"slice.json": made})
        return result

    @contextlib.contextmanager
    def _child(self) -> Iterator[tuple[Lines, Path]]:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            home = self._folder / f"slicer{next(self._numbers)}"
            home.mkdir(parents=True)
            argv = python_module("fifofit.model.slicer")
            command = Command(argv=argv, folder=home, reads=[self._reads])
            with (home / "log").open("wb") as log:
                process = self._children.enter_context(self._launcher.spawn(command, stderr=log))
            child = Lines(process, self._launcher.monitor), home
        try:
            yield child
        finally:
            self._idle.put(child)


def _stray_input(node: Node, result: Slice) -> DesignError:
    name = other_bits(node)[(result.other_clocks or result.other)[0]].pin
    origin = next(pin.origin for pin in node.pins if pin.name == name)
    if result.other_clocks:
        return second_clock(node, name, origin)
    return DesignError(
        code="timing-input",
        place=f"{node.name}.{name} ({node.place})",
        cause=f"The node's timing depends on this pin, which is driven by {origin}.",
        remedy="In fifofit.toml, give a top-level input its value under `tie`, or name the pin as "
        "a stream's data under `streams`. Wrap nodes that signal each other in one module.",
    )


def second_clock(node: Node, pin: str, origin: str) -> DesignError:
    return DesignError(
        code="second-clock",
        place=f"{node.name}.{pin} ({node.place})",
        cause=f"The node runs in a second clock domain, from {origin}.",
        remedy="Size each clock domain by itself.",
    )
