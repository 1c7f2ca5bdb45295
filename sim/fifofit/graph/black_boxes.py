"""Stands in for the instances of modules that no source defines.

Their pins have no known directions, so whatever they touch and nothing else drives is taken for an
output. Its value is unknown, and the slicer refuses a node whose handshakes can see it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pyslang import SourceManager
from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind, SyntaxTree

from fifofit.graph.nets import LoosePin, Nets
from fifofit.graph.streams import has_handshake
from fifofit.hdl import spellings
from fifofit.hdl.marks import RESULT_OF
from fifofit.hdl.sources import Sources
from fifofit.hdl.syntax import find_nodes
from fifofit.model.design import Pin

UNKNOWN_FILE = Path(__file__).with_name("unknown.sv")
Outputs = tuple[int, ...]  # of one instantiation, by the places of their connections


def black_boxes(instance: Any) -> dict[int, Outputs | None]:
    """Return the outputs of each missing module's instantiation in an instance's module.

    The keys are as `site_of` gives them. None is for one that cannot be a black box.
    """
    pins_at: dict[int, list[list[LoosePin] | None]] = defaultdict(list)
    for missing, pins in Nets(instance).missing.items():
        pins_at[site_of(missing)].append(pins)
    boxes: dict[int, list[list[LoosePin]]] = {
        site: [pins for pins in copies if pins]
        for site, copies in pins_at.items()
        if all(map(_may_be_boxed, copies))
    }
    # A generate loop makes copies of one instantiation, and each of its pins has one direction.
    columns = [
        (site, place, frozenset().union(*(pin.undriven for pin in column)), column)
        for site, copies in boxes.items()
        for place, column in enumerate(zip(*copies, strict=True))
    ]
    outputs: dict[int, list[int]] = {site: [] for site in boxes}
    claimed: set[Any] = set()
    for site, place, bits, column in sorted(columns, key=lambda each: -len(each[2])):
        if all(pin.may_be_output for pin in column) and claimed.isdisjoint(bits):
            claimed |= bits
            outputs[site].append(place)
    for site, _, bits, column in columns:
        if any(pin.may_be_output for pin in column) and not bits <= claimed:
            outputs.pop(site, None)
    return {site: tuple(sorted(outputs[site])) if site in outputs else None for site in pins_at}


def _may_be_boxed(pins: Sequence[LoosePin] | None) -> bool:
    """One without pins is how Verilog refuses a parameter. One on a stream is a node."""
    if not pins:
        return False
    wired = [pin for pin in pins if pin.is_wired]
    return not has_handshake([p.name for p in wired], {p.name for p in wired if p.may_be_output})


def missing_interfaces(sources: Sources, top: Any) -> dict[str, tuple[list[str], list[Pin]]]:
    """Return the parameters and the pins that each missing module below a top is given by name.

    A pin is as wide as the widest thing on it. It is an output if nothing else drives that, and
    where two missing modules meet, their pins' names decide.
    """
    parameters: dict[str, dict[str, None]] = defaultdict(dict)
    pins: dict[str, dict[str, Pin]] = defaultdict(dict)
    todo = [top]
    for instance in todo:
        parts = list(sources.hierarchy.parts(instance))
        todo += [each for each in parts if each.kind == SymbolKind.Instance]
        has_missing = any(each.kind == SymbolKind.UninstantiatedDef for each in parts)
        found = Nets(instance).missing if has_missing else {}
        undriven = Counter(b for own in found.values() for p in own or () for b in p.undriven)
        for missing, loose in found.items():
            given = missing.syntax.parent.parameters
            named = (p for p in (given.parameters if given else ()) if hasattr(p, "name"))
            parameters[missing.definitionName] |= dict.fromkeys(p.name.valueText for p in named)
            own = pins[missing.definitionName]
            for pin, connection in zip(loose or (), missing.portConnections, strict=False):
                wire = getattr(connection, "expr", None)
                is_input = wire is not None and not pin.may_be_output
                if wire is None or (not is_input and any(undriven[b] > 1 for b in pin.undriven)):
                    is_ready = bool(spellings.READY.search(pin.name))
                    is_input = bool(spellings.INPUT.match(pin.name)) != is_ready
                width_bits = 1 if wire is None else wire.type.bitWidth
                if pin.name and (pin.name not in own or own[pin.name].width_bits < width_bits):
                    own[pin.name] = Pin(name=pin.name, is_input=is_input, width_bits=width_bits)
    return {name: (list(parameters[name]), list(own.values())) for name, own in pins.items()}


def black_box_warning(modules: Collection[str]) -> list[str]:
    modules = [name for name in modules if not name.startswith(RESULT_OF)]
    warning = (
        f"No source defines {', '.join(sorted(modules))}. Such a module is a black box: if timing "
        "depends on it, sizing is refused, and in cosimulation its outputs are zero."
    )
    return [warning] if modules else []


def site_of(missing: Any) -> int:
    """Return the place of an instantiation among all those in its module's text."""
    instances = find_nodes(missing.declaringDefinition.syntax, SyntaxKind.HierarchicalInstance)
    return [each.sourceRange.start for each in instances].index(missing.syntax.sourceRange.start)


def with_black_boxes(text: str, boxes: Mapping[int, Outputs]) -> str:
    """Replace instantiations in a module's preprocessed text with drivers of their outputs."""
    if not boxes:
        return text
    tree = SyntaxTree.fromText(text, SourceManager())
    instances = find_nodes(tree.root, SyntaxKind.HierarchicalInstance)
    drivers: dict[tuple[int, int], list[str]] = defaultdict(list)
    for site, outputs in sorted(boxes.items()):
        span = instances[site].parent.sourceRange
        drivers[span.start.offset, span.end.offset].append(_driver(instances[site], outputs))
    data = text.encode()
    for (start, end), lines in sorted(drivers.items(), reverse=True):
        data = data[:start] + " ".join(lines).encode() + data[end:]
    return data.decode()


def _driver(instance: Any, outputs: Outputs) -> str:
    module = instance.parent.type.valueText.replace("\\", "/").replace('"', "'")
    connections = list(instance.connections)[::2]
    nets = f"{{{', '.join(_connected(connections[place] for place in outputs))}}}"
    name = instance.decl.name.rawText if instance.decl else ""
    if not outputs:
        return f"fifofit_unknown {name} ();"
    return f'fifofit_unknown #("{module}", $bits({nets})) {name} ({nets});'


def _connected(connections: Iterable[Any]) -> Iterable[str]:
    return (f"{each.name.rawText if each.expr is None else each.expr} " for each in connections)
