"""What the kernel is asked and what it answers, defined once for Python and C++.

A message is a line: the name of its class, and its fields as a JSON array. `header` writes the same
classes as C++ structs. The kernel is built from that text and kept under its hash, so both ends
always speak the same version.
"""

import typing
from typing import Any, NamedTuple

from fifofit.model.runs import Upset
from fifofit.model.traffic import Burst
from fifofit.slices.program import RESET_BIT, TICK_BIT, Code, Program

NEVER = 2**62 - 1


class ModelSpec(NamedTuple):
    """Loads a node's logic. Unless it has a `library`, its Program follows on the line.

    Input bit i and output bit i belong to port i. Payloads and signals come after the ports.
    """

    number: int
    ports: int
    input_bits: int
    output_bits: int
    stop_bit: int  # the output that says that the RTL ends the simulation, or -1
    double_clock: bool
    library: str  # of a node that Verilator runs unsliced


class DropModel(NamedTuple):
    number: int


class Bits(NamedTuple):
    """Adjacent output bits of one node that are input bits of another. They lie in one word."""

    source_bit: int
    target_bit: int
    width_bits: int


class SignalSpec(NamedTuple):
    source: int
    target: int
    bits: Bits


class EndSpec(NamedTuple):
    """A source or sink; see runs.Boundary. It has one port, and its payload starts at bit 64."""

    bursts: list[Burst]
    start_cycle: int
    is_strict: bool
    upset: Upset
    is_clocked: bool  # it acts only while its input bit 1 is set
    limit_words: int  # -1 for none
    stall_cycles: int
    stall_words: int
    in_spells: bool
    seed: int
    pauses: list[int]
    holds: bool
    tape: str  # the file of payloads that it plays in a loop, if any
    tape_bits: int  # of each payload, which is padded to whole words
    is_gapless: bool = False  # a sink's input bit 2 ends a packet
    packet_words: list[int] = []  # noqa: RUF012


class ClockSpec(NamedTuple):
    period: int
    first_edge: int  # in the same unit of time


class EdgeSpec(NamedTuple):
    writer: int
    writer_port: int
    reader: int
    reader_port: int
    capacity: int  # zero for a wire
    latency: int  # with none, a word may pass an empty FIFO as on a wire
    ready: int
    start_cycles: int  # for which a FIFO is not ready
    payload: list[Bits]
    frame_words: int
    lap_words: int
    curve_words: int  # how many words to record the cycles of
    tape: str  # the file in which to record a lap of payloads, if any


class LimitsSpec(NamedTuple):
    """See runs.Limits. NEVER is no limit, and an anchor of -1 is none."""

    anchor: int
    outputs: list[int]
    max_cycles: int
    max_laps: int
    latency_cycles: int
    watch_cycles: int
    quiet_cycles: int
    lap_cycles: float
    patience_cycles: int
    settle_laps: int
    replay_steps: int
    may_leap: bool


class RunSpec(NamedTuple):
    """Nodes are numbered from 0: first one for each of `models`, then the `ends`.

    With `clocks`, a last node sets its output bit k in each step in which clock k has an edge.
    """

    ticket: int
    limits: LimitsSpec
    models: list[int]
    ends: list[EndSpec]
    clocks: list[ClockSpec]
    edges: list[EdgeSpec]
    signals: list[SignalSpec]
    traced: bool  # record occupancy and activity


class Abandon(NamedTuple):
    ticket: int


class CounterQuery(NamedTuple):
    """Asks whether a model, with a port to write and then one to read, is a counter."""

    ticket: int
    model: int
    most_states: int


class StallQuery(NamedTuple):
    """Asks whether any stalls at the ends can hang a run."""

    run: RunSpec
    words: list[int]  # per frame, by edge
    steady_ends: list[int]  # sinks that never stall
    drains: bool  # frames must also come out with none behind them
    most_work: int
    most_bytes: int


class EdgeReply(NamedTuple):
    """See runs.EdgeResult."""

    moved_words: int
    period_words: int
    used_words: int
    timed_laps: int
    timed_cycles: int
    last_cycle: int
    full: bool
    empty: bool
    curve_runs: list[list[int]]
    bucket_cycles: int
    low_words: list[int]
    high_words: list[int]
    sampled_words: list[int]


class ActivityReply(NamedTuple):
    bucket_cycles: int
    busy_cycles: list[int]
    starved_cycles: list[int]
    blocked_cycles: list[int]


class RunReply(NamedTuple):
    ticket: int
    stop: str
    cycles: int
    leapt_cycles: int
    period_cycles: int
    jitter_cycles: int  # the most by which two timed laps of an edge differ
    latency_cycles: int  # -1 for none
    stopped_node: int  # whose RTL ended the run, or that is strict and had to wait; else -1
    cpu_seconds: float
    edges: list[EdgeReply]
    activity: list[ActivityReply]  # by model, of a traced run


class CounterReply(NamedTuple):
    ticket: int
    answer: str  # `equal`, `differs`, or `unknown` where there are too many states
    capacity: int
    latency: int
    ready: int
    start_cycles: int


class GateSpec(NamedTuple):
    """See runs.Handshake."""

    input_bit: int
    output_bit: int
    level: int
    percent: int
    most_words: int


class PinQuery(NamedTuple):
    """See runs.PinModel.play. Queries of one ticket go on from each other."""

    ticket: int
    model: int
    is_new: bool  # it is first powered on
    in_reset: bool
    inputs: list[list[int]]  # in turn
    gates: list[GateSpec]  # none, or the push and the pop
    patience: int


class PinReply(NamedTuple):
    ticket: int
    outputs: list[list[int]]  # by cycle, as are
    moves: list[int]  # a bit for each gate
    unwritten_memories: int


class Suspect(NamedTuple):
    frames: int  # after which the sources stop; zero for never
    pauses: list[list[int]]  # by end


class Obstacle(NamedTuple):
    nodes: list[int]
    why: str


class StallReply(NamedTuple):
    """See runs.StallFinding."""

    ticket: int
    proof: str
    suspects: list[Suspect]
    obstacles: list[Obstacle]
    work: int


class Heartbeat(NamedTuple):
    """A long run says how far it is."""

    ticket: int
    cycles: int


REQUESTS = (Program, ModelSpec, DropModel, RunSpec, Abandon, CounterQuery, StallQuery, PinQuery)
REPLIES = {
    each.__name__: each for each in (RunReply, CounterReply, StallReply, PinReply, Heartbeat)
}
_SCALARS = {int: "int64_t", bool: "bool", float: "double", str: "std::string"}


def header() -> str:
    """Return messages.h. kernel/wire.h reads and writes any struct that lists its fields."""
    structs: dict[str, str] = {}

    def declare(kind: Any) -> str:
        if kind in _SCALARS:
            return _SCALARS[kind]
        if typing.get_origin(kind) is list:
            return f"std::vector<{declare(*typing.get_args(kind))}>"
        fields = {name: declare(each) for name, each in kind.__annotations__.items()}
        members = "".join(f"  {each} {name}{{}};\n" for name, each in fields.items())
        name = str(kind.__name__)
        structs[name] = f"MESSAGE({name},\n{members}, {', '.join(fields)})"
        return name

    for message in (*REQUESTS, *REPLIES.values()):
        declare(message)
    constants = {f"k{code.name.title().replace('_', '')}": code.value for code in Code}
    constants |= {"kNever": NEVER, "kReset": 1 << RESET_BIT, "kTick": 1 << TICK_BIT}
    lines = [f"CONSTANT({name}, {value})" for name, value in constants.items()]
    return "\n".join([*lines, *structs.values(), ""])
