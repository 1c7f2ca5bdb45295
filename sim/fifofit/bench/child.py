"""The child process of `sources`: it parses the design and the bench, which are untrusted."""

import contextlib
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyslang import SourceManager
from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind, SyntaxTree

from fifofit.bench.kinds import bad_bench
from fifofit.bench.mirror import write_mirror
from fifofit.bench.outcome import PACKET_WATCH
from fifofit.bench.sources import Outline, Text
from fifofit.cosim.signoff.watches import with_watches
from fifofit.errors import DesignError
from fifofit.graph.elaboration import Elaborator
from fifofit.graph.settings import find_setting, own_arrays, path_of
from fifofit.graph.stores import clocks_and_resets, find_stores, specimen
from fifofit.graph.streams import find_streams
from fifofit.graph.structs import members_of
from fifofit.graph.value_edits import instances_below
from fifofit.hdl import spellings
from fifofit.hdl.conventions import Conventions
from fifofit.hdl.identifiers import is_clock_name, written
from fifofit.hdl.parameters import overridden_parameters
from fifofit.hdl.ports import members, ports_of
from fifofit.hdl.rewiring import Rewiring
from fifofit.hdl.source_set import SourceSet, read_text
from fifofit.hdl.sources import Sources
from fifofit.hdl.tops import choose_top
from fifofit.model.design import Drive, Node, PinBit, Storage, Stream
from fifofit.model.options import Options, for_parser
from fifofit.readers.answering import converse
from fifofit.readers.macro_settings import whole_macros, with_value
from fifofit.readers.parse import parsed, plain_sources
from fifofit.readers.patching import patched_values


def _value_syntax(parameter: Any) -> Any:
    value = parameter.initializer
    while value is not None and value.syntax is None:  # a conversion that is implied
        value = getattr(value, "operand", None)
    return None if value is None else value.syntax


