"""The protocol between sizing and a simulator: what to run, and what came of it.

A *lap* is the stretch of an edge's words that is timed as one: a frame or, where frames differ in
their timing, as many as make a cycle. Edges are known by their index in the design.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Protocol, Self

from fifofit.model.design import Design, Doubt, End, Node
from fifofit.model.placements import Placement
from fifofit.model.profiles import Timing
from fifofit.model.traffic import Burst

MAX_FIFO_DELAY_CYCLES = 63
WIRE = Timing()


class Upset(NamedTuple):
    """Once, after so many words, a port's burst is longer by `words`, and it rests for `cycles`."""

    after_words: int = 0
    words: int = 0
    cycles: int = 0


_NO_UPSET = Upset()


@dataclass(frozen=True, kw_only=True)
class Boundary:
    """A source or sink. By default it is always willing."""

    bursts: tuple[Burst, ...] = ()
    start_cycle: int = 0
    is_strict: bool = False  # the run stops if it has to wait
    # Or if it has to inside a packet. A source has `packet_words`, played in turn. A sink goes by
    # the `last` of its port, and without one takes all its words for one packet.
    is_gapless: bool = False
    packet_words: Sequence[int] = ()
    placements: Sequence[Placement] = ()  # that stand for `bursts`, each in some of the phases
    upset: Upset = _NO_UPSET
    limit_words: int | None = None  # after which it stops for good
    stall_cycles: int = 0  # the longest seeded stall
    stall_words: int = 1  # a long stall comes about once in so many words
    in_spells: bool = False  # if those are very many, most of them pass with no stall
    seed: int = 0
    pauses: Sequence[int] = ()  # rising cycles, in which given stalls start and end by turns
    holds: bool = False  # a pause does not take back a word that is on offer

    @property
    def can_wait(self) -> bool:
        return not (self.is_strict or self.is_gapless)

    def able_to_wait(self) -> Self:
        return replace(self, is_strict=False, is_gapless=False, packet_words=())

    def nominal(self) -> Self:
        return replace(self, placements=())

    def placed(self, number: int) -> Self:
        if not self.placements:
            return self
        delay_cycles, bursts = self.placements[number]
        return replace(self.nominal(), bursts=bursts, start_cycle=self.start_cycle + delay_cycles)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """When a run stops, besides when its state recurs. None is no limit."""

    anchor: int | None = None  # the edge at the end of whose laps states are compared
    outputs: Sequence[int] = ()  # the edges whose first frames end the latency
    max_cycles: int | None = None
    max_laps: int | None = None  # of the anchor
    latency_cycles: int | None = None  # stop as `late` if the first frame takes longer
    # These two count from the anchor's last lap or, without one, from the last word moved.
    watch_cycles: int | None = None  # then states are compared in every cycle
    quiet_cycles: int | None = None  # then the run stops as `quiet`
    # After `patience_cycles`, stop as `steady` or `late` once the laps suggest how it will end.
    lap_cycles: float = 0
    patience_cycles: int | None = None
    settle_laps: int = 1
    replay_steps: int = 0  # that may be spent on showing recurrence node by node
    may_leap: bool = True  # over steady stretches, which changes nothing but the time taken


@dataclass(frozen=True, kw_only=True)
class Run:
    """One simulation from reset, of the whole design or of some nodes."""

    # Of each edge at a node of the run. Latency 0 falls through. An edge as written has its own.
    timings: Mapping[int, Timing]
    limits: Limits
    nodes: Collection[str] | None = None  # whole groups, or all; a Boundary stands in for the rest
    boundaries: Mapping[End, Boundary] = field(default_factory=dict)
    words: Sequence[int] | None = None  # per frame, by edge; needed for laps and latency
    lap_frames: int = 1
    lap_words: Sequence[int] | None = None  # by edge, where frames differ in their counts
    phase: int = 0  # of several clocks and of placements, below Simulator.phases
    curves: bool = False  # record each edge's first frame
    traced: bool = False  # record occupancy and activity
    payloads: bool = False  # record a lap of each edge's payloads, for later runs of parts


class EdgeResult(NamedTuple):
    moved_words: int  # taken by the reader
    period_words: int  # within the period of a recurrence
    used_words: int  # the most slots that the writer ever saw taken
    timed_laps: int  # the later laps of the run, and
    timed_cycles: int  # how long they took
    last_cycle: int  # in which a word moved; only if `traced`
    # At the end of the run:
    full: int  # the writer is not offered ready
    empty: int  # the reader is not offered valid
    curve_runs: list[tuple[int, int, int, int]]
    bucket_cycles: int
    low_words: list[int]
    high_words: list[int]
    sampled_words: list[int]  # see curves.Occupancy


