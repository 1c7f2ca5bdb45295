"""Elaborates one top again and again, with other values for its settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pyslang import SourceManager
from pyslang.syntax import SyntaxTree

from fifofit.errors import DesignError
from fifofit.graph.pieces import Pieces
from fifofit.graph.settings import find_setting, reach_of
from fifofit.hdl.missing import why_missing
from fifofit.hdl.parameters import whole_number
from fifofit.hdl.ports import interfaces_at
from fifofit.hdl.sources import Sources
from fifofit.hdl.tops import choose_top
from fifofit.hdl.trees import Complaint
from fifofit.model.design import Storage
from fifofit.model.parser_options import ParserOptions


def _parses(value: str | int) -> bool:
    """slang passes over a value that does not, and so keeps the default."""
    tree: Any = SyntaxTree.fromText(f"localparam given = ({value});", SourceManager())
    return not any(each.isError() for each in tree.diagnostics)


class Elaborator:
    """What it returned last lives until it is asked again. Raises DesignError."""

    def __init__(self, sources: Sources, options: ParserOptions, pieces_folder: Path) -> None:
        self.sources, self.options = sources, options
        self.top = choose_top(sources, options.top)
        sources.require_parsed([sources.definitions[self.top][0].path])
        self.pieces = Pieces(sources, pieces_folder)
        self._values: Mapping[str, int] | None = {}
        self._instance = sources.elaborate(self.top, options.parameters)
        self._path = self._instance.hierarchicalPath
        self._complaints = {each.place for each in (*sources.complaints, *sources.reversals)}
        self._missing = sources.missing  # as the design stands
        self._unaddressable: dict[tuple[str, ...], set[str]] = {}
        known = [p.name for p in self._instance.body.parameters if not p.isLocalParam]
        known += [
            f"{port.name}.{each.name}"
            for port in self._instance.body.portList
            for interface in list(interfaces_at(port).values())[:1]
            for each in interface.body.parameters
            if not each.isLocalParam
        ]
        for name in options.parameters.keys() - known:
            raise DesignError(
                code="bad-option",
                place=f"parameters.{name}",
                cause=f"{self.top} has no such parameter.",
                remedy=f"Its parameters are: {', '.join(known) or 'none'}.",
            )
        for each in (p for p in self._instance.body.parameters if p.name in options.parameters):
            if hasattr(each, "value") and not (
                each.value and _parses(options.parameters[each.name])
            ):
                raise DesignError(
                    code="bad-option",
                    place=f"parameters.{each.name}",
                    cause=f"{options.parameters[each.name]} is no value that it can have.",
                    remedy="Give a number, true or false, or text with double quotes round it, "
                    f"as in -G '{each.name}=\"text\"'.",
                )

    def elaborate(self, values: Mapping[str, int]) -> Any:
        """Return the top's instance."""
        if values != self._values:
            paths = {f"{self._path}.{p}" if "." in p else p: n for p, n in values.items()}
            self._values = None  # in case this fails
            self.pieces.flattened, self.pieces.surveyed = [], {}
            self._instance = self.sources.elaborate(self.top, self.options.parameters | paths)
            self._values = dict(values)
        return self._instance

    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage:
        """Return what the settings at `paths` build. One with no value keeps the design's own."""
        # An array that is too large for its index as the design stands is no sign of a bad value.
        if (key := tuple(paths)) not in self._unaddressable:
            top = self.elaborate({})
            settings = [find_setting(top, path) for path in paths]
            self._unaddressable[key] = reach_of(top, settings).unaddressable
        try:
            top = self.elaborate(values)
            settings = [find_setting(top, path) for path in paths]
        except DesignError as error:
            return Storage(values={}, refusal=error.cause)
        found = {p: whole_number(each.value) or 0 for p, each in zip(paths, settings, strict=True)}
        reach = reach_of(top, settings)
        surveys = [self.pieces.survey(each, as_glue=True) for each in reach.instances.values()]
        complaints = (*self.sources.complaints, *self.sources.reversals)
        refusals = [
            *(
                f"{p} cannot hold {values[p]}."
                for p in paths
                if values.get(p, found[p]) != found[p]
            ),
            *(str(each.fault.cause) for each in surveys if each.fault),
            *map(_text, (c for c in complaints if c.place not in self._complaints)),
            *(
                why_missing(module)
                for each in surveys
                for module in sorted({*each.missing, *(each.black_boxes.keys() - self._missing)})
            ),
            *(
                f"The index of {path} is too narrow to reach all its rows."
                for path in sorted(reach.unaddressable - self._unaddressable[key])
            ),
        ]
        refusal = refusals[0] if refusals and values else ""
        return Storage(
            values=found, refusal=refusal, arrays=reach.arrays, registers=reach.registers
        )


def _text(complaint: Complaint) -> str:
    return f"{complaint.place}: {complaint.message}."
