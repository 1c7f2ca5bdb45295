"""Reads a block design as a generated top, with the user's own sources and our models below it."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fifofit.errors import DesignError
from fifofit.graph.buses import master_prefixes
from fifofit.hdl.source_set import HEADER_SUFFIXES, SourceSet, read_text
from fifofit.hdl.sources import Sources
from fifofit.hdl.vhdl.library import VHDL_SUFFIXES
from fifofit.model.design import Assumption, Design, Store, Stream, outside_models
from fifofit.model.parser_options import BlackBox, Memory, Pace, ParserOptions
from fifofit.readers import pipelines, plain
from fifofit.readers.stand_in import STAND_INS
from fifofit.readers.vivado import cores, latencies, logic
from fifofit.readers.vivado.diagram import Diagram, configured, read_diagram, xci_places
from fifofit.readers.vivado.extent import Chain, Wiring, port_name
from fifofit.readers.vivado.finding import SUFFIXES, TOP_SUFFIX, project_folder
from fifofit.readers.vivado.ip import Bus, Package
from fifofit.readers.vivado.parts import Modeller, own_parts, probe_text
from fifofit.readers.vivado.project import Project
from fifofit.readers.vivado.questions import require_known
from fifofit.readers.vivado.top import Part, Top

_RESET_CYCLES = 64  # of the slowest clock, by which a FIFO with two has left its reset
_PROFILE = "axis-data-fifo"
_ADVICE = (
    "If a cell makes words by itself, give the inputs 0 words, and an output those of a frame. "
    "To cut the design at a cell, give words for the stream that leaves it, as CELL_STREAM. "
)
_Parse = Callable[[SourceSet, ParserOptions], Sources]


class Reading(NamedTuple):
    sources: Sources
    options: ParserOptions  # with the generated top, and what the block design tells
    finish: Callable[[Design], Design]


def read(path: Path, root: Path, options: ParserOptions, folder: Path, parse: _Parse) -> Reading:
    """`folder` is for scratch. Raises DesignError."""
    listings = [root / name for name in options.sources if name.lower().endswith(".xpr")]
    listing = next(iter(listings or sorted(project_folder(path).glob("*.xpr"))), None)
    entries = [name for name in options.sources if not name.lower().endswith(SUFFIXES)]
    extra = plain.source_set(root, entries, options) if entries else SourceSet(root=root, files=[])
    project = Project(root, listing, [*extra.files, *extra.vhdl_files])
    extra.defines = project.defines | extra.defines
    extra.include_dirs += project.include_dirs
    plain.sought.add(path)
    diagram = read_diagram(path)
    for cell in diagram.cells.values():
        plain.sought.update({cell.design, *xci_places(cell)})
        cell.ip = configured(cell)
    packages = {name: p for name, cell in diagram.cells.items() if (p := project.package(cell))}
    for name, package in packages.items():
        buses = diagram.cells[name].ip.buses
        for key, bus in package.buses.items():
            buses[key] = replace(bus, parameters=buses.get(key, Bus()).parameters)
    wiring = Wiring(diagram)
    boxes = _black_boxes(wiring, packages, options)
    chains = _chains(wiring, packages, boxes, options)
    active = [chain for chain in chains if not chain.is_idle(options.words)] or chains
    kept = [cell for cell in diagram.cells if any(cell in chain.cells for chain in active)]
    idle = [name for chain in chains if chain not in active for name in chain.ports]
    options = _without(options, idle)
    boxes = {cell: box for cell, box in boxes.items() if cell in kept}
    own = {cell: packages[cell] for cell in kept if cell in packages and cell not in boxes}

    probe = folder / "probe.sv"
    modules = {cell: package.module for cell, package in own.items()}
    probe.write_text(probe_text({c: Part(m, {}) for c, m in modules.items()}), encoding="utf-8")
    sources = parse(_source_set(extra, own, probe), replace(options, top=None))
    modeller = Modeller(wiring, own_parts(sources, probe, wiring, modules), boxes, kept)
    top = Top(diagram.name + TOP_SUFFIX, wiring, modeller.parts)
    named = options.streams.get(diagram.name, {})
    ports = pipelines.streams_of(top.module.name, top.module.pins.values(), named)
    require_known(wiring, top, ports, boxes, active, options)

    models = modeller.modules.values()
    texts = {model: read_text(model) for module in models for model in sorted(module.models)}
    texts[STAND_INS] = "".join(module.text() for module in models if not module.parameters)
    generated = path.with_name(f"{path.name}.sv")
    texts[generated] = "".join(
        m.text() for m in (top.module, *models) if m.parameters or m is top.module
    )
    sources.change(texts)
    assumed = [pipelines.assumption(cell, box) for cell, box in boxes.items()]
    assumed += _unpaced_ports(wiring, top, ports, options)
    if idle:
        text = f"The chains at {', '.join(idle)} get no words. They are left out, and not sized."
        assumed.append(Assumption(kind="traffic", subject=diagram.name, basis="given", text=text))
    if kinds := sorted({wiring.ip(cell).kind for cell in modeller.modules if cell not in boxes}):
        text = f"These ran as fifofit's models, which docs/vivado.md describes: {', '.join(kinds)}."
        assumed.append(Assumption(kind="model", subject=diagram.name, basis="guessed", text=text))
    options = _after_reset(_told(options, diagram, top), ports)

    def finish(design: Design) -> Design:
        return _finished(design, diagram, sources.relative(generated), assumed)

    return Reading(sources, options, finish)


def _black_boxes(
    wiring: Wiring, packages: Mapping[str, Package], options: ParserOptions
) -> dict[str, BlackBox]:
    """Return the cells that words pass through, and that have neither a source nor a model."""
    cells = wiring.diagram.cells
    for name in sorted(options.black_boxes.keys() - cells.keys()):
        if not any(cell in packages for cell in cells):
            raise DesignError(
                code="bad-option",
                place=f"black_boxes.{name}",
                cause="The block design has no cell of that name.",
                remedy=f"Choose from {', '.join(filter(wiring.has_both_sides, cells))}.",
            )

    def is_pipeline(name: str) -> bool:
        ip = cells[name].ip
        if name in packages or cores.is_modelled(ip):
            return False
        is_known = not ip.is_amds or ip.kind in (*latencies.PIPELINES, "axis_register_slice")
        return is_known and wiring.has_both_sides(name)

    return {
        name: latencies.stated(cell.ip, options.black_boxes.get(name))
        for name, cell in cells.items()
        if name in options.black_boxes or is_pipeline(name)
    }


def _chains(
    wiring: Wiring,
    packages: Mapping[str, Package],
    boxes: Mapping[str, BlackBox],
    options: ParserOptions,
) -> list[Chain]:
    """Return the cells around the FIFOs. Traffic for one of a cell's streams cuts that cell off."""
    cells = wiring.diagram.cells
    driven = {*options.words, *options.packets, *options.video, *options.pace}

    def is_usable(name: str) -> bool:
        streams, ip = dict(wiring.streams(name)), cells[name].ip
        if any(port_name(end) in driven for end in streams):
            return False
        if name in packages and name not in boxes:
            return not streams or wiring.has_both_sides(name) or wiring.is_generator(name)
        return name in boxes or cores.is_modelled(ip) or logic.is_logic(ip)

    usable = list(filter(is_usable, cells))
    fifos = [name for name in usable if cells[name].ip.kind in cores.FIFOS]
    streaming = (name for name in usable if name in packages and wiring.has_both_sides(name))
    if chains := wiring.chains(fifos or streaming, usable):
        return chains
    raise DesignError(
        code="no-streams",
        place=wiring.diagram.name,
        cause="The block design has no axis_data_fifo or fifo_generator, and no cell that a stream "
        "passes through and whose source is here.",
        remedy="If the FIFOs are in your own RTL, give its folder, or name its top with --top.",
    )


