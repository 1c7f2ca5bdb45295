"""Parses source files with slang and elaborates a top, repairing what only Vivado accepts."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyslang import Bag, DiagnosticEngine, Diags, SourceManager, TimeScale
from pyslang.ast import Compilation, CompilationFlags, CompilationOptions
from pyslang.parsing import LexerOptions, PreprocessorOptions
from pyslang.syntax import CommentHandler, SyntaxKind, SyntaxTree

from fifofit.errors import DesignError
from fifofit.netlist import budget, dialect, hierarchy
from fifofit.netlist.conventions import Conventions
from fifofit.netlist.interface_ports import AROUND_TOP, around_top, port_parameters
from fifofit.netlist.macros import shared_macros
from fifofit.netlist.vhdl.modules import VhdlModules

HEADER_SUFFIXES = (".vh", ".svh", ".h", ".inc")
# SYNTHESIS selects what the chip gets; VERILATOR selects behavioural code over vendor cells.
PREDEFINED = ("SYNTHESIS", "VERILATOR")
OLD_KEYWORDS = '`begin_keywords "1364-2005" '
MAX_SOURCE_BYTES = 256 << 20
MAX_INCLUDE_DEPTH = 15  # the least that the standard allows a tool
MODELS = Path("/fifofit-models")  # where the fallbacks are said to be
_REPAIR_ROUNDS = 4
_PROTECTED = re.compile(r"`(pragma\s+)?protect\s+begin_protected|`protected")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_MOST_COMPLAINTS = 1000
_NO_COMPLAINT = (Diags.DirectiveInsideDesignElement, Diags.UnknownModule)
DEFINITIONS = (
    SyntaxKind.ModuleDeclaration,
    SyntaxKind.InterfaceDeclaration,
    SyntaxKind.PackageDeclaration,
    SyntaxKind.UdpDeclaration,
)
_LENIENT = (
    CompilationFlags.AllowUseBeforeDeclare
    | CompilationFlags.RelaxEnumConversions
    | CompilationFlags.RelaxStringConversions
    | CompilationFlags.AllowHierarchicalConst
    | CompilationFlags.AllowTopLevelIfacePorts
    | CompilationFlags.AllowMergingAnsiPorts
    | CompilationFlags.AllowRecursiveImplicitCall
    | CompilationFlags.AllowBareValParamAssignment
    | CompilationFlags.AllowUnnamedGenerate
    | CompilationFlags.AllowSelfDeterminedStreamConcat
)


@dataclass(frozen=True)
class Fallback:
    """The text of one module of a vendor's."""

    text: str
    is_fifo: bool  # whose timing is what we state, and not a cell's plain function


@dataclass(kw_only=True)
class SourceSet:
    """What to parse. Places in messages are relative to `root`."""

    root: Path
    files: list[Path]
    include_dirs: list[Path] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    fallbacks: dict[str, Fallback] = field(default_factory=dict)  # for modules that no file defines
    vhdl_files: list[Path] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    top: str | None = None  # as the user named it


@dataclass(frozen=True)
class Definition:
    """A module, interface, package or primitive."""

    syntax: Any
    path: Path

    @property
    def is_module(self) -> bool:
        return bool(self.syntax.kind == SyntaxKind.ModuleDeclaration)


@dataclass(frozen=True)
class Complaint:
    """An error from slang."""

    place: str
    message: str
    module: str  # in whose text it lies


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def find_nodes(syntax: Any, kind: SyntaxKind) -> list[Any]:
    found: list[Any] = []
    syntax.visit(lookup_table={kind: found.append})
    return found


