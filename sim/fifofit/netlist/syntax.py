"""Looks into syntax trees."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pyslang.syntax import SyntaxKind

OLD_KEYWORDS = '`begin_keywords "1364-2005" '
DEFINITIONS = (
    SyntaxKind.ModuleDeclaration,
    SyntaxKind.InterfaceDeclaration,
    SyntaxKind.PackageDeclaration,
    SyntaxKind.UdpDeclaration,
)
_INDEXED = (SyntaxKind.HierarchyInstantiation, SyntaxKind.InitialBlock, SyntaxKind.AlwaysBlock)


def find_nodes(syntax: Any, kind: SyntaxKind) -> list[Any]:
    found: list[Any] = []
    syntax.visit(lookup_table={kind: found.append})
    return found


@dataclass(frozen=True, eq=False)
class Definition:
    """A module, interface, package or primitive."""

    syntax: Any
    path: Path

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
