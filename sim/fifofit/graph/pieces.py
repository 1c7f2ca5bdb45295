"""Cuts the sources into one preprocessed file per module, and lists those that an instance needs.

A node's files then hold all that it is made of and nothing else, so their text is a cache key.
"""

import hashlib
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pyslang.ast import (
    EvalContext,
    ExpressionKind,
    ProceduralBlockSymbol,
    SymbolKind,
)
from pyslang.syntax import SyntaxKind, SyntaxPrinter

from fifofit.errors import DesignError
from fifofit.graph.black_boxes import (
    UNKNOWN_FILE,
    Outputs,
    black_boxes,
    site_of,
    with_black_boxes,
)
from fifofit.hdl import memories
from fifofit.hdl.blocking import with_blocking_assignments
from fifofit.hdl.initial import initial_fault, possible_calls
from fifofit.hdl.inouts import with_inouts_cut
from fifofit.hdl.instrument import LOADERS, instrumented
from fifofit.hdl.ports import interfaces_at, is_buffer
from fifofit.hdl.sources import Sources
from fifofit.hdl.stubs import stub_of
from fifofit.hdl.syntax import DEFINITIONS, OLD_KEYWORDS, Definition
from fifofit.hdl.vhdl.library import VHDL_SUFFIXES
from fifofit.model.design import MemoryLoad


@dataclass
class Contents:
    """What lies in and below one instance."""

    modules: dict[str, None] = field(default_factory=dict)  # as an ordered set
    missing: dict[str, list[str]] = field(default_factory=dict)  # each with its instances
    black_boxes: dict[str, list[str]] = field(default_factory=dict)  # missing too, but passed over
    boxed: dict[str, dict[int, Outputs]] = field(default_factory=dict)  # by the module around them
    loads: list[MemoryLoad] = field(default_factory=list)
    fault: DesignError | None = None  # of an initial block
    is_glue: bool = False
    stubs: dict[str, None] = field(default_factory=dict)  # the modules that were cut out of glue


class _Text(NamedTuple):
    preprocessed: str
    has_loads: bool


