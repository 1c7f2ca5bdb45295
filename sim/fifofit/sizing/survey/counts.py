"""Learns how many words make a frame on each edge.

The design runs with k, k + 1 and k + 2 frames and FIFOs that never fill, each time until it rests.
What one more frame adds to an edge is its count, even if a node holds words back for the next.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from fifofit.model.design import Design, End
from fifofit.model.profiles import Timing
from fifofit.model.runs import Limits, Result, Run, Simulator, run_all
from fifofit.readers.frame_size import frame_size_remedy
from fifofit.sizing.ports import flat_out_once_started, limited, unhurried, unready_inputs
from fifofit.sizing.survey import diagnosis

# A design that can neither be seen to rest nor to repeat itself is given up on after this much
# silence. The longer wait is tried only if the shorter gives no sensible counts.
_QUIET_CYCLES = (1 << 18, 1 << 24)
_FIRST_FRAMES = (1, 4, 16, 64, 256, 1024)
_MOST_WORK = 5 * 10**7
_MOST_IDLE_WORK = 5 * 10**5  # of waiting for one output while another gives words
_UNSLICED_QUIET_CYCLES = 1 << 22
_UNFED_CYCLES = 1 << 20
_UNHURRIED_FRAME_CYCLES, _LEAST_REST_CYCLES, _MOST_REST_CYCLES = 1 << 20, 3, 64
_ROUGH_BITS = 4
WATCH_CYCLES = 4096


@dataclass(frozen=True, kw_only=True)
class Counts:
    words: list[int]  # per frame, by edge
    frame_cycles: int  # about how long one frame takes, alone
    quiet_cycles: int  # a silence that no working node keeps
    drained: dict[int, list[int]]  # by frames fed: the words that each edge can then move at most
    # Where counts depend on data: the words of a round of the samples. `words` is their mean.
    round_words: list[int] | None = None
    round_frames: int = 1

    def per_frame(self, edge: int) -> Fraction:
        return Fraction((self.round_words or self.words)[edge], self.round_frames)

    def lap_words(self, frames: int) -> list[int] | None:
        return self.round_words and [n * frames // self.round_frames for n in self.round_words]

    def after(self, frames: int) -> list[int]:
        """Return the words that each edge can move at most, if so many frames are fed."""
        known = max(n for n in self.drained if n <= frames)
        rounds = zip(self.drained[known], self.round_words or self.words, strict=True)
        return [moved + (frames - known) * words // self.round_frames for moved, words in rounds]


def roomy_timings(design: Design) -> dict[int, Timing]:
    """Return FIFOs that a few frames do not fill. Those behind a free-running node must fill."""
    fed: set[str | None] = {None}
    if design.calls:  # which reach most processes through glue
        fed |= {edge.source.node for edge in design.edges if edge.variable}
    for edge in design.edges:  # in dataflow order
        fed |= {edge.target.node} if edge.source.node in fed else set()

    def capacity(source: End) -> int:
        if source.node is None and design.stream(source).has_ready:
            return 4  # it always has a word, so more room would change nothing
        if source.node in fed:
            return 1 << 24
        return 1 << 16 if len(design.node(source.node or "").streams) > 1 else 4

    return {i: Timing(capacity(edge.source), 1, 1) for i, edge in enumerate(design.edges)}


def _run(design: Design, simulator: Simulator, frames: int, quiet_cycles: int) -> Run:
    limits = Limits(
        watch_cycles=WATCH_CYCLES, quiet_cycles=quiet_cycles, max_cycles=quiet_cycles << 8
    )
    ports = limited(design, flat_out_once_started(design, simulator), frames)
    return Run(timings=roomy_timings(design), limits=limits, boundaries=ports)


def _moved(result: Result) -> list[int]:
    return [edge.moved_words for edge in result.edges.values()]


@dataclass(frozen=True)
class _Attempt:
    """Three runs, of `first` frames and of one and two more."""

    design: Design
    first: int
    results: list[Result]
    quiet_cycles: int

    @property
    def busy_cycles(self) -> int:
        """Of the first run, without most of any silence that it took to be given up on."""
        first = self.results[0]
        return first.cycles - (self.quiet_cycles - WATCH_CYCLES) * (first.stop == "quiet")

    def moved(self, run: int) -> list[int]:
        return _moved(self.results[run])

    def added(self, run: int) -> list[int]:
        return [b - a for a, b in zip(self.moved(run - 1), self.moved(run), strict=True)]

    @property
    def stops(self) -> set[str]:
        return {result.stop for result in self.results}

    @property
    def takes_inputs(self) -> bool:
        pairs = zip(self.design.edges, self.added(2), strict=True)
        words = self.design.words
        ends = ((end, n) for edge, n in pairs for end in (edge.source, edge.target))
        return all(
            n == words[end.stream] for end, n in ends if not end.node and words.get(end.stream)
        )

    @property
    def is_even(self) -> bool:
        return self.added(1) == self.added(2) and self.takes_inputs and "budget" not in self.stops

    @property
    def is_done(self) -> bool:
        return self.is_even and all(self.outputs)

    @property
    def outputs(self) -> list[int]:
        pairs = zip(self.design.edges, self.added(2), strict=True)
        outputs = ((e.target.stream, words) for e, words in pairs if e.target.node is None)
        return [words for name, words in outputs if self.design.words.get(name) != 0]


def count_words(design: Design, simulator: Simulator, max_cycles: int | None) -> Counts:
    """Raises DesignError where frames do not pass through the design in step."""
    waits = list(_QUIET_CYCLES)
    if not all(facts.sliced for facts in simulator.facts.values()):
        waits[-1] = _UNSLICED_QUIET_CYCLES
    if max_cycles:  # a short budget must not make a slow design look stuck
        longest = max(max_cycles, waits[0])
        waits = [*(wait for wait in waits if wait < longest), longest]
    unfed = _run(design, simulator, 0, waits[0])
    unfed = replace(unfed, limits=replace(unfed.limits, max_cycles=_UNFED_CYCLES))
    diagnosis.check_unfed(design, simulator.result(simulator.start(unfed)))
    attempts = _attempts(design, simulator, wait := waits[0])
    for longer in waits[1:]:
        last, first = attempts[-1], attempts[0]
        if (
            last.is_done
            or last.stops == {"recurred"}
            or (last.is_even and any(last.outputs) and design.has_domains)
        ):
            break
        result = simulator.result(simulator.start(_run(design, simulator, 1, wait := longer)))
        if _moved(result) == first.moved(0) and first.results[0].stop != "recurred":
            break
        attempts = _attempts(design, simulator, wait)
    frame_cycles = _roughly(attempts[0].busy_cycles)
    if lossless := _without_loss(attempts[0], simulator, wait):
        attempts = [lossless]
    last = attempts[-1]
    drained = {each.first + run: each.moved(run) for each in attempts for run in range(3)}
    # Of a node that runs unsliced, only uneven counts tell that it reads its data.
    varies = any(
        facts.data_dependent or not (facts.sliced or last.is_even)
        for facts in simulator.facts.values()
    )
    if varies and last.takes_inputs and (frames := simulator.sample_frames) > 1:
        once, twice = map(
            _moved, run_all(simulator, [_run(design, simulator, n * frames, wait) for n in (1, 2)])
        )
        words = [b - a for a, b in zip(once, twice, strict=True)]
        gives = any(n for edge, n in zip(design.edges, words, strict=True) if not edge.target.node)
        if gives and not (last.is_even and words == [frames * n for n in last.added(2)]):
            return Counts(
                words=[-(-n // frames) for n in words],
                frame_cycles=frame_cycles,
                quiet_cycles=wait,
                drained=drained | {frames: once},
                round_words=words,
                round_frames=frames,
            )
    # Where only some outputs are starved, the verdict will say so.
    if not (last.is_even and any(last.outputs)):
        raise diagnosis.stuck(
            design,
            last.results[2],
            frames=last.first + 2,
            added=(last.added(1), last.added(2)),
            quiet_cycles=wait,
            remedy=lambda: frame_size_remedy(design, simulator),
        )
    return Counts(
        words=last.added(2), frame_cycles=frame_cycles, quiet_cycles=wait, drained=drained
    )


def _roughly(cycles: int) -> int:
    """Round up, so that the limits of a part's runs seldom change with an edit elsewhere."""
    spare_bits = max(cycles.bit_length() - _ROUGH_BITS, 0)
    return -(-cycles >> spare_bits) << spare_bits


