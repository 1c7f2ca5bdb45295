"""Parses source files with slang, and tells places in them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyslang import Bag, DiagnosticEngine, Diags, SourceManager
from pyslang.parsing import LexerOptions, PreprocessorOptions
from pyslang.syntax import CommentHandler, SyntaxKind, SyntaxTree

from fifofit.errors import DesignError
from fifofit.hdl import budget, dialect
from fifofit.hdl.macros import borrowed_macros, included_names, shared_macros
from fifofit.hdl.source_set import HEADER_SUFFIXES, MODELS, SourceSet, is_sealed, read_text
from fifofit.hdl.syntax import DEFINITIONS, OLD_KEYWORDS, Definition, find_nodes, longest_chain
from fifofit.hdl.vhdl.modules import VhdlModules

MAX_SOURCE_BYTES = 256 << 20
MAX_INCLUDE_DEPTH = 15  # the least that the standard allows a tool
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Complaint:
    """An error from slang."""

    place: str
    message: str
    module: str  # in whose text it lies


class Trees:
    """Parsed files. A file that the design does not use may hold errors."""

    def __init__(self, source_set: SourceSet) -> None:
        self.root, self.conventions = source_set.root, source_set.conventions
        self._set = source_set
        paths = (*source_set.files, *source_set.vhdl_files)
        if sum(path.stat().st_size for path in paths) > MAX_SOURCE_BYTES:
            raise DesignError(
                code="sources-too-large",
                cause=f"The source files hold more than {MAX_SOURCE_BYTES >> 20} MB.",
                remedy="Name the design's own files with `sources` in fifofit.toml.",
            )
        distinct: dict[str, Path] = {}
        for path in source_set.files:
            distinct.setdefault(read_text(path), path)
        self.texts = {path: dialect.prepared(text) for text, path in distinct.items()}
        vhdl = {p: text for p in source_set.vhdl_files if not is_sealed(text := read_text(p))}
        self.vhdl = VhdlModules(
            vhdl, "\n".join(distinct) if vhdl else "", source_set.top, self.root
        )
        self.texts |= self.vhdl.texts()
        with budget.step(budget.READING_SECONDS, self._size_bytes):
            self._parse_all()

    def change(self, texts: Mapping[Path, str]) -> None:
        """Add files, or give them other text."""
        if vhdl := {path: text for path, text in texts.items() if path in self.vhdl.library.texts}:
            self.vhdl.change(vhdl)
        changed = {path: text for path, text in texts.items() if path not in vhdl}
        changed |= {p: text for p, text in self.vhdl.texts().items() if text != self.texts.get(p)}
        self._replace(changed)

    @property
    def _size_bytes(self) -> int:
        return sum(map(len, self.texts.values()))

    def _replace(self, texts: Mapping[Path, str]) -> None:
        """Parse new texts, and all the others again only if these can reach them."""
        if not texts:
            return
        is_apart = all(self._is_apart(path, text) for path, text in texts.items())
        self.texts |= texts
        with budget.step(budget.READING_SECONDS, self._size_bytes):
            if is_apart:
                self._revision += 1
                self._parse({path: self._buffer(path, text) for path, text in texts.items()})
            else:
                self._parse_all()

    def _is_apart(self, path: Path, text: str) -> bool:
        """Whether other files parse as they did, when a file is given this text."""
        old = self.texts.get(path, "")
        return (
            path.name not in self._included
            and "`define" not in old
            and "`define" not in text
            and included_names([old]) == included_names([text])
        )

    def _buffer(self, path: Path, text: str, mark: str = "") -> Any:
        """slang takes each name once, so a file's later texts have more slashes before theirs."""
        name = str(path).removesuffix(path.name) or "./" * bool(self._revision)
        return self.manager.assignText(f"{name}{'//' * self._revision}{path.name}{mark}", text)

    def _parse_all(self) -> None:
        self.manager = SourceManager()
        self.manager.setDisableProximatePaths(True)
        self._engine = DiagnosticEngine(self.manager)
        self._bag, self._revision = self._options(), 0
        self.trees: dict[Path, Any] = {}
        self._lenders: set[Any] = set()  # trees that must outlive the macros taken from them
        self._defined_in: dict[Path, list[tuple[str, Definition]]] = {}
        self._sound: set[Path] = set()  # the files that are known to have no syntax error
        self._file_names: dict[Any, tuple[str, bool]] = {}  # by buffer; and whether it is VHDL
        buffers = {path: self._buffer(path, text) for path, text in self.texts.items()}
        self._included = included_names(self.texts.values())
        given = (self._included, self._set.defines, self.manager, self._bag)
        self._macros = list(shared_macros(self.texts, *given))
        self._parse(buffers)

    def _parse(self, buffers: Mapping[Path, Any]) -> None:
        paths = [path for path in buffers if path.suffix.lower() not in HEADER_SUFFIXES]
        for path in paths:
            self._parse_file(path, buffers[path], [])
        for path, macros in borrowed_macros(self.trees, paths).items():
            self._lenders.update(self.trees.values())
            self._revision += 1
            self._parse_file(path, self._buffer(path, self.texts[path]), macros)
        definitions = defaultdict(list)
        for name, definition in (each for own in self._defined_in.values() for each in own):
            definitions[name].append(definition)
        self.definitions: dict[str, list[Definition]] = dict(definitions)
        self._add_fallbacks(paths)
        self._spans: dict[Any, list[tuple[int, int, str]]] | None = None  # of those, by buffer

    def _parse_file(self, path: Path, buffer: Any, borrowed: list[Any]) -> None:
        inherited = [macro for owner, macro, _ in self._macros if owner != path] + borrowed
        tree: Any = SyntaxTree.fromBuffer(buffer, self.manager, self._bag, inherited)
        if path.suffix.lower() == ".v" and _errors_of(tree):
            # Plain Verilog may use SystemVerilog's keywords as names.
            text = f"{OLD_KEYWORDS}{self.texts[path]}\n`end_keywords\n"
            other = self._buffer(path, text, " ")
            retry = SyntaxTree.fromBuffer(other, self.manager, self._bag, inherited)
            tree = tree if _errors_of(retry) else retry
        self._add_tree(path, tree)

    def _add_tree(self, path: Path, tree: Any) -> None:
        self.trees[path] = tree
        most_terms = budget.scale() * budget.MAX_TERMS
        statements = (each for each in self.texts[path].split(";") if len(each) > 2 * most_terms)
        if any(sum(map(each.count, "+-*/%&|^<>=`")) >= most_terms for each in statements):
            terms, chain = longest_chain(tree.root)
            if terms > most_terms:
                place = self.place(chain.operatorToken.location)
                raise budget.exceeded(f"{most_terms:,} terms in one expression", place)
        self._sound.discard(path)
        # These are the names that a macro makes.
        self._included |= {Path(each.path).name for each in tree.getIncludeDirectives()}
        self._defined_in[path] = [
            (getattr(member, "header", member).name.valueText, Definition(member, path, tree))
            for member in tree.root.members
            if member.kind in DEFINITIONS
        ]

    def _add_fallbacks(self, paths: Iterable[Path]) -> None:
        todo = list(paths) if self._set.fallbacks else []
        while todo:
            for name in self._instantiated_in(todo.pop()):
                if name in self._set.fallbacks and name not in self.definitions:
                    todo.append(path := MODELS / f"{name}.sv")
                    self.texts[path] = self._set.fallbacks[name].text
                    buffer = self._buffer(path, self.texts[path])
                    self._add_tree(path, SyntaxTree.fromBuffer(buffer, self.manager, self._bag))
                    for defined, definition in self._defined_in[path]:
                        self.definitions.setdefault(defined, []).append(definition)

    def _instantiated_in(self, path: Path) -> list[str]:
        names = [name for _, each in self._defined_in[path] for name in each.children]
        for member in self.trees[path].root.members:
            if member.kind not in DEFINITIONS:  # such as `bind`
                found = find_nodes(member, SyntaxKind.HierarchyInstantiation)
                names += [each.type.valueText for each in found]
        return names

    def _options(self) -> Bag:
        preprocessor = PreprocessorOptions()
        defines = {"SYNTHESIS": "1"} | self._set.defines
        preprocessor.predefines = [f"{name}={value}" for name, value in defines.items()]
        preprocessor.additionalIncludePaths = self._set.include_dirs
        preprocessor.maxIncludeDepth = MAX_INCLUDE_DEPTH
        lexer = LexerOptions()
        off = {"translate_off": CommentHandler(CommentHandler.Kind.TranslateOff, "translate_on")}
        lexer.commentHandlers = dict.fromkeys(("synthesis", "synopsys", "pragma", "xilinx"), off)
        return Bag([preprocessor, lexer])

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path).rstrip()

    def place(self, location: Any) -> str:
        location = self.manager.getFullyExpandedLoc(location)
        if (buffer := location.buffer) not in self._file_names:
            path = self.manager.getFullPath(buffer)
            self._file_names[buffer] = self.relative(path), path in self.vhdl.library.texts
        name, is_vhdl = self._file_names[buffer]
        if is_vhdl:  # whose lines are those of its translation
            return name
        line = self.manager.getLineNumber(location)
        return f"{name}:{line}" if line else ""

    def _complaint(self, error: Any) -> Complaint:
        location = self.manager.getFullyExpandedLoc(error.location)
        if self._spans is None:
            self._spans = defaultdict(list)
            for name, each in self.definitions.items():
                for span in (definition.syntax.sourceRange for definition in each):
                    self._spans[span.start.buffer].append(
                        (span.start.offset, span.end.offset, name)
                    )
        spans = self._spans[location.buffer]
        around = (name for start, end, name in spans if start <= location.offset <= end)
        return Complaint(self.place(location), self._engine.formatMessage(error), next(around, ""))

    def require_parsed(self, paths: Sequence[Path]) -> None:
        """Raise DesignError for the first syntax error in these files."""
        for path in (each for each in paths if each not in self._sound):
            if "\0" in self.texts[path][:100]:
                raise DesignError(
                    code="not-utf-8",
                    place=self.relative(path),
                    cause="This file is UTF-16, or is not text.",
                    remedy="Save it as UTF-8.",
                )
            for error in _errors_of(self.trees[path]):
                raise self._syntax_error(path, error)
            self._sound.add(path)

    def _syntax_error(self, path: Path, error: Any) -> DesignError:
        if marker := _CONFLICT.search(text := self.texts[path]):
            line = 1 + text.count("\n", 0, marker.start())
            return DesignError(
                code="syntax-error",
                place=f"{self.relative(path)}:{line}",
                cause="The file holds the markers of a merge conflict.",
                remedy="Resolve the conflict.",
            )
        complaint = self._complaint(error)
        if error.code == Diags.ExceededMaxIncludeDepth:
            return DesignError(
                code="recursive-include",
                place=complaint.place,
                cause=f"Includes nest past the limit of {MAX_INCLUDE_DEPTH} levels.",
                remedy="If the header includes itself, give it an `ifndef guard.",
            )
        missing = error.code == Diags.CouldNotOpenIncludeFile
        return DesignError(
            code="missing-include" if missing else "syntax-error",
            place=complaint.place,
            cause=f"{complaint.message}.",
            remedy="Add the file, or name its folder in `include_dirs`."
            if missing
            else "Correct the source.",
        )

    def is_model(self, module: str) -> bool:
        """Whether a module is our stand-in for a vendor's FIFO."""
        is_ours = self.definitions[module][0].path.parent == MODELS
        return is_ours and self._set.fallbacks[module].is_fifo

    def uses_old_keywords(self, path: Path) -> bool:
        location = self.trees[path].root.endOfFile.location
        return str(self.manager.getFullPath(location.buffer)).endswith(" ")


def _errors_of(tree: Any) -> list[Any]:
    return [e for e in tree.diagnostics if e.isError() and e.code not in dialect.HARMLESS]