def _without(options: ParserOptions, ports: Collection[str]) -> ParserOptions:
    def rest(table: Mapping[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in table.items() if name not in ports}

    return replace(options, words=rest(options.words), pace=rest(options.pace))


def _source_set(extra: SourceSet, own: Mapping[str, Package], probe: Path) -> SourceSet:
    files = list(dict.fromkeys(path for package in own.values() for path in package.files))
    headers = (path.parent for path in files if path.suffix.lower() in HEADER_SUFFIXES)
    plain.sought.update(files)
    return replace(
        extra,
        files=[*extra.files, *(p for p in files if p.suffix.lower() not in VHDL_SUFFIXES), probe],
        vhdl_files=[*extra.vhdl_files, *(p for p in files if p.suffix.lower() in VHDL_SUFFIXES)],
        include_dirs=[*extra.include_dirs, *dict.fromkeys(headers)],
    )


def _told(options: ParserOptions, diagram: Diagram, top: Top) -> ParserOptions:
    """Return the options for the generated top."""
    clocks = {name: mhz for name, mhz in top.clocks.items() if mhz} | options.clocks
    masters = master_prefixes(name for name, pin in top.module.pins.items() if not pin.is_input)
    streams = dict(options.streams)
    streams[top.module.name] = streams.pop(diagram.name, {})
    is_alone = len(top.clocks) == 1
    return replace(
        options,
        top=top.module.name,
        clock=options.clock or (next(iter(top.clocks)) if is_alone else None),
        clocks={} if is_alone and options.clock_mhz else clocks,
        streams=streams,
        memory=dict.fromkeys(masters, Memory()) | options.memory,
        black_boxes={n: box for n, box in options.black_boxes.items() if n not in diagram.cells},
    )


def _after_reset(options: ParserOptions, ports: Sequence[Stream]) -> ParserOptions:
    """The FIFOs stay in reset for longer than the design. Strict traffic starts after that."""
    paces = {port.name: options.pace.get(port.name, Pace()) for port in ports}
    inputs = (port for port in ports if port.is_input and options.words.get(port.name) != 0)
    if all(
        p.has_ready and not paces[p.name].strict and p.name not in options.video for p in inputs
    ):
        return options
    rates = options.clocks.values()
    cycles = math.ceil(_RESET_CYCLES * max(rates) / min(rates)) if len(rates) > 1 else _RESET_CYCLES
    framed = {*options.words, *options.packets, *options.video}
    shifted = (p.name for p in ports if p.name in (framed if p.is_input else options.pace))
    later = {
        name: paces[name]._replace(start_cycle=paces[name].start_cycle + cycles) for name in shifted
    }
    return replace(options, pace=options.pace | later)


def _unpaced_ports(
    wiring: Wiring, top: Top, ports: Sequence[Stream], options: ParserOptions
) -> Iterator[Assumption]:
    for port in (each for each in ports if each.name not in {*options.pace, *options.video}):
        if (cell := top.cut_at.get(port.valid.pin)) and options.words.get(port.name) != 0:
            waits = ", and to wait when it must" if port.has_ready else ""
            text = (
                f"The block design is cut at {cell} ({wiring.ip(cell).kind}). Its port "
                f"{port.name} is taken never to stall{waits}. `pace` says otherwise."
            )
            yield Assumption(kind="traffic", subject=port.name, basis="guessed", text=text)


def _merged(stores: Sequence[Store]) -> Iterator[Store]:
    """Make one store of the layers of each FIFO's model."""
    for path, group in itertools.groupby(stores, lambda store: outside_models(store.path)):
        layers = list(group)
        chains = [chain for store in layers for chain in store.chains if chain]
        if len(layers) == 1 or not chains:
            yield from layers
            continue
        rows, bits = max(store.rows for store in layers), sum(store.bits for store in layers)
        yield replace(layers[0], path=path, rows=rows, bits=bits, chains=(chains[0],))


def _finished(
    design: Design, diagram: Diagram, generated: str, assumed: list[Assumption]
) -> Design:
    """No FIFO is put on a wire, and a place in the generated top is told as its cell."""

    def place(name: str, text: str) -> str:
        cell = diagram.cells.get(name.partition(".")[0])
        is_ours = cell and (text.startswith(generated) or ".fifofit_inside" in name)
        return f"{cell.design.name}: {cell.path}" if cell and is_ours else text

    return replace(
        design,
        top_file="",
        profile=design.profile if any(edge.fifos for edge in design.edges) else _PROFILE,
        advice=_ADVICE,
        edges=tuple(
            replace(edge, is_fixed=edge.is_fixed or not edge.fifos) for edge in design.edges
        ),
        nodes=tuple(replace(n, place=place(n.name, n.place)) for n in design.nodes),
        parts=tuple(replace(n, place=place(n.name, n.place)) for n in design.parts),
        stores=tuple(replace(s, place=place(s.path, s.place)) for s in _merged(design.stores)),
        assumptions=(*design.assumptions, *assumed),
    )
