"""Follows each bit of a module's nets, through assignments, to what drives it."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyslang import LiteralBase
from pyslang.ast import (
    BinaryOperator,
    EvalContext,
    ExpressionKind,
    ProceduralBlockKind,
    RangeSelectionKind,
    StatementKind,
    SymbolKind,
    TimingControlKind,
    UnaryOperator,
)

from fifofit.design import Pin
from fifofit.netlist.ports import (
    NAMES,
    WIRES,
    Port,
    driven_below,
    is_buffer,
    members,
    named_symbol,
    ports_of,
    symbols_in,
)


class Const(NamedTuple):
    value: int


class Driver(NamedTuple):
    """An output bit of an instance, or an input bit of the module itself (instance None)."""

    instance: str | None
    pin: str
    bit: int
    inverted: bool = False


class Logic(NamedTuple):
    """The result of anything but wires and inverters."""

    reads: frozenset[Any]  # symbols
    location: Any


class _Net(NamedTuple):
    symbol: Any
    bit: int
    inverted: bool = False


Source = Const | Driver | Logic
_Term = Source | _Net
_ZERO = Const(0)
_UNDRIVEN = Const(0)  # told from a zero by its identity
_EQUALITIES = {BinaryOperator.Equality: 1, BinaryOperator.Inequality: 0}  # x op this is x
# Each overrides those before it: an initial value, a process, which is taken to drive the whole of
# a variable, and then what drives exact bits.
_ORDER = {SymbolKind.Variable: 0, SymbolKind.ProceduralBlock: 1}
_LONGEST_CHAIN = 10_000


@dataclass(frozen=True)
class LoosePin:
    """A pin of a module that no source defines."""

    name: str  # empty where it is connected by position
    is_wired: bool = False  # to more than a constant
    undriven: frozenset[Any] = frozenset()  # the bits at it that nothing known drives
    may_be_output: bool = False


def _wires_at(missing: Any) -> list[Any] | None:
    """Return what each pin of a missing module is connected to, if all are plain vectors."""
    written = list(missing.syntax.connections)[::2]
    if len(written) != len(missing.portConnections):  # as with `.*`
        return None
    wires = []
    for syntax, connection in zip(written, missing.portConnections, strict=True):
        wire = getattr(connection, "expr", None)
        is_open = getattr(syntax, "expr", None) is None and getattr(syntax, "openParen", True)
        if not is_open and (wire is None or not wire.type.isIntegral):
            return None
        wires.append(None if is_open else wire)
    return wires


def _each(kind: type[Driver | _Net], *fields: Iterable[Any]) -> list[_Term]:
    """Make a term of each choice of fields, in a third of the time that its constructor takes."""
    return list(map(functools.partial(tuple.__new__, kind), itertools.product(*fields)))


def _invert(term: _Term) -> _Term:
    if isinstance(term, Const):
        return Const(1 - term.value)
    return term if isinstance(term, Logic) else term._replace(inverted=not term.inverted)


class Nets:
    """The connections inside one instance. Undriven bits read as zero."""

    def __init__(self, instance: Any) -> None:
        self.ports = ports_of(instance)
        self.instances: dict[str, Any] = {}
        self.instance_ports: dict[str, list[Port]] = {}
        self.processes: list[Any] = []
        self._context = EvalContext(instance.body)
        self._drivers: dict[Any, list[_Term]] = {}
        self._logic_of: dict[Any, Logic] = {}
        self._prefix = len(instance.hierarchicalPath) + 1
        for port in self.ports:
            if port.pin.is_input and port.inner is not None:
                self._drive(self._whole(port.inner), self._pin_bits(None, port.pin))
        # The pins of each instance of a missing module, or None where they cannot be told.
        self.missing: dict[Any, list[LoosePin] | None] = {}
        self._restated: list[Any] = []  # the assignments of the processes that are mere wires
        for member in sorted(members(instance.body), key=lambda m: _ORDER.get(m.kind, len(_ORDER))):
            self._add(member)
        for assignment in self._restated:
            self._assign(assignment)
        self._add_missing()

    def name_of(self, member: Any) -> str:
        return str(member.hierarchicalPath[self._prefix :])

    def _add(self, member: Any) -> None:
        kind = member.kind
        if kind == SymbolKind.ContinuousAssign:
            self._assign(member.assignment)
        elif kind in WIRES and member.initializer is not None:
            if kind == SymbolKind.Net or member not in self._drivers:
                self._drive(self._whole(member), self._terms(member.initializer))
        elif kind == SymbolKind.ProceduralBlock:
            self._add_process(member)
        elif kind == SymbolKind.PrimitiveInstance:
            output, *inputs = member.portConnections
            reads = frozenset().union(*map(symbols_in, inputs))
            self._drive_logic(symbols_in(output), Logic(reads, member.location))
        elif kind == SymbolKind.UninstantiatedDef:
            self.missing[member] = None
        elif kind == SymbolKind.Instance and is_buffer(member):
            sides = {port.pin.is_input: self._outside(port) for port in ports_of(member)}
            self._drive(sides[False], sides[True])
        elif kind == SymbolKind.Instance:
            ports = ports_of(member)
            if member.isModule:
                self.instances[self.name_of(member)] = member
                self.instance_ports[self.name_of(member)] = ports
            for port in ports:
                outside = self._outside(port)
                if member.isInterface and port.pin.is_input:
                    self._drive(self._whole(port.inner), outside)
                elif member.isModule and not port.pin.is_input:
                    self._drive(outside, self._pin_bits(self.name_of(member), port.pin))

    def _add_missing(self) -> None:
        """What a missing module may drive is the result of logic, which reads all its pins."""
        driven = []
        for member in self.missing:
            if (wires := _wires_at(member)) is not None:
                pins = self.missing[member] = list(map(self._loose_pin, member.portNames, wires))
                reads = frozenset().union(*(symbols_in(each) for each in wires if each))
                logic = Logic(reads, member.location)
                driven += [(bit, logic) for p in pins if p.may_be_output for bit in p.undriven]
        self._drive([bit for bit, _ in driven], [logic for _, logic in driven])

    def _loose_pin(self, name: str, wire: Any) -> LoosePin:
        if wire is None or not symbols_in(wire):
            return LoosePin(name)
        terms = self._terms(wire)
        nets = [each for each in terms if isinstance(each, _Net) and not each.inverted]
        undriven = frozenset(filter(self._is_undriven, nets))
        return LoosePin(name, True, undriven, may_be_output=len(undriven) == len(terms))

    def _is_undriven(self, net: _Net) -> bool:
        driver = self._drivers[net.symbol][net.bit] if net.symbol in self._drivers else _UNDRIVEN
        return driver is _UNDRIVEN or net in self._left_by_processes

    @functools.cached_property
    def _left_by_processes(self) -> set[_Term]:
        """The bits that no process assigns, of the variables that some assign only in part."""
        assignments: list[Any] = []
        for process in self.processes:
            process.visit(lookup_table={ExpressionKind.Assignment: assignments.append})
        whole, parts = set[Any](), set[_Term]()
        for assignment in assignments:
            terms = self._terms(assignment.left)
            if all(isinstance(term, _Net) for term in terms):
                parts.update(terms)
            else:
                whole |= driven_below(assignment)
        symbols = {term.symbol for term in parts if isinstance(term, _Net)} - whole
        return {bit for symbol in symbols for bit in self._whole(symbol)} - parts

    def _add_process(self, process: Any) -> None:
        assignments = _plain_assignments(process.body)
        is_initial = process.procedureKind == ProceduralBlockKind.Initial
        if assignments is not None and not is_initial and self._are_wires(assignments):
            self._restated += assignments
            return
        self.processes.append(process)
        self._drive_logic(driven_below(process), Logic(symbols_in(process), process.location))

    def _are_wires(self, assignments: list[Any]) -> bool:
        """Not if a signal picks a target, or a bit is assigned anew once it may have been read."""
        assigned, read = set[_Term](), set[Any]()
        for each in assignments:
            read |= symbols_in(each.right)
            for target in self._terms(each.left):
                if each.isCompound or not isinstance(target, _Net):
                    return False
                if target in assigned and target.symbol in read:
                    return False
                assigned.add(target)
        return True

    def _assign(self, assignment: Any) -> None:
        if assignment.kind == ExpressionKind.Assignment:
            self._drive(self._terms(assignment.left), self._terms(assignment.right))

    def _drive_logic(self, symbols: Any, logic: Logic) -> None:
        """Several blocks may assign one variable: each some bits, or one its initial value."""
        for symbol in symbols:
            earlier = self._logic_of.get(symbol)
            both = logic._replace(reads=logic.reads | earlier.reads) if earlier else logic
            self._logic_of[symbol] = both
            self._drivers[symbol] = [both] * symbol.type.bitstreamWidth

    def _drive(self, targets: list[_Term], terms: list[_Term]) -> None:
        symbol, drivers = None, list[_Term]()  # a symbol is slow to hash, and has many bits
        for target, term in zip(targets, terms, strict=False):
            if isinstance(target, _Net):
                if target.symbol is not symbol:
                    if (symbol := target.symbol) not in self._drivers:
                        self._drivers[symbol] = [_UNDRIVEN] * symbol.type.bitstreamWidth
                    drivers = self._drivers[symbol]
                drivers[target.bit] = term
            elif isinstance(target, Logic):
                self._drive_logic(target.reads, target)
                symbol = None

    @staticmethod
    def _pin_bits(instance: str | None, pin: Pin) -> list[_Term]:
        return _each(Driver, [instance], [pin.name], range(pin.width_bits), [False])

    @staticmethod
    def _whole(symbol: Any) -> list[_Term]:
        return _each(_Net, [symbol], range(symbol.type.bitstreamWidth), [False])

    def _outside(self, port: Port) -> list[_Term]:
        if port.in_interface:
            return self._whole(port.inner)
        if port.connection is None:
            return [_ZERO] * port.pin.width_bits
        is_output = port.connection.kind == ExpressionKind.Assignment
        return self._terms(port.connection.left if is_output else port.connection)

    def _number(self, expression: Any) -> int | None:
        if not expression.type.isIntegral:
            return None
        constant = expression.eval(self._context)
        if not constant:
            return None
        value = constant.value
        if value.hasUnknown:
            return 0
        return int(value.toString(LiteralBase.Hex, False), 16)

    def _terms(self, e: Any) -> list[_Term]:
        """Return an expression's bits, least significant first."""
        width = e.type.bitstreamWidth
        if e.kind in NAMES and (symbol := named_symbol(e)) is not None and symbol.kind in WIRES:
            return self._whole(symbol)
        if (number := self._number(e)) is not None:
            return [Const(number >> bit & 1) for bit in range(width)]
        terms = self._structure(e, width)
        if terms is not None and len(terms) == width:
            return terms
        return [Logic(symbols_in(e), e.sourceRange.start)] * width

    def _structure(self, e: Any, width: int) -> list[_Term] | None:
        match e.kind:
            case ExpressionKind.Conversion:
                terms = self._terms(e.operand)
                fill = terms[-1] if terms and e.operand.type.isSigned else _ZERO
                return (terms + [fill] * width)[:width]
            case ExpressionKind.Concatenation:
                return [term for part in reversed(e.operands) for term in self._terms(part)]
            case ExpressionKind.SimpleAssignmentPattern:
                return [term for part in reversed(e.elements) for term in self._terms(part)]
            case ExpressionKind.Replication:
                return self._terms(e.concat) * (self._number(e.count) or 0)
            case ExpressionKind.MemberAccess if e.value.type.isIntegral:
                return self._terms(e.value)[e.member.bitOffset :][:width]
            case ExpressionKind.ElementSelect | ExpressionKind.RangeSelect:
                return self._select(e, width)
            case ExpressionKind.UnaryOp if e.op == UnaryOperator.BitwiseNot or (
                e.op == UnaryOperator.LogicalNot and e.operand.type.bitWidth == 1
            ):
                return [_invert(term) for term in self._terms(e.operand)]
            case ExpressionKind.BinaryOp if e.op in _EQUALITIES:
                (low, *high), number = self._terms(e.left), self._number(e.right)
                if number in (0, 1) and all(term is _ZERO for term in high):
                    return [low if number == _EQUALITIES[e.op] else _invert(low)]
            case ExpressionKind.ConditionalOp:
                if (number := self._number(e.conditions[0].expr)) is not None:
                    return self._terms(e.left if number else e.right)
        return None

    def _select(self, e: Any, width: int) -> list[_Term] | None:
        single = e.kind == ExpressionKind.ElementSelect
        first = self._number(e.selector if single else e.left)
        last = first if single else self._number(e.right)
        if first is None or last is None or not e.value.type.hasFixedRange:
            return None
        if not single and e.selectionKind != RangeSelectionKind.Simple:
            up = e.selectionKind == RangeSelectionKind.IndexedUp
            last = first + (last - 1 if up else 1 - last)
        bounds = e.value.type.fixedRange
        if not (bounds.containsPoint(first) and bounds.containsPoint(last)):
            return None
        start = min(abs(first - bounds.right), abs(last - bounds.right))
        start *= e.value.type.bitstreamWidth // bounds.width
        if (
            e.value.kind in NAMES
            and getattr(symbol := named_symbol(e.value), "kind", None) in WIRES
        ):
            return _each(_Net, [symbol], range(start, start + width), [False])  # of a large array
        return self._terms(e.value)[start : start + width]

    def _resolve(self, term: _Term) -> Source:
        inverted = False
        for _ in range(_LONGEST_CHAIN):
            if not isinstance(term, _Net):
                source = _invert(term) if inverted else term
                assert not isinstance(source, _Net)
                return source
            inverted ^= term.inverted
            drivers = self._drivers.get(term.symbol)
            term = drivers[term.bit] if drivers else _ZERO
        return _ZERO  # a ring of assignments that nothing drives

    def sources(self, expression: Any) -> list[Source]:
        return [self._resolve(term) for term in self._terms(expression)]

    def feeding(self, instance: str | None, port: Port) -> list[Source]:
        """Return what drives an instance's input, or (instance None) the module's output."""
        terms = self._whole(port.inner) if instance is None else self._outside(port)
        terms += [_ZERO] * (port.pin.width_bits - len(terms))
        return [self._resolve(term) for term in terms[: port.pin.width_bits]]

    def behind(self, source: Source) -> set[Driver]:
        """Return the drivers that a source is computed from."""
        found, seen, todo = set(), set[Any](), [source]
        while todo:
            match todo.pop():
                case Driver() as driver:
                    found.add(driver._replace(inverted=False))
                case Logic(reads):
                    for terms in (self._drivers.get(symbol, ()) for symbol in reads - seen):
                        # All the bits of a memory have one driver.
                        todo += (
                            self._resolve(next(run)) for _, run in itertools.groupby(terms, id)
                        )
                    seen |= reads
        return found


def _plain_assignments(statement: Any) -> list[Any] | None:
    """Return the assignments of a process that only restates wires, as `always @* a = ~b` does."""
    match statement.kind:
        case StatementKind.Timed if statement.timing.kind == TimingControlKind.ImplicitEvent:
            return _plain_assignments(statement.stmt)
        case StatementKind.Block:
            return _plain_assignments(statement.body)
        case StatementKind.List:
            parts = [_plain_assignments(part) for part in statement.list]
            return None if None in parts else [each for part in parts for each in part or ()]
        case StatementKind.ExpressionStatement if statement.expr.kind == ExpressionKind.Assignment:
            return [statement.expr]
    return None
