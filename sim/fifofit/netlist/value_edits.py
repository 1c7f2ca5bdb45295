"""Works out the edits that give settings other values, where a person would make them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind

from fifofit.errors import DesignError
from fifofit.netlist.parameters import whole_number
from fifofit.netlist.ports import members
from fifofit.netlist.settings import children, find_setting, outermost, owner_of, path_of
from fifofit.netlist.sites import Editor, Site, Slot
from fifofit.netlist.sources import Sources
from fifofit.netlist.vhdl.generic_maps import GenericMap, generic_maps
from fifofit.netlist.vhdl.library import Entity

Edit = tuple[int, int, str]


def instances_below(instance: Any) -> Iterator[Any]:
    yield instance
    for child in children(instance):
        yield from instances_below(child)


def parameter_values(top: Any) -> dict[str, str]:
    """Return the value of each parameter in the hierarchy, by path."""
    return {
        path_of(each, top): str(whole_number(each.value))
        for instance in instances_below(top)
        for each in instance.body.parameters
        if each.kind == SymbolKind.Parameter
    }


def value_edits(
    sources: Sources, top: Any, values: Mapping[str, int], *, defparams: bool = True
) -> dict[Path, list[Edit]]:
    """A value that cannot be written in place without changing another becomes a `defparam`."""
    editing, leftover = _Editing(sources, top), []
    settings = {path: find_setting(top, path) for path in values}
    changed = {
        path: each for path, each in settings.items() if whole_number(each.value) != values[path]
    }
    wanted = {outermost(each, or_local=True): values[path] for path, each in changed.items()}
    for path, parameter in changed.items():
        try:
            is_written = editing.write(outermost(parameter, or_local=True), wanted)
        except DesignError:  # the place is in a macro or a header
            if sources.vhdl.entity(top.definition.name):
                raise
            is_written = False
        leftover += [] if is_written else [f"defparam {path} = {values[path]};"]
    if leftover and defparams:
        editor = editing.editor(top)
        at = editor.offset(top.definition.syntax.endmodule.location)
        newline = "\r\n" if "\r\n" in editor.text else "\n"
        editor.edits.append((at, at, "".join(f"  {line}{newline}" for line in leftover)))
    edits = {path: each.edits for path, each in editing.editors.items()} | editing.vhdl_edits
    return {path: sorted(set(each)) for path, each in edits.items() if each}


def _default_edit(entity: Entity, name: str, text: str) -> Edit:
    generic = next(each for each in entity.generics if each.name.lower() == name.lower())
    if generic.shares_default:
        raise _by_hand(name, "This generic is declared together with another.")
    return *generic.default_span, text if generic.default else f" := {text}"


def _by_hand(place: str, cause: str) -> DesignError:
    return DesignError(code="cannot-export", place=place, cause=cause, remedy="Change it by hand.")


class _Editing:
    def __init__(self, sources: Sources, top: Any) -> None:
        self._sources, self._top = sources, top
        self._instances = list(instances_below(top))
        self.vhdl_edits: dict[Path, list[Edit]] = defaultdict(list)
        self.editors: dict[Path, Editor] = {}

    def editor(self, instance: Any) -> Editor:
        """Return the editor of the file that defines an instance's module."""
        module = instance.definition.name
        path = self._sources.definitions[module][0].path
        if path in self._sources.vhdl.library.texts:
            raise _by_hand(path.name, "In VHDL, only generics are patched.")
        return self.editors.setdefault(path, Editor(self._sources, module))

    def write(self, parameter: Any, wanted: Mapping[Any, int]) -> bool:
        owner, text = owner_of(parameter), str(wanted[parameter])

        def value_in(instance: Any) -> str:
            own = instance.body.find(parameter.name)
            return str(wanted.get(own, whole_number(own.value)))

        for instance in self._instances:
            for each in members(instance.body):
                if each.kind == SymbolKind.DefParam and each.target == parameter:
                    alike = [i for i in self._instances if i.definition == instance.definition]
                    return len(alike) == 1 and self._replace(instance, each.syntax.setter, text)
        if owner == self._top and (entity := self._sources.vhdl.entity(owner.definition.name)):
            self.vhdl_edits[entity.path].append(_default_edit(entity, parameter.name, text))
            return True
        if owner == self._top or parameter.isLocalParam:
            alike = [each for each in self._instances if each.definition == owner.definition]
            is_shared = any(value_in(each) != text for each in alike)
            return not is_shared and self._replace(owner, parameter.syntax.initializer, text)

        parent = owner_of(owner)
        alike = [each for each in self._instances if each.location == owner.location]
        values = {path_of(each, parent): value_in(each) for each in alike}
        is_shared = any(value_in(each) != text for each in alike)
        if entity := self._sources.vhdl.entity(parent.definition.name):
            return self._write_in_map(entity, parameter, text, value_in)
        statement = owner.syntax.parent
        if (is_shared and any(owner_of(each) != parent for each in alike)) or len(
            list(statement.instances)
        ) > 1:
            return False
        local = {path_of(each, parent): each for each in alike if owner_of(each) == parent}
        site = Site(editor := self.editor(parent), local)
        slot = site.parameter(parameter.name)
        given = list(statement.parameters.parameters) if statement.parameters else []
        if not slot.value and given and given[0].kind == SyntaxKind.OrderedParamAssignment:
            return False
        editor.put(slot, site.choice(values, "") if is_shared else text)
        return True

    def _write_in_map(
        self, parent: Entity, parameter: Any, text: str, value_in: Callable[[Any], str]
    ) -> bool:
        maps, owner = list(generic_maps(self._sources.vhdl.library, parent)), owner_of(parameter)

        def map_of(instance: Any) -> GenericMap | None:
            is_inside = (
                instance != self._top
                and owner_of(instance).definition == owner_of(owner).definition
            )
            return next((each for each in maps if is_inside and each.makes(instance.name)), None)

        own = map_of(owner)
        alike = (
            i for i in self._instances if i.definition == owner.definition and map_of(i) is own
        )
        if own is None or any(value_in(each) != text for each in alike):
            cause = "Its generic map is shared with an instance that needs another value."
            raise _by_hand(path_of(parameter, self._top), cause)
        self.vhdl_edits[own.path].append(own.edit(parameter.name, text))
        return True

    def _replace(self, instance: Any, initializer: Any, text: str) -> bool:
        """Write a value in place of what follows an equals sign."""
        if initializer is None:
            return False
        editor, span = self.editor(instance), initializer.expr.sourceRange
        expanded = self._sources.manager.getFullyExpandedLoc
        if expanded(span.start) != span.start or expanded(span.end) != span.end:
            return False
        editor.put(Slot("", editor.offset(span.start), editor.offset(span.end)), text)
        return True