def _without_loss(paced: _Attempt, simulator: Simulator, quiet_cycles: int) -> _Attempt | None:
    """Return the counts with slow inputs, if those without a ready lose words at their own pace.

    Such a loss would otherwise pass for a design that gives fewer words than it takes.
    `paced` must start at one frame.
    """
    design = paced.design
    if not (words := max((design.words[name] for name in unready_inputs(design)), default=0)):
        return None
    rest = min(max(_UNHURRIED_FRAME_CYCLES // words, _LEAST_REST_CYCLES), _MOST_REST_CYCLES)
    ports = unhurried(design, simulator, rest)
    runs = [
        replace(_run(design, simulator, n, quiet_cycles), boundaries=limited(design, ports, n))
        for n in (1, 2, 3)
    ]
    slow = _Attempt(design, 1, run_all(simulator, runs), quiet_cycles)
    counts = zip(design.edges, slow.moved(2), paced.moved(2), strict=True)
    gives_more = any(whole > own for edge, whole, own in counts if edge.target.node is None)
    return slow if slow.is_even and any(slow.outputs) and gives_more else None


def _attempts(design: Design, simulator: Simulator, quiet_cycles: int) -> list[_Attempt]:
    """Feed ever more frames while the design takes them in, as a pipeline may hold many."""

    def run(*frames: int) -> list[Result]:
        results = run_all(simulator, [_run(design, simulator, n, quiet_cycles) for n in frames])
        for result in results:
            diagnosis.check_ending(design, result)
        return results

    attempts: list[_Attempt] = []
    for first in _FIRST_FRAMES:
        # The first goes alone: runs that fill the same tables only wait for each other.
        results = run(first) + run(first + 1, first + 2)
        attempts.append(last := _Attempt(design, first, results, quiet_cycles))
        varies = simulator.sample_frames > 1 and any(last.outputs)
        most_work = _MOST_IDLE_WORK if first > 1 and any(last.outputs) else _MOST_WORK
        if last.is_done or varies or not last.takes_inputs or last.results[2].work > most_work:
            break
    return attempts
