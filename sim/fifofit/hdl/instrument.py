"""Rewrites a module's preprocessed text so that a slice keeps what matters of it."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pyslang import SourceManager
from pyslang.syntax import SyntaxKind, SyntaxTree

from fifofit.hdl import memories
from fifofit.hdl.marks import SLICING_MACRO, STOP
from fifofit.hdl.syntax import find_nodes

LOADERS = ("$readmemh", "$readmemb")
STOPPERS = ("$finish", "$stop", "$fatal", "$error")
_PLUSARGS = ("$test$plusargs", "$value$plusargs")
_CALLED = re.compile(rf"\$(?:{'|'.join(re.escape(name[1:]) for name in STOPPERS + _PLUSARGS)})")
_DISCARDED = (SyntaxKind.ExpressionStatement, SyntaxKind.VoidCastedCallStatement)
_PROPERTIES = (
    SyntaxKind.ConcurrentAssertionMember,
    SyntaxKind.PropertyDeclaration,
    SyntaxKind.SequenceDeclaration,
)
_ZERO = r"(?:\w*'[bdh]?)?0+"
_ZEROS = rf"\s*(?:{_ZERO}|\{{[^;{{}},]+\{{\s*{_ZERO}\s*\}}\s*\}})\s*"
_CLEARED = re.compile(rf"\]\s*<?={_ZEROS};")
_Insert = tuple[Any, str]  # a location, and the text to put there


def _stop(why: str) -> str:
    plain = re.sub(r"[^\w\s$.,:()=<>+-]", "", why, flags=re.ASCII)
    return f'$display("{STOP} {" ".join(plain.split())}");'


def instrumented(text: str, sites: Mapping[str, int], sized: Collection[str]) -> str:
    """`sites` are the module's loaded memories, and `sized` the arrays that a setting sizes."""
    may_fill = "initial" in text and _CLEARED.search(text)
    if not (sites or sized or may_fill or "property" in text or _CALLED.search(text)):
        return text
    tree = SyntaxTree.fromText(text, SourceManager())
    inserts = [*_statement_inserts(tree.root, sized), *_load_inserts(tree.root, sites)]
    inserts += [*_plusarg_inserts(tree.root), *_property_inserts(tree.root)]
    inserts += _zero_fill_inserts(tree.root) if may_fill else ()
    data = text.encode()
    for where, new in sorted(inserts, key=lambda insert: insert[0].offset)[::-1]:
        data = data[: where.offset] + new.encode() + data[where.offset :]
    return data.decode()


def _plusarg_inserts(root: Any) -> Iterator[_Insert]:
    """A chip has no command line. The free-running pipelines of Vitis HLS ask for one."""
    for call in find_nodes(root, SyntaxKind.InvocationExpression):
        if str(call.left).strip() in _PLUSARGS and call.parent.kind not in _DISCARDED:
            yield call.sourceRange.start, "0\n`ifdef FIFOFIT_NEVER\n"
            yield call.sourceRange.end, "\n`endif\n"


def _property_inserts(root: Any) -> Iterator[_Insert]:
    """Leave concurrent assertions out, as synthesis does. Verilator refuses many."""
    for kind in _PROPERTIES:
        for each in find_nodes(root, kind):
            is_arm = each.parent.kind in (SyntaxKind.IfGenerate, SyntaxKind.ElseClause)
            yield each.sourceRange.start, f"{'begin end' * is_arm}\n`ifdef FIFOFIT_NEVER\n"
            yield each.sourceRange.end, "\n`endif\n"


def _zero_fill_inserts(root: Any) -> Iterator[_Insert]:
    """Leave out the loops that only clear arrays at power-on, for which Yosys takes seconds.

    In a slice, they are zero anyway.
    """
    set_at_first = {
        each.name.valueText for each in find_nodes(root, SyntaxKind.Declarator) if each.initializer
    }
    for block in find_nodes(root, SyntaxKind.InitialBlock):
        body = block.statement
        while body.kind == SyntaxKind.SequentialBlockStatement and len(body.items) == 1:
            body = body.items[0]
        for loop in body.items if body.kind == SyntaxKind.SequentialBlockStatement else [body]:
            if not (array := _cleared_by(loop)) or array in set_at_first:
                continue
            if array not in str(block).partition(str(loop))[0]:
                yield loop.sourceRange.start, f"\n`ifdef {SLICING_MACRO}\n;\n`else\n"
                yield loop.sourceRange.end, "\n`endif\n"


