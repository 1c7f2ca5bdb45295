"""The design at other values of its settings."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from fifofit.design import Design, Node, Storage, Variant
from fifofit.errors import DesignError
from fifofit.runs import Engine
from fifofit.sizing.as_built import with_start_cycles
from fifofit.sizing.inputs import FifoRules
from fifofit.sizing.settings import Setting, Values
from fifofit.sizing.testbench import Testbench

_INSIDE = ("parameters", "overrides", "files", "memories")  # the fields of a Node that values set


class Sources(Protocol):
    def read(self, variant: Variant) -> Design: ...
    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage: ...


class IllegalValues(DesignError):
    def __init__(self, values: Values, cause: str) -> None:
        super().__init__(
            code="illegal-value",
            place=", ".join(f"{name} = {value}" for name, value in values.items()),
            cause=cause,
            remedy="Give values that the RTL takes.",
        )


@dataclass(frozen=True, kw_only=True)
class Variants:
    sources: Sources
    engine: Engine
    rules: FifoRules
    as_written: tuple[str, ...]
    base: Design  # with the settings as they stand
    start_cycles: Mapping[str, int]  # by kind of FIFO
    settings: Sequence[Setting]
    fixed: Literal["all", "wires", "none"]  # the edges that are not to change

    @property
    def current(self) -> Values:
        return {each.parameter: each.current for each in self.settings}

    def design(self, values: Values) -> Design:
        """Raises IllegalValues."""
        design = self.base
        if values:
            if refusal := self.sources.storage(list(values), values).refusal:
                raise IllegalValues(values, refusal)
            try:
                design = self.sources.read(Variant(values=values, as_written=self.as_written))
            except DesignError as error:
                raise IllegalValues(values, error.cause) from None
            self._check_edges(values, design)
        edges = (
            replace(edge, is_fixed=True)
            if self.fixed == "all" or (self.fixed == "wires" and not edge.fifos)
            else edge
            for edge in design.edges
        )
        design = replace(design, edges=tuple(edges), stores=self.base.stores)
        return with_start_cycles(design, self.start_cycles)

    def _check_edges(self, values: Values, design: Design) -> None:
        if [edge.name for edge in design.edges] != [edge.name for edge in self.base.edges]:
            raise IllegalValues(values, "The design then has other streams.")
        for edge, now in zip(design.edges, self.base.edges, strict=True):
            for fifo in edge.fifos if edge.current_depth != now.current_depth else ():
                is_legal = self.rules.profile(fifo.profile).round_up(fifo.depth) == fifo.depth
                if not is_legal and not fifo.is_declared:
                    raise IllegalValues(values, f"{fifo.name} cannot be {fifo.depth} deep.")

    def _swapped(self, like: Design, values: Values) -> Design:
        """Return a design with other values, for which as few as may be of its nodes change."""
        nodes, swaps = {node.name: node for node in (*like.nodes, *like.parts)}, {}
        for each in self.settings:
            node = nodes.get(each.found.instance) if each.found else None
            if each.found and node and not node.is_glue and each.parameter in like.values:
                swaps[each.parameter] = each.found
        kept = {name: like.values[name] if name in swaps else n for name, n in values.items()}
        design = like if kept.items() <= like.values.items() else self.design(kept)
        changed = {swaps[p].instance: swaps[p].alone(n) for p, n in values.items() if n != kept[p]}

        def swap(node: Node) -> Node:
            if (other := changed.get(node.name)) is None:
                return node
            inside = {name: getattr(other, name) for name in _INSIDE}
            return replace(node, **inside)

        return replace(
            design,
            nodes=tuple(map(swap, design.nodes)),
            parts=tuple(map(swap, design.parts)),
            values=design.values | values,
        )

    @contextlib.contextmanager
    def testbench(
        self, like: Testbench, values: Values, *, swapped: bool = False
    ) -> Iterator[Testbench]:
        """Yield a testbench for these values, with the frames and the traffic of another.

        `swapped` puts each found FIFO's RTL at its new value into the other's design. That spares
        reading the design and slicing the modules round the FIFO again, but gives no verdict.
        """
        if not values:
            yield like
            return
        design = self._swapped(like.design, values) if swapped else self.design(values)
        with self.engine.simulator(design) as simulator:
            yield replace(like, design=design, simulator=simulator)