class Sources:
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
        self._parse()

    def change(self, texts: Mapping[Path, str]) -> None:
        """Add files, or give them other text."""
        if vhdl := {path: text for path, text in texts.items() if path in self.vhdl.library.texts}:
            self.vhdl.change(vhdl)
        changed = {path: text for path, text in texts.items() if path not in vhdl}
        changed |= {p: text for p, text in self.vhdl.texts().items() if text != self.texts.get(p)}
        if changed:
            self.texts |= changed
            self._parse()

    @property
    def _size_bytes(self) -> int:
        return sum(map(len, self.texts.values()))

    def _parse(self) -> None:
        with budget.step(budget.READING_SECONDS, self._size_bytes):
            self._parse_files()

    def _parse_files(self) -> None:
        self.manager = SourceManager()
        self.manager.setDisableProximatePaths(True)
        self._engine = DiagnosticEngine(self.manager)
        self._bag = self._options()
        buffers = {p: self.manager.assignText(str(p), text) for p, text in self.texts.items()}
        self._macros = list(shared_macros(self.texts, self._set.defines, self.manager, self._bag))
        self.trees: dict[Path, Any] = {}
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        for path, buffer in buffers.items():
            if path.suffix.lower() in HEADER_SUFFIXES:
                continue
            inherited = [macro for owner, macro, _ in self._macros if owner != path]
            tree: Any = SyntaxTree.fromBuffer(buffer, self.manager, self._bag, inherited)
            if path.suffix.lower() == ".v" and _has_errors(tree):
                # Plain Verilog may use SystemVerilog's keywords as names.
                text = f"{OLD_KEYWORDS}{self.texts[path]}\n`end_keywords\n"
                other = self.manager.assignText(f"{path} ", text)
                retry = SyntaxTree.fromBuffer(other, self.manager, self._bag, inherited)
                tree = tree if _has_errors(retry) else retry
            self._add_tree(path, tree)
        self._add_fallbacks()
        self.definitions = dict(self.definitions)

    def _add_tree(self, path: Path, tree: Any) -> None:
        self.trees[path] = tree
        for member in tree.root.members:
            if member.kind in DEFINITIONS:
                name = getattr(member, "header", member).name.valueText
                self.definitions[name].append(Definition(member, path))

    def _add_fallbacks(self) -> None:
        todo = list(self.trees.values()) if self._set.fallbacks else []
        while todo:
            for each in find_nodes(todo.pop().root, SyntaxKind.HierarchyInstantiation):
                name = each.type.valueText
                if name in self._set.fallbacks and name not in self.definitions:
                    path = MODELS / f"{name}.sv"
                    self.texts[path] = self._set.fallbacks[name].text
                    buffer = self.manager.assignText(str(path), self.texts[path])
                    todo.append(SyntaxTree.fromBuffer(buffer, self.manager, self._bag))
                    self._add_tree(path, todo[-1])

    def _options(self) -> Bag:
        preprocessor = PreprocessorOptions()
        defines = dict.fromkeys(PREDEFINED, "1") | self._set.defines
        preprocessor.predefines = [f"{name}={value}" for name, value in defines.items()]
        preprocessor.additionalIncludePaths = self._set.include_dirs
        preprocessor.maxIncludeDepth = MAX_INCLUDE_DEPTH
        lexer = LexerOptions()
        off = {"translate_off": CommentHandler(CommentHandler.Kind.TranslateOff, "translate_on")}
        lexer.commentHandlers = dict.fromkeys(("synthesis", "synopsys", "pragma", "xilinx"), off)
        return Bag([preprocessor, lexer])

    def _compile(self, top: str, parameters: Mapping[str, str | int]) -> None:
        options = CompilationOptions()
        # A dot in a bare name would end a library's. slang does not copy the string, so we keep it.
        of_ports = port_parameters(self.definitions[top][0].syntax, parameters)
        self._top_in_library = f"work.{AROUND_TOP if of_ports else top}"
        if of_ports:
            parameters = {n: value for n, value in parameters.items() if n not in of_ports}
            parameters |= {
                f"{AROUND_TOP}.top.{n}": v for n, v in parameters.items() if "." not in n
            }
        options.topModules = {self._top_in_library}
        options.maxGenerateSteps = budget.scale() * hierarchy.MAX_ITERATIONS
        options.maxInstanceDepth = hierarchy.MAX_LEVELS
        options.paramOverrides = [f"{name}={value}" for name, value in parameters.items()]
        options.defaultTimeScale = TimeScale.fromString("1ns/1ps")
        options.flags = _LENIENT | CompilationFlags.AllowInvalidTop
        options.errorLimit = 0
        self._compilation = Compilation(Bag([options]))
        for tree in self.trees.values():
            self._compilation.addSyntaxTree(tree)
        if of_ports:
            text = around_top(self.definitions[top][0].syntax, of_ports)
            self._compilation.addSyntaxTree(SyntaxTree.fromText(text, self.manager))

    def outline(self, top: str, parameters: Mapping[str, str | int] | None = None) -> Any:
        """Return the top's instance unchecked: only what is then asked of it is elaborated."""
        self._compile(top, parameters or {})
        return self._compilation.getRoot().topInstances[0]

    def elaborate(self, top: str, parameters: Mapping[str, str | int]) -> Any:
        """Return the top's instance, and set `complaints` to the errors below it."""
        for _ in range(hierarchy.MAX_LEVELS if self.vhdl.names else 0):
            if not self._follow_generics(top, parameters):
                break
        for rounds_left in reversed(range(_REPAIR_ROUNDS)):
            with budget.step(budget.ELABORATING_SECONDS, self._size_bytes):
                self._compile(top, parameters)
                errors = self._errors()
            if not rounds_left or not self._repair(errors):
                break
            self._parse()
        self.missing = {str(each.args[0]) for each in errors if each.code == Diags.UnknownModule}
        errors = [each for each in errors if each.code not in _NO_COMPLAINT]
        self.complaints = [self._complaint(error) for error in errors[:_MOST_COMPLAINTS]]
        root = next(iter(self._compilation.getRoot().topInstances), None)
        return root.body.find("top") if root and root.name == AROUND_TOP else root

    def _follow_generics(self, top: str, parameters: Mapping[str, str | int]) -> bool:
        """Translate the VHDL that the design now uses, and return whether there was any more."""
        with budget.step(budget.ELABORATING_SECONDS, self._size_bytes):
            self._compile(top, parameters)
            self._errors()
        if not any(map(self.vhdl.follow, self._compilation.getRoot().topInstances)):
            return False
        self.texts |= self.vhdl.texts()
        self._parse()
        return True

    def _errors(self) -> list[Any]:
        """Elaborate everything, and return slang's errors. Raises DesignError at a limit."""
        used: set[str] = set()
        for top in self._compilation.getRoot().topInstances:
            used = hierarchy.check_extent(top, self._size_bytes, self.place)
        errors = [each for each in self._compilation.getAllDiagnostics() if each.isError()]
        for loop in (
            self._complaint(e) for e in errors if e.code == Diags.MaxGenerateStepsExceeded
        ):
            if loop.module in used:
                most = self._compilation.options.maxGenerateSteps
                raise budget.exceeded(f"{most:,} iterations of nested generate loops", loop.place)
        return errors

    def _repair(self, errors: Sequence[Any]) -> bool:
        """Cure what errors can be cured, and return whether there were any."""
        edits: dict[Path, set[dialect.Edit]] = defaultdict(set)
        for error in (each for each in errors if each.code in dialect.REPAIRABLE):
            location = self.manager.getFullyOriginalLoc(error.location)
            path = self.manager.getFullPath(location.buffer)
            if path in self.texts:
                root = self.trees[path].root if path in self.trees else None
                data = self.texts[path].encode()
                edits[path].update(dialect.repairs(error.code, location.offset, data, root))
        for path, changes in edits.items():
            data = self.texts[path].encode()
            for start, end, new in sorted(changes, reverse=True):
                data = data[:start] + new + data[end:]
            self.texts[path] = data.decode()
        return any(edits.values())

    def relative(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path).rstrip()

    def place(self, location: Any) -> str:
        location = self.manager.getFullyExpandedLoc(location)
        line = self.manager.getLineNumber(location)
        path = self.manager.getFullPath(location.buffer)
        if path in self.vhdl.library.texts:  # whose lines are those of its translation
            return self.relative(path)
        return f"{self.relative(path)}:{line}" if line else ""

    def _complaint(self, error: Any) -> Complaint:
        location = self.manager.getFullyExpandedLoc(error.location)
        spans = (
            (name, each.syntax.sourceRange) for name, d in self.definitions.items() for each in d
        )
        around = (
            name
            for name, span in spans
            if span.start.buffer == location.buffer
            and span.start.offset <= location.offset <= span.end.offset
        )
        return Complaint(self.place(location), self._engine.formatMessage(error), next(around, ""))

    def require_parsed(self, paths: Sequence[Path]) -> None:
        """Raise DesignError for the first syntax error in these files."""
        for path in paths:
            if "\0" in self.texts[path][:100]:
                raise DesignError(
                    code="not-utf-8",
                    place=self.relative(path),
                    cause="This file is UTF-16, or is not text.",
                    remedy="Save it as UTF-8.",
                )
            for error in self.trees[path].diagnostics:
                if error.isError() and error.code not in dialect.HARMLESS:
                    if marker := _CONFLICT.search(text := self.texts[path]):
                        line = 1 + text.count("\n", 0, marker.start())
                        raise DesignError(
                            code="syntax-error",
                            place=f"{self.relative(path)}:{line}",
                            cause="The file holds the markers of a merge conflict.",
                            remedy="Resolve the conflict.",
                        )
                    complaint = self._complaint(error)
                    if error.code == Diags.ExceededMaxIncludeDepth:
                        raise DesignError(
                            code="recursive-include",
                            place=complaint.place,
                            cause=f"Includes nest past the limit of {MAX_INCLUDE_DEPTH} levels.",
                            remedy="If the header includes itself, give it an `ifndef guard.",
                        )
                    missing = error.code == Diags.CouldNotOpenIncludeFile
                    raise DesignError(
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


def is_sealed(text: str) -> bool:
    return "protect" in text and bool(_PROTECTED.search(text))


def _has_errors(tree: Any) -> bool:
    return any(each.isError() and each.code not in dialect.HARMLESS for each in tree.diagnostics)
