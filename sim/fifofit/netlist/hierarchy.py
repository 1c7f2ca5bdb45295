"""Walks a top before it is checked, to refuse one that never ends or is too large to hold.

slang elaborates a scope only when it is first looked into, so the walk can stop in good time.
"""

from collections.abc import Callable, Sequence
from typing import Any

from pyslang.ast import (
    GenerateBlockArraySymbol,
    GenerateBlockSymbol,
    InstanceArraySymbol,
    InstanceSymbol,
    SymbolKind,
)

from fifofit.errors import DesignError
from fifofit.netlist import budget

MAX_LEVELS = 128
MAX_ITEMS = 1_000_000  # and one more for each byte of source
MAX_ITERATIONS = 250_000  # of a generate loop, with the loops inside it
# Asking a symbol for its class takes far less time than asking for its kind.
_SCOPES = {InstanceSymbol, GenerateBlockSymbol, GenerateBlockArraySymbol, InstanceArraySymbol}


def check_extent(top: Any, source_bytes: int, place: Callable[[Any], str]) -> set[str]:
    """Return the modules in and below an instance. Raises DesignError if there is too much."""
    limit = budget.scale() * (MAX_ITEMS + source_bytes)
    items, modules = 0, set()
    todo: list[tuple[Any, tuple[Any, ...]]] = [(top, ())]  # with the instances around it
    while todo:
        symbol, nest = todo.pop()
        scope = symbol
        if symbol.kind == SymbolKind.Instance:
            scope, nest = symbol.body, (*nest, symbol)
            modules.add(symbol.definition.name)
            if len(nest) > MAX_LEVELS:
                raise _too_deep(nest, place)
        elif symbol.kind == SymbolKind.GenerateBlock and symbol.isUninstantiated:
            continue
        for member in scope:
            items += 1
            if type(member) in _SCOPES:
                todo.append((member, nest))
        if items > limit:
            raise budget.exceeded(
                f"{limit:,} instances, generate blocks and declarations, "
                f"in module {nest[-1].definition.name}",
                place(symbol.location),
            )
    return modules


def _too_deep(nest: Sequence[Any], place: Callable[[Any], str]) -> DesignError:
    """Return the error for instances that each hold the next."""
    modules = [instance.definition.name for instance in nest]
    for level in reversed(range(len(nest))):
        if (module := modules[level]) in modules[level + 1 :]:
            again = modules.index(module, level + 1)
            return endless_recursion(modules[level : again + 1], place(nest[again].location))
    return DesignError(
        code="design-too-large",
        place=place(nest[-1].location),
        cause=f"Module {modules[-1]} is past the limit of {MAX_LEVELS} levels of hierarchy.",
        remedy="Flatten some levels.",
    )


def endless_recursion(ring: Sequence[str], place: str) -> DesignError:
    """Return the error for modules that each instantiate the next. The last is the first."""
    through = f" through {', '.join(ring[1:-1])}" if ring[1:-1] else ""
    return DesignError(
        code="recursive-module",
        place=place,
        cause=f"Module {ring[0]} instantiates itself{through}.",
        remedy="Correct the name of the module that is instantiated, or end the recursion with "
        f"a generate condition within {MAX_LEVELS} levels.",
    )
