"""Decides what each node's slice holds: its handshakes, and all that other nodes' timing needs."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.hdl import spellings
from fifofit.hdl.identifiers import is_clock_name
from fifofit.hdl.shell import has_domains, other_bits
from fifofit.model.design import UNTRACED, Design, Doubt, Drive, Edge, End, Node, PinBit
from fifofit.slices.slice import Slice
from fifofit.slices.slicer import Slicer, Wanted, missing_memory, missing_modules, second_clock

FRAMING = ("first", "last", "keep")
_SINK_LAST_BIT = 2  # see engine.messages.EndSpec
_LONG_BYTES = 60_000
_RANDOM = re.compile(r"\$(u?random|dist_)")


@dataclass(frozen=True, kw_only=True)
class Feed:
    """What drives one input bit of a slice."""

    target_bit: int
    node: str | None  # None is the top
    source: PinBit
    link: Edge | None = None  # that carries it with each word; None for a signal
    kind: str = ""  # of a payload bit, as the reader's stream has it


@dataclass(frozen=True, kw_only=True)
class NodePlan:
    node: Node
    slice: Slice  # `unreadable` for a node that runs unsliced
    feeds: list[Feed]
    dout: list[PinBit]  # its outputs after the answers

    @property
    def is_sliced(self) -> bool:
        return not self.slice.unreadable

    @cached_property
    def output_bits(self) -> dict[PinBit, int]:
        return {bit: len(self.node.streams) + index for index, bit in enumerate(self.dout)}

    @cached_property
    def draws_random_numbers(self) -> bool:
        texts = (Path(name).read_text(encoding="utf-8") for name in self.node.files)
        return not self.is_sliced and any(map(_RANDOM.search, texts))


@dataclass(frozen=True, kw_only=True)
class Plan:
    nodes: dict[str, NodePlan]  # those that run
    port_bits: set[PinBit]  # of the top's streams, that some node reads
    warnings: list[str]
    packet_ends: list[Feed]  # the `last` of each gapless output, for its sink


def links_of(edge: Edge) -> tuple[Edge, ...]:
    """Return what the kernel runs for an edge."""
    return edge.hops or (edge,)


def make_plan(design: Design, slicer: Slicer, *, unsliced: bool = False) -> Plan | Doubt:
    """Slice every node. With `unsliced`, none: that is for checking the slices.

    A Doubt names the shortcuts of the reading that the slices do not bear out.
    """
    planner = _Planner(design, slicer, unsliced=unsliced, feed_unsliced=True)
    try:
        return planner.plan()
    except DesignError as error:
        if error.code == "missing-module" and design.spare_models:
            return Doubt(as_written=design.spare_models)
        if error.code != "missing-memory" or not any(s.unreadable for s in planner.slices.values()):
            raise
        plan = _Planner(design, slicer, unsliced=unsliced, feed_unsliced=False).plan()
        if isinstance(plan, Doubt):
            return plan
        plan.warnings.append(
            f"Unsliced nodes were fed zeros, as the contents of {error.place} are missing. "
            "If their timing depends on data, the depths may be wrong."
        )
        return plan


class _Planner:
    def __init__(
        self, design: Design, slicer: Slicer, *, unsliced: bool, feed_unsliced: bool
    ) -> None:
        self.design, self.slicer = design, slicer
        self.unsliced, self.feed_unsliced = unsliced, feed_unsliced
        self.link_into = {link.target: link for edge in design.edges for link in links_of(edge)}
        self.slices: dict[str, Slice] = {}
        self.feeds: dict[str, list[Feed]] = {}
        self.wanted: dict[str | None, set[PinBit]] = defaultdict(set)
        every = (*design.nodes, *design.parts)
        read = {(s.node, s.source.pin) for node in every for s in node.signals if not s.tap}
        self.flags = {
            node.name: [
                p.name for p in node.pins if p.width_bits == 1 and (node.name, p.name) in read
            ]
            for node in every
        }
        self.tapped: set[str] = set()
        self.untied: dict[str, tuple[Node, str]] = {}  # the first reader and pin, by origin

    def plan(self) -> Plan | Doubt:
        fresh = streaming = [n.name for n in (*self.design.nodes, *self.design.parts) if n.streams]
        packet_ends = list(self._packet_ends())
        for feed in packet_ends:
            self.wanted[feed.node].add(feed.source)
        while fresh:  # each round follows the needed bits one node further upstream
            # A long text waits, as the others may yet want more of it.
            now = dict.fromkeys([n for n in fresh if not _is_long(self.design.node(n))] or fresh)
            self._slice(now)
            asked: list[str | None] = [name for name in fresh if name not in now]
            for name in now:
                self.feeds[name] = list(self._feeds(self.design.node(name)))
                for feed in self.feeds[name]:
                    if feed.source not in self.wanted[feed.node]:
                        self.wanted[feed.node].add(feed.source)
                        asked.append(feed.node)
            fresh = [name for name in dict.fromkeys(asked) if name is not None]
        if self.tapped:
            return Doubt(as_written=tuple(sorted(self.tapped)))
        if self.untied:
            raise _untied(self.untied, self.design.untied_advice)
        nodes = {
            name: NodePlan(
                node=self.design.node(name),
                slice=self.slices[name],
                feeds=self.feeds[name],
                dout=sorted(self.wanted[name]),
            )
            for name in dict.fromkeys([*streaming, *self.slices])
        }
        warnings = [_unsliced_warning(each) for each in nodes.values() if not each.is_sliced]
        return Plan(
            nodes=nodes, port_bits=self.wanted[None], warnings=warnings, packet_ends=packet_ends
        )

    def _packet_ends(self) -> Iterator[Feed]:
        for port in self.design.ports:
            traffic = self.design.traffic.get(port.name)
            if traffic and traffic.is_gapless and not port.is_input and "last" in port.kinds:
                link = self.link_into[End(None, port.name)]
                if (bit := link.payload_map[port.kinds.index("last")]) != UNTRACED:
                    source = self.design.stream(link.source).payload[bit]
                    node = link.source.node
                    yield Feed(target_bit=_SINK_LAST_BIT, node=node, source=source, link=link)
                elif link in self.design.edges and not link.as_written:
                    self.tapped.add(link.name)  # `last` joins the words at a FIFO on the way

    def _slice(self, names: Iterable[str]) -> None:
        names = [n for n in names if n not in self.slices or not self.slices[n].unreadable]
        jobs = [
            Wanted(self.design.node(name), sorted(self.wanted[name]), flags=self.flags[name])
            for name in names
        ]
        if self.unsliced:
            made = [Slice(unreadable="it was not asked to")] * len(jobs)
        else:
            made = self.slicer.slice_all(jobs)
        self.slices |= dict(zip(names, made, strict=True))

    def _feeds(self, node: Node) -> Iterator[Feed]:
        """An unsliced node has all its inputs, and is fed those that can be had as things are."""
        made = self.slices[node.name]
        is_sliced, place = not made.unreadable, len(node.streams)
        payload = [(s, bit) for s in node.streams if s.is_input for bit in range(s.width_bits)]
        kinds = {stream.name: stream.kinds for stream in node.streams} if made.din else {}
        sent: dict[str, list[PinBit]] = {}
        for stream, bit in [payload[index] for index in made.din] if is_sliced else payload:
            link = self.link_into[End(node.name, stream.name)]
            if link.payload_map[bit] == UNTRACED:
                self.tapped |= {link.name} if is_sliced else set()
            elif is_sliced or self.feed_unsliced:
                if stream.name not in sent:
                    sent[stream.name] = self.design.stream(link.source).payload
                source = sent[stream.name][link.payload_map[bit]]
                kind = kinds[stream.name][bit] if is_sliced else ""
                yield Feed(
                    target_bit=place, node=link.source.node, source=source, link=link, kind=kind
                )
            place += 1
        others = other_bits(node) if made.other or not is_sliced else []
        signals = node.signal_bits if others else {}
        for target in [others[index] for index in made.other] if is_sliced else others:
            signal, source = signals.get(target, (None, target))
            if signal and not signal.tap:
                yield Feed(target_bit=place, node=signal.node, source=source)
            elif signal and is_sliced:
                self.tapped.add(signal.tap)
            elif is_sliced:
                origin = next(pin.origin for pin in node.pins if pin.name == target.pin)
                self.untied.setdefault(origin.removeprefix("the inverse of "), (node, target.pin))
            place += 1


def _is_long(node: Node) -> bool:
    return not node.is_glue and sum(map(_size_bytes, node.files)) > _LONG_BYTES


@functools.lru_cache(4096)
def _size_bytes(file: str) -> int:
    """Its name is a digest of its text."""
    return Path(file).stat().st_size


def _untied(readers: Mapping[str, tuple[Node, str]], advice: Mapping[str, str]) -> DesignError:
    (first, (node, pin)), *_ = readers.items()
    names = [origin.rpartition(" ")[2] for origin in readers]
    others = f" It also depends on {', '.join(names[1:])}." * (len(names) > 1)
    remedies = [advice[name] for name in names if name in advice]
    if ties := " ".join(f"--tie {name}=N" for name in names if name not in advice):
        remedies.append(
            f"Give {ties}, or `tie` in fifofit.toml. "
            "If one is a stream's data, name it under `streams`."
        )
    if any(spellings.VALID.search(name) for name in names if name not in advice):
        remedies.append("A valid needs its stream's --words, or --answers if it answers an output.")
    return DesignError(
        code="timing-input",
        place=f"{node.name}.{pin} ({node.place})",
        cause=f"Timing depends on this pin, which is driven by {first}.{others}",
        remedy=" ".join(remedies),
    )


def _unsliced_warning(plan: NodePlan) -> str:
    """Refuse what an unsliced model cannot stand for, and return the warning for the rest."""
    node, reason = plan.node, plan.slice.unreadable
    if node.black_boxes:
        why = f"Yosys cannot slice the node ({reason}), so they may matter."
        raise missing_modules(node, node.black_boxes, why)
    for load in node.memories:
        if not load.found:
            why = f"Yosys cannot slice the node ({reason}), so this memory may matter"
            raise missing_memory(node, load, why)
    if has_domains(node):
        raise DesignError(
            code="unreadable-node",
            place=node.place,
            cause=f"Yosys cannot slice {node.name} ({reason}), which several clocks require.",
            remedy="This is a limit of fifofit. Give a `bench`, or size each clock domain alone.",
        )
    for pin in node.pins:
        if is_clock_name(pin.name) and pin.drive in (Drive.OTHER, Drive.SIGNAL):
            raise second_clock(node, pin.name)
    tapped = {signal.target.pin for signal in node.signals if signal.tap}
    stray = [pin.name for pin in node.pins if Drive.OTHER in pin.drive or pin.name in tapped]
    held = f" Its pins {', '.join(stray)} are held at zero." if stray else ""
    return (
        f"{node.name} runs unsliced, as Yosys cannot slice it: {reason}. "
        f"That is slower, and allows no proof.{held}"
    )