class _Parser:
    def __init__(self, root: Path, given: Options, folder: Path) -> None:
        self._root, self._folder, self._options = root, folder, for_parser(given)
        bench = Path(os.path.normpath(root / str(given.bench)))
        self._bench = None if bench.suffix == ".py" else bench
        found, sources = self._parse({})
        self._defined = tuple(found.defines)
        self._bench_top = ""
        if self._bench:
            self._bench_top = self._only_root(sources, self._bench)
            design = self._design_in_bench(sources)
            parameters = self._options.parameters | overridden_parameters(design)
            self._options = replace(
                self._options, top=design.definition.name, parameters=parameters
            )
        # A wrapper that sizing looks through is still what the bench drives.
        self._top = self._options.top or choose_top(sources, None)
        self._elaborator = Elaborator(sources, self._options, folder)
        self._options = replace(self._options, top=self._elaborator.top)
        own = [each.name for each in self._elaborator.elaborate({}).body.parameters]
        self._macros = whole_macros(sources, own)

    def _parse(self, macros: Mapping[str, int]) -> tuple[SourceSet, Sources]:
        found = plain_sources(self._root, self._options, self._folder)
        if self._bench and self._bench not in found.files:
            found.files.append(self._bench)
        found.include_dirs += [self._bench.parent] if self._bench else []
        found.defines |= {name: str(n) for name, n in macros.items() if name in found.defines}
        defines = {name: macros.get(name, n) for name, n in self._options.defines.items()}
        return found, parsed(found, replace(self._options, defines=defines))

    def _only_root(self, sources: Sources, bench: Path) -> str:
        if bench in sources.trees:
            sources.require_parsed([bench])
        own = {n: d[0] for n, d in sources.definitions.items() if d[0].path == bench}
        used = {child for each in own.values() for child in each.children}
        roots = [name for name, each in own.items() if each.children and name not in used]
        if len(roots) != 1:
            cause = f"Each of {', '.join(roots)} could be the bench."
            raise bad_bench(
                bench.name,
                cause if roots else "It holds no module that instantiates the design.",
                "Give a file with one such module, outside any `translate_off`.",
            )
        return roots[0]

    def _design_in_bench(self, sources: Sources) -> Any:
        """Return the instance of the top, or else the largest of a module from another file."""
        _, *inside = instances_below(sources.elaborate(self._bench_top, {}))
        wanted = self._options.top
        found = [
            each
            for each in inside
            if (name := each.definition.name) == wanted
            or (not wanted and sources.definitions[name][0].path != self._bench)
        ]
        if not found:
            cause = f"It has no instance of {wanted or 'a module that the sources define'}."
            raise bad_bench(self._bench_top, cause, "Check `top` and `sources`.")
        return max(found, key=lambda each: len(list(instances_below(each))))

    def outline(self) -> Outline:
        sources, top = self._elaborator.sources, self._elaborator.elaborate({})
        stores = tuple(find_stores(sources, top, (), lambda _: False))
        settings = {c.setting for store in stores for c in store.own_candidates}
        made = {name: self._macro_of(find_setting(top, name)) for name in settings}
        kinds = {each.definition.name: each for each in instances_below(top)}
        ports = (port for each in kinds.values() for port in ports_of(each))
        pins = (each.pin.name for port in ports for each in (port, *members_of(port)))
        return Outline(
            top=self._elaborator.top,
            bench_top=self._bench_top or self._top,
            stores=stores,
            macros=tuple(self._macros),
            macro_of={name: macro for name, macro in made.items() if macro in self._macros},
            given=(*self._options.parameters, *self._defined),
            has_packets=any(map(spellings.PACKET_BOUNDARY.search, pins)),
        )

    def parameters(self) -> list[str]:
        return [
            p.name for p in self._elaborator.elaborate({}).body.parameters if not p.isLocalParam
        ]

    def _macro_of(self, parameter: Any) -> str:
        manager = self._elaborator.sources.manager
        syntax = _value_syntax(parameter)
        if syntax is None or not manager.isMacroLoc(syntax.sourceRange.start):
            return ""
        is_whole = syntax.kind == SyntaxKind.IntegerLiteralExpression
        return str(manager.getMacroName(syntax.sourceRange.start)) if is_whole else ""

    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage:
        if (name := paths[0]) not in self._macros:
            return self._elaborator.storage(paths, values)
        found, sources = self._parse(values)
        path, value = self._macros[name]
        value = values.get(name, value)
        sources.change({path: with_value(read_text(path), name, value)})
        top = Elaborator(sources, self._options, self._folder).elaborate({})
        self._elaborator.elaborate({})
        known = {each.place for each in self._elaborator.sources.complaints}
        new = (f"{c.place}: {c.message}." for c in sources.complaints if c.place not in known)
        arrays = (
            each for instance in instances_below(top) for each in own_arrays(instance).items()
        )
        given = found.defines.get(name, "")
        return Storage(
            values={name: int(given) if given.isdecimal() else value},
            refusal=next(new, ""),
            arrays={path_of(symbol, top): array for symbol, array in arrays},
        )

    def specimen(self, path: str, values: Mapping[str, int], all_outputs: bool) -> Node:
        return specimen(self._elaborator, path, values, all_outputs)

    def text(self, values: Mapping[str, int]) -> Text:
        found, sources = self._parse(values)
        patched_values(sources, self._options, values, self._folder)
        given = {name: str(values.get(name, n)) for name, n in self._options.parameters.items()}
        if self._bench and (changed := given.keys() & values.keys()):
            self._override_in_bench(sources, {name: given[name] for name in changed})
        first = [sources.definitions[self._bench_top or self._top][0].path]
        folder = self._folder / "mirror"
        files, folders = write_mirror(sources, first, found.include_dirs, folder)
        return Text(
            folder=str(folder),
            files=tuple(files),
            include_dirs=tuple(folders),
            defines=found.defines,
            parameters={} if self._bench else given,
        )

    def _override_in_bench(self, sources: Sources, values: Mapping[str, str]) -> None:
        """A value that the bench gives would hide the patched default."""
        rewiring = Rewiring(sources)
        for each in self._design_in_bench(sources).body.parameters:
            if each.name in values and each.isOverridden:
                rewiring.replace(self._bench_top, _value_syntax(each), values[each.name])
        rewiring.apply()

    @functools.cached_property
    def _clocks(self) -> list[str]:
        """The top's clock inputs or, where it makes its own, the nets that are named as one."""
        top = self._elaborator.elaborate({})
        pins = [name for name, drive in clocks_and_resets(top).items() if drive == Drive.CLOCK]
        nets = (m for m in members(top.body) if m.kind in (SymbolKind.Net, SymbolKind.Variable))
        named = [m.name for m in nets if is_clock_name(m.name) and path_of(m, top) == m.name]
        if found := [self._options.clock] if self._options.clock else pins or named:
            return found
        raise DesignError(
            code="no-clock",
            place=top.name,
            cause="No input looks like a clock.",
            remedy="Name it with --clock.",
        )

    @functools.cached_property
    def _packet_watches(self) -> str:
        """Count the words of each packet that enters the top, but for its last."""
        top, streams = self._elaborator.elaborate({}), list[Stream]()
        with contextlib.suppress(DesignError):  # the top needs no streams
            streams = find_streams(top.name, ports_of(top), {}, Conventions())

        def level(*bits: PinBit) -> str:
            names = (each.pin if "." in each.pin else written(each.pin) for each in bits)
            return " & ".join(f"1'({n} >> {b.bit})" for n, b in zip(names, bits, strict=True))

        return "".join(
            f" fifofit_pins {PACKET_WATCH}{number} (1'({written(self._clocks[0])}), "
            f"{level(s.valid, s.ready, s.payload[s.kinds.index('last')])}, "
            f"{level(s.valid, s.ready)}, 1'b0, 1'b0);"
            for number, s in enumerate(streams)
            if s.is_input and s.has_ready and "last" in s.kinds
        )

    def watched(self, text: str, added: Mapping[str, str]) -> str:
        inside = instances_below(self._elaborator.elaborate({}))
        own = {each.definition.name for each in inside}
        clocks = "".join(
            f" fifofit_clock fifofit_clock{number} (1'({written(name)}));"
            for number, name in enumerate(self._clocks)
        )
        data = text.encode()
        tree: Any = SyntaxTree.fromText(f"{text}\n;", SourceManager())  # never just one module
        for module in reversed(list(tree.root.members)):
            if module.kind == SyntaxKind.ModuleDeclaration:
                name, start = module.header.name.valueText, module.sourceRange.start.offset
                end = module.endmodule.location.offset
                more = added.get(name, "")
                more += clocks + self._packet_watches if name == self._elaborator.top else ""
                whole = f"{data[start:end].decode()}{more} endmodule"
                whole = with_watches(whole) if name in own else whole
                data = data[:start] + whole.removesuffix("endmodule").encode() + data[end:]
        return data.decode()


def _serve(root: Path, options: Options, folder: Path) -> Callable[[Any], object]:
    parser = _Parser(root, options, folder)
    return lambda request: getattr(parser, request[0])(**request[1])


if __name__ == "__main__":
    converse(_serve, Options.model_validate)
