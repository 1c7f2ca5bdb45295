"""The macros that one file defines for the others, as in a vendor's project."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pyslang.syntax import SyntaxKind, SyntaxTree

_INCLUDE = re.compile(r'`include\s*"([^"]+)"')
_DEFINED = re.compile(r"`define\s+(\S+)")
_GUARD = re.compile(r"`ifn?def\s+(\w+)\s+(?:`else\s+)?`define\s+\1\s*$", re.MULTILINE)


def included_names(texts: Iterable[str]) -> set[str]:
    return {Path(name).name for text in texts for name in _INCLUDE.findall(text)}


def shared_macros(
    texts: Mapping[Path, str],
    included: Collection[str],
    given: Collection[str],
    manager: Any,
    options: Any,
) -> Iterator[tuple[Path, Any, Any]]:
    """Yield each macro with its file before it, and after it the tree that must outlive it.

    Those of an included file reach only its includers, and a guard stays in its own file.
    """
    for path, text in texts.items():
        if path.name in included or not (defined := _DEFINED.findall(text)):
            continue
        if (unshared := {*_GUARD.findall(text), *given}).issuperset(defined):
            continue
        buffer = manager.assignText(f"{path}  ", text)
        tree = SyntaxTree.fromBuffer(buffer, manager, options)
        items: list[Any] = []
        tree.root.visit(items.append)
        found: dict[str, Any] = {}
        for trivia in (t for item in items for t in getattr(item, "trivia", ())):
            directive = trivia.syntax()
            if directive is None:
                continue
            if directive.kind == SyntaxKind.UndefDirective:
                found.pop(directive.name.valueText, None)
            elif (
                directive.kind == SyntaxKind.DefineDirective
                and directive.name.location.buffer == buffer.id
                and directive.name.valueText not in unshared
            ):
                found[directive.name.valueText] = directive
        yield from ((path, macro, tree) for macro in found.values())
