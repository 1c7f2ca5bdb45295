"""Looks into syntax trees."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pyslang.ast import VisitAction
from pyslang.syntax import BinaryExpressionSyntax, SyntaxKind

OLD_KEYWORDS = '`begin_keywords "1364-2005" '
DEFINITIONS = (
    SyntaxKind.ModuleDeclaration,
    SyntaxKind.InterfaceDeclaration,
    SyntaxKind.PackageDeclaration,
    SyntaxKind.UdpDeclaration,
)
_CHAINED = "Add Subtract Multiply BinaryAnd BinaryOr BinaryXor LogicalAnd LogicalOr"
_OPERATIONS = [getattr(SyntaxKind, f"{name}Expression") for name in _CHAINED.split()]
_INDEXED = (SyntaxKind.HierarchyInstantiation, SyntaxKind.InitialBlock, SyntaxKind.AlwaysBlock)


def find_nodes(syntax: Any, kind: SyntaxKind) -> list[Any]:
    found: list[Any] = []
    syntax.visit(lookup_table={kind: found.append})
    return found


def longest_chain(syntax: Any) -> tuple[int, Any]:
    """Return the most terms that binary operators join in a row, and that expression."""
    chains = [(0, syntax)]

    def on_chain(chain: Any) -> VisitAction:
        terms, first = 1, chain
        while type(first) is BinaryExpressionSyntax:
            terms, first = terms + 1, first.left
        chains.append((terms, chain))
        return VisitAction.Skip if terms > 2 else VisitAction.Advance

    syntax.visit(lookup_table=dict.fromkeys(_OPERATIONS, on_chain))
    return max(chains, key=lambda each: each[0])


@dataclass(frozen=True, eq=False)
class Definition:
    """A module, interface, package or primitive."""

    syntax: Any
    path: Path
    # pyslang's nodes do not hold their tree, and it aborts if an object comes to lie where one was.
    tree: Any

    @property
    def is_module(self) -> bool:
        return bool(self.syntax.kind == SyntaxKind.ModuleDeclaration)

    @cached_property
    def index(self) -> dict[SyntaxKind, list[Any]]:
        """Its instantiations and its initial and always blocks, at any level, from one walk."""
        found: dict[SyntaxKind, list[Any]] = {kind: [] for kind in _INDEXED}
        self.syntax.visit(lookup_table={kind: each.append for kind, each in found.items()})
        return found

    @property
    def children(self) -> list[str]:
        """The module of each instantiation."""
        return [each.type.valueText for each in self.index[SyntaxKind.HierarchyInstantiation]]
