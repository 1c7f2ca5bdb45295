"""The macros that one file defines for the others, as in a vendor's project."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pyslang.syntax import SyntaxKind, SyntaxTree


def shared_macros(
    texts: Mapping[Path, str], given: Mapping[str, str], manager: Any, options: Any
) -> Iterator[tuple[Path, Any, Any]]:
    """Yield each macro with its file before it, and after it the tree that must outlive it.

    Those of an included file reach only its includers, and a guard stays in its own file.
    """
    includes = (re.findall(r'`include\s*"([^"]+)"', text) for text in texts.values())
    included = {Path(name).name for names in includes for name in names}
    for path, text in texts.items():
        if "`define" not in text or path.name in included:
            continue
        guards = set(re.findall(r"`ifn?def\s+(\w+)\s+(?:`else\s+)?`define\s+\1\s*$", text, re.M))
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
                and directive.name.valueText not in guards | given.keys()
            ):
                found[directive.name.valueText] = directive
        yield from ((path, macro, tree) for macro in found.values())
