"""Traces a Yosys netlist bit by bit, to find the logic that can reach some outputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fifofit.hdl.marks import STOP
from fifofit.slices.amounts import values_of
from fifofit.slices.cell import Bit, Cell

BITWISE = {"$not", "$pos", "$buf", "$and", "$or", "$xor", "$xnor"}
CARRYING = {"$add", "$sub", "$mul", "$neg"}  # a bit depends on the operands' bits up to its own
SELECTING = {"$mux", "$pmux", "$bmux", "$bwmux"}
REGISTERS = {"$dff", "$ff"}
MEMORY = "$mem_v2"
_SHIFTING = {"$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx"}
_BIT_BY_BIT = BITWISE | CARRYING | REGISTERS | {"$bwmux"}


@dataclass
class Cone:
    """Live logic, in an order that follows from its structure and not from its names."""

    cells: dict[Cell, set[int]] = field(default_factory=dict)  # with their live output bits
    leaves: set[int] = field(default_factory=set)  # live nets that no cell drives

    @property
    def clocks(self) -> list[Bit]:
        return [b for cell in self.cells for p in ("CLK", "WR_CLK") for b in cell.ports.get(p, ())]


class Netlist:
    """One flat module from `write_json`."""

    def __init__(self, module: dict[str, Any]) -> None:
        self.ports: dict[str, list[Bit]] = {n: p["bits"] for n, p in module["ports"].items()}
        self.nets: dict[str, Any] = module["netnames"]
        self.driver: dict[Bit, tuple[Cell, int]] = {}
        self.contested: set[Bit] = set()  # nets with several drivers
        self.stops: list[Bit] = []  # set in a cycle in which the RTL ends the simulation
        self.stop_texts: list[str] = []
        shifters = []
        for name, raw in module["cells"].items():
            outputs = [p for p, way in raw.get("port_directions", {}).items() if way != "input"]
            fields = (raw["type"], raw["connections"], raw["parameters"], raw["attributes"])
            cell = Cell(name, *fields, outputs)
            shifters += [cell] * (cell.type in _SHIFTING and not cell.number("A_SIGNED"))
            is_initial = cell.type == "$print" and cell.number("TRG_ENABLE") > len(
                cell.ports["TRG"]
            )
            if cell.type == "$print" and not is_initial and cell.ports["EN"] != ["0"]:
                self.stops += cell.ports["EN"]
                self.stop_texts.append(cell.parameters["FORMAT"].removeprefix(STOP).strip())
            for index, bit in enumerate(b for port in outputs for b in cell.ports[port]):
                if bit in self.driver:
                    self.contested.add(bit)
                self.driver[bit] = (cell, index)
        for cell in shifters:
            cell.shifts = self._shifts(cell)
        self.initially_one = {
            bit
            for net in self.nets.values()
            for bit, value in zip(
                net["bits"], net["attributes"].get("init", "")[::-1], strict=False
            )
            if value == "1"
        }

    def _shifts(self, cell: Cell) -> range | None:
        signed = cell.type.startswith("$shift") and bool(cell.number("B_SIGNED"))
        by = values_of(cell.ports["B"], self.driver, signed=signed)
        by = range(-by[-1], 1 - by[0], by.step) if cell.type.endswith("l") else by
        return by if by.step > 1 else None

    def name_among(self, bits: set[Bit]) -> str:
        """Return what the RTL calls one of these nets."""
        named = (name for name, net in self.nets.items() if bits.intersection(net["bits"]))
        own = sorted(name.removeprefix("node.") for name in named if name.startswith("node."))
        return own[0] if own else "its logic"

    def cone(
        self,
        roots: Iterable[Bit],
        *,
        through_time: bool = True,
        instead: Callable[[Bit], Sequence[Bit] | None] | None = None,
    ) -> Cone:
        """Return what can reach `roots`: in any later cycle, or within the same one.

        `instead` may give other bits to follow in place of one.
        """
        cone, seen = Cone(), set[Bit]()
        todo = list(roots)[::-1]
        while todo:
            bit = todo.pop()
            if isinstance(bit, str) or bit in seen:
                continue
            seen.add(bit)
            if instead and (others := instead(bit)) is not None:
                todo += others
                continue
            if bit not in self.driver:
                cone.leaves.add(bit)
                continue
            cell, index = self.driver[bit]
            if cell not in cone.cells:
                cone.cells[cell] = set()
                todo += _shared_inputs(cell, through_time)
            if cell.type not in CARRYING or index > max(cone.cells[cell], default=-1):
                todo += _own_inputs(cell, index, through_time)
            cone.cells[cell].add(index)
        return cone


def inputs_of(cell: Cell, index: int | None, *, through_time: bool) -> Iterable[Bit]:
    """Return the inputs that all output bits depend on (index None), or one of them besides."""
    if index is None:
        return _shared_inputs(cell, through_time)
    return _own_inputs(cell, index, through_time)


def _shared_inputs(cell: Cell, through_time: bool) -> list[Bit]:
    """Return the inputs that every output bit of a cell depends on. Clocks are left out."""
    if cell.type in _BIT_BY_BIT:
        return []
    if cell.type in SELECTING or cell.type == "$demux":
        return cell.ports["S"]
    if cell.shifts:
        return cell.ports["B"]
    if cell.type == MEMORY:
        return cell.ports["WR_ADDR"] if through_time else []
    return [bit for port in sorted(cell.ports.keys() - cell.outputs) for bit in cell.ports[port]]


def _own_inputs(cell: Cell, index: int, through_time: bool) -> list[Bit]:
    """Return the inputs that one output bit depends on besides."""
    ports, kind = cell.ports, cell.type
    if kind in SELECTING:
        width = len(ports["Y"])
        own = ports["A"][index::width] + ports.get("B", [])[index::width]
        return own + ports["S"][index::width] if kind == "$bwmux" else own
    if kind in BITWISE:
        return [cell.operand(port, index) for port in "AB" if port in ports]
    if kind in CARRYING:
        return ports["A"][: index + 1] + ports.get("B", [])[: index + 1]
    if kind == "$demux":
        return [ports["A"][index % len(ports["A"])]]
    if by := cell.shifts:
        first, last = index + by[0], index + by[-1]
        return ports["A"][max(first, first % by.step) : max(last + 1, 0) : by.step]
    if kind in REGISTERS and through_time:
        return [ports["D"][index]]
    if kind == MEMORY:
        width = cell.number("WIDTH")
        own = cell.group("RD_ADDR", index // width, cell.number("RD_PORTS"))
        for port in ("WR_EN", "WR_DATA") if through_time else ():
            own += ports[port][index % width :: width]
        return own
    return []