@dataclass(frozen=True, kw_only=True)
class Result:
    """Only `recurred` proves anything: the run then repeats every `period_cycles` for ever."""

    stop: Literal["recurred", "steady", "late", "quiet", "budget", "unsettled", "stopped"]
    cycles: int
    leapt_cycles: int  # of those, that did not have to be stepped
    period_cycles: int
    # By which any `timed_cycles` may be off. With several clocks, laps end at ever other phases.
    blur_cycles: Fraction = Fraction(0)
    latency_cycles: int | None
    stopped: tuple[str, str] | None  # the node whose RTL ended the run, and what it did
    missed_port: str | None  # that cannot wait, and had to
    cpu_seconds: float
    edges: dict[int, EdgeResult]
    activity: dict[str, dict[str, Any]]  # by node, if `traced`: the fields of curves.Activity

    @property
    def work(self) -> int:
        """A measure of the run's cost that is the same on every machine."""
        return self.cycles + sum(edge.moved_words for edge in self.edges.values())

    @property
    def longest_lap_cycles(self) -> Fraction:
        """The mean of the timed laps, on the edge where that is longest. Zero without any."""
        timed = {(edge.timed_cycles, edge.timed_laps) for edge in self.edges.values()}
        return max((Fraction(cycles, laps) for cycles, laps in timed if laps), default=Fraction(0))


@dataclass(frozen=True, kw_only=True)
class NodeFacts:
    sliced: bool
    data_dependent: bool  # a bit of data, not of framing, can reach a handshake
    is_random: bool  # it runs unsliced, and draws random numbers
    group: Sequence[str]  # the nodes that signals tie it to, with itself


@dataclass(frozen=True, kw_only=True)
class Stalls:
    """What the ports do in one run."""

    pauses: Mapping[str, Sequence[int]]  # by port; see Boundary
    frames: int | None = None  # after which the inputs stop


@dataclass(frozen=True, kw_only=True)
class StallFinding:
    """What comes of exploring a run under all stalls at its ports."""

    proof: str = ""  # `parts` or `whole`, if none can hang it
    suspects: Sequence[Stalls] = ()  # that may hang it
    obstacles: Sequence[tuple[list[str], str]] = ()  # to a proof: nodes, and a word for why


class Simulator(Protocol):
    """Runs go on side by side, `threads` at a time, from when they are started."""

    @property
    def facts(self) -> Mapping[str, NodeFacts]: ...
    @property
    def combinational_paths(self) -> Mapping[End, Sequence[End]]:
        """For each end of an edge, those whose offers reach what its node says there at once."""

    @property
    def warnings(self) -> Sequence[str]: ...
    @property
    def data_origin(self) -> str: ...
    @property
    def port_clocks(self) -> Mapping[str, str]:
        """With several clocks, that of each port. Cycles are then those of Design.counted_port."""

    @property
    def common_cycles(self) -> int:
        """After how many cycles all clocks are in the same phase again."""

    @property
    def phases(self) -> int: ...
    @property
    def threads(self) -> int: ...
    @property
    def sample_frames(self) -> int:
        """After how many frames the inputs' payloads repeat."""

    @property
    def reads_framing(self) -> bool:
        """The end of a frame at some input can reach a handshake."""

    @property
    def carries_payloads(self) -> bool:
        """Some node reads payload bits, so a part cannot run before payloads are recorded."""

    def start(self, run: Run) -> int: ...
    def result(self, ticket: int) -> Result: ...
    def abandon(self, ticket: int) -> None: ...
    def explore_stalls(self, run: Run, most_work: int, *, drains: bool) -> StallFinding:
        """With `drains`, a frame must also come out when no other follows it."""


class CounterFinding(NamedTuple):
    """Whether a FIFO's RTL equals a counter under all stalls. Too many states make it unknown."""

    answer: Literal["equal", "differs", "unknown"]
    timing: Timing = WIRE  # as measured
    start_cycles: int = 0  # after reset, for which it is not ready


class Flag(NamedTuple):
    pin: str
    level: int  # at which it is set


class Handshake(NamedTuple):
    """An input that is flipped to move a word, in some of the cycles in which a flag allows it."""

    pin: str
    flag: Flag | None  # without one, in any cycle
    percent: int
    most_words: int | None = None  # after which the play ends


class Cycle(NamedTuple):
    outputs: dict[str, int]  # by pin
    has_pushed: bool
    has_popped: bool


class PinModel(Protocol):
    """A module alone, with its reset and its one clock driven for it. Inputs not given are zero."""

    @property
    def unwritten_memories(self) -> int:
        """How many that can be written have not been, since power-on."""

    def power_on(self) -> None: ...
    def hold(
        self, inputs: Mapping[str, int], cycles: int, *, in_reset: bool = False
    ) -> list[dict[str, int]]:
        """Return the outputs of so many cycles with these inputs."""

    def play(
        self, words: Sequence[Mapping[str, int]], push: Handshake, pop: Handshake, patience: int
    ) -> list[Cycle]:
        """Go on until no word has moved for `patience` cycles. Each push brings the next inputs."""


class Engine(Protocol):
    def alone(self, node: Node) -> PinModel | str:
        """Return a node with its data and all its outputs, or why it cannot be run so."""

    def doubt(self, design: Design) -> Doubt | None:
        """Return the shortcuts of a reading that its slices do not bear out. Ask before running."""

    def unsliced_nodes(self, design: Design) -> list[str]: ...
    def simulator(self, design: Design) -> AbstractContextManager[Simulator]: ...
    def as_counters(self, fifos: Sequence[Node], *, prove: bool = True) -> list[CounterFinding]:
        """Without `prove`, only measure."""


def run_all(simulator: Simulator, runs: Sequence[Run]) -> list[Result]:
    tickets = [simulator.start(run) for run in runs]
    return [simulator.result(ticket) for ticket in tickets]
