"""The design at other values of its settings."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, cast

from fifofit.errors import DesignError
from fifofit.hdl.marks import ROWS
from fifofit.model.design import Design, Edge, Node, Storage, Variant
from fifofit.model.runs import Engine, Result, Run, Simulator, StallFinding
from fifofit.sizing.choices import as_built
from fifofit.sizing.inputs import FifoRules
from fifofit.sizing.knobs import Values
from fifofit.sizing.proof.as_built import with_start_cycles
from fifofit.sizing.settings import Setting
from fifofit.sizing.testbench import IllegalValues, Testbench

_INSIDE = ("parameters", "overrides", "files", "memories")  # the fields of a Node that values set
_VARIANT_WORK = 5 * 10**6  # what a trial costs more, if it needs other RTL
_OPEN_VARIANTS = 4


def with_insides(node: Node, other: Node) -> Node:
    """Return a node with the RTL of the same instance at other values."""
    return replace(node, **{name: getattr(other, name) for name in _INSIDE})


class Sources(Protocol):
    def read(self, variant: Variant) -> Design: ...
    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage: ...
    def following(self, values: Mapping[str, int]) -> Values:
        """Return the values of the parameters that go with these."""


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
    kept_edges: Collection[str] = ()  # and these
    _designs: dict[object, Design] = field(default_factory=dict, init=False)

    @property
    def current(self) -> Values:
        return {each.parameter: each.value(each.current) for each in self.settings}

    def design(self, values: Values) -> Design:
        """Raises IllegalValues."""
        if (key := tuple(values.items())) not in self._designs:
            design = self._read(values) if values else self.base
            edges = (replace(e, is_fixed=True) if self._is_fixed(e) else e for e in design.edges)
            design = replace(design, edges=tuple(edges), stores=self.base.stores)
            self._designs[key] = with_start_cycles(design, self.start_cycles)
        return self._designs[key]

    def _is_fixed(self, edge: Edge) -> bool:
        """A wire at or in a FIFO that a setting sizes stays, as that FIFO can grow instead."""
        sized = {each.found.instance for each in self.settings if each.found}
        is_kept_wire = self.fixed == "wires" or not sized.isdisjoint(
            ("", edge.source.node, edge.target.node)  # the top's own path is empty
        )
        return (
            self.fixed == "all" or edge.name in self.kept_edges or (is_kept_wire and not edge.fifos)
        )

    def _read(self, values: Values) -> Design:
        if refusal := self.sources.storage(list(values), values).refusal:
            raise IllegalValues(values, refusal)
        try:
            design = self.sources.read(Variant(values=values, as_written=self.as_written))
        except DesignError as error:
            raise IllegalValues(values, error.cause) from None
        if [edge.name for edge in design.edges] != [edge.name for edge in self.base.edges]:
            raise IllegalValues(values, "The design then has other streams.")
        for edge, now in zip(design.edges, self.base.edges, strict=True):
            for fifo in edge.fifos if edge.current_depth != now.current_depth else ():
                is_legal = self.rules.profile(fifo.profile).round_up(fifo.depth) == fifo.depth
                if not is_legal and not fifo.is_declared:
                    raise IllegalValues(values, f"{fifo.name} cannot be {fifo.depth} deep.")
        return design

    def swapped(self, like: Design, values: Values) -> Design:
        """Return a design with other values, for which as few as may be of its nodes change.

        Each found FIFO's RTL at its new value is put into the other design. That spares reading
        the design and slicing the modules round the FIFO again, but gives no verdict.
        """
        nodes, swaps = {node.name: node for node in (*like.nodes, *like.parts)}, {}
        for each in self.settings:
            node = nodes.get(each.found.instance) if each.found else None
            if each.found and node and not node.is_glue and each.parameter in like.values:
                swaps[each.parameter] = each.found
        kept = {name: like.values[name] if name in swaps else n for name, n in values.items()}
        design = like if kept.items() <= like.values.items() else self.design(kept)
        changed = {swaps[p].instance: swaps[p].alone(n) for p, n in values.items() if n != kept[p]}

        def swap(node: Node) -> Node:
            return with_insides(node, changed[node.name]) if node.name in changed else node

        return replace(
            design,
            nodes=tuple(map(swap, design.nodes)),
            parts=tuple(map(swap, design.parts)),
            values=design.values | values,
        )

    @contextlib.contextmanager
    def testbench(self, like: Testbench, values: Values) -> Iterator[Testbench]:
        """Yield a testbench for these values, with the frames and the traffic of another."""
        if not values:
            yield like
            return
        design = self.design(values)
        with self.engine.simulator(design) as simulator:
            yield replace(like, design=design, simulator=simulator)

    @contextlib.contextmanager
    def varied(self, surveyed: Testbench) -> Iterator[Testbench]:
        """Yield a testbench whose runs also have a timing for each setting, after the edges'."""
        if not self.settings:
            yield surveyed
            return
        with contextlib.ExitStack() as stack:
            exact, quick = (
                cast(Simulator, stack.enter_context(contextlib.closing(each)))
                for each in (_Varied(self, surveyed, swaps=swaps) for swaps in (False, True))
            )
            bench = replace(surveyed, simulator=exact, settings=len(self.settings))
            yield replace(bench, simulator=quick, exact=bench)


