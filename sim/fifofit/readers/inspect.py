"""Tells as much of a design as can be read, however soon `size` would refuse it.

Runs as a child process, like readers.parse.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fifofit.errors import DesignError
from fifofit.graph.buses import master_prefixes
from fifofit.graph.elaboration import Elaborator
from fifofit.graph.settings import find_setting
from fifofit.graph.stores import clocks_and_resets, find_stores
from fifofit.graph.streams import find_streams, memory_mapped_pins
from fifofit.graph.ties import default_ties
from fifofit.hdl.marks import RESULT_OF
from fifofit.hdl.parameters import whole_number
from fifofit.hdl.ports import ports_of
from fifofit.hdl.rewiring import OPEN_PORT, UNKNOWN_CONTENTS
from fifofit.hdl.tops import root_modules
from fifofit.model.design import Design, Drive, Store, Stream, Variant, outside_models
from fifofit.model.inspection import (
    InspectedInput,
    InspectedStorage,
    InspectedStream,
    Inspection,
    Obstacle,
    starting_toml,
)
from fifofit.model.options import Options, for_parser
from fifofit.model.parser_options import ParserOptions
from fifofit.readers.child import answer
from fifofit.readers.hls_names import CONVENTIONS
from fifofit.readers.parse import Parser, parsed, plain_sources

_RESETS: dict[str, Any] = {Drive.RESET_HIGH: "reset-high", Drive.RESET_LOW: "reset-low"}


def inspect_design(root: Path, options: Options, folder: Path) -> Inspection:
    own = for_parser(options)
    try:
        found = _inspect(Parser(root, own, folder))
    except DesignError as error:
        found = Inspection(obstacles=[Obstacle(**error.to_dict())])
        if error.code in ("several-tops", "no-top"):
            sources = parsed(plain_sources(root, own, folder), own)
            found = found.model_copy(update={"tops": root_modules(sources)})
    given = options.model_dump(mode="json", exclude_defaults=True)
    return found.model_copy(update={"toml": starting_toml(found, given)})


def _inspect(parser: Parser) -> Inspection:
    elaborator, obstacles = parser.elaborator, list[Obstacle]()
    options, design, assumed = elaborator.options, None, list[str]()
    while design is None and len(obstacles) < 2:
        try:
            design = parser.design(Variant())
        except DesignError as error:
            obstacles.append(Obstacle(**error.to_dict()))
            if error.code != "no-frame-size":
                break
            assumed = error.place.split(", ")  # to see the rest, any size will do
            words = options.words | dict.fromkeys(assumed, 1)
            elaborator.options = replace(options, words=words)
    top = (elaborator := parser.elaborator).elaborate({})
    assumed += design.unknown_words if design else ()
    streams = design.ports if design else _streams(elaborator, top)
    words = {
        p: n for p, n in (design.words if design else options.words).items() if p not in assumed
    }
    stores = design.stores if design else find_stores(elaborator.sources, top, (), lambda _: False)
    valued = (p for p in top.body.parameters if not p.isLocalParam and hasattr(p, "value"))
    numbers = (p for p in valued if not (p.initializer and p.initializer.isImplicitString))
    served = design.memory_ports if design else options.memory
    masters = list(master_prefixes(p.pin.name for p in ports_of(top) if not p.pin.is_input))
    return Inspection(
        tops=root_modules(elaborator.sources),
        top=elaborator.top,
        parameters={p.name: n for p in numbers if (n := whole_number(p.value)) is not None},
        streams=[
            InspectedStream(
                name=each.name,
                direction="input" if each.is_input else "output",
                width_bits=each.width_bits,
                has_last="last" in each.kinds,
                words=words.get(each.name),
                is_learned=bool(
                    design and each.name in design.unknown_words and _has_frames(design)
                ),
            )
            for each in sorted(streams, key=lambda each: not each.is_input)
            if not (design and each.name in design.calls)
        ],
        inputs=list(_inputs(top, design, streams, options)),
        masters=masters,
        idle_masters=[name for name in masters if name not in served],
        storage=[*(_known_fifos(design) if design else ()), *_stores(top, list(stores))],
        edges=[each.name for each in design.edges if not each.is_control] if design else [],
        missing_modules=sorted(
            m for m in elaborator.sources.missing if not m.startswith(RESULT_OF)
        ),
        obstacles=obstacles,
        warnings=list(design.warnings) if design else [],
    )


def _has_frames(design: Design) -> bool:
    """What FINN and HLS make has frames. Of other RTL, only a run can tell."""
    return bool(design.calls) or design.profile.startswith(("finn", "hls", "vivado-hls"))


def _streams(elaborator: Elaborator, top: Any) -> list[Stream]:
    options = elaborator.options
    with contextlib.suppress(DesignError):  # which is then an obstacle already
        named = options.streams.get(elaborator.top, {})
        found = find_streams(elaborator.top, ports_of(top), named, CONVENTIONS, options.tie)
        return [each for each in found if each.name not in CONVENTIONS.control_streams]
    return []


def _inputs(
    top: Any, design: Design | None, streams: Sequence[Stream], options: ParserOptions
) -> Iterator[InspectedInput]:
    ports = ports_of(top)
    taken = memory_mapped_pins(ports).union(*(each.pins for each in streams))
    pins = [port.pin for port in ports if port.pin.is_input and port.pin.name not in taken]
    pins = [pin for pin in pins if not pin.name.startswith((OPEN_PORT, UNKNOWN_CONTENTS))]
    if design:
        drives = {pin.name: pin.drive for pin in design.pins}
    else:
        drives = {pin.name: Drive.OTHER * pin.width_bits for pin in pins}
        drives |= default_ties(drives, CONVENTIONS) | {
            name: f"{n:b}"[::-1] for name, n in options.tie.items()
        }
        drives |= {n: d for n, d in clocks_and_resets(top).items() if n not in options.tie}
    for pin in pins:
        drive, value = drives.get(pin.name) or Drive.OTHER, None
        role = "untied" if Drive.OTHER in drive else _RESETS.get(drive, "clock")
        if not drive.strip("01"):
            role, value = "held", int(drive[::-1], 2)
        yield InspectedInput(pin=pin.name, width_bits=pin.width_bits, role=role, value=value)


def _known_fifos(design: Design) -> Iterator[InspectedStorage]:
    for edge in (each for each in design.edges if not each.is_control):
        for fifo in edge.fifos:
            yield InspectedStorage(
                name=fifo.name,
                module=fifo.module,
                place=fifo.place,
                kind="fifo",
                bits=fifo.depth * edge.width_bits,
                value=fifo.depth,
            )


def _stores(top: Any, stores: Sequence[Store]) -> Iterator[InspectedStorage]:
    for store in stores:
        tried = next((each for each in store.own_candidates if each.has_flags), None)
        named = tried or next(iter(store.own_candidates), None)
        wraps = not store.bits and any(
            each.chains and each.path.startswith(f"{store.path}." if store.path else "")
            for each in stores
            if each is not store
        )
        if (store.is_notable or tried) and not wraps:
            yield InspectedStorage(
                name=outside_models(store.path) or store.module,
                module=store.module,
                place=store.place,
                kind="candidate" if tried else "other",
                bits=store.bits,
                parameter=named.setting if named else None,
                value=whole_number(find_setting(top, named.setting).value) if named else None,
            )


if __name__ == "__main__":
    answer(inspect_design)
