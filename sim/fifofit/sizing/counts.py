"""Learns how many words make a frame on each edge.

The design runs with k, k + 1 and k + 2 frames and FIFOs that never fill, each time until it rests.
What one more frame adds to an edge is its count, even if a node holds words back for the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from fifofit.design import Design, End
from fifofit.errors import DesignError
from fifofit.profiles import Timing
from fifofit.runs import Boundary, Limits, Result, Run, Simulator, run_all

# A design that can neither be seen to rest nor to repeat itself is given up on after this much
# silence. The longer waits are tried only if the shorter give no sensible counts.
_QUIET_CYCLES = (1 << 18, 1 << 23, 1 << 28)
_FIRST_FRAMES = (1, 4, 16, 64, 256, 1024)
_MOST_WORK = 5 * 10**7
WATCH_CYCLES = 4096


@dataclass(frozen=True, kw_only=True)
class Counts:
    words: list[int]  # per frame, by edge
    frame_cycles: int  # about how long one frame takes, alone
    quiet_cycles: int  # a silence that no working node keeps
    drained: dict[int, list[int]]  # by frames fed: the words that each edge can then move at most


def roomy_timings(design: Design) -> dict[int, Timing]:
    """Return FIFOs that a few frames do not fill. Those behind a free-running node must fill."""
    fed: set[str | None] = {None}
    for edge in design.edges:  # in dataflow order
        fed |= {edge.target.node} if edge.source.node in fed else set()

    def capacity(source: str | None) -> int:
        return (
            1 << 24
            if source in fed
            else 1 << 16
            if len(design.node(source or "").streams) > 1
            else 4
        )

    return {i: Timing(capacity(edge.source.node), 1, 1) for i, edge in enumerate(design.edges)}


def feed(design: Design, frames: int) -> dict[End, Boundary]:
    return {End(None, name): Boundary(limit_words=frames * n) for name, n in design.words.items()}


@dataclass(frozen=True)
class _Attempt:
    """Three runs, of `first` frames and of one and two more."""

    design: Design
    first: int
    results: list[Result]

    def moved(self, run: int) -> list[int]:
        return [edge.moved_words for edge in self.results[run].edges.values()]

    def added(self, run: int) -> list[int]:
        return [b - a for a, b in zip(self.moved(run - 1), self.moved(run), strict=True)]

    @property
    def stops(self) -> set[str]:
        return {result.stop for result in self.results}

    @property
    def takes_inputs(self) -> bool:
        pairs = zip(self.design.edges, self.added(2), strict=True)
        words = self.design.words
        return all(n == words[e.source.stream] for e, n in pairs if e.source.node is None)

    @property
    def is_even(self) -> bool:
        return self.added(1) == self.added(2) and self.takes_inputs and "budget" not in self.stops

    @property
    def outputs(self) -> list[int]:
        pairs = zip(self.design.edges, self.added(2), strict=True)
        return [words for edge, words in pairs if edge.target.node is None]


def count_words(design: Design, simulator: Simulator, max_cycles: int | None) -> Counts:
    """Raises DesignError where frames do not pass through the design in step."""
    waits = list(_QUIET_CYCLES[: None if all(f.sliced for f in simulator.facts.values()) else 2])
    if max_cycles:
        waits = [*(wait for wait in waits if wait < max_cycles), max_cycles]
    for wait in waits:
        attempts = _attempts(design, simulator, wait)
        last = attempts[-1]
        if (last.is_even and all(last.outputs)) or last.stops == {"recurred"}:
            break
    # Where only some outputs are starved, the verdict will say so.
    if not (last.is_even and any(last.outputs)):
        raise _explain(design, last.added(1), last.added(2), last.results[2], last.first + 2)
    return Counts(
        words=last.added(2),
        frame_cycles=attempts[0].results[0].cycles,
        quiet_cycles=wait,
        drained={each.first + run: each.moved(run) for each in attempts for run in range(3)},
    )


def _attempts(design: Design, simulator: Simulator, quiet_cycles: int) -> list[_Attempt]:
    """Feed ever more frames while the design takes them in, as a pipeline may hold many."""
    timings = roomy_timings(design)
    limits = Limits(
        watch_cycles=WATCH_CYCLES, quiet_cycles=quiet_cycles, max_cycles=quiet_cycles << 8
    )

    def run(*frames: int) -> list[Result]:
        runs = [Run(timings=timings, limits=limits, boundaries=feed(design, n)) for n in frames]
        return run_all(simulator, runs)

    attempts: list[_Attempt] = []
    for first in _FIRST_FRAMES:
        # The first goes alone: runs that fill the same tables only wait for each other.
        attempts.append(last := _Attempt(design, first, run(first) + run(first + 1, first + 2)))
        if "budget" in last.stops:
            _refuse_free_running(design, *run(0))
        is_done = last.is_even and all(last.outputs)
        if is_done or not last.takes_inputs or last.results[2].work > _MOST_WORK:
            break
    return attempts


def _refuse_free_running(design: Design, unfed: Result) -> None:
    if unfed.stop == "budget":
        busiest = max(unfed.edges, key=lambda index: unfed.edges[index].moved_words)
        raise DesignError(
            code="free-running",
            place=design.edges[busiest].name,
            cause="Words keep moving here though the design gets no input, so there are no frames.",
            remedy="Size the part of the design that works frame by frame.",
        )


def _explain(
    design: Design, step: Sequence[int], words: Sequence[int], last: Result, frames: int
) -> DesignError:
    given = ", ".join(f"{name}={count}" for name, count in design.words.items())
    for node in design.nodes:
        ins = [i for i, edge in enumerate(design.edges) if edge.target.node == node.name]
        outs = [i for i, edge in enumerate(design.edges) if edge.source.node == node.name]
        if outs and not any(step[i] or words[i] for i in outs):
            took, gave = (sum(last.edges[i].moved_words for i in each) for each in (ins, outs))
            empty = [design.edges[i].target.stream for i in ins if last.edges[i].empty]
            waited = "" if last.stop == "recurred" else f" in {last.cycles} cycles"
            return DesignError(
                code="node-never-answers",
                place=f"{node.name} ({node.place})",
                cause=f"Fed {frames} frames of {given}, the node takes {took} words, "
                f"gives {gave} and then no more{waited}."
                + (f" It has nothing left to read on {', '.join(empty)}." if empty else ""),
                remedy="Check the frame size, the reset's polarity, and that the node needs no "
                "start signal or register write."
                + (" Raise `max_cycles` to wait longer." if waited else ""),
            )
    for index, edge in enumerate(design.edges):
        offered = design.words[edge.source.stream] if edge.source.node is None else step[index]
        if not offered == step[index] == words[index]:
            return DesignError(
                code="uneven-frames",
                place=edge.name,
                cause=f"With {given}, one frame moves {step[index]} words here, "
                f"and the next {words[index]}.",
                remedy="Check the words per frame of each input. Every frame must move the same "
                "number of words on an edge, whatever its data.",
            )
    return DesignError(
        code="node-never-answers",
        place=design.top,
        cause=f"Fed {frames} frames of {given}, no output keeps moving for {last.cycles} cycles.",
        remedy="Check the frame size, or raise `max_cycles`.",
    )
