"""What drives each pin of the instances in one opened module."""

from collections.abc import Mapping
from typing import Any

from fifofit.design import Drive, PinBit
from fifofit.netlist.controls import flipped
from fifofit.netlist.nets import Nets
from fifofit.netlist.sources import Sources
from fifofit.netlist.terms import Const, Driver, Logic, Source

RESETS = (Drive.RESET_HIGH, Drive.RESET_LOW)
Origin = tuple[str | None, PinBit]  # a node, and a bit of one of its pins


class Scope:
    """The top, or an opened instance. Its own pins are those of the part None."""

    def __init__(
        self, sources: Sources, instance: Any, nets: Nets, path: str, drives: Mapping[str, str]
    ) -> None:
        self._sources, self.conventions = sources, sources.conventions
        self.instance, self.nets, self.path = instance, nets, path
        self.drives = drives  # of its own inputs
        self.origins: dict[str, str] = {}  # of those that an untied input of the top drives
        self.glue = path or instance.definition.name  # the name of its own logic, as a node
        while not path and self.glue in nets.instances:
            self.glue += "_"
        self._feeds: dict[tuple[str | None, str], list[Source]] = {}
        self.ports = {
            part: {port.pin.name: port for port in ports}
            for part, ports in [(None, nets.ports), *nets.instance_ports.items()]
        }

    def node_name(self, part: str) -> str:
        return f"{self.path}.{part}" if self.path else part

    def feeds(self, part: str | None, pin: str) -> list[Source]:
        if (part, pin) not in self._feeds:
            self._feeds[part, pin] = self.nets.feeding(part, self.ports[part][pin])
        return self._feeds[part, pin]

    def source(self, part: str | None, bit: PinBit) -> Source:
        return self.feeds(part, bit.pin)[bit.bit]

    def drive(self, source: Source) -> Drive:
        """Return what a source is to a node, where it is no part of that node's streams."""
        match source:
            case Const(value):
                return Drive.ONE if value else Drive.ZERO
            case Driver(None, pin, bit, inverted) if pin in self.drives:
                drive = Drive(self.drives[pin][bit])
                if drive in (*RESETS, Drive.ZERO, Drive.ONE):
                    return flipped(drive) if inverted else drive
                if drive == Drive.OTHER or (drive != Drive.STREAM and not inverted):
                    return drive
        return Drive.SIGNAL

    def is_tied(self, source: Source) -> bool:
        return self.drive(source) in (Drive.ZERO, Drive.ONE)

    def origin(self, part: str, bit: PinBit) -> Origin:
        """Return where a signal comes from: another instance, or else the glue."""
        match self.source(part, bit):
            case Driver(None, pin, index, False):
                return self.glue, PinBit(pin, index)
            case Driver(str(other), pin, index, False):
                return self.node_name(other), PinBit(pin, index)
        return self.glue, PinBit(f"{part}.{bit.pin}", bit.bit)

    def describe(self, source: Source) -> str:
        match source:
            case Logic(_, location):
                return f"the logic at {self._sources.place(location)}"
            case Driver(None, pin) if pin in self.origins:
                return self.origins[pin]
            case Driver(None, pin, _, inverted):
                whose = f"{self.path}'s" if self.path else "the top's"
                return f"{'the inverse of ' * inverted}{whose} input {pin}"
            case Driver(str(part), pin, _, inverted):
                return f"{'the inverse of ' * inverted}{self.node_name(part)}.{pin}"
        return "a constant"

    def follows_reset_alone(self, source: Source) -> bool:
        """Whether a signal is made from the reset, and from nothing that streams."""
        seen: set[Driver] = set()
        todo = self.nets.behind(source)
        while todo:
            seen.add(driver := todo.pop())
            if driver.instance is None:
                if self.drive(driver) == Drive.SIGNAL:
                    return False
                continue
            for name, port in self.ports[driver.instance].items():
                for each in set(self.feeds(driver.instance, name)) if port.pin.is_input else ():
                    todo |= self.nets.behind(each) - seen
        return any(self.drive(driver) in RESETS for driver in seen)
