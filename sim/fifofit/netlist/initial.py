"""Tells what parameters alone decide of a block: the calls it may make, and if it ends or hangs."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pyslang.ast import EvalContext, ExpressionKind, StatementKind

from fifofit.errors import DesignError
from fifofit.netlist.instrument import STOPPERS
from fifofit.netlist.ports import is_initial

_SUSPECT = re.compile(r"\$(finish|stop|fatal|error)|\b(assert|while|forever)\b|;\s*;")
_WAYS_OUT = (
    StatementKind.Break,
    StatementKind.Disable,
    StatementKind.Return,
    StatementKind.Timed,
    StatementKind.Wait,
    ExpressionKind.Call,
)


def initial_fault(process: Any, place_of: Callable[[Any], str]) -> DesignError | None:
    """Return the refusal, if a block is sure to stop, as a check of parameters does, or to hang."""
    if not is_initial(process) or not _SUSPECT.search(str(process.syntax)):
        return None
    context, said, place = EvalContext(process), "", place_of(process.location)
    for statement in _certain(process.body, context):
        if statement.kind == StatementKind.Timed:
            break
        if _is_endless(statement, context):
            return DesignError(
                code="rtl-hung",
                place=place,
                cause="An initial block holds an endless loop that never waits.",
                remedy="Give the loop an end, or hide the block behind `ifndef SYNTHESIS.",
            )
        call = statement.expr if statement.kind == StatementKind.ExpressionStatement else None
        if call is not None and call.kind == ExpressionKind.Call:
            texts = re.findall(r'"((?:[^"\\]|\\.)*)"', str(call.syntax))
            said = texts[0] if texts else said
        stops = getattr(call, "subroutineName", "") in STOPPERS
        if stops or statement.kind == StatementKind.ImmediateAssertion:
            return DesignError(
                code="rtl-stopped",
                place=place,
                cause=f"The RTL stops before its first cycle: {said or 'a check fails'}",
                remedy="Correct what it complains of.",
            )
    return None


def possible_calls(process: Any) -> list[Any]:
    """Return a block's calls, but for those in a branch that constants rule out."""
    context, calls, branches, ruled_out = EvalContext(process), list[Any](), list[Any](), set[Any]()
    wanted = {ExpressionKind.Call: calls.append, StatementKind.Conditional: branches.append}
    process.visit(lookup_table=wanted)
    for each in (each for each in branches if len(each.conditions) == 1):
        holds = _truth(each.conditions[0].expr, context)
        if holds is not None and (dead := each.ifFalse if holds else each.ifTrue) is not None:
            dead.visit(lookup_table={ExpressionKind.Call: ruled_out.add})
    return [call for call in calls if call not in ruled_out]


def _truth(expression: Any, context: Any) -> bool | None:
    value = expression.eval(context)
    return bool(value.isTrue()) if value else None


def _certain(statement: Any, context: Any) -> Iterator[Any]:
    """Yield the statements that run whatever the inputs, and the assertions that then fail."""
    if statement is None:
        return
    match statement.kind:
        case StatementKind.Block:
            yield from _certain(statement.body, context)
        case StatementKind.List:
            for part in statement.list:
                yield from _certain(part, context)
        case StatementKind.Conditional:
            if (holds := _truth(statement.conditions[0].expr, context)) is not None:
                yield from _certain(statement.ifTrue if holds else statement.ifFalse, context)
        case StatementKind.ImmediateAssertion:
            if _truth(statement.cond, context) is False:
                yield from (
                    _certain(statement.ifFalse, context) if statement.ifFalse else [statement]
                )
        case _:
            yield statement


def _is_endless(loop: Any, context: Any) -> bool:
    if loop.kind in (StatementKind.WhileLoop, StatementKind.DoWhileLoop):
        goes_on = _truth(loop.cond, context)
    elif loop.kind == StatementKind.ForLoop:
        goes_on = loop.stopExpr is None or _truth(loop.stopExpr, context)
    else:
        goes_on = loop.kind == StatementKind.ForeverLoop
    if not goes_on:
        return False
    ways_out: list[Any] = []
    loop.body.visit(lookup_table=dict.fromkeys(_WAYS_OUT, ways_out.append))
    return all(getattr(each, "subroutineName", "") in ("$display", "$write") for each in ways_out)
