"""Leaves out of a cone what is wired to its gates, and cannot change what they give.

HLS turns `if (x > t) out.write(a); else out.write(b);` into a write on either branch. That seems to
hang on the data, and does not. So the gates of one bit are taken as binary decision diagrams, over
the registers, the inputs and the results of all other cells.
"""

import functools
from collections.abc import Iterable, Sequence

from fifofit.slices.cell import Bit, Cell
from fifofit.slices.cone import Cone, Netlist

_Function = int  # 0, 1, or the number of a decision
_GATES = {"$not", "$and", "$or", "$xor", "$mux", "$eq", "$ne"}
_GATES |= {f"$logic_{each}" for each in ("not", "and", "or")}
_GATES |= {f"$reduce_{each}" for each in ("and", "or", "bool")}
_MOST_OPERAND_BITS = 8
_MOST_DECISIONS, _MOST_LEVELS = 48, 64  # past these, a gate counts as one more variable


class Support:
    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._variables: list[Bit] = []
        self._decisions = [(-1, 0, 0), (-1, 1, 1)]  # the variable, and what follows if low and high
        self._functions: dict[Bit, _Function] = {"1": 1}
        self._variable = functools.cache(self._new_variable)
        self._decision = functools.cache(self._new_decision)
        self._choice = functools.cache(self._new_choice)
        self._below = functools.cache(self._decisions_below)

    def needed(self, roots: Iterable[Bit]) -> Cone:
        """Return a cone with all that can change the roots, but for the gates between."""
        return self._netlist.cone(roots, instead=self._deciding)

    def cone(self, roots: Sequence[Bit]) -> Cone:
        """Return a cone that computes the roots, with zero for every bit that it lacks."""
        needed, driver = self.needed(roots), self._netlist.driver

        def none_if_idle(bit: Bit) -> Sequence[Bit] | None:
            if bit not in driver:
                return None if bit in needed.leaves else ()
            cell, index = driver[bit]
            return None if index in needed.cells.get(cell, ()) or self._gate(bit) else ()

        return self._netlist.cone(roots, instead=none_if_idle)

    def _deciding(self, bit: Bit) -> Sequence[Bit] | None:
        if not self._gate(bit):
            return None
        places = {self._decisions[each][0] for each in self._below(self._function(bit, 0))}
        return [self._variables[place] for place in sorted(places)]

    def _gate(self, bit: Bit) -> Cell | None:
        cell, _ = self._netlist.driver.get(bit, (None, 0))
        if not cell or cell.type not in _GATES or bit in self._netlist.contested:
            return None
        is_small = len(cell.ports["Y"]) == 1 and all(
            len(bits) <= _MOST_OPERAND_BITS for bits in cell.ports.values()
        )
        return cell if is_small else None

    def _operand(self, bit: Bit, level: int) -> _Function:
        if isinstance(bit, str):
            return int(bit == "1")
        if level > _MOST_LEVELS or not self._gate(bit):
            return self._variable(bit)
        function = self._function(bit, level)
        return function if len(self._below(function)) <= _MOST_DECISIONS else self._variable(bit)

    def _function(self, bit: Bit, level: int) -> _Function:
        if bit not in self._functions:
            self._functions[bit] = self._variable(bit)  # as a loop of gates would meet it
            self._functions[bit] = self._computed(self._netlist.driver[bit][0], level + 1)
        return self._functions[bit]

    def _computed(self, cell: Cell, level: int) -> _Function:
        choice, kind = self._choice, cell.type
        is_bitwise = kind in ("$not", "$and", "$or", "$xor")
        width = 1 if is_bitwise else max(len(cell.ports.get(port, ())) for port in "AB")
        a, *b = (
            [self._operand(cell.operand(port, index), level) for index in range(width)]
            for port in "AB"
            if port in cell.ports
        )

        def any_of(functions: Iterable[_Function]) -> _Function:
            return functools.reduce(lambda x, y: choice(x, y, 1), functions)

        def inverse(function: _Function) -> _Function:
            return choice(function, 1, 0)

        match kind:
            case "$mux":
                return choice(self._operand(cell.ports["S"][0], level), a[0], b[0][0])
            case "$not" | "$logic_not":
                return inverse(any_of(a))
            case "$and" | "$logic_and":
                return choice(any_of(a), 0, any_of(b[0]))
            case "$reduce_and":
                return inverse(any_of(map(inverse, a)))
            case "$xor" | "$ne" | "$eq":
                differs = any_of(choice(x, y, inverse(y)) for x, y in zip(a, b[0], strict=True))
                return inverse(differs) if kind == "$eq" else differs
        return any_of([*a, *(b[0] if b else ())])

    def _new_variable(self, bit: Bit) -> _Function:
        self._variables.append(bit)
        return self._decision(len(self._variables) - 1, 0, 1)

    def _new_decision(self, place: int, low: _Function, high: _Function) -> _Function:
        if low == high:
            return low
        self._decisions.append((place, low, high))
        return len(self._decisions) - 1

    def _new_choice(self, select: _Function, low: _Function, high: _Function) -> _Function:
        if select < 2 or low == high:
            return high if select else low
        operands = [(each, *self._decisions[each]) for each in (select, low, high)]
        first = max(place for _, place, *_ in operands)
        arms = (
            self._choice(*(own[arm] if place == first else each for each, place, *own in operands))
            for arm in (0, 1)
        )
        return self._decision(first, *arms)

    def _decisions_below(self, function: _Function) -> frozenset[_Function]:
        if function < 2:
            return frozenset()
        _, low, high = self._decisions[function]
        return self._below(low) | self._below(high) | {function}
