"""Tells a module's memory-mapped ports by their pins' names."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from fifofit.graph.structs import members_of
from fifofit.hdl.ports import Port
from fifofit.model.design import Pin

_ADDRESS_MEMBER = re.compile(r"\.a[wr]_?(valid|ready)$")
_AXI = re.compile(
    r"(aw|ar|w|r|b)_?(valid|ready|addr|prot|data|strb|resp|id|len|size|burst|last|lock|cache|qos"
    r"|region|user)(_[io])?"
)
# By protocol: the inputs that make a slave, and how each role is spelled.
_SLAVES = {
    "APB": (
        {"psel", "penable", "paddr"},
        {"psel": "pselx?", "penable": "pen(?:able)?"}
        | {
            f"p{r}": f"p{r}"
            for r in ["addr", "write", "wdata", "strb", "prot", "ready", "rdata", "slverr"]
        },
    ),
    "Wishbone": (
        {"cyc", "stb", "we", "adr"},
        {"adr": "add?r", "dat": "[wr]?data?(?:_[wr])?|mosi|miso"}
        | {
            role: role
            for role in ["cyc", "stb", "we", "sel", "ack", "stall", "err", "rty", "cti", "bte"]
        },
    ),
}


class Bus(NamedTuple):
    name: str
    protocol: str
    inputs: dict[str, str]  # by role
    outputs: dict[str, str]

    @property
    def pins(self) -> list[str]:
        return [*self.inputs.values(), *self.outputs.values()]


def _axi_pins(ports: Sequence[Port]) -> set[str]:
    names = {port.pin.name: port.pin.name.lower() for port in ports}
    address = (
        re.fullmatch(r"(.*?)a[wr]_?addr(_[io])?", name) for name in names.values() if "addr" in name
    )
    prefixes = {match[1] for match in address if match}
    structs = (p for p in ports if any(_ADDRESS_MEMBER.search(m.pin.name) for m in members_of(p)))
    return {port.pin.name for port in structs} | {
        pin
        for pin, name in names.items()
        if any(name.startswith(p) and _AXI.fullmatch(name[len(p) :]) for p in prefixes)
    }


def master_prefixes(outputs: Iterable[str]) -> dict[str, str]:
    """Return what the pins of each AXI master start with, by its name."""
    addresses = (re.fullmatch(r"(.*?)a[wr]_?addr(_o)?", pin, re.I) for pin in outputs)
    return {match[1].rstrip("_") or "m_axi": match[1] for match in addresses if match}


def idle_master_advice(pins: Iterable[Pin], served: Collection[str]) -> str:
    masters = master_prefixes(pin.name for pin in pins if not pin.is_input)
    flags = " ".join(f"--memory {name}=LATENCY" for name in masters if name not in served)
    return flags and f"An AXI master gets no answer until it has a memory: {flags}. "


def _other_slaves(ports: Sequence[Port]) -> Iterator[Bus]:
    if not any(re.search("cyc|psel", port.pin.name, re.I) for port in ports):
        return
    for protocol, (needed, roles) in _SLAVES.items():
        found: dict[str, Bus] = {}
        for pin in (port.pin for port in ports):
            for role, spelled in roles.items():
                pattern = rf"(?:[io]_)?(.*?)[_.]?(?:{spelled})(?:_[io]|_in|_out)?"
                if match := re.fullmatch(pattern, pin.name, re.I):
                    bus = found.setdefault(match[1], Bus(match[1] or protocol, protocol, {}, {}))
                    (bus.inputs if pin.is_input else bus.outputs)[role] = pin.name
        yield from (bus for bus in found.values() if needed <= bus.inputs.keys())


def memory_mapped_pins(ports: Sequence[Port]) -> set[str]:
    """Return the pins of AXI ports and of other slaves, which have handshakes but no streams."""
    return _axi_pins(ports) | {pin for bus in _other_slaves(ports) for pin in bus.pins}


def written_buses(ports: Sequence[Port]) -> list[Bus]:
    """Return the ports over which the outside can write."""
    mapped, buses = _axi_pins(ports), []
    pins = [port.pin for port in ports if port.pin.name in mapped]
    matches = (re.fullmatch(r"(.*?)aw_?addr(_i)?", p.name, re.I) for p in pins if p.is_input)
    for prefix in (match[1] for match in matches if match):
        buses.append(bus := Bus(prefix.rstrip("_.") or "AXI", "AXI", {}, {}))
        for pin in (each for each in pins if each.name.startswith(prefix)):
            role = re.sub(r"_[io]$|_", "", pin.name[len(prefix) :].lower())
            (bus.inputs if pin.is_input else bus.outputs)[role] = pin.name
    return [*buses, *_other_slaves(ports)]
