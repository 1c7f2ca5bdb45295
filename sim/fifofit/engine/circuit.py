"""Puts the runs that sizing asks of one design to the kernel."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fifofit.design import Design, Edge, End, PinBit
from fifofit.engine.clocking import Clocking
from fifofit.engine.messages import (
    NEVER,
    ActivityReply,
    Bits,
    EdgeSpec,
    EndSpec,
    LimitsSpec,
    RunReply,
    RunSpec,
    SignalSpec,
)
from fifofit.engine.process import Kernel
from fifofit.engine.stalls import explore_stalls
from fifofit.engine.tapes import Tapes
from fifofit.runs import WIRE, Boundary, EdgeResult, Limits, Result, Run, StallFinding
from fifofit.slices.facts import groups_of, node_facts
from fifofit.slices.plan import Plan, links_of
from fifofit.slices.program import WORD_BITS
from fifofit.toolchain.cores import cores

_PAYLOAD_BIT = WORD_BITS  # where a source's outputs have its payload


class Circuit:
    """A `runs.Simulator`."""

    def __init__(
        self,
        design: Design,
        plan: Plan,
        models: Mapping[str, int],
        tapes: Tapes,
        port_clocks: Mapping[str, str],
        kernel: Kernel,
        paths: Mapping[End, Sequence[End]],
    ) -> None:
        self._design, self._plan, self._models = design, plan, models
        self._tapes, self._kernel = tapes, kernel
        self._groups = groups_of(design, plan)
        self.facts = node_facts(design, plan, self._groups)
        self.combinational_paths = paths
        self.threads = cores()
        self._clocking = (
            Clocking(design.clocks, port_clocks[design.counted_port]) if port_clocks else None
        )
        self.port_clocks, self.phases = port_clocks, self._clocking.phases if self._clocking else 1
        self.sample_frames = tapes.sample_frames
        self.data_origin = tapes.origin
        self.warnings = list(plan.warnings)
        if "side bands" in tapes.origin and not any(f.data_dependent for f in self.facts.values()):
            self.warnings.append(
                "Side bands such as tuser reach a handshake. The verdict is for packets in which "
                "they are zero, but for the start of a video frame."
            )
        bits = (
            pair for port in design.ports for pair in zip(port.payload, port.kinds, strict=True)
        )
        self.reads_framing = any(
            kind in ("first", "last") and bit in plan.port_bits for bit, kind in bits
        )
        self._started: dict[int, tuple[list[str | End], dict[int, tuple[int, int]], int]] = {}
        self._port_of = {
            End(name, stream.name): index
            for name, each in plan.nodes.items()
            for index, stream in enumerate(each.node.streams)
        }
        self._pin_port = {pin: End(None, port.name) for port in design.ports for pin in port.pins}
        pairs: dict[End, list[tuple[int, int]]] = {}
        signals: dict[tuple[str | End, str], list[tuple[int, int]]] = {}
        for name, each in plan.nodes.items():
            for feed in each.feeds:
                pair = self._output_bit(feed.node, feed.source), feed.target_bit
                if feed.link:
                    pairs.setdefault(feed.link.target, []).append(pair)
                else:
                    source = feed.node or self._pin_port[feed.source.pin]
                    signals.setdefault((source, name), []).append(pair)
        self._signals = {ends: _ranges(each) for ends, each in signals.items()}
        # By a link's target: its payload from the writer, and from a recording of that.
        self._payloads = {end: _ranges(each) for end, each in pairs.items()}
        self._recorded = {
            end: _ranges((_PAYLOAD_BIT + i, target) for i, (_, target) in enumerate(each))
            for end, each in pairs.items()
        }
        self.carries_payloads = any(e.source.node and e.target in pairs for e in design.edges)

    def _output_bit(self, node: str | None, bit: PinBit) -> int:
        if node is not None:
            return self._plan.nodes[node].output_bits[bit]
        tape = self._tapes.of_port.get(self._pin_port[bit.pin].stream)
        return _PAYLOAD_BIT + tape.places[bit] if tape and bit in tape.places else 0

    def start(self, run: Run) -> int:
        self._kernel.send(spec := self._spec(run))
        return spec.ticket

    def explore_stalls(self, run: Run, most_work: int, *, drains: bool) -> StallFinding:
        spec = self._spec(run)
        names = [name for name in self._started.pop(spec.ticket)[0] if isinstance(name, str)]
        return explore_stalls(self._kernel, self._design, spec, names, most_work, drains=drains)

    def _spec(self, run: Run) -> RunSpec:
        chosen = (
            self._models if run.nodes is None else (m for n in run.nodes for m in self._groups[n])
        )
        numbers: dict[str | End, int] = {name: i for i, name in enumerate(dict.fromkeys(chosen))}
        names, ends, edges, places = list(map(str, numbers)), [], list[EdgeSpec](), {}

        def attach(end: End, link: Edge, index: int) -> tuple[int, int]:
            if end.node in numbers:
                return numbers[end.node], self._port_of[end]
            tape, bits = "", 0
            if end.node is None and (played := self._tapes.of_port.get(end.stream)):
                tape, bits = played.file, len(played.places)
            elif end.node and end == link.source and link.target in self._recorded:
                tape = self._tapes.of_edge(index)
                bits = sum(each.width_bits for each in self._recorded[link.target])
            ends.append(_end(run.boundaries.get(end, Boundary()), tape, bits, bool(self._clocking)))
            return numbers.setdefault(end, len(numbers)), 0

        for index, timing in run.timings.items():
            edge, first = self._design.edges[index], len(edges)
            words = run.words[index] if run.words else 0
            for link in links_of(edge):
                is_inside = link.source.node is None or link.source.node in numbers
                payloads = self._payloads if is_inside else self._recorded
                payload = payloads.get(link.target, []) if link.target.node in numbers else []
                counted = words * (link.target == edge.target)
                records = run.payloads and payload and link.source.node and counted
                spec = EdgeSpec(
                    *attach(link.source, link, index),
                    *attach(link.target, link, index),
                    *(WIRE if edge.as_written else timing),
                    start_cycles=edge.start_cycles,
                    payload=payload,
                    frame_words=counted,
                    lap_words=run.lap_words[index]
                    if run.lap_words and counted
                    else counted * run.lap_frames,
                    curve_words=counted * run.curves,
                    tape=self._tapes.of_edge(index) if records else "",
                )
                edges.append(spec)
            places[index] = first, len(edges) - 1
        signals = [
            SignalSpec(numbers[source], numbers[target], bits)
            for (source, target), ranges in self._signals.items()
            if target in numbers
            for bits in ranges
        ]
        ticket, clocks, steps = next(self._kernel.tickets), [], 1.0
        if self._clocking:
            clocks, steps = self._clocking.clocks(run.phase), self._clocking.most_steps_per_cycle
            signals += self._ticks(numbers)
        self._started[ticket] = list(numbers), places, run.phase
        limits = _limits(run.limits, {index: last for index, (_, last) in places.items()}, steps)
        models = [self._models[name] for name in names]
        return RunSpec(ticket, limits, models, ends, clocks, edges, signals, run.traced)

    def _ticks(self, numbers: Mapping[str | End, int]) -> Iterator[SignalSpec]:
        clocks = list(self._design.clocks)
        for name, number in numbers.items():
            if isinstance(name, End):
                first, used = 1, [clocks.index(self.port_clocks[name.stream])]
            else:
                node, made = self._plan.nodes[name].node, self._plan.nodes[name].slice
                first, used = len(node.streams) + len(made.din) + len(made.other), made.clocks
            for place, clock in enumerate(used, first):
                yield SignalSpec(len(numbers), number, Bits(clock, place, 1))

    def result(self, ticket: int) -> Result:
        reply: RunReply = self._kernel.reply(ticket)
        names, places, phase = self._started.pop(ticket)
        links, edges = list(map(EdgeResult._make, reply.edges)), {}
        if self._clocking:
            reply, links = _in_cycles(reply, links, self._clocking, phase)
        for index, (first, last) in places.items():
            edges[index] = links[last]
            if first != last:
                edges[index] = links[last]._replace(full=links[first].full)
        stopped = None if reply.stopped_node < 0 else names[reply.stopped_node]
        return Result(
            stop=reply.stop,  # type: ignore[arg-type]
            cycles=reply.cycles,
            period_cycles=reply.period_cycles,
            latency_cycles=None if reply.latency_cycles < 0 else reply.latency_cycles,
            stopped=self._stop(stopped) if isinstance(stopped, str) else None,
            missed_port=stopped.stream if isinstance(stopped, End) else None,
            leapt_cycles=reply.leapt_cycles,
            cpu_seconds=reply.cpu_seconds,
            edges=edges,
            activity={
                str(name): ActivityReply(*each)._asdict()
                for name, each in zip(names, reply.activity, strict=False)
            },
        )

    def _stop(self, name: str) -> tuple[str, str]:
        return name, ", or ".join(self._plan.nodes[name].slice.stops[:3]) or "calls $finish"

    def abandon(self, ticket: int) -> None:
        del self._started[ticket]
        self._kernel.abandon(ticket)


def _ranges(pairs: Iterable[tuple[int, int]]) -> list[Bits]:
    """Join the pairs of a source's bit and a target's that follow each other within a word."""

    def stretch(item: tuple[int, tuple[int, int]]) -> list[tuple[int, int]]:
        return [(bit - item[0], bit // WORD_BITS) for bit in item[1]]

    runs = (list(group) for _, group in itertools.groupby(enumerate(pairs), stretch))
    return [Bits(*run[0][1], len(run)) for run in runs]


def _end(boundary: Boundary, tape: str, tape_bits: int, is_clocked: bool) -> EndSpec:
    limit_words = -1 if boundary.limit_words is None else boundary.limit_words
    fields: dict[str, Any] = vars(boundary) | {"limit_words": limit_words}
    return EndSpec(**fields, is_clocked=is_clocked, tape=tape, tape_bits=tape_bits)


def _limits(limits: Limits, places: Mapping[int, int], steps_per_cycle: float) -> LimitsSpec:
    """Where a cycle is several steps, no lap is judged by its steps."""
    fields: dict[str, Any] = dict(vars(limits))
    if steps_per_cycle > 1:
        fields["patience_cycles"] = None
    for name in ("max_cycles", "latency_cycles", "watch_cycles", "quiet_cycles"):
        if fields[name] and steps_per_cycle > 1:
            fields[name] = math.ceil((fields[name] + 1) * steps_per_cycle)
    bounded: dict[str, Any] = {
        name: NEVER if value is None else min(value, NEVER)
        for name, value in fields.items()
        if name not in ("anchor", "outputs")
    }
    anchor = -1 if limits.anchor is None else places[limits.anchor]
    return LimitsSpec(anchor=anchor, outputs=[places[each] for each in limits.outputs], **bounded)


def _in_cycles(
    reply: RunReply, links: list[EdgeResult], clocking: Clocking, phase: int
) -> tuple[RunReply, list[EdgeResult]]:
    """Curves stay in steps, as a faster clock moves several words in a cycle."""

    def cycles(steps: int) -> int:
        return steps if steps < 0 else clocking.cycles(steps, phase)

    is_estimate = reply.stop == "recurred" and not clocking.is_exact(phase)
    reply = reply._replace(
        stop="budget" if is_estimate and any(e.period_words for e in links) else reply.stop,
        cycles=cycles(reply.cycles),
        period_cycles=cycles(reply.period_cycles),
        latency_cycles=cycles(reply.latency_cycles),
    )
    return reply, [
        each._replace(timed_cycles=cycles(each.timed_cycles), last_cycle=cycles(each.last_cycle))
        for each in links
    ]
