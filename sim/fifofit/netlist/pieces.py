"""Cuts the sources into one preprocessed file per module, and lists those that an instance needs.

A node's files then hold all that it is made of and nothing else, so their text is a cache key.
"""

import hashlib
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyslang import SourceManager
from pyslang.ast import EvalContext, ExpressionKind, SymbolKind, VisitAction
from pyslang.syntax import SyntaxKind, SyntaxPrinter, SyntaxTree

from fifofit.design import MemoryLoad
from fifofit.errors import DesignError
from fifofit.netlist import memories
from fifofit.netlist.sources import DEFINITIONS, OLD_KEYWORDS, Definition, Sources, find_nodes

_LOADERS = ("$readmemh", "$readmemb")


@dataclass
class Contents:
    """What lies in and below one instance."""

    modules: dict[str, None] = field(default_factory=dict)  # as an ordered set
    missing: set[str] = field(default_factory=set)
    loads: list[MemoryLoad] = field(default_factory=list)


class Pieces:
    def __init__(self, sources: Sources, folder: Path) -> None:
        self._sources = sources
        self._folder = folder
        self._finder = memories.Finder(sources.root)
        self._sites: dict[tuple[str, str], int] = {}  # by module and memory
        self._written: dict[str, list[str]] = {}
        self._packages = {
            name
            for name, (first, *_) in sources.definitions.items()
            if first.syntax.kind == SyntaxKind.PackageDeclaration
        }

    def survey(self, instance: Any) -> Contents:
        """Survey every instance before asking for any files."""
        contents = Contents()

        def on_call(call: Any, inner: Any) -> None:
            if call.subroutineName in _LOADERS:
                contents.loads.append(self._load(call, inner, instance))

        def on_instance(inner: Any) -> None:
            contents.modules[inner.definition.name] = None
            for connection in inner.portConnections:
                port = connection.port
                if port.kind == SymbolKind.InterfacePort and hasattr(port.connection[0], "body"):
                    contents.modules[port.connection[0].definition.name] = None

        def on_process(process: Any) -> VisitAction:
            if "$readmem" in str(process.syntax):
                process.visit(lookup_table={ExpressionKind.Call: lambda c: on_call(c, process)})
            return VisitAction.Skip

        def on_block(block: Any) -> VisitAction:
            return VisitAction.Skip if block.isUninstantiated else VisitAction.Advance

        instance.visit(
            lookup_table={
                SymbolKind.Instance: on_instance,
                SymbolKind.GenerateBlock: on_block,
                SymbolKind.ProceduralBlock: on_process,
                SymbolKind.UninstantiatedDef: lambda s: contents.missing.add(s.definitionName),
                SymbolKind.PrimitiveInstance: lambda s: contents.modules.update(
                    dict.fromkeys({s.primitiveType.name} & self._sources.definitions.keys())
                ),
            }
        )
        return contents

    def _load(self, call: Any, process: Any, instance: Any) -> MemoryLoad:
        name, target = call.arguments[:2]
        target = target.left if target.kind == ExpressionKind.Assignment else target
        memory = target.getSymbolReference()
        owner = memory.declaringDefinition.name
        site = zlib.crc32(f"{owner}.{memory.name}".encode())
        self._sites[owner, memory.name] = site
        self._sites[process.declaringDefinition.name, memory.name] = site
        constant = name.eval(EvalContext(process))
        requested = constant.convertToStr().value if constant else None
        source = self._sources.manager.getFullPath(process.location.buffer)
        found = self._finder.find(requested, source) if requested else None
        return MemoryLoad(
            site=site,
            memory=memory.hierarchicalPath.removeprefix(f"{instance.hierarchicalPath}."),
            requested=requested,
            found=str(found) if found else None,
        )

    def definition(self, name: str) -> Definition:
        """Return the one definition of a name. Equal copies count as one."""
        first, *others = self._sources.definitions[name]
        for other in others:
            if not other.syntax.isEquivalentTo(first.syntax):
                paths = [self._sources.relative(each.path) for each in (first, other)]
                raise DesignError(
                    code="duplicate-module",
                    place=paths[1],
                    cause=f"{name} is defined here and, differently, in {paths[0]}.",
                    remedy="Remove one, or list the design's files as `sources` in fifofit.toml.",
                )
        return first

    def files(self, contents: Contents, mentions: str = "") -> tuple[str, ...]:
        """Return files in compile order, with the packages that the text `mentions` names."""
        names = [*self._packages_in(mentions), *contents.modules]
        return tuple(dict.fromkeys(path for name in names for path in self._files(name)))

    def _packages_in(self, text: str) -> list[str]:
        return sorted(
            self._packages.intersection(re.findall(r"(\w+)\s*::", text) if "::" in text else ())
        )

    def _files(self, name: str) -> list[str]:
        if name not in self._written:
            self._written[name] = []  # ends a ring of mentions
            definition = self.definition(name)
            self._sources.require_parsed([definition.path])
            neighbours = self._sources.trees[definition.path].root.members
            unit = "".join(self._print(each) for each in neighbours if each.kind not in DEFINITIONS)
            text = self._redirect_loads(name, self._with_blocking_initials(definition.syntax))
            if self._sources.uses_old_keywords(definition.path):
                text = f"{OLD_KEYWORDS}\n{text}\n`end_keywords"
            needs = [path for each in self._packages_in(unit + text) for path in self._files(each)]
            parts = [text] if name in self._packages else [unit, text]
            self._written[name] = needs + [
                self._write(part) for part in parts if part.strip("; \n")
            ]
        return self._written[name]

    def _print(self, syntax: Any) -> str:
        printer = SyntaxPrinter(self._sources.manager)
        printer.setIncludeDirectives(False).setExpandMacros(True).setExpandIncludes(True)
        printer.setIncludeComments(False).setIncludeSkipped(False).setSquashNewlines(True)
        return str(printer.print(syntax).str())

    def _with_blocking_initials(self, module: Any) -> str:
        """Print a module, with `=` for each `<=` in an initial block, as Yosys needs."""
        text = self._print(module)
        for block in find_nodes(module, SyntaxKind.InitialBlock) if "initial" in text else ():
            new = old = self._print(block).strip()
            for each in find_nodes(block, SyntaxKind.NonblockingAssignmentExpression):
                blocking = f"{self._print(each.left).strip()} ={self._print(each.right)}"
                new = new.replace(self._print(each).strip(), blocking)
            text = text if new == old else text.replace(old, new)
        return text

    def _write(self, text: str) -> str:
        path = self._folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.sv"
        path.write_text(f"{text}\n", encoding="utf-8")
        return str(path)

    def _redirect_loads(self, module: str, text: str) -> str:
        """Mark the loaded memories of a module, and give its `$readmem` calls their guards."""
        sites = {memory: site for (owner, memory), site in self._sites.items() if owner == module}
        if not sites:
            return text
        tree = SyntaxTree.fromText(text, SourceManager())
        inserts = []
        for declaration in find_nodes(tree.root, SyntaxKind.DataDeclaration):
            for declarator in find_nodes(declaration, SyntaxKind.Declarator):
                if site := sites.get(declarator.name.valueText):
                    inserts.append((declaration.sourceRange.start, f"(* {memories.MARK}{site} *) "))
        for call in find_nodes(tree.root, SyntaxKind.InvocationExpression):
            if str(call.left).strip() not in _LOADERS:
                continue
            name, _, target, *_ = call.arguments.parameters
            named = (sites[word] for word in re.findall(r"[\w$]+", str(target)) if word in sites)
            if site := next(named, None):
                inserts += [
                    (call.sourceRange.start, f"\n`ifndef {memories.skip_macro(site)}\n"),
                    (name.sourceRange.start, f'{{"{memories.PREFIX}", '),
                    (name.sourceRange.end, "}"),
                    (call.sourceRange.end, "\n`endif\n"),
                ]
        data = text.encode()
        for at, new in sorted(((where.offset, new) for where, new in inserts), reverse=True):
            data = data[:at] + new.encode() + data[at:]
        return data.decode()
