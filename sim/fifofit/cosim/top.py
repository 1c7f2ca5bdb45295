"""Writes the top of a cosimulation: the untouched nodes, joined by the modules of harness.sv."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from fifofit.design import UNTRACED, Design, Drive, End, Stream
from fifofit.netlist.shell import payload_bits, write_shell

TOP = "fifofit_cosim"
# The file `settings` holds these once, then once for each port, then once for each edge.
RUN_SETTINGS = ("frames", "stall_chance", "long_cycles", "patience_cycles", "max_cycles")
PORT_SETTINGS = ("frame_words", "burst_words", "idle_cycles", "seed")
EDGE_SETTINGS = ("capacity", "latency", "ready_delay")


@dataclass(frozen=True, kw_only=True)
class EdgeRoom:
    """What a build allows the runs to ask of one edge."""

    slot_bits: int
    history_cycles: int
    may_be_wire: bool


def port_name(design: Design, port: Stream) -> str:
    """Return the prefix of a top-level port's signals, and the name of its file of words."""
    return f"{'in' if port.is_input else 'out'}{design.ports.index(port)}"


def word_bytes(port: Stream) -> int:
    return (max(port.width_bits, 1) + 7) // 8


def instance_name(index: int, name: str) -> str:
    """Return a plain identifier that is unique, and readable in a waveform."""
    return f"n{index}_{re.sub(r'[^A-Za-z0-9]+', '_', name).strip('_')[:60]}"


def has_double_clock(design: Design) -> bool:
    return any(Drive.DOUBLE_CLOCK in pin.drive for node in design.nodes for pin in node.pins)


def write_ports_header(design: Design) -> str:
    """Return what driver.cpp needs to know of the top."""
    ports = (
        f"{'INPUT' if port.is_input else 'OUTPUT'}({port_name(design, port)}, {word_bytes(port)})"
        for port in design.ports
    )
    return (
        f"#define PORTS(INPUT, OUTPUT) {' '.join(ports)}\n"
        f"#define DOUBLE_CLOCK {int(has_double_clock(design))}\n"
    )


def write_top(design: Design, rooms: Sequence[EdgeRoom]) -> str:
    """Return module TOP, with a shell for each node."""
    writer = _TopWriter(design)
    shells = [
        write_shell(node, f"fifofit_shell{index}", payload_bits(node, inputs=False))
        for index, node in enumerate(design.nodes)
    ]
    return "\n".join([*shells, *writer.lines(rooms), ""])


def _range(width_bits: int) -> str:
    return f"[{max(width_bits, 1) - 1}:0]"


def _joined(signals: Sequence[str]) -> str:
    """Concatenate signals, the first at the low end."""
    return f"{{{', '.join(reversed(signals))}}}" if signals else "'0"


def _mapped(signal: str, payload_map: Sequence[int]) -> str:
    """Return the bits of `signal` that an edge's target takes. Untraced ones are zero."""
    parts = []
    for offset, group in itertools.groupby(
        enumerate(payload_map), lambda item: None if item[1] == UNTRACED else item[1] - item[0]
    ):
        bits = [bit for _, bit in group]
        parts.append(f"{len(bits)}'b0" if offset is None else f"{signal}[{bits[-1]}:{bits[0]}]")
    return _joined(parts)


class _TopWriter:
    """Edge i has the signals `ei_s_*` at its source, and `ei_m_*` at its target."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._slots = itertools.count()
        self._side: dict[End, str] = {}
        for index, edge in enumerate(design.edges):
            self._side |= {edge.source: f"e{index}_s", edge.target: f"e{index}_m"}

    def lines(self, rooms: Sequence[EdgeRoom]) -> list[str]:
        design = self._design
        count = len(RUN_SETTINGS) + len(PORT_SETTINGS) * len(design.ports)
        count += len(EDGE_SETTINGS) * len(design.edges)
        pins = ["input clk", "input clk2x", "output done"]
        for port in design.ports:
            name = port_name(design, port)
            along, against = ("input", "output") if port.is_input else ("output", "input")
            pins += [f"{along} {_range(port.width_bits)} {name}_tdata"]
            pins += [f"{along} {name}_tvalid", f"{against} {name}_tready"]
        return [
            f"module {TOP} ({', '.join(f'{pin} `FIFOFIT_PUBLIC' for pin in pins)});",
            f'  longint settings[{count}]; initial $readmemh("settings", settings);',
            *(f"  longint {name}; assign {name} = {self._setting()};" for name in RUN_SETTINGS),
            "  logic rst; longint cycle; int events;",
            f"  wire {_range(len(design.ports))} complete, advances, hinders;",
            "  fifofit_control control (.complete(&complete), .advances(|advances),",
            "    .hinders(|hinders), .*);",
            *(
                f"  wire {_range(design.stream(end).width_bits)} {side}_data;"
                f" wire {side}_valid, {side}_ready;"
                for end, side in self._side.items()
            ),
            *(self._port(index) for index in range(len(design.ports))),
            *(self._edge(index, room) for index, room in enumerate(rooms)),
            *(self._node(index) for index in range(len(design.nodes))),
            "endmodule",
        ]

    def _setting(self) -> str:
        return f"settings[{next(self._slots)}]"

    def _settings(self, names: Sequence[str]) -> str:
        return ", ".join(f".{name}({self._setting()})" for name in names)

    def _port(self, index: int) -> str:
        port = self._design.ports[index]
        outer, inner = f"{port_name(self._design, port)}_t", f"{self._side[End(None, port.name)]}_"
        source, target = (outer, inner) if port.is_input else (inner, outer)
        flags = ", ".join(f".{f}({f}[{index}])" for f in ("complete", "advances", "hinders"))
        return (
            f"  assign {target}data = {source}data;\n"
            f"  fifofit_port #({int(port.is_input)}) port{index} (.index({index}), {flags},\n"
            f"    .s_valid({source}valid), .s_ready({source}ready),\n"
            f"    .m_valid({target}valid), .m_ready({target}ready),\n"
            f"    {self._settings(PORT_SETTINGS)}, .*);"
        )

    def _edge(self, index: int, room: EdgeRoom) -> str:
        edge, name = self._design.edges[index], f"e{index}"
        shape = (max(len(edge.payload_map), 1), room.slot_bits, room.history_cycles)
        signals = ("s_valid", "s_ready", "m_data", "m_valid", "m_ready")
        return (
            f"  fifofit_edge #({', '.join(map(str, shape))}, {int(room.may_be_wire)}) {name} (\n"
            f"    .index({index}), .s_data({_mapped(f'{name}_s_data', edge.payload_map)}),\n"
            f"    {', '.join(f'.{signal}({name}_{signal})' for signal in signals)},\n"
            f"    {self._settings(EDGE_SETTINGS)}, .*);"
        )

    def _node(self, index: int) -> str:
        node = self._design.nodes[index]
        pins: dict[str, list[str]] = {"offer": [], "answer": [], "din": [], "dout": []}
        for stream in node.streams:
            side = self._side[End(node.name, stream.name)]
            offer, answer = ("valid", "ready") if stream.is_input else ("ready", "valid")
            pins["offer"].append(f"{side}_{offer}")
            pins["answer"].append(f"{side}_{answer}")
            if stream.width_bits:
                pins["din" if stream.is_input else "dout"].append(f"{side}_data")
        joined = ", ".join(f".{pin}({_joined(s) if s else ''})" for pin, s in pins.items())
        return (
            f"  fifofit_shell{index} {instance_name(index, node.name)} (.clk, .clk2x, .rst,\n"
            f"    .other('0), {joined});"
        )
