"""Takes out of preprocessed text the assignments that cannot reach the top's ports.

Yosys would find the same, bit by bit, but only after lowering them, which takes most of its time.
This goes by names alone, and errs one way. A name is *live* in a module if any text that stays
mentions it, and text stays unless it is plainly an assignment to names that are not live.
Declarations and instances all stay.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pyslang import SourceManager
from pyslang.ast import VisitAction
from pyslang.syntax import SyntaxKind, SyntaxTree

Span = tuple[int, int]
_WORD = re.compile(r"[A-Za-z_][\w$]*")
_INDEX = re.compile(r"\[[^\[\]]*\]")
_MEMBER = re.compile(r"\.\s*\\?([A-Za-z_][\w$]*+)(?!\s*\()")
_NAMELESS = re.compile(r"\\[^A-Za-z_\s]")  # an escaped name with no word at its start
_CALL = re.compile(r"(?<![\w$])([\w$]++)\s*\(")
_HARMLESS_CALLS = {"if", "case", "casex", "casez", "$signed", "$unsigned", "$bits", "$clog2"}
_EFFECT = re.compile(r"=(?<![=!<>]=)(?!=)|<<=|>>=|\+\+|--|->|`")
_STATEMENT_EFFECTS = {"disable", "release", "deassign"}
_ASSIGNMENTS = {kind for kind in SyntaxKind if kind.name.endswith("AssignmentExpression")}
_CONNECTIONS = (
    SyntaxKind.NamedPortConnection,
    SyntaxKind.OrderedPortConnection,
    SyntaxKind.WildcardPortConnection,
)
_PROCESSES = (
    SyntaxKind.AlwaysBlock,
    SyntaxKind.AlwaysCombBlock,
    SyntaxKind.AlwaysFFBlock,
    SyntaxKind.AlwaysLatchBlock,
    SyntaxKind.InitialBlock,
)


@dataclass(eq=False, slots=True)
class _Piece:
    """Text that stays once a name that it sets is live, and then makes its own names live."""

    text: str
    span: Span | None = None  # what goes if it does not stay
    filler: str = ""  # and what takes its place
    inside: "_Piece | None" = None  # the process round it
    stays: bool = False


@dataclass
class _Module:
    ports: list[str] = field(default_factory=list)  # and the other words of its list of ports
    inputs: set[str] = field(default_factory=set)
    mentions: list[str] = field(default_factory=list)  # the text that stays in any case
    setters: dict[str, list[_Piece]] = field(default_factory=lambda: defaultdict(list))
    pieces: list[_Piece] = field(default_factory=list)
    connections: list[tuple[str, str | None, str]] = field(default_factory=list)  # see _instance


def pruned(source: bytes, top: str) -> bytes:
    """Return the source with less in it, or as it is where names alone cannot tell."""
    text = source.decode("latin-1")  # so that offsets are those of the parser
    tree: Any = SyntaxTree.fromText(source.decode(), SourceManager())
    members = [] if tree.root.kind != SyntaxKind.CompilationUnit else list(tree.root.members)
    own = [each for each in members if each.kind == SyntaxKind.ModuleDeclaration]
    if (
        any(each.isError() for each in tree.diagnostics)
        or _NAMELESS.search(text)
        or ("bind" in text and re.search(r"\bbind\b", text))
    ):
        return source
    modules = {each.header.name.valueText: _Reader(text, each).module for each in own}
    if top not in modules or len(modules) < len(own) or any(map(_holds_module, own)):
        return source
    outside = _without(text, (0, len(text)), map(_span, own))  # such as a package's variables
    _follow(modules, top, {*_WORD.findall(outside), *_members(text)})
    cuts = sorted(
        (piece.span, piece.filler)
        for module in modules.values()
        for piece in module.pieces
        if piece.span and not piece.stays and (piece.inside is None or piece.inside.stays)
    )
    parts, position = [], 0
    for (start, end), filler in cuts:
        parts += [text[position:start], filler]
        position = end
    return "".join([*parts, text[position:]]).encode("latin-1")


def _holds_module(module: Any) -> bool:
    return any(each.kind == SyntaxKind.ModuleDeclaration for each in module.members)


def _members(text: str) -> Iterator[str]:
    """Yield the names after a dot, which any module may own. `.clk` as a connection is none."""
    for found in _MEMBER.finditer(text):
        if not text[max(found.start() - 80, 0) : found.start()].rstrip().endswith((",", "(")):
            yield found[1]


def _follow(modules: dict[str, _Module], top: str, everywhere: set[str]) -> None:
    """Mark the pieces that stay."""
    todo = [(top, port) for port in modules[top].ports]
    links: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for name, module in modules.items():
        todo += [(name, word) for word in {*everywhere, *_WORD.findall(" ".join(module.mentions))}]
        for inner, port, text in module.connections:
            words = [(name, word) for word in _WORD.findall(text)]
            if inner not in modules:
                todo += words
            elif port is None:
                todo += words + [(m, word) for word in modules[inner].ports for m in (name, inner)]
            else:
                links[inner, port] += words
                for target in () if port in modules[inner].inputs else _targets(text):
                    links[name, target].append((inner, port))
    live = set[tuple[str, str]]()
    while todo:
        if (each := todo.pop()) in live:
            continue
        live.add(each)
        todo += links.get(each, ())
        name, word = each
        for setter in modules[name].setters.get(word, ()):
            for piece in (setter, setter.inside):
                if piece and not piece.stays:
                    piece.stays = True
                    todo += [(name, word) for word in set(_WORD.findall(piece.text))]


class _Reader:
    def __init__(self, text: str, syntax: Any) -> None:
        self._text, self.module = text, _Module()
        self._read: list[Span] = []  # all other text stays
        if (ports := syntax.header.ports) is not None:
            self._ports(ports)
        handlers = dict.fromkeys(_PROCESSES, self._process) | {
            SyntaxKind.ContinuousAssign: self._continuous,
            SyntaxKind.NetDeclaration: self._declaration,
            SyntaxKind.DataDeclaration: self._declaration,
            SyntaxKind.PortDeclaration: self._port_declaration,
            SyntaxKind.HierarchyInstantiation: self._instances,
            SyntaxKind.FunctionDeclaration: lambda _: None,
            SyntaxKind.TaskDeclaration: lambda _: None,
        }

        def handle(member: Any) -> VisitAction:
            handlers[member.kind](member)
            return VisitAction.Skip

        syntax.visit(lookup_table=dict.fromkeys(handlers, handle))
        self.module.mentions.append(_without(text, _span(syntax), self._read))

    def _text_of(self, syntax: Any) -> str:
        start, end = _span(syntax)
        return self._text[start:end]

    def _ports(self, ports: Any) -> None:
        text = self._text_of(ports)
        self.module.ports = _WORD.findall(text)
        if not any(sign in text for sign in ".{="):  # else a port may have another name inside
            self._read.append(_span(ports))
        for port in getattr(ports, "ports", ()):
            is_plain = port.kind == SyntaxKind.ImplicitAnsiPort
            if is_plain and self._text_of(port).split(None, 1)[0] == "input":
                self.module.inputs.add(port.declarator.name.valueText)

    def _port_declaration(self, syntax: Any) -> None:
        start, end = _span(syntax.header)[0], _span(syntax)[1]  # after any attributes
        if "=" not in (text := self._text[start:end]):
            self._read.append((start, end))
        if text.split(None, 1)[0] == "input":
            self.module.inputs.update(_targets(text))

    def _declaration(self, syntax: Any) -> None:
        start, end = span = _span(syntax)
        self._read.append(span)
        if "=" not in self._text[start:end]:
            return
        is_net = syntax.kind == SyntaxKind.NetDeclaration
        for each in (each for each in syntax.declarators if each.kind == SyntaxKind.Declarator):
            if (given := each.initializer) is not None:
                piece = _Piece(self._text_of(given.expr), _span(given) if is_net else None)
                self._add(piece, each.name.rawText, is_plain=_is_plain(piece.text))

    def _continuous(self, syntax: Any) -> None:
        each = [self._sides(one) for one in syntax.assignments if one.kind in _ASSIGNMENTS]
        self._read.append(span := _span(syntax))
        is_plain = all(_is_plain(f"{left};{right}") for left, right in each)
        # It may be all that a branch of a `generate` holds.
        piece = _Piece(self._text[span[0] : span[1]], span, ";")
        self._add(piece, ";".join(left for left, _ in each), is_plain=is_plain)

    def _process(self, syntax: Any) -> None:
        self._read.append(span := _span(syntax))
        process, assigned = _Piece("", span, ";"), []

        def on_statement(statement: Any) -> VisitAction:
            if (expression := statement.expr).kind in _ASSIGNMENTS:
                left, right = self._sides(expression)
                if _is_plain(text := f"{left};{right}"):
                    assigned.append(own := _span(expression))
                    self._add(_Piece(text, own, inside=process), left, is_plain=True)
                    return VisitAction.Skip
            process.stays = True
            return VisitAction.Skip

        syntax.visit(lookup_table={SyntaxKind.ExpressionStatement: on_statement})
        process.text = _without(self._text, span, assigned)
        has_effect = any(word in process.text for word in _STATEMENT_EFFECTS)
        self._add(
            process, "", is_plain=not (process.stays or has_effect) and _is_plain(process.text)
        )

    def _instances(self, syntax: Any) -> None:
        """Note each connection with its module and port. No port stands for all of them."""
        inner = syntax.type.valueText
        for instance in (i for i in syntax.instances if i.kind == SyntaxKind.HierarchicalInstance):
            for each in instance.connections:
                if each.kind == SyntaxKind.NamedPortConnection:
                    port = each.name.valueText
                    text = port if not each.openParen else self._text_of(each).partition("(")[2]
                    if _WORD.fullmatch(port) and _is_plain(text):
                        self._read.append(_span(each))
                        self.module.connections.append((inner, port, text))
                        continue
                if each.kind in _CONNECTIONS:
                    self.module.connections.append((inner, None, ""))

    def _sides(self, assignment: Any) -> tuple[str, str]:
        (start, end), operator = _span(assignment), assignment.operatorToken
        middle = operator.location.offset
        return self._text[start:middle], self._text[middle + len(operator.rawText) : end]

    def _add(self, piece: _Piece, left: str, *, is_plain: bool) -> None:
        self.module.pieces.append(piece)
        if not is_plain:
            piece.stays = True
            self.module.mentions.append(piece.text)
        for target in _targets(left):
            self.module.setters[target].append(piece)


def _is_plain(text: str) -> bool:
    """Whether an expression can only give a value: it calls nothing, and sets nothing."""
    return not _EFFECT.search(text) and _HARMLESS_CALLS.issuperset(_CALL.findall(text))


def _targets(left: str) -> list[str]:
    while "[" in left and (shorter := _INDEX.sub(" ", left)) != left:
        left = shorter
    return _WORD.findall(left)


def _span(syntax: Any) -> Span:
    whole = syntax.sourceRange
    return whole.start.offset, whole.end.offset


def _without(text: str, span: Span, inner: Iterable[Span]) -> str:
    """Return a span's text but for some spans in it, which are in order."""
    ends = [span[0], *(offset for each in inner for offset in each), span[1]]
    return " ".join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
