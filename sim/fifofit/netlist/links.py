"""Pairs the streams of a top's instances by the nets between them."""

from collections.abc import Mapping
from dataclasses import replace

from fifofit.design import Drive, End, Field, PinBit, Stream
from fifofit.errors import DesignError
from fifofit.netlist.controls import flipped
from fifofit.netlist.nets import Const, Driver, Logic, Nets, Source
from fifofit.netlist.sources import Sources


class Links:
    """Who writes to whom. The top is the part None: its inputs write, and its outputs read."""

    def __init__(
        self,
        sources: Sources,
        nets: Nets,
        streams: Mapping[str | None, list[Stream]],
        top_drives: Mapping[str, str],
    ) -> None:
        self._sources = sources
        self._nets = nets
        self._top_drives = top_drives
        self._feeds: dict[tuple[str | None, str], list[Source]] = {}
        self.ports = {
            part: {port.pin.name: port for port in ports}
            for part, ports in [(None, nets.ports), *nets.instance_ports.items()]
        }
        self.streams = {End(part, s.name): s for part, each in streams.items() for s in each}
        self.reader_of: dict[End, End] = {}
        writers = {
            Driver(end.node, *stream.valid): end
            for end, stream in self.streams.items()
            if self._writes(end)
        }
        for end in self.streams:
            if not self._writes(end):
                self._link(end, writers)
        for end in writers.values():
            ready = self.source(end.node, self.streams[end].ready)
            if end not in self.reader_of and end.node is not None and not self._is_tied(ready):
                raise self._broken(
                    end,
                    f"Its ready is driven by {self.describe(ready)}, "
                    "but its valid reaches no stream.",
                )
        for writer, reader in self.reader_of.items():
            self._adopt_payload(writer, reader)

    def _writes(self, end: End) -> bool:
        return self.streams[end].is_input == (end.node is None)

    def feeds(self, part: str | None, pin: str) -> list[Source]:
        if (part, pin) not in self._feeds:
            self._feeds[part, pin] = self._nets.feeding(part, self.ports[part][pin])
        return self._feeds[part, pin]

    def source(self, part: str | None, bit: PinBit) -> Source:
        return self.feeds(part, bit.pin)[bit.bit]

    def drive(self, source: Source) -> Drive:
        """Return what a source is to a node, where it is no part of a stream."""
        match source:
            case Const(value):
                return Drive.ONE if value else Drive.ZERO
            case Driver(None, pin, bit, inverted) if pin in self._top_drives:
                drive = Drive(self._top_drives[pin][bit])
                return flipped(drive) if inverted else drive
        return Drive.OTHER

    def describe(self, source: Source) -> str:
        match source:
            case Logic(_, location):
                return f"the logic at {self._sources.place(location)}"
            case Driver(None, pin, _, inverted):
                return f"{'the inverse of ' * inverted}the top's input {pin}"
            case Driver(instance, pin, _, inverted):
                return f"{'the inverse of ' * inverted}{instance}.{pin}"
        return "a constant"

    def _is_tied(self, source: Source) -> bool:
        return self.drive(source) in (Drive.ZERO, Drive.ONE)

    def _link(self, reader: End, writers: Mapping[Driver, End]) -> None:
        stream = self.streams[reader]
        valid = self.source(reader.node, stream.valid)
        if self._is_tied(valid):
            return
        writer = writers.get(valid) if isinstance(valid, Driver) else None
        if writer is None:
            raise self._broken(
                reader,
                f"Its valid is driven by {self.describe(valid)}, "
                "which is not the valid of a stream.",
            )
        if writer in self.reader_of:
            raise self._broken(writer, f"It feeds both {self.reader_of[writer]} and {reader}.")
        ready = self.source(writer.node, self.streams[writer].ready)
        if ready != Driver(reader.node, *stream.ready):
            raise self._broken(
                writer,
                f"Its valid goes to {reader}, but its ready is driven by {self.describe(ready)}.",
            )
        self.reader_of[writer] = reader

    def _broken(self, end: End, cause: str) -> DesignError:
        instance = self._nets.instances.get(end.node or "")
        where = f" ({self._sources.place(instance.location)})" if instance is not None else ""
        return DesignError(
            code="not-a-stream",
            place=f"{end}{where}",
            cause=cause,
            remedy="Connect valid and ready straight from one port to another, with any logic "
            "inside a module. Name streams with unusual pins under `streams` in fifofit.toml.",
        )

    def _adopt_payload(self, writer: End, reader: End) -> None:
        """Where names tell no data pins, take the spare pins that run alongside the handshake."""
        if all(any(f.kind == "data" for f in self.streams[e].fields) for e in (writer, reader)):
            return
        used = {
            (end.node, pin)
            for end, s in self.streams.items()
            if end.node in (writer.node, reader.node)
            for pin in (
                s.valid.pin,
                s.ready.pin,
                *(f.pin for f in s.fields if end not in (writer, reader)),
            )
        }
        for name, port in self.ports[reader.node].items():
            if port.pin.is_input == (reader.node is None) or (reader.node, name) in used:
                continue
            feeds = dict.fromkeys(self.feeds(reader.node, name))
            for source in (d for feed in feeds for d in sorted(self._nets.behind(feed), key=str)):
                if (
                    isinstance(source, Driver)
                    and source.instance == writer.node
                    and (writer.node, source.pin) not in used
                    and self.drive(source) == Drive.OTHER
                ):
                    self._add_field(writer, source.pin)
                    self._add_field(reader, name)

    def _add_field(self, end: End, pin: str) -> None:
        stream = self.streams[end]
        if all(part.pin != pin for part in stream.fields):
            width = self.ports[end.node][pin].pin.width_bits
            added = Field(pin=pin, lsb=0, width_bits=width, kind="data")
            self.streams[end] = replace(stream, fields=(added, *stream.fields))
