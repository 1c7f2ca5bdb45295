"""Turns an elaborated top into a Design."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pyslang.ast import SymbolKind

from fifofit.design import (
    UNTRACED,
    Design,
    Drive,
    Edge,
    End,
    Fifo,
    Interface,
    Node,
    Pin,
    PinBit,
    Stream,
)
from fifofit.errors import DesignError
from fifofit.netlist import fifos
from fifofit.netlist.channels import may_be_control, merge_channels
from fifofit.netlist.controls import reset_by_name, top_drives
from fifofit.netlist.links import Links
from fifofit.netlist.nets import Const, Driver, Nets, Source, members
from fifofit.netlist.parameters import overridden_parameters
from fifofit.netlist.pieces import Pieces
from fifofit.netlist.sources import Sources
from fifofit.netlist.streams import CONTROL_STREAMS, find_streams
from fifofit.netlist.tops import choose_top
from fifofit.options import Options

MAX_NODE_STREAMS = 64
_RESETS = (Drive.RESET_HIGH, Drive.RESET_LOW)


def read_design(sources: Sources, options: Options, pieces_folder: Path) -> Design:
    """Find the graph, and write each node's sources to `pieces_folder`. Raises DesignError."""
    return Reader(sources, options, pieces_folder).design()


class Reader:
    def __init__(self, sources: Sources, options: Options, pieces_folder: Path) -> None:
        self.sources = sources
        self.options = options
        self.warnings: list[str] = []
        self.top = choose_top(sources, options.top)
        sources.require_parsed([sources.definitions[self.top][0].path])
        self.instance = sources.elaborate(self.top, options.parameters)
        self.pieces = Pieces(sources, pieces_folder)
        self.top_path = self.pieces.definition(self.top).path
        self._check_parameters()
        self.nets = Nets(self.instance)
        instances = self.nets.instances
        self.places = {name: sources.place(each.location) for name, each in instances.items()}
        self.fifos = {
            name: found
            for name, each in instances.items()
            if (found := fifos.recognise(each, options.fifo_modules, self.places[name]))
        }
        self.contents = {
            n: self.pieces.survey(i) for n, i in instances.items() if n not in self.fifos
        }
        self._check_elaborated()
        self.links = self._link()
        self.tied_payload: dict[tuple[str | None, PinBit], Drive] = {}

    def _check_parameters(self) -> None:
        known = [p.name for p in self.instance.body.parameters if not p.isLocalParam]
        for name in self.options.parameters.keys() - known:
            raise DesignError(
                code="bad-option",
                place=f"parameters.{name}",
                cause=f"{self.top} has no such parameter.",
                remedy=f"Its parameters are: {', '.join(known) or 'none'}.",
            )

    def _check_elaborated(self) -> None:
        needed_by = defaultdict(list)
        for member in members(self.instance.body):
            if member.kind == SymbolKind.UninstantiatedDef:
                needed_by[member.definitionName].append(self.nets.name_of(member))
        for name, contents in self.contents.items():
            for module in contents.modules:
                self.sources.require_readable(module, name)
            for module in contents.missing:
                needed_by[module].append(name)
        if needed_by:
            raise self.sources.missing_modules(needed_by, self.top)
        for complaint in self.sources.complaints:
            if complaint.module == self.top:
                raise DesignError(
                    code="elaboration-error",
                    place=complaint.place or self.top,
                    cause=f"{complaint.message}.",
                    remedy="Correct the top module, or the parameters given for it.",
                )

    def _link(self) -> Links:
        named = self.options.streams
        own = find_streams(self.top, self.nets.ports, named.get(self.top, {}))
        own = [stream for stream in own if stream.name not in CONTROL_STREAMS]
        streams: dict[str | None, list[Stream]] = {None: own}
        for name, ports in self.nets.instance_ports.items():
            module = self.nets.instances[name].definition.name
            known = self.fifos[name].streams if name in self.fifos else {}
            streams[name] = find_streams(module, ports, named.get(module, known))
        used = {pin for s in own for pin in (s.valid.pin, s.ready.pin, *(f.pin for f in s.fields))}
        self.drives = top_drives(self.top, self.nets, used, self.options)
        return Links(self.sources, self.nets, streams, self.drives)

    def design(self) -> Design:
        ends = defaultdict(list)
        for end in [*self.links.reader_of.values(), *self.links.reader_of]:
            ends[end.node].append(end)
        # A FIFO is part of an edge only between one writer and one reader.
        through = {
            each[0]: each[1]
            for name, each in ends.items()
            if name in self.fifos
            and [self.links.streams[e].is_input for e in each] == [True, False]
        }
        exits = set(through.values())
        edges = [self._edge(end, through) for end in self.links.reader_of if end not in exits]
        edges = merge_channels(edges, self.links.streams)
        kept = {end for edge in edges for end in (edge.source, edge.target)}
        ends = defaultdict(list, {n: [e for e in each if e in kept] for n, each in ends.items()})
        names = _dataflow_order(edges)
        # A FIFO that is not between a writer and a reader is simulated as a node.
        if loose := [name for name in names if name in self.fifos]:
            self.contents |= {name: self.pieces.survey(self.nets.instances[name]) for name in loose}
            self._check_elaborated()
        self._check_ports(edges)
        rank = {name: index for index, name in enumerate(names)}
        edges.sort(key=lambda e: (rank.get(e.source.node or "", -1), e.source.stream))
        return Design(
            top=self.top,
            pins=tuple(
                replace(p.pin, drive=self.drives.get(p.pin.name, "")) for p in self.nets.ports
            ),
            ports=tuple(self.links.streams[end] for end in sorted(ends[None])),
            nodes=tuple(self._node(name, ends[name]) for name in names),
            edges=tuple(edges),
            profile=fifos.suggested_profile(edges),
            top_file=str(self.top_path),
            warnings=tuple(dict.fromkeys(self.warnings)),
        )

    def _check_ports(self, edges: list[Edge]) -> None:
        data = [edge for edge in edges if not edge.is_control]
        for side, found in [
            ("input", any(e.source.node is None and e.target.node for e in data)),
            ("output", any(e.target.node is None and e.source.node for e in data)),
        ]:
            if not found:
                raise DesignError(
                    code="no-streams",
                    place=self.top,
                    cause=f"No valid/ready {side} of this module is connected to a node.",
                    remedy="Name the stitched top with --top, or its streams' pins under "
                    "`streams` in fifofit.toml.",
                )

    def _edge(self, source: End, through: dict[End, End]) -> Edge:
        links = self.links
        target, chain = links.reader_of[source], []
        carried: dict[Source, int | Const] = {
            Driver(source.node, *bit): index
            for index, bit in enumerate(links.streams[source].payload)
        }
        while True:
            feeds = [links.source(target.node, bit) for bit in links.streams[target].payload]
            arriving = [s if isinstance(s, Const) else carried.get(s, UNTRACED) for s in feeds]
            if target not in through:
                break
            chain.append(target.node or "")
            leaving = (Driver(target.node, *b) for b in links.streams[through[target]].payload)
            carried = dict(zip(leaving, arriving, strict=False))
            target = links.reader_of[through[target]]
        for bit, origin in zip(links.streams[target].payload, arriving, strict=True):
            if isinstance(origin, Const):
                self.tied_payload[target.node, bit] = links.drive(origin)
        stream = links.streams[source]
        payload = stream.payload
        used = {payload[i].pin for i in arriving if isinstance(i, int) and i != UNTRACED}
        return Edge(
            source=source,
            target=target,
            width_bits=sum(f.width_bits for f in stream.fields if f.pin in used)
            or stream.width_bits,
            fifos=tuple(map(self._fifo, chain)),
            payload_map=tuple(UNTRACED if isinstance(i, Const) else i for i in arriving),
            is_control=self._is_control(source, target, chain),
        )

    def _is_control(self, source: End, target: End, chain: list[str]) -> bool:
        """Whether HLS made the edge for its own ends: to start a process or pass it a scalar."""
        modules = [
            self.nets.instances[end.node].definition.name for end in (source, target) if end.node
        ]
        if target.stream == "ap_start" or any(name.startswith("fifofit_") for name in modules):
            return True
        # A scalar `n` travels in a FIFO `n_c_U`; a user's stream of such a name keeps it all.
        return any(
            "hls" in self.fifos[name].profile
            and may_be_control(name)
            and name != f"{target.stream}_U"
            and name.startswith(f"{target.stream}_")
            for name in chain
        )

    def _fifo(self, name: str) -> Fifo:
        found = self.fifos[name]
        return Fifo(
            name=name,
            module=self.nets.instances[name].definition.name,
            profile=found.profile,
            depth=found.depth,
            depth_parameter=found.depth_parameter,
            place=self.places[name],
        )

    def _node(self, name: str, ends: list[End]) -> Node:
        instance = self.nets.instances[name]
        module = instance.definition.name
        streams = [self.links.streams[end] for end in ends]
        streams.sort(key=lambda stream: (not stream.is_input, stream.name))
        if len(streams) > MAX_NODE_STREAMS:
            raise DesignError(
                code="too-many-streams",
                place=f"{name} ({self.places[name]})",
                cause=f"The node has {len(streams)} streams; the limit is {MAX_NODE_STREAMS}.",
                remedy="Split the node.",
            )
        if "fifo" in module.lower() and len(streams) == 2:
            self.warnings.append(
                f"{module} is taken for a node and is not sized. If it is a FIFO, name it under "
                "`fifo_modules` in fifofit.toml."
            )
        streamed = {
            bit
            for s in streams
            for bit in (*s.twins, *([s.valid, *s.payload] if s.is_input else [s.ready]))
        }
        interfaces = tuple(
            Interface(
                port=c.port.name,
                module=c.port.connection[0].definition.name,
                parameters=overridden_parameters(c.port.connection[0]),
                own_ports=tuple(port.name for port in c.port.connection[0].body.portList),
            )
            for c in instance.portConnections
            if c.port.kind == SymbolKind.InterfacePort and hasattr(c.port.connection[0], "body")
        )
        parameters = overridden_parameters(instance)
        contents = self.contents[name]
        mentions = f"{parameters}{[each.parameters for each in interfaces]}"
        inside = (c for c in self.sources.complaints if c.module in contents.modules)
        return Node(
            name=name,
            module=module,
            parameters=parameters,
            pins=tuple(self._pin(name, p.pin, streamed) for p in self.nets.instance_ports[name]),
            streams=tuple(streams),
            files=self.pieces.files(contents, mentions),
            interfaces=interfaces,
            memories=tuple(contents.loads),
            place=self.places[name],
            complaint=next((f"{c.place}: {c.message}" for c in inside), ""),
        )

    def _pin(self, node: str, pin: Pin, streamed: set[PinBit]) -> Pin:
        if not pin.is_input:
            return pin
        drives, origin = [], ""
        for index, source in enumerate(self.links.feeds(node, pin.name)):
            bit = PinBit(pin.name, index)
            drive = self.links.drive(source)
            if bit in streamed:
                drive = self.tied_payload.get((node, bit), Drive.STREAM)
            elif drive == Drive.OTHER:
                drive = self._derived_reset(pin, source) or drive
            if drive == Drive.OTHER and not origin:
                origin = self.links.describe(source)
            drives.append(drive)
        return replace(pin, drive="".join(drives), origin=origin)

    def _derived_reset(self, pin: Pin, source: Source) -> Drive | None:
        """Take a reset pin that a synchroniser feeds from the top's reset for that reset."""
        drive = reset_by_name(pin.name)
        if drive is None or pin.width_bits != 1:
            return None
        seen: set[Driver] = set()
        todo = self.nets.behind(source)
        while todo:
            seen.add(driver := todo.pop())
            if driver.instance is not None:
                if any(end.node == driver.instance for end in self.links.streams):
                    return None
                for name, port in self.links.ports[driver.instance].items():
                    for each in (
                        self.links.feeds(driver.instance, name) if port.pin.is_input else ()
                    ):
                        todo |= self.nets.behind(each) - seen
        if not any(self.links.drive(driver) in _RESETS for driver in seen):
            return None
        self.warnings.append(
            f"Reset passes through {self.links.describe(source)}. It is taken to be released at "
            "once, so latency leaves out that delay."
        )
        return drive


def _dataflow_order(edges: list[Edge]) -> list[str]:
    """Return the nodes with each before those that it feeds, as far as loops allow."""
    after: dict[str | None, list[str]] = defaultdict(list)
    for edge in sorted(edges, key=lambda e: e.name):
        if edge.target.node is not None:
            after[edge.source.node].append(edge.target.node)
    everyone = sorted({e.source.node for e in edges if e.source.node is not None})
    finished: list[str] = []
    seen: set[str] = set()
    stack: list[tuple[str | None, list[str]]] = [(None, everyone + after[None])]
    while stack:
        name, waiting = stack[-1]
        if not waiting:
            finished += [] if name is None else [name]
            stack.pop()
        elif (child := waiting.pop()) not in seen:
            seen.add(child)
            stack.append((child, list(after[child])))
    return finished[::-1]
