"""Finds the top's streams that have a valid and no ready."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fifofit.graph.streams import find_streams
from fifofit.hdl import spellings
from fifofit.hdl.conventions import Conventions
from fifofit.hdl.marks import WRITTEN
from fifofit.hdl.ports import Port
from fifofit.model.design import NO_READY, Pin, Stream
from fifofit.model.parser_options import ParserOptions


def _ready_for(valid: str) -> str:
    """Return the name that its ready would have, as `a_ready_o` for `a_valid_i`."""
    turned = {"i": "o", "o": "i"}
    name = spellings.LONE_VALID.sub("ready", valid)
    return (
        re.sub(r"(?<=_)[io]$", lambda mark: turned[mark[0]], name) if name.count("_") > 1 else name
    )


def with_tied_ready(stream: Stream, ties: Mapping[str, int]) -> Stream:
    """An output whose ready is tied high takes every word, as one without a ready does."""
    is_high = not stream.is_input and ties.get(stream.ready.pin, 0) >> stream.ready.bit & 1
    return replace(stream, ready=NO_READY) if is_high else stream


def unready_streams(
    top: str, ports: Sequence[Port], paired: Sequence[Stream], options: ParserOptions
) -> list[Stream]:
    """A lone valid may be a status flag. It is a stream if the options name it, or no other is."""
    given = options.streams.get(top, {})
    used = {pin for stream in paired for pin in stream.pins}
    rest = {port.pin.name: port for port in ports if port.pin.name not in used}
    named = {n: p._replace(ready=f"{n}.ready") for n, p in given.items() if not p.ready}

    # Each is given a ready of its own name, so that it is found like any other.
    readies = {name: _ready_for(name) for name in rest if spellings.LONE_VALID.search(name)}
    readies |= {pins.valid: pins.ready for pins in named.values() if pins.valid in rest}
    made = [
        Port(Pin(name=ready, is_input=not rest[valid].pin.is_input, width_bits=1), inner=None)
        for valid, ready in readies.items()
        if ready not in rest and rest[valid].pin.width_bits == 1
    ]
    own = {port.pin.name for port in made}
    wanted = {*named, *options.words, *options.packets, *options.video, *options.pace}
    wanted |= {f"{master}{WRITTEN}" for master in options.memory}
    lone = [
        replace(stream, ready=NO_READY)
        for stream in (
            find_streams(top, [*rest.values(), *made], named, Conventions(), options.tie)
            if made or named
            else ()
        )
        if stream.ready.pin in own
    ]
    chosen = [stream for stream in lone if stream.name in wanted]
    sides = {stream.is_input for stream in (*paired, *chosen)}
    has_frames = any(stream.name in wanted for stream in (*paired, *chosen))
    chosen += [s for s in lone if s.is_input not in sides and not (s.is_input and has_frames)]
    return chosen
