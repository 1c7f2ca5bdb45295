"""Orders a cone's cells so that each comes after those that it reads."""

import contextlib
import graphlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from fifofit.slices.cell import Bit, Cell
from fifofit.slices.cone import REGISTERS, Cone, Netlist, inputs_of
from fifofit.slices.words import Unsupported

Unit = tuple[Cell, tuple[int, ...]]  # a cell, and some of its output bits
LOOP = "a combinational loop runs through"


def evaluation_order(netlist: Netlist, cone: Cone) -> list[Unit]:
    """Return the logic between the registers. Raises Unsupported for a loop.

    A vector that feeds its own other bits, as a chain of readies does, is taken a bit at a time.
    """
    units = [(c, tuple(sorted(live))) for c, live in cone.cells.items() if c.type not in REGISTERS]
    reads = _reads(netlist, units)
    if len(order := _acyclic(reads)) == len(units):
        return order
    read_by: dict[Unit, list[Unit]] = defaultdict(list)
    for unit, sources in reads.items():
        for source in sources:
            read_by[source].append(unit)
    whole = {*order, *_acyclic(read_by)}
    split = [(cell, (bit,)) for cell, bits in units if (cell, bits) not in whole for bit in bits]
    reads = _reads(netlist, [*(unit for unit in units if unit in whole), *split])
    try:
        return list(graphlib.TopologicalSorter(reads).static_order())
    except graphlib.CycleError as error:
        nets = {cell.ports[cell.outputs[0]][bits[0]] for cell, bits in error.args[1]}
        raise Unsupported(f"{LOOP} {netlist.name_among(nets)}") from None


def is_feed_forward(netlist: Netlist, cone: Cone) -> bool:
    """Whether no bit depends on its own past, so that constant inputs give constant outputs."""
    # Depth first, as most logic shows a loop long before all of it has been looked at.
    ports = ((cell, port) for cell in cone.cells for port in cell.outputs)
    way: list[tuple[Bit, Iterator[Bit]]] = [("", (b for c, p in ports for b in c.ports[p]))]
    is_open: dict[Bit, bool] = {}
    while way:
        if (bit := next(way[-1][1], None)) is None:
            is_open[way.pop()[0]] = False
        elif is_open.get(bit):
            return False
        elif bit not in is_open and bit in netlist.driver:
            cell, index = netlist.driver[bit]
            if index in cone.cells.get(cell, ()):
                read = (inputs_of(cell, each, through_time=True) for each in (None, index))
                way.append((bit, itertools.chain.from_iterable(list(read))))
                is_open[bit] = True
    return True


def _reads(netlist: Netlist, units: list[Unit]) -> dict[Unit, list[Unit]]:
    unit_of = {(unit[0], bit): index for index, unit in enumerate(units) for bit in unit[1]}

    def sources(cell: Cell, bits: tuple[int, ...]) -> list[Unit]:
        inputs: list[Bit] = []
        for index in (None, *bits):
            inputs += inputs_of(cell, index, through_time=False)
        drivers = (netlist.driver[bit] for bit in dict.fromkeys(inputs) if bit in netlist.driver)
        return [units[i] for i in dict.fromkeys(map(unit_of.get, drivers)) if i is not None]

    return {unit: sources(*unit) for unit in units}


def _acyclic(reads: Mapping[Unit, list[Unit]]) -> list[Unit]:
    """Return, in order, the units that no loop feeds."""
    sorter, order = graphlib.TopologicalSorter(reads), list[Unit]()
    with contextlib.suppress(graphlib.CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        order += ready
        sorter.done(*ready)
    return order
