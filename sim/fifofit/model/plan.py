"""Decides what each node's model holds: its handshakes, and the data that others' timing needs."""

from collections import defaultdict
from dataclasses import dataclass

from fifofit.design import UNTRACED, Design, Drive, End, Node
from fifofit.errors import DesignError
from fifofit.model.slice_data import Slice
from fifofit.model.slicing import Slicer, missing_memory, second_clock
from fifofit.runs import NodeFacts

FRAMING = ("last", "keep")
StreamBit = tuple[int, int]  # a stream of a node, and a bit of its payload


@dataclass(frozen=True, kw_only=True)
class NodePlan:
    node: Node
    slice: Slice | None  # None for a node that runs unsliced
    din: list[StreamBit]  # what each bit of the model's input payload is
    dout: list[StreamBit]
    facts: NodeFacts


@dataclass(frozen=True, kw_only=True)
class Plan:
    nodes: dict[str, NodePlan]
    # By edge: each carried bit's place in the source's payload, and in the target model's `din`.
    carried: dict[int, list[tuple[int, int]]]
    warnings: list[str]


def make_plan(design: Design, slicer: Slicer, *, unsliced: bool = False) -> Plan:
    """Slice every node. With `unsliced`, none: that is for checking the slices."""
    slices = (
        [Slice(unreadable="it was not asked to")] * len(design.nodes)
        if unsliced
        else slicer.slice_all([(node, ()) for node in design.nodes])
    )
    first = dict(zip((node.name for node in design.nodes), slices, strict=True))
    try:
        return _Planner(design, slicer, first, feed_unsliced=True).plan()
    except DesignError as error:
        if error.code != "missing-memory" or not any(each.unreadable for each in slices):
            raise
        plan = _Planner(design, slicer, first, feed_unsliced=False).plan()
        plan.warnings.append(
            f"Unsliced nodes were fed zeros, as the contents of {error.place} are missing. "
            "If their timing depends on data, the depths may be wrong."
        )
        return plan


class _Planner:
    def __init__(
        self, design: Design, slicer: Slicer, slices: dict[str, Slice], *, feed_unsliced: bool
    ) -> None:
        self.design, self.slicer, self.slices = design, slicer, dict(slices)
        self.feed_unsliced = feed_unsliced
        self.edge_into = {edge.target: index for index, edge in enumerate(design.edges)}
        self.wanted: dict[str, set[StreamBit]] = defaultdict(set)
        self.carried: dict[int, list[tuple[int, int]]] = {}

    def plan(self) -> Plan:
        fresh = list(self.design.nodes)
        while fresh:  # each round follows the needed bits one node further upstream
            asked = {name for node in fresh for name in self._pull(node)}
            fresh = [n for n in self.design.nodes if n.name in asked and not self._is_unsliced(n)]
            made = self.slicer.slice_all([(n, sorted(self.wanted[n.name])) for n in fresh])
            self.slices |= dict(zip((node.name for node in fresh), made, strict=True))
        warnings = [w for n in self.design.nodes if self._is_unsliced(n) for w in self._unsliced(n)]
        nodes = {node.name: self._node_plan(node) for node in self.design.nodes}
        return Plan(nodes=nodes, carried=self.carried, warnings=warnings)

    def _is_unsliced(self, node: Node) -> bool:
        return bool(self.slices[node.name].unreadable)

    def _din(self, node: Node) -> list[StreamBit]:
        every = _input_bits(node)
        return every if self._is_unsliced(node) else [every[i] for i in self.slices[node.name].din]

    def _pull(self, node: Node) -> set[str]:
        """Ask a node's producers for the bits that it reads. Return those asked for new ones."""
        asked = set()
        carried = defaultdict(list)
        unsliced = self._is_unsliced(node)
        for place, (stream, bit) in enumerate(self._din(node)):
            index = self.edge_into[End(node.name, node.streams[stream].name)]
            edge = self.design.edges[index]
            origin = edge.payload_map[bit]
            if unsliced and (origin == UNTRACED or not self.feed_unsliced):
                continue
            if origin == UNTRACED:
                raise DesignError(
                    code="untraced-data",
                    place=edge.name,
                    cause=f"The timing of {node.name}, or of a node after it, depends on data that "
                    "logic in the top computes.",
                    remedy="Move that logic into a node.",
                )
            carried[index].append((origin, place))
            if (producer := edge.source.node) is not None:
                needed = (self.design.node(producer).stream_index(edge.source.stream), origin)
                if needed not in self.wanted[producer]:
                    self.wanted[producer].add(needed)
                    asked.add(producer)
        inputs = {self.edge_into[End(node.name, s.name)] for s in node.streams if s.is_input}
        self.carried = {i: bits for i, bits in self.carried.items() if i not in inputs} | carried
        return asked

    def _unsliced(self, node: Node) -> list[str]:
        """Refuse what an unsliced model cannot stand for, and return the warnings for the rest."""
        from fifofit.netlist.controls import is_clock_name  # which loads the parser

        reason = self.slices[node.name].unreadable
        for load in node.memories:
            if not load.found:
                why = f"Yosys cannot slice the node ({reason}), so this memory may matter"
                raise missing_memory(node, load, why)
        stray = [pin for pin in node.pins if Drive.OTHER in pin.drive]
        for pin in stray:
            if is_clock_name(pin.name):
                raise second_clock(node, pin.name, pin.origin)
        held = (
            f" Its pins {', '.join(pin.name for pin in stray)} are held at zero." if stray else ""
        )
        return [
            f"{node.name} runs unsliced, as Yosys cannot slice it: {reason}. "
            f"That is slower, and allows no proof.{held}"
        ]

    def _node_plan(self, node: Node) -> NodePlan:
        made = None if self._is_unsliced(node) else self.slices[node.name]
        every, kinds = _input_bits(node), [stream.kinds for stream in node.streams]
        timing_bits = (every[index] for index in (made.timing_din if made else ()))
        facts = NodeFacts(
            sliced=made is not None,
            data_dependent=any(kinds[stream][bit] not in FRAMING for stream, bit in timing_bits),
            follows=made.follows if made else [[] for _ in node.streams],
        )
        dout = sorted(self.wanted[node.name])
        return NodePlan(node=node, slice=made, din=self._din(node), dout=dout, facts=facts)


def _input_bits(node: Node) -> list[StreamBit]:
    inputs = ((index, stream) for index, stream in enumerate(node.streams) if stream.is_input)
    return [(index, bit) for index, stream in inputs for bit in range(stream.width_bits)]