class _Varied:
    """A `Simulator` that gives each run to the variant which its timings ask for.

    A run of some nodes says nothing of the settings, and has them as they were surveyed.
    """

    def __init__(self, variants: Variants, surveyed: Testbench, *, swaps: bool) -> None:
        self._variants, self._surveyed, self._swaps = variants, surveyed, swaps
        self._open: dict[object, tuple[Design, Simulator, contextlib.ExitStack]] = {}
        self._running: dict[int, Simulator] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._surveyed.simulator, name)

    def close(self) -> None:
        for *_, stack in self._open.values():
            stack.close()

    def _variant(self, values: Values) -> tuple[Design, Simulator]:
        surveyed, variants = self._surveyed, self._variants
        if values.items() <= surveyed.design.values.items():
            return surveyed.design, surveyed.simulator
        if (key := tuple(values.values())) not in self._open:
            idle = [k for k, each in self._open.items() if each[1] not in self._running.values()]
            for each in idle[:-_OPEN_VARIANTS]:
                self._open.pop(each)[2].close()
            others = dict(values.items() - surveyed.design.values.items())
            told = (f"{n.replace(ROWS, '')} = {value}" for n, value in sorted(others.items()))
            detail = ", ".join(told)
            surveyed.meter.monitor.tell("search", surveyed.meter.stats.trials, None, detail)
            surveyed.meter.work += _VARIANT_WORK
            design = (
                variants.swapped(surveyed.design, values)
                if self._swaps
                else variants.design(values)
            )
            try:
                doubt = variants.engine.doubt(design)
            except DesignError as error:
                raise IllegalValues(values, error.cause) from None
            if doubt:
                raise IllegalValues(values, f"{doubt.as_written[0]} then runs otherwise.")
            stack = contextlib.ExitStack()
            self._open[key] = design, stack.enter_context(variants.engine.simulator(design)), stack
        return self._open[key][:2]

    def _realised(self, run: Run) -> tuple[Simulator, Run]:
        """Raises IllegalValues."""
        timings, like = dict(run.timings), self._surveyed.design
        own = enumerate(self._variants.settings, len(like.edges))
        values = {
            s.parameter: s.value(timings.pop(i).capacity_words) for i, s in own if i in timings
        }
        design, simulator = self._variant(values)
        if design.edges is not like.edges:  # a setting may give an edge's FIFO its depth
            present = as_built(design, self._variants.rules)
            for index, (edge, was) in enumerate(zip(design.edges, like.edges, strict=True)):
                if edge.is_fixed and edge.current_depth != was.current_depth:
                    timings[index] = present[index].timing
        return simulator, replace(run, timings=timings)

    def start(self, run: Run) -> int:
        simulator, own = self._realised(run)
        self._running[ticket := simulator.start(own)] = simulator
        return ticket

    def result(self, ticket: int) -> Result:
        return self._running.pop(ticket).result(ticket)

    def abandon(self, ticket: int) -> None:
        self._running.pop(ticket).abandon(ticket)

    def explore_stalls(self, run: Run, most_work: int, *, drains: bool) -> StallFinding:
        simulator, own = self._realised(run)
        return simulator.explore_stalls(own, most_work, drains=drains)
