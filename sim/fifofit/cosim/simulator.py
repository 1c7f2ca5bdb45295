"""Simulates the user's whole top from its RTL. It shares no code with the sizing's models."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from fifofit.cosim import drivers, top
from fifofit.cosim.assembly import Assembly
from fifofit.cosim.process import rtl_fault, supervise
from fifofit.cosim.stimulus import Stimulus, write_stimulus
from fifofit.errors import ToolError
from fifofit.frames import Payload
from fifofit.hdl import memories
from fifofit.model.design import Design
from fifofit.progress import Step
from fifofit.toolchain.launch import Launcher


class Breach(NamedTuple):
    """The first time that an edge's writer took back a word that it had offered."""

    edge: int
    cycle: int
    changed_data: bool  # else it dropped valid


class Miss(NamedTuple):
    """A strict port was refused a word, or found none."""

    port: str
    cycle: int


class EdgeState(NamedTuple):
    """An edge's peak, and how it stood at the end."""

    peak_words: int
    held_words: int
    writer_waits: bool
    reader_refuses: bool  # a word is offered to the reader, which does not take it


@dataclass(frozen=True, kw_only=True)
class Run:
    end: Literal["complete", "hung", "missed", "budget"]
    cycles: int
    late_cycles: int  # by which cycle 0 followed reset, as that passes through synchronisers
    outputs: dict[str, Payload]
    frame_ends: list[int]  # the cycle in which each frame's last word left, over all outputs
    edges: list[EdgeState]
    breaches: list[Breach]
    missed: Miss | None
    waveform: Path | None

    @property
    def latency_cycles(self) -> int | None:
        return self.frame_ends[0] + 1 if self.frame_ends else None


class Simulator:
    """One build of a design, which runs with any stimulus."""

    def __init__(
        self,
        design: Design,
        assembly: Assembly,
        launcher: Launcher,
        folder: Path,
        *,
        port_clocks: Mapping[str, str] | None = None,
        driver: drivers.Driver = "cpp",
        traces: bool = False,
        probes: bool = True,
    ) -> None:
        """Build in `folder`. Without `probes`, its runs tell nothing of the edges."""
        self._design, self._launcher, self._folder = design, launcher, folder
        self._numbers = itertools.count()
        self._memories = assembly.top.memories
        files, harness = (
            assembly.top.files,
            top.write_top(design, assembly, port_clocks or {}, probes=probes),
        )
        self._program = drivers.build(
            design, harness, files, launcher, folder / "build", driver=driver, traces=traces
        )

    def run(self, stimulus: Stimulus, *, label: str = "", trace: bool = False) -> Run:
        """Run from reset. Raises DesignError if the RTL stops, crashes or loops."""
        design, folder = self._design, self._folder / f"run{next(self._numbers)}"
        folder.mkdir()
        memories.stage(self._memories, folder)
        write_stimulus(design, stimulus, folder)
        (events := folder / "events").touch()
        outputs = sum(not port.is_input and port.name in stimulus.words for port in design.ports)

        step = Step(self._launcher.monitor, "cosimulate", label, stimulus.frames)

        def tell() -> None:
            step.reach(events.read_bytes().count(b"frame") // outputs)

        finished = supervise(self._launcher, self._program.command(folder, waveform=trace), tell)
        if not finished.status and (run := _read_run(design, stimulus, folder)):
            return run
        inside = f"{top.TOP}.{top.USERS_TOP}"
        names = sorted((node.name for node in (*design.nodes, *design.parts)), key=len)[::-1]
        nodes = {f"{inside}.{name}": name for name in names} | {inside: design.top}
        raise rtl_fault(finished, nodes, design.top) or ToolError(
            code="simulation-failed",
            place=design.top,
            cause=f"The simulation ended with status {finished.status}:\n{finished.output[-2000:]}",
            remedy="Check the free memory and disk. If there is enough, please report this.",
        )


def _read_run(design: Design, stimulus: Stimulus, folder: Path) -> Run | None:
    """Return what a run left in its folder, or None if it was cut short."""
    events: dict[str, list[list[int]]] = defaultdict(list)
    for line in (folder / "events").read_text().splitlines():
        kind, *numbers = line.split()
        events[kind].append([int(number) for number in numbers])
    ports = {index: port for index, port in enumerate(design.ports) if not port.is_input}
    files = {port: folder / top.port_name(design, port) for port in ports.values()}
    if not events["end"] or not all(file.exists() for file in files.values()):
        return None
    cycles, is_complete, has_hung, late_cycles = events["end"][0]
    in_use = [index for index, port in ports.items() if port.name in stimulus.words]
    ends = [[cycle for port, cycle in events["frame"] if port == index] for index in in_use]
    misses = [Miss(design.ports[index].name, cycle) for index, cycle in events["missed"]]
    return Run(
        end="missed" if misses else "complete" if is_complete else "hung" if has_hung else "budget",
        missed=misses[0] if misses else None,
        cycles=cycles,
        late_cycles=late_cycles,
        outputs={
            port.name: np.fromfile(file, np.uint8).reshape(-1, top.word_bytes(port))
            for port, file in files.items()
        },
        frame_ends=[max(frame) for frame in zip(*ends, strict=False)],
        edges=[
            EdgeState(peak, held, bool(waits), bool(refuses))
            for _, peak, held, waits, refuses in sorted(events["edge"])
        ],
        breaches=[
            Breach(edge, cycle, bool(valid))
            for edge, cycle, valid in sorted(events["breach"], key=lambda b: (b[1], b[0]))
        ],
        waveform=waveform if (waveform := folder / drivers.WAVEFORM).exists() else None,
    )
