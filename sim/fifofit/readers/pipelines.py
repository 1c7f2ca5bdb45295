"""Stands pipeline.sv in for IP that is known only by its pins, its latency and its rates."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fifofit.errors import DesignError
from fifofit.graph.controls import reset_by_name
from fifofit.graph.streams import find_streams
from fifofit.hdl import spellings
from fifofit.hdl.conventions import Conventions
from fifofit.hdl.identifiers import is_clock_name, simplified, written
from fifofit.hdl.marks import RESULT_OF
from fifofit.hdl.ports import Port
from fifofit.model.design import NO_READY, Assumption, Drive, Field, Pin, PinBit, Stream
from fifofit.model.parser_options import BlackBox, StreamPins
from fifofit.readers.stand_in import Module, joined

MODEL = Path(__file__).with_name("pipeline.sv")
# AMD's channels that set a core up or tell of it, and move no word for each of the data's.
_SIDE_CHANNEL = re.compile(r"[sm]_axis_(config|reload|status|ctrl)", re.I)


def streams_of(module: str, pins: Iterable[Pin], named: Mapping[str, StreamPins]) -> list[Stream]:
    """Return the streams among some pins, those that have no ready included."""
    real = {pin.name: pin for pin in pins}
    readies = {
        name: spellings.VALID.sub("ready", name) for name in real if spellings.VALID.search(name)
    }
    readies |= {each.valid: each.ready or f"{name}.ready" for name, each in named.items()}
    named = {name: each._replace(ready=readies[each.valid]) for name, each in named.items()}

    def found(every: Iterable[Pin]) -> list[Stream]:
        return find_streams(module, [Port(pin, None) for pin in every], named, Conventions())

    paired = {each.valid for each in named.values() if each.ready in real}
    if not named:
        paired = {stream.valid.pin for stream in found(real.values())}
    made = [
        Pin(name=ready, is_input=not real[valid].is_input, width_bits=real[valid].width_bits)
        for valid, ready in readies.items()
        if valid in real and valid not in paired and ready not in real
    ]
    return [
        stream if stream.ready.pin in real else replace(stream, ready=NO_READY)
        for stream in found([*real.values(), *made])
    ]


def assumption(name: str, box: BlackBox) -> Assumption:
    return Assumption(kind="model", subject=name, basis="given", text=described(name, box))


def described(name: str, box: BlackBox) -> str:
    """Say what a verdict takes a black box for."""
    rates = f", turns {box.words_in or 1} words into {box.words_out or 1}"
    rest = f", starts at most every {box.interval_cycles} cycles"
    return (
        f"{name} has no source here. It ran as a pipeline that takes {box.latency_cycles} cycles"
        f"{rates if (box.words_in or 1, box.words_out or 1) != (1, 1) else ''}"
        f"{rest if (box.interval_cycles or 1) > 1 else ''}"
        f" and {'can' if box.can_stall else 'cannot'} stall, and the verdict holds only for that."
    )


def pipeline(
    name: str, pins: Sequence[Pin], box: BlackBox, named: Mapping[str, StreamPins]
) -> Module:
    """Return a module with these pins. Raises DesignError if they show no stream that leaves."""
    module = Module(name, pins={pin.name: pin for pin in pins}, models={MODEL})
    every = streams_of(name, pins, named)
    streams = [each for each in every if not _SIDE_CHANNEL.fullmatch(each.name)]
    inputs = [each for each in streams if each.is_input]
    outputs = [each for each in streams if not each.is_input]
    in_streams = {pin for each in every for pin in each.pins}
    controls = [p.name for p in pins if p.is_input and p.name not in in_streams]
    clocks = [pin for pin in controls if is_clock_name(pin) and not reset_by_name(pin)]
    if not outputs or not clocks:
        raise DesignError(
            code="bad-option",
            place=f"black_boxes.{name}",
            cause=f"No {'clock' if outputs else 'output stream'} was found among the pins of "
            f"{name}: {', '.join(module.pins) or 'none is connected by name'}.",
            remedy=f"Name its streams under `streams.{name}` in fifofit.toml, or put a plain "
            "Verilog model with the same handshake timing in its place.",
        )

    def bit(each: PinBit) -> str:
        if each == NO_READY:
            return "1'b1"
        return written(each.pin) + (f"[{each.bit}]" if module.pins[each.pin].width_bits > 1 else "")

    def part(each: Field) -> str:
        is_whole = each.width_bits == module.pins[each.pin].width_bits
        return written(each.pin) + ("" if is_whole else f"[{each.lsb}+:{each.width_bits}]")

    def fields(of: Iterable[Stream], kind: str) -> list[Field]:
        return [field for stream in of for field in stream.fields if field.kind == kind]

    def role(stream: Stream, each: Field) -> tuple[str, int]:
        return each.pin.lower().removeprefix(stream.name.lower()), each.width_bits

    marks = {role(s, f): f for s in inputs[::-1] for f in s.fields if f.kind in ("side", "first")}
    mark_bits = sum(each.width_bits for each in marks.values()) or 1
    data_bits = max(sum(f.width_bits for f in fields([each], "data")) or 1 for each in streams)
    wires = {
        "s_ready": module.add_wire("fifofit_ready"),
        "m_data": module.add_wire("fifofit_data", data_bits),
        "m_last": module.add_wire("fifofit_last"),
        "m_marks": joined(
            (module.add_wire(f"fifofit_mark{i}", width) for i, (_, width) in enumerate(marks)), ""
        ),
    }
    # What the IP computes is not known, so timing that depends on it is refused.
    unknown = module.add_wire("fifofit_unknown_bit")
    module.lines.append(f"{RESULT_OF}{simplified(name)} fifofit_result (.value({unknown}));")
    takes, gives = box.words_in or 1, box.words_out or 1
    lasts = [part(each) for each in fields(inputs, "last")]
    ends_groups = gives > 1 and (takes == gives or not lasts)
    resets = (
        ("~" if level == Drive.RESET_LOW else "") + written(pin)
        for pin in controls
        if (level := Drive.RESET_HIGH if pin.lower() == "sclr" else reset_by_name(pin))
    )
    terms = (f"{data_bits}'({joined(map(part, fields([each], 'data')))})" for each in inputs)
    wires |= {
        "clk": written(clocks[0]),
        "rst": " | ".join(resets) or "1'b0",
        "enable": " & ".join(
            written(pin) for pin in controls if spellings.CLOCK_ENABLE.fullmatch(pin)
        )
        or "1'b1",
        "s_valid": joined((bit(each.valid) for each in inputs), "1'b1"),
        "s_data": " + ".join(terms) or f"{data_bits}'(1)",
        "s_marks": joined(map(part, marks.values())),
        "s_last": "1'b1" if ends_groups else " | ".join(lasts) or "1'b0",
        "m_valid": joined(bit(each.valid) for each in outputs),
        "m_ready": joined(bit(each.ready) for each in outputs),
    }
    values = {"INPUTS": len(inputs) or 1, "OUTPUTS": len(outputs), "DATA_BITS": data_bits}
    values |= {"MARK_BITS": mark_bits, "LATENCY": box.latency_cycles or 1, "TAKES": takes}
    values |= {
        "GIVES": gives,
        "INTERVAL": box.interval_cycles or 1,
        "CAN_STALL": int(box.can_stall),
    }
    module.add_model("fifofit_pipeline", values, wires)

    for stream in every:
        if stream.is_input and stream.has_ready:
            module.assign(bit(stream.ready), wires["s_ready"] if stream in inputs else "1'b1")
        elif not stream.is_input and stream not in outputs:
            module.assign(bit(stream.valid), "1'b0")
        for each in () if stream.is_input else stream.fields:
            value = f"{{{each.width_bits}{{{unknown}}}}}"
            if each.kind == "data":
                value += f" ^ {each.width_bits}'({wires['m_data']})"
            elif each.kind == "keep":
                value = "'1"
            elif each.kind == "last" and (lasts or ends_groups):
                value = wires["m_last"]
            elif role(stream, each) in marks:
                value = f"fifofit_mark{list(marks).index(role(stream, each))}"
            module.assign(part(each), value)
    for pin in pins:
        if not pin.is_input and pin.name not in in_streams:
            module.assign(written(pin.name), f"{{{pin.width_bits}{{{unknown}}}}}")
    return module