def _cleared_by(loop: Any) -> str | None:
    """Return the array whose elements some nested loops set to zero, if they do no more."""
    inner = loop
    while inner.kind == SyntaxKind.ForLoopStatement or (
        inner.kind == SyntaxKind.SequentialBlockStatement and len(inner.items) == 1
    ):
        inner = inner.statement if inner.kind == SyntaxKind.ForLoopStatement else inner.items[0]
    if loop.kind != SyntaxKind.ForLoopStatement or inner.kind != SyntaxKind.ExpressionStatement:
        return None
    if not _CLEARED.search(str(inner)) or not re.fullmatch(
        _ZEROS, str(getattr(inner.expr, "right", ""))
    ):
        return None
    left = inner.expr.left
    return str(left.identifier.valueText) if left.kind == SyntaxKind.IdentifierSelectName else None


def _statement_inserts(root: Any, sized: Collection[str]) -> Iterator[_Insert]:
    """Make a slice stop where the RTL would, and where it writes past the end of a sized array.

    The latter is how a FIFO that needs a power of two loses words, with its handshakes intact.
    """
    last_indices: dict[str, str] = {}
    for statement in find_nodes(root, SyntaxKind.ExpressionStatement):
        start, end = statement.expr.sourceRange.start, statement.sourceRange.end
        left = getattr(statement.expr, "left", statement.expr)
        if str(left).strip() in STOPPERS:
            said = re.search(r'"((?:[^"\\]|\\.)*)"', str(statement.expr))
            text = re.sub(r"%\d*\w", "...", f": {said[1]}") if said else ""
            why = f"calls {str(left).strip()}{text}"
            yield start, f"\n`ifdef {SLICING_MACRO}\n{_stop(why)}\n`else\n"
            yield end, "\n`endif\n"
        elif left.kind == SyntaxKind.IdentifierSelectName and left.identifier.valueText in sized:
            array, select = left.identifier.rawText, left.selectors[0].selector
            if select.kind == SyntaxKind.BitSelect:
                last = last_indices.get(array) or _last_index(root, left.identifier)
                last_indices[array] = last
                can_pass = f"$bits({select}) >= $clog2({last} + 2)"
                stop = _stop(f"writes past the end of {array}")
                guard = f"if ({can_pass} && ({select}) > {last}) {stop}"
                yield start, f"begin\n`ifdef {SLICING_MACRO}\n{guard}\n`endif\n"
                yield end, " end "


def _last_index(root: Any, array: Any) -> str:
    """Take it from the declaration, as Yosys makes no memory of an array that is named whole."""
    declared = (
        d for d in find_nodes(root, SyntaxKind.Declarator) if d.name.valueText == array.valueText
    )
    dimensions = [
        each.dimensions[0].specifier.selector for each in declared if len(each.dimensions)
    ]
    if len(dimensions) != 1:
        return f"$high({array.rawText} )"
    if (span := dimensions[0]).kind == SyntaxKind.BitSelect:
        return f"(({span}) - 1)"
    return f"(({span.left}) > ({span.right}) ? ({span.left}) : ({span.right}))"


def _load_inserts(root: Any, sites: Mapping[str, int]) -> Iterator[_Insert]:
    """Mark the loaded memories, and give the `$readmem` calls their guards."""
    for declaration in find_nodes(root, SyntaxKind.DataDeclaration) if sites else ():
        for declarator in find_nodes(declaration, SyntaxKind.Declarator):
            if site := sites.get(declarator.name.valueText):
                yield declaration.sourceRange.start, f"(* {memories.MARK}{site} *) "
    for call in find_nodes(root, SyntaxKind.InvocationExpression) if sites else ():
        if str(call.left).strip() not in LOADERS:
            continue
        name, _, target, *_ = call.arguments.parameters
        named = (sites[word] for word in re.findall(r"[\w$]+", str(target)) if word in sites)
        if site := next(named, None):
            yield call.sourceRange.start, f"\n`ifndef {memories.skip_macro(site)}\n"
            yield name.sourceRange.start, f'{{"{memories.PREFIX}", '
            yield name.sourceRange.end, "}"
            yield call.sourceRange.end, "\n`endif\n"
