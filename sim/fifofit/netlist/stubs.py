"""Writes a module with its ports and parameters, and none of its logic."""

import re
from collections.abc import Callable
from typing import Any

from pyslang.syntax import SyntaxKind

from fifofit.netlist.syntax import find_nodes

_ALWAYS_KEPT = (
    SyntaxKind.PortDeclaration,
    SyntaxKind.PackageImportDeclaration,
    SyntaxKind.TypedefDeclaration,
)
_WORD = re.compile(r"[\w$]+")


def stub_of(module: Any, text_of: Callable[[Any], str]) -> str:
    """Keep what can be overridden, and whatever that or a port mentions."""
    header = _without_initial_values(module.header, module.header.ports, text_of)
    kept: dict[int, str] = {}
    optional: dict[int, tuple[set[str], Any]] = {}
    for index, member in enumerate(module.members):
        if member.kind in _ALWAYS_KEPT:
            ports = member if member.kind == SyntaxKind.PortDeclaration else None
            kept[index] = _without_initial_values(member, ports, text_of)
        elif member.kind == SyntaxKind.FunctionDeclaration:
            optional[index] = {str(member.prototype.name).strip()}, member
        elif member.kind != SyntaxKind.ParameterDeclarationStatement:
            continue
        elif member.parameter.keyword.valueText == "localparam":
            names = (each.name.valueText for each in list(member.parameter.declarators)[::2])
            optional[index] = set(names), member
        else:
            kept[index] = text_of(member)
    while True:
        mentioned = set(_WORD.findall(" ".join([header, *kept.values()])))
        if not (needed := [index for index, (names, _) in optional.items() if names & mentioned]):
            return "".join([header, *(kept[index] for index in sorted(kept)), "\nendmodule"])
        kept |= {index: text_of(optional.pop(index)[1]) for index in needed}


def _without_initial_values(syntax: Any, ports: Any, text_of: Callable[[Any], str]) -> str:
    text = text_of(syntax)
    for each in find_nodes(ports, SyntaxKind.Declarator) if ports is not None else ():
        if each.initializer is not None:
            whole = text_of(each).strip()
            bare = whole.removesuffix(text_of(each.initializer).strip())
            text = re.sub(rf"(?<![\w$]){re.escape(whole)}", bare.replace("\\", r"\\"), text)
    return text
