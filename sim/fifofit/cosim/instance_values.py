"""Gives instances that share their text different values for a parameter.

A `defparam` from the top would do, but Verilator takes none that reaches into a generate loop or
that overrides a given value. So each module on the way gets a parameter that tells its instances
apart, and the value is chosen by that.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fifofit.netlist.names import written
from fifofit.netlist.parameters import value_text
from fifofit.netlist.settings import find_setting, owner_of, path_of
from fifofit.netlist.sites import Editor, Site
from fifofit.netlist.sources import Sources
from fifofit.netlist.value_edits import Edit, instances_below

_NUMBER = "FIFOFIT_INSTANCE"


def instance_edits(sources: Sources, top: Any, paths: Iterable[str]) -> dict[Path, list[Edit]]:
    """Return the edits that write out the values that `top` has at these paths."""
    numbers = {instance: number for number, instance in enumerate(instances_below(top))}
    at_site = defaultdict(list)
    for instance in list(numbers)[1:]:
        at_site[instance.location].append(instance)
    settings = (find_setting(top, path) for path in paths)
    todo = [(owner_of(each).location, each.name) for each in settings]
    names: dict[Any, list[str]] = defaultdict(list)  # the parameters to write, by site
    numbered = {}  # an instance of each module that gets _NUMBER
    while todo:
        location, name = todo.pop()
        if name not in names[location]:
            names[location].append(name)
            parents = [owner_of(each) for each in at_site[location]]
            numbered[parents[0].definition] = parents[0]
            todo += [(each.location, _NUMBER) for each in parents if each != top]

    editors: dict[Path, Editor] = {}

    def editor_of(instance: Any) -> Editor:
        module = instance.definition.name
        return editors.setdefault(sources.definitions[module][0].path, Editor(sources, module))

    for location, parameters in names.items():
        editor = editor_of(owner_of(at_site[location][0]))
        _write(editor, at_site[location], parameters, numbers)
    for instance in numbered.values():  # last, so that values given by position stay in place
        editor = editor_of(instance)
        at = editor.offset(instance.definition.syntax.endmodule.location)
        if (given := instance.definition.syntax.header.parameters) is None:
            editor.edits.append((at, at, f" parameter {_NUMBER} = 0; "))
        else:
            at, comma = editor.offset(given.closeParen.location), "," * bool(given.declarations)
            editor.edits.append((at, at, f"{comma} parameter {_NUMBER} = 0"))
    return {path: editor.edits for path, editor in editors.items()}


def _write(editor: Editor, alike: list[Any], names: list[str], numbers: Mapping[Any, int]) -> None:
    """Set parameters at the one site of these instances."""
    by_parent: dict[Any, dict[str, Any]] = defaultdict(dict)
    for instance in alike:
        by_parent[owner_of(instance)][path_of(instance, owner_of(instance))] = instance
    sites = {parent: Site(editor, inside) for parent, inside in by_parent.items()}
    site, defparams = sites[owner_of(alike[0])], []
    for name in names:
        chosen = "0"
        for parent, inside in by_parent.items():
            values = {
                path: str(numbers[each])
                if name == _NUMBER
                else value_text(each.body.find(name).value)
                for path, each in inside.items()
            }
            chosen = (
                f"{_NUMBER} == {numbers[parent]} ? ({sites[parent].choice(values, '')}) : {chosen}"
            )
        if name != _NUMBER and (slot := site.parameter(name)).value:
            editor.put(slot, chosen)
        else:
            instance = written(alike[0].syntax.decl.name.valueText)
            defparams.append(f"defparam {instance}.{written(name)} = {chosen};")
    site.surround(defparams, [])
