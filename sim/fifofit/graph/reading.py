"""Turns an elaborated top into a Design."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from fifofit.errors import DesignError
from fifofit.graph import fifos
from fifofit.graph.black_boxes import black_box_warning
from fifofit.graph.buses import idle_master_advice, written_buses
from fifofit.graph.controls import top_drives
from fifofit.graph.edges import EdgeMaker, dataflow_order, find_routes
from fifofit.graph.elaboration import Elaborator
from fifofit.graph.links import Links
from fifofit.graph.nets import Nets
from fifofit.graph.nodes import NodeMaker, Streaming
from fifofit.graph.scopes import Scope
from fifofit.graph.settings import find_setting, outermost, path_of, reach_of
from fifofit.graph.streams import find_streams, without_status
from fifofit.graph.structs import members_of
from fifofit.graph.ties import default_ties, guessed_ties
from fifofit.graph.unready import unready_streams, with_tied_ready
from fifofit.graph.wired_streams import with_wired_streams
from fifofit.graph.wrappers import is_only_wired
from fifofit.hdl.effects import effects_of
from fifofit.hdl.identifiers import COMMENT_OR_STRING
from fifofit.hdl.missing import missing_modules, require_readable
from fifofit.hdl.ports import ports_of
from fifofit.model.assumption import Assumption
from fifofit.model.design import Design, Edge, End, Fifo, Node, Stream, Variant

# A dialect's view of the edges, before nodes are made. It may join edges, and with them streams.
Regroup = Callable[[list[Edge], dict[End, Stream]], list[Edge]]

MAX_NODE_STREAMS = 64
_FLAT = (
    "{} is one flat module with no parameters, so no FIFO inside it can be patched. To size FIFOs "
    "at its ports, instantiate it in a top that passes its streams through."
)


class Reader:
    """Finds the graph of one variant, and writes each node's sources. Raises DesignError."""

    def __init__(
        self,
        elaborator: Elaborator,
        variant: Variant | None = None,
        regroup: Regroup = lambda edges, _: edges,
    ) -> None:
        self._regroup = regroup
        self.sources, self.options = elaborator.sources, elaborator.options
        self._conventions = self.sources.conventions
        self.top, self.pieces = elaborator.top, elaborator.pieces
        self.variant = variant or Variant()
        self.instance = elaborator.elaborate(self.variant.values)
        counters = self.variant.counters
        around = {path[:at] for path in counters for at, each in enumerate(path) if each == "."}
        self.nets = Nets(self.instance, around)
        if self.nets.flattened or self.pieces.flattened:
            self.pieces.flattened, self.pieces.surveyed = self.nets.flattened, {}
        inside = tuple(f"{self.nets.name_of(each)}." for each in self.nets.flattened)
        instances = self.nets.instances
        self.places = {name: self.sources.place(each.location) for name, each in instances.items()}
        self._streams_of: dict[object, list[Stream]] = {}
        self.fifos = {
            name: found
            for name, each in instances.items()
            if name not in counters
            and not name.startswith(inside)
            and (
                found := fifos.recognise(
                    each, self.options.fifo_modules, self.places[name], self._conventions
                )
            )
            and is_only_wired(found.chain, lambda inner: self._streams(inner, is_fifo=True))
        }
        self._black_boxes: set[str] = set()
        self._models: set[str] = set()
        self._check_elaborated([name for name in instances if name not in self.fifos])
        self._refuse_drivers_from_below()
        self.links = self._link()
        self.streaming = Streaming()
        self._cores: list[Node] = []

    def _check_elaborated(self, names: list[str]) -> None:
        needed_by: dict[str, list[str]] = defaultdict(list)
        own, readable = self.pieces.survey(self.instance, as_glue=True), set[str]()
        surveys = {name: self.pieces.survey(self.nets.instances[name]) for name in names}
        for module, instances in own.missing.items():
            needed_by[module] += instances
        for name, contents in surveys.items():
            for module in (each for each in contents.modules if each not in readable):
                require_readable(self.sources, module, name)
                readable.add(module)
            for module in contents.missing:
                needed_by[module].append(name)
        for contents in (own, *surveys.values()):
            self._black_boxes |= contents.black_boxes.keys()
            self._models |= set(filter(self.sources.is_model, contents.modules))
        if needed_by:
            raise missing_modules(self.sources, needed_by, self.top)
        for complaint in self.sources.complaints:
            if complaint.module == self.top or complaint.message.startswith("$fatal"):
                raise DesignError(
                    code="elaboration-error",
                    place=complaint.place or self.top,
                    cause=f"{complaint.message}.",
                    remedy="Correct the source, or the parameters given for the top.",
                )
        for contents in (own, *surveys.values()):
            if contents.fault:
                raise contents.fault

    def _refuse_drivers_from_below(self) -> None:
        """An instance that is run by itself would drive nothing."""
        upward = re.compile(rf"(?<![\w$.]){re.escape(self.top)}\s*\.\s*\w")
        naming = (text for text in self.sources.texts.values() if f"{self.top}." in text)
        texts = (COMMENT_OR_STRING.sub("", text) for text in naming)  # which name its files
        for name, each in self.nets.instances.items() if any(map(upward.search, texts)) else ():
            for net in effects_of(each.body).written:
                if net.parentScope.containingInstance == self.instance.body:
                    raise DesignError(
                        code="unreadable-node",
                        place=f"{name} ({self.places[name]})",
                        cause=f"It drives {self.top}.{net.name} by that name, and not by a port.",
                        remedy="Give it a port for that, or make a module round the top the top.",
                    )

    def _link(self) -> Links:
        named = {
            n: p
            for n, p in self.options.streams.get(self.top, {}).items()
            if p.ready and not p.is_gated
        }
        own = find_streams(self.top, self.nets.ports, named, self._conventions, self.options.tie)
        own = [
            without_status(stream)
            for stream in own
            if stream.name not in self._conventions.control_streams
        ]
        streams: dict[str | None, list[Stream]] = {None: own}
        for name, instance in self.nets.instances.items():
            streams[name] = self._streams(
                instance, self.nets.instance_ports[name], is_fifo=name in self.fifos
            )
        wiring = Scope(self.sources, self.instance, self.nets, "", {})
        streams, self._guesses = with_wired_streams(wiring, streams, self.options.tie)
        streams[None] = [with_tied_ready(each, self.options.tie) for each in streams[None]]
        streams[None] += unready_streams(self.top, self.nets.ports, streams[None], self.options)
        drives = top_drives(
            self.top,
            self.nets,
            streams[None],
            self.options,
            self._conventions,
            buses_idle=self.variant.buses_idle,
        )
        self._ties = default_ties(drives, self._conventions)
        self.scope = Scope(self.sources, self.instance, self.nets, "", drives | self._ties)
        # A stream between instances may cross clocks, so then all of them are signals.
        gapless = [name for name, pace in self.options.pace.items() if pace.gapless]
        return Links(self.scope, streams, pairs=len(self.options.clocks) < 2, framed=gapless)

    def _streams(self, instance: Any, ports: Any = None, *, is_fifo: bool) -> list[Stream]:
        module, ports = instance.definition.name, ports or ports_of(instance)
        known = fifos.stream_pins(instance, self._conventions) if is_fifo else {}
        # What is inside a struct may differ where the pins do not.
        pins = (
            instance if any(map(members_of, ports)) else tuple((p.pin, p.ascending) for p in ports)
        )
        if (key := (module, bool(known), pins)) not in self._streams_of:
            named = self.options.streams.get(module, known)
            self._streams_of[key] = find_streams(module, ports, named, self._conventions)
        return list(self._streams_of[key])

    def design(self) -> Design:
        settings = [find_setting(self.instance, path) for path in self.variant.values]
        reach = reach_of(self.instance, settings)
        self.pieces.sized = reach.sized
        as_written = self.variant.as_written
        given = (p for p in self.instance.body.parameters if p.name in self.options.parameters)
        forced = [*settings, *given]
        maker = NodeMaker(
            self.sources, self.pieces, self.scope, self.streaming, forced, reach, as_written
        )
        edges = self._edges(maker)
        names = dataflow_order(edges)
        hops = [hop for edge in edges for hop in edge.hops or [edge]]
        for end in dict.fromkeys(end for hop in hops for end in (hop.source, hop.target)):
            if end.node is not None:
                self.streaming.streams.setdefault(end.node, []).append(self.links.streams[end])
        ports = sorted(end for e in edges for end in (e.source, e.target) if end.node is None)
        ports_streams = [self.links.streams[end] for end in ports]
        glued = self.streaming.streams.get(self.scope.glue, [])
        self.streaming.port_bits = {b for s in ports_streams if s not in glued for b in s.bits}
        self._refuse_many_streams()
        maker.make(self.streaming.streams)
        if simulated := [name for name in self.fifos if name in maker.nodes]:
            self._check_elaborated(simulated)
        rank = {name: index for index, name in enumerate(names)}
        edges.sort(key=lambda e: (rank.get(e.source.node or "", -1), e.source.stream))
        nodes = [maker.nodes[name] for name in names]
        drives = self.scope.drives
        known = [e for e in edges if all(each.name in self.fifos for each in e.fifos)]
        return Design(
            top=self.top,
            pins=tuple(replace(p.pin, drive=drives.get(p.pin.name, "")) for p in self.nets.ports),
            ports=tuple(ports_streams),
            nodes=tuple(nodes),
            edges=tuple(edges),
            profile=fifos.suggested_profile(known, self._conventions),
            top_file=str(self.pieces.definition(self.top).path),
            warnings=(
                *[_FLAT.format(self.top)] * self._is_flat,
                *black_box_warning(self._black_boxes),
            ),
            assumptions=tuple(dict.fromkeys(self._assumptions(maker))),
            idle_buses=tuple(bus.name for bus in written_buses(self.nets.ports)),
            parts=tuple(node for name, node in maker.nodes.items() if name not in rank),
            values=self.variant.values,
            cores=tuple(self._cores),
            has_models=bool(self._models),
            synchronisers=tuple(each for each, _ in maker.synchronisers.values()),
        )

    def _refuse_many_streams(self) -> None:
        """The FIFOs of a stream's members are one edge only if both their ends have a source."""
        for name, streams in self.streaming.streams.items():
            if len(streams) > MAX_NODE_STREAMS:
                absent = ", ".join(sorted(self._black_boxes))
                raise DesignError(
                    code="too-many-streams",
                    place=f"{name} ({self.places[name]})" if name in self.places else name,
                    cause=f"The node has {len(streams)} streams; the limit is {MAX_NODE_STREAMS}.",
                    remedy=f"Add the source of {absent}." if absent else "Split the node.",
                )

    def _edges(self, maker: NodeMaker) -> list[Edge]:
        edge_maker, edges = EdgeMaker(self.scope, self.links, self.streaming), []
        routes = find_routes(self.links, {*self.fifos, *self.variant.counters})
        if self.variant.counters:  # each needs an edge to itself
            alone = {route.fifos[0] for route in routes if len(route.fifos) == 1}
            routes = find_routes(
                self.links, {*self.fifos, *alone.intersection(self.variant.counters)}
            )
        for route in routes:
            is_reset = any(map(maker.is_reset_by_logic, route.fifos))
            as_written = is_reset or route.name in self.variant.as_written
            on_edge = {name: self._fifo(name, maker) for name in route.fifos}
            edges.append(edge_maker.edge(route, on_edge, as_written=as_written))
        edges += map(edge_maker.glue_edge, self.links.ports_at_logic())
        return self._regroup(edges, self.links.streams)

    @property
    def _is_flat(self) -> bool:
        parameters = self.instance.body.parameters
        return not self.nets.instances and all(each.isLocalParam for each in parameters)

    def _assumptions(self, maker: NodeMaker) -> Iterator[Assumption]:
        yield from (*self._guesses, *guessed_ties(self._ties))
        for module in sorted(each for each in self._models if not each.startswith("fifofit_")):
            text = (
                f"{module} has no source here, and ran as fifofit's model of it, whose capacity "
                "and latency docs/profiles.md states."
            )
            yield Assumption(kind="model", subject=module, basis="guessed", text=text)
        for _, logic in maker.synchronisers.values():
            text = f"Reset passes through {logic}. Cycles are counted from its release there."
            yield Assumption(kind="reset", subject=logic, basis="checked", text=text)

    def require_ports(self) -> None:
        """Raise DesignError unless words can come in and go out."""
        pairs = self.links.reader_of.items()
        used = [
            *(
                end
                for pair in pairs
                for end in pair
                if end.node is None and any(e.node for e in pair)
            )
        ]
        streams = [self.links.streams[end] for end in (*used, *self.links.ports_at_logic())]
        outputs = {each.name for each in streams if not each.is_input}
        for side, found in [("input", any(each.is_input for each in streams)), ("output", outputs)]:
            if not found and not (
                side == "input" and outputs & {*self.options.words, *self.options.video}
            ):
                raise DesignError(
                    code="no-streams",
                    place=self.top,
                    cause=f"No valid/ready {side} of this module is connected to a node.",
                    remedy=idle_master_advice([p.pin for p in self.nets.ports], self.options.memory)
                    + "Name the stitched top with --top, or its streams' pins under "
                    "`streams` in fifofit.toml."
                    + " If it has no input, give an output's --words."
                    * (side == "input"),
                )

    def _fifo(self, name: str, maker: NodeMaker) -> Fifo:
        if name in self.variant.counters:
            found = fifos.Recognised(
                profile=name,
                depth=1,
                core_parameter=None,
                depth_scale=1,
                chain=[self.nets.instances[name]],
            )
        else:
            found = self.fifos[name]
        inner, core, setting = found.chain[-1], None, None
        if hasattr(inner, "body"):
            streams = self._streams(inner, is_fifo=True)
            if len(streams) == 2:
                or_model = name in self.variant.counters
                core = maker.core(name, found.chain, streams, or_model=or_model)
            parameter = inner.body.find(found.core_parameter or "")
            if parameter is not None and not parameter.isLocalParam:
                setting = path_of(outermost(parameter), self.instance)
        if core and core not in self._cores:
            self._cores.append(core)
        return Fifo(
            name=name,
            module=self.nets.instances[name].definition.name,
            profile=found.profile,
            depth=found.depth,
            depth_parameter=found.depth_parameter,
            core_parameter=found.core_parameter,
            depth_scale=found.depth_scale,
            setting=setting,
            core=self._cores.index(core) if core else None,
            is_declared=hasattr(inner, "body")
            and inner.definition.name in self.options.fifo_modules,
            place=self.places[name],
        )
