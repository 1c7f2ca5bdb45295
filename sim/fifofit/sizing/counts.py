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
_MOST_HELD_FRAMES = 1024
_MOST_WORK = 10**8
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


def count_words(design: Design, simulator: Simulator, max_cycles: int | None) -> Counts:
    """Raises DesignError where frames do not pass through the design in step."""
    timings = roomy_timings(design)
    waits = list(
        _QUIET_CYCLES if all(f.sliced for f in simulator.facts.values()) else _QUIET_CYCLES[:2]
    )
    if max_cycles:
        waits = [*(wait for wait in waits if wait < max_cycles), max_cycles]
    first, drained, frame_cycles = 1, {}, 0

    def run(frames: Sequence[int]) -> list[Result]:
        limits = Limits(watch_cycles=WATCH_CYCLES, quiet_cycles=waits[0], max_cycles=waits[0] << 8)
        runs = [Run(timings=timings, limits=limits, boundaries=feed(design, n)) for n in frames]
        return run_all(simulator, runs)

    while True:
        fed = (first + 2, first + 1, first)  # the longest first, to share the cores evenly
        results = run(fed)[::-1]
        moved = [[edge.moved_words for edge in result.edges.values()] for result in results]
        drained |= dict(zip(fed[::-1], moved, strict=True))
        step, words = ([b - a for a, b in zip(*moved[i : i + 2], strict=True)] for i in (0, 1))
        frame_cycles = frame_cycles or results[0].cycles
        stops = {result.stop for result in results}
        taken = _takes_inputs(design, words)
        outputs = [
            n for n, edge in zip(words, design.edges, strict=True) if edge.target.node is None
        ]
        in_step = step == words and taken and "budget" not in stops
        if in_step and all(outputs):
            break
        if "budget" in stops:
            _refuse_free_running(design, run([0])[0])
        if (
            stops != {"recurred"}
            and len(waits) > 1
            and (first > 1 or not taken or "budget" in stops)
        ):
            del waits[0]
            first, frame_cycles = 1, 0
        elif (
            taken
            and first < _MOST_HELD_FRAMES
            and results[-1].work < _MOST_WORK
            and (stops == {"recurred"} or first == 1)
        ):
            first *= 4
        elif in_step and any(outputs):
            break  # an output is starved, which the verdict will say
        else:
            raise _explain(design, step, words, results[-1], first + 2)
    return Counts(words=words, frame_cycles=frame_cycles, quiet_cycles=waits[0], drained=drained)


def _takes_inputs(design: Design, words: Sequence[int]) -> bool:
    inputs = (pair for pair in zip(design.edges, words, strict=True) if pair[0].source.node is None)
    return all(count == design.words[edge.source.stream] for edge, count in inputs)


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
        cause=f"Fed {frames} frames of {given}, no output keeps moving within {last.cycles} cycles.",
        remedy="Check the frame size, or raise `max_cycles`.",
    )
