"""Simulates the user's whole top from its RTL. It shares no code with the sizing's models."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from fifofit.cosim import drivers, top
from fifofit.cosim.assembly import Assembly
from fifofit.cosim.process import rtl_fault, supervise
from fifofit.design import Design
from fifofit.errors import ToolError
from fifofit.frames import Payload
from fifofit.netlist import memories
from fifofit.options import Pace
from fifofit.toolchain.launch import Launcher

_FOR_EVER = 1 << 62


@dataclass(frozen=True, kw_only=True)
class Stimulus:
    """What a run is fed, and when it ends. Tables are keyed by top-level port."""

    inputs: Mapping[str, Payload]  # whole frames, which repeat for ever
    words: Mapping[str, int]  # per frame, of every input and output
    frames: int  # to wait for on every output
    patience_cycles: int  # without a word that is due at an output, after which the run has hung
    max_cycles: int | None = None
    pace: Mapping[str, Pace] = field(default_factory=dict)
    stall_share: float = 0  # of cycles in which each port stalls, below 1
    long_stall_cycles: int = 1
    seed: int = 0
    # Rising cycles, in which given stalls start and end by turns.
    pauses: Mapping[str, Sequence[int]] = field(default_factory=dict)
    input_frames: int = 0  # after which the inputs stop; zero for never


class Breach(NamedTuple):
    """The first time that an edge's writer took back a word that it had offered."""

    edge: int
    cycle: int
    changed_data: bool  # else it dropped valid


class EdgeState(NamedTuple):
    """An edge's peak, and how it stood at the end."""

    peak_words: int
    held_words: int
    writer_waits: bool
    reader_refuses: bool  # a word is offered to the reader, which does not take it


@dataclass(frozen=True, kw_only=True)
class Run:
    end: Literal["complete", "hung", "budget"]
    cycles: int
    late_cycles: int  # by which cycle 0 followed reset, as that passes through synchronisers
    outputs: dict[str, Payload]
    frame_ends: list[int]  # the cycle in which each frame's last word left, over all outputs
    edges: list[EdgeState]
    breaches: list[Breach]
    waveform: Path | None


class Simulator:
    """One build of a design, which runs with any stimulus."""

    def __init__(
        self,
        design: Design,
        assembly: Assembly,
        launcher: Launcher,
        folder: Path,
        *,
        driver: drivers.Driver = "cpp",
        traces: bool = False,
        probes: bool = True,
    ) -> None:
        """Build in `folder`. Without `probes`, its runs tell nothing of the edges."""
        self._design, self._launcher, self._folder = design, launcher, folder
        self._numbers = itertools.count()
        self._memories = assembly.top.memories
        files, harness = assembly.top.files, top.write_top(design, assembly, probes=probes)
        self._program = drivers.build(
            design, harness, files, launcher, folder / "build", driver=driver, traces=traces
        )

    def run(self, stimulus: Stimulus, *, label: str = "", trace: bool = False) -> Run:
        """Run from reset. Raises DesignError if the RTL stops, crashes or loops."""
        design, folder = self._design, self._folder / f"run{next(self._numbers)}"
        folder.mkdir()
        memories.stage(self._memories, folder)
        settings = _settings(design, stimulus)
        (folder / "settings").write_text("".join(f"{value:x}\n" for value in settings))
        for index, port in enumerate(design.ports):
            pauses = stimulus.pauses.get(port.name, ())
            (folder / f"pauses{index}").write_text("".join(f"{cycle}\n" for cycle in pauses))
            if port.is_input:
                words = stimulus.inputs[port.name].tobytes() if port.width_bits else b"\0"
                (folder / top.port_name(design, port)).write_bytes(words)
        (events := folder / "events").touch()
        outputs = sum(not port.is_input for port in design.ports)

        def tell() -> None:
            frames = events.read_bytes().count(b"frame") // outputs
            self._launcher.monitor.tell("cosimulate", frames, stimulus.frames, label)

        tell()
        finished = supervise(self._launcher, self._program.command(folder, waveform=trace), tell)
        if not finished.status and (run := _read_run(design, folder)):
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


def _settings(design: Design, stimulus: Stimulus) -> list[int]:
    """Return the values in the order of `top.RUN_SETTINGS` and those after it."""
    # A port is open when neither of its two draws stalls it.
    stall_chance = int((1 - math.sqrt(1 - stimulus.stall_share)) * 2**32)
    values = [stimulus.frames, stall_chance, stimulus.long_stall_cycles, stimulus.patience_cycles]
    values += [stimulus.max_cycles or _FOR_EVER, stimulus.input_frames]
    random = np.random.default_rng(stimulus.seed)
    for port in design.ports:
        pace = stimulus.pace.get(port.name, Pace(idle_cycles=0))
        values += [stimulus.words[port.name], pace.burst_words, pace.idle_cycles]
        values.append(int(random.integers(1, _FOR_EVER)))
    return values


def _read_run(design: Design, folder: Path) -> Run | None:
    """Return what a run left in its folder, or None if it was cut short."""
    events: dict[str, list[list[int]]] = {"frame": [], "breach": [], "edge": [], "end": []}
    for line in (folder / "events").read_text().splitlines():
        kind, *numbers = line.split()
        events[kind].append([int(number) for number in numbers])
    ports = {index: port for index, port in enumerate(design.ports) if not port.is_input}
    files = {port: folder / top.port_name(design, port) for port in ports.values()}
    if not events["end"] or not all(file.exists() for file in files.values()):
        return None
    cycles, is_complete, has_hung, late_cycles = events["end"][0]
    ends = [[cycle for port, cycle in events["frame"] if port == index] for index in ports]
    return Run(
        end="complete" if is_complete else "hung" if has_hung else "budget",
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
