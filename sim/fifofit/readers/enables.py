"""Makes streams of the top's ports that have an enable and a flag, as a FIFO's have.

An enable, such as `wr_en`, `pop` or `yumi`, may be high only while its flag allows a word to move.
So the top gets a valid and a ready for each, and the gate that its user would have put between.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fifofit.errors import DesignError
from fifofit.graph.controls import reset_by_name
from fifofit.graph.streams import find_streams, memory_mapped_pins
from fifofit.hdl import spellings
from fifofit.hdl.identifiers import is_clock_name, words_of
from fifofit.hdl.rewiring import Rewiring
from fifofit.model.assumption import Assumption, guessed_stream
from fifofit.model.design import Pin
from fifofit.model.parser_options import ParserOptions, StreamPins


class _Form(NamedTuple):
    """Patterns for the ends of two names. What stands before them names the stream."""

    is_input: bool
    enable: str
    flag: str
    is_low: bool  # a word may move while the flag is low


_WRITE, _READ = "(?:w|wr|write)", "(?:r|rd|read)"
_PUSH = rf"{_WRITE}_?(?:e|en|ena|enable|req|inc)|wr|write|(?:push|enq|put)(?:_en)?"
_POP = rf"{_READ}_?(?:e|en|ena|enable|req|inc)|rd|read|(?:pop|deq|get)(?:_en)?"
_FORMS = (
    _Form(True, _PUSH, rf"{_WRITE}?_?(?:(?:not|n)_?full|full_n)", is_low=False),
    _Form(True, _PUSH, rf"{_WRITE}?_?full", is_low=True),
    _Form(True, "v|valid", "ready_(?:param|then)", is_low=False),
    _Form(False, _POP, rf"{_READ}?_?(?:(?:not|n)_?empty|empty_n)", is_low=False),
    _Form(False, _POP, rf"{_READ}?_?empty", is_low=True),
    _Form(False, "yumi|got", "v|valid", is_low=False),
)
_SAY_NOTHING = {"i", "o", "io", "fifo"}


def with_enables_gated(
    rewiring: Rewiring, top: str, options: ParserOptions
) -> tuple[ParserOptions, list[Assumption]]:
    """Return options that name the new streams, and a warning for each that is a guess."""
    named = dict(options.streams.get(top, {}))
    gated = {name: pins for name, pins in named.items() if pins.is_gated}
    if not gated and not any(_pairs(rewiring.pin_names(top), form) for form in _FORMS):
        return options, []
    ports = rewiring.ports(top, options.parameters)
    plain = {name: pins for name, pins in named.items() if pins.ready and name not in gated}
    streams = find_streams(top, ports, plain, rewiring.sources.conventions, options.tie)
    taken = {*options.tie, *memory_mapped_pins(ports), *(p for s in streams for p in s.pins)}
    taken |= {pin.lstrip("!") for s in named.values() for pin in (s.valid, s.ready, *s.data)}
    pins = {port.pin.name: port.pin for port in ports}
    sides = {stream.is_input for stream in streams}
    sides |= {_is_input(top, name, each, pins) for name, each in gated.items()}
    guesses = dict(_guesses([pin for name, pin in pins.items() if name not in taken], sides))
    for name, each in (gated | guesses).items():
        named[name] = _gate(rewiring, top, name, each, _is_input(top, name, each, pins))
    guessed = [guessed_stream(name, each.valid, each.ready) for name, each in guesses.items()]
    return replace(options, streams=options.streams | {top: named}), guessed


def _plain(name: str) -> str:
    return "_".join(word for word in words_of(name) if word not in _SAY_NOTHING)


def _pairs(names: Sequence[str], form: _Form) -> list[tuple[str, str, str]]:
    """Return the stem, the enable and the flag of each stream. A lone pair needs no stem."""
    enables, flags = (
        [
            (match[1] or "", name)
            for name in names
            if (match := re.fullmatch(rf"(?:(.+?)_)??(?:{role})", _plain(name)))
            and not spellings.ALMOST_FLAG.search(_plain(name))
        ]
        for role in (form.enable, form.flag)
    )
    pairs = [(a, enable, flag) for a, enable in enables for b, flag in flags if a == b]
    return pairs or [
        ("", enable, flags[0][1]) for _, enable in enables if len(enables) == len(flags) == 1
    ]


def _guesses(pins: Sequence[Pin], sides: set[bool]) -> Iterator[tuple[str, StreamPins]]:
    """Yield streams only in a direction in which the top has none."""
    flags = {pin.name: pin for pin in pins if pin.width_bits == 1}
    sides, names = set(sides), set[str]()
    for form in (form for form in _FORMS if form.is_input not in sides):
        pairs = [
            p for p in _pairs(list(flags), form) if flags[p[1]].is_input > flags[p[2]].is_input
        ]
        along = [pin for pin in pins if pin.is_input == form.is_input and not _is_control(pin)]
        for stem, enable, flag in pairs:
            own = [p for p in along if len(pairs) == 1 or _plain(p.name).startswith(f"{stem}_")]
            data = [pin.name for pin in own if spellings.FIFO_PAYLOAD.search(_plain(pin.name))]
            data = [name for name in data if "count" not in name.lower() and name != flag]
            flag = "!" * form.is_low + flag
            valid, ready = (enable, flag) if form.is_input else (flag, enable)
            side = "in" if form.is_input else "out"
            name = f"{stem}_{side}" if stem in names else stem or side
            yield name, StreamPins(valid=valid, ready=ready, data=data, gated=True)
            sides.add(form.is_input)
            names.add(name)


def _is_control(pin: Pin) -> bool:
    return pin.width_bits == 1 and bool(is_clock_name(pin.name) or reset_by_name(pin.name))


def _is_input(top: str, name: str, stream: StreamPins, pins: Mapping[str, Pin]) -> bool:
    """Raises DesignError unless the stream has an enable and a flag."""
    valid, ready = (pins.get(each.removeprefix("!")) for each in (stream.valid, stream.ready))
    if (
        not valid
        or not ready
        or valid.is_input == ready.is_input
        or valid.width_bits * ready.width_bits != 1
    ):
        raise DesignError(
            code="bad-option",
            place=f"streams.{top}.{name}",
            cause="Its valid and its ready must be an input and an output of one bit.",
            remedy=f"The pins of {top} are {', '.join(pins)}.",
        )
    return valid.is_input


def _gate(
    rewiring: Rewiring, top: str, name: str, stream: StreamPins, is_input: bool
) -> StreamPins:
    prefix = f"fifofit_{re.sub(r'[^A-Za-z0-9]', '_', name)}"
    valid, ready = f"{prefix}_valid", f"{prefix}_ready"
    enable, flag = (stream.valid, stream.ready) if is_input else (stream.ready, stream.valid)
    wish, allowed = (valid, ready) if is_input else (ready, valid)
    enable_pin, flag_pin = enable.removeprefix("!"), flag.removeprefix("!")
    rewiring.take_over(top, enable_pin, wish)
    rewiring.add_port(top, "output", allowed)
    rewiring.append(
        top,
        f"assign {allowed} = {'!' * (flag != flag_pin)}{rewiring.net(top, flag_pin)}; "
        f"assign {rewiring.net(top, enable_pin)} = "
        f"{'!' * (enable != enable_pin)}({wish} & {allowed});",
    )
    return StreamPins(valid=valid, ready=ready, data=stream.data)
