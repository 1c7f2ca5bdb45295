"""The design at other values of its settings."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from fifofit.design import Design, Storage, Variant
from fifofit.errors import DesignError
from fifofit.runs import Engine
from fifofit.sizing.as_built import with_start_cycles
from fifofit.sizing.inputs import FifoRules
from fifofit.sizing.settings import Setting, Values
from fifofit.sizing.testbench import Testbench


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
        return with_start_cycles(replace(design, edges=tuple(edges)), self.start_cycles)

    def _check_edges(self, values: Values, design: Design) -> None:
        if [edge.name for edge in design.edges] != [edge.name for edge in self.base.edges]:
            raise IllegalValues(values, "The design then has other streams.")
        for edge, now in zip(design.edges, self.base.edges, strict=True):
            for fifo in edge.fifos if edge.current_depth != now.current_depth else ():
                is_legal = self.rules.profile(fifo.profile).round_up(fifo.depth) == fifo.depth
                if not is_legal and not fifo.is_declared:
                    raise IllegalValues(values, f"{fifo.name} cannot be {fifo.depth} deep.")

    @contextlib.contextmanager
    def testbench(self, like: Testbench, values: Values) -> Iterator[Testbench]:
        """Yield a testbench for these values, with the frames and the traffic of another."""
        if not values:
            yield like
            return
        design = self.design(values)
        with self.engine.simulator(design) as simulator:
            yield replace(like, design=design, simulator=simulator)