class Pieces:
    def __init__(self, sources: Sources, folder: Path) -> None:
        self._sources = sources
        self._folder = folder
        self._finder = memories.Finder(sources.root)
        self._sites: dict[tuple[str, str], int] = {}  # by module and memory
        self._written: dict[object, list[str]] = {}
        self._texts = WeakKeyDictionary[Definition, _Text]()
        self.sized: set[tuple[str, str]] = set()  # the arrays that settings size, by module
        self.flattened: list[Any] = []  # the instances that belong to the top's glue
        self.surveyed: dict[tuple[Any, bool], Contents] = {}  # of the present elaboration
        self._packages = {
            name
            for name, (first, *_) in sources.definitions.items()
            if first.syntax.kind == SyntaxKind.PackageDeclaration
        }

    def survey(self, instance: Any, *, as_glue: bool = False) -> Contents:
        """Survey every instance before asking for any files."""
        if (instance, as_glue) not in self.surveyed:
            self.surveyed[instance, as_glue] = self._survey(instance, as_glue=as_glue)
        return self.surveyed[instance, as_glue]

    def _survey(self, instance: Any, *, as_glue: bool) -> Contents:
        contents = Contents(is_glue=as_glue)
        boxes_in: dict[Any, dict[int, Outputs | None]] = {}

        def on_instance(inner: Any) -> None:
            is_own = inner == instance or inner in self.flattened
            if as_glue and not is_own and inner.isModule and not is_buffer(inner):
                contents.stubs[inner.definition.name] = None
                return
            contents.modules[inner.definition.name] = None
            for port in inner.body.portList:
                for interface in interfaces_at(port).values():
                    contents.modules[interface.definition.name] = None
            may_load = self._may_load(inner.definition)
            for part in self._sources.hierarchy.parts(inner):
                if type(part) is ProceduralBlockSymbol:
                    on_process(part, may_load=may_load)
                elif part.kind == SymbolKind.Instance:
                    on_instance(part)
                elif part.kind == SymbolKind.UninstantiatedDef:
                    on_missing(part)
                elif part.primitiveType.name in self._sources.definitions:
                    contents.modules[part.primitiveType.name] = None

        def on_missing(inner: Any) -> None:
            path = inner.hierarchicalPath.removeprefix(f"{instance.hierarchicalPath}.")
            body, site = inner.parentScope.containingInstance, site_of(inner)
            if body not in boxes_in:
                boxes_in[body] = black_boxes(body.parentInstance)
            outputs, boxed = boxes_in[body].get(site), contents.boxed.setdefault(body.name, {})
            is_boxed = outputs is not None and boxed.setdefault(site, outputs) == outputs
            table = contents.black_boxes if is_boxed else contents.missing
            table.setdefault(inner.definitionName, []).append(path)

        def on_process(process: Any, *, may_load: bool) -> None:
            contents.fault = contents.fault or initial_fault(process, self._sources.place)
            if may_load and "$readmem" in str(process.syntax):
                calls = (c for c in possible_calls(process) if c.subroutineName in LOADERS)
                contents.loads += [self._load(call, process, instance) for call in calls]

        on_instance(instance)
        return contents

    def _may_load(self, module: Any) -> bool:
        known = (
            d for d in self._sources.definitions.get(module.name, ()) if d.syntax is module.syntax
        )
        return all(self._text(each).has_loads for each in known)

    def _text(self, definition: Definition) -> _Text:
        if definition not in self._texts:
            text = self.preprocessed(definition.syntax)
            self._texts[definition] = _Text(text, "$readmem" in text)
        return self._texts[definition]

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
        paths = [self._write(UNKNOWN_FILE.read_text("utf-8"))] if contents.black_boxes else []
        paths += [path for name in names for path in self._files(name, contents.boxed.get(name))]
        paths += [path for name in contents.stubs for path in self._files(name, is_stub=True)]
        return tuple(dict.fromkeys(paths))

    def _packages_in(self, text: str) -> list[str]:
        return sorted(
            self._packages.intersection(re.findall(r"(\w+)\s*::", text) if "::" in text else ())
        )

    def _files(
        self, name: str, boxes: Mapping[int, Outputs] | None = None, *, is_stub: bool = False
    ) -> list[str]:
        sites = {memory: site for (owner, memory), site in self._sites.items() if owner == name}
        sized = sorted(array for owner, array in self.sized if owner == name)
        key: tuple[object, ...] = (
            (name,) if is_stub else (name, tuple(sites), tuple(sized), str(boxes))
        )
        if (path := self._sources.definitions[name][0].path).suffix.lower() in VHDL_SUFFIXES:
            key += (self._sources.texts[path],)  # which follows the generics
        if key not in self._written:
            self._written[key] = []  # ends a ring of mentions
            definition = self.definition(name)
            self._sources.require_parsed([definition.path])
            neighbours = self._sources.trees[definition.path].root.members
            unit = "".join(
                self.preprocessed(each) for each in neighbours if each.kind not in DEFINITIONS
            )
            if is_stub:
                text = stub_of(definition.syntax, self.preprocessed)
            else:
                text = self._text(definition).preprocessed
                text = with_blocking_assignments(definition, text, self.preprocessed)
            if self._sources.uses_old_keywords(definition.path):
                text = f"{OLD_KEYWORDS}\n{text}\n`end_keywords"
            if not is_stub:
                text = instrumented(with_black_boxes(text, boxes or {}), sites, sized)
            text = with_inouts_cut(text, is_stub=is_stub)
            needs = [path for each in self._packages_in(unit + text) for path in self._files(each)]
            parts = [text] if name in self._packages else [unit, text]
            self._written[key] = needs + [self._write(part) for part in parts if part.strip("; \n")]
        return self._written[key]

    def preprocessed(self, syntax: Any) -> str:
        printer = SyntaxPrinter(self._sources.manager)
        printer.setIncludeDirectives(False).setExpandMacros(True).setExpandIncludes(True)
        printer.setIncludeComments(False).setIncludeSkipped(False).setSquashNewlines(True)
        return str(printer.print(syntax).str())

    def _write(self, text: str) -> str:
        path = self._folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.sv"
        path.write_text(f"{text}\n", encoding="utf-8")
        return str(path)
