"""Writes the top of a cosimulation: the untouched nodes, joined by the modules of harness.sv."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from fifofit.cosim.wiring import Wiring, bit_range
from fifofit.design import Design, Drive, End, Stream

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
    wiring = Wiring(design)
    return "\n".join([*wiring.shells(), *_TopWriter(design, wiring).lines(rooms), ""])


class _TopWriter:
    def __init__(self, design: Design, wiring: Wiring) -> None:
        self._design, self._wiring = design, wiring
        self._slots = itertools.count()

    def lines(self, rooms: Sequence[EdgeRoom]) -> list[str]:
        design = self._design
        count = len(RUN_SETTINGS) + len(PORT_SETTINGS) * len(design.ports)
        count += len(EDGE_SETTINGS) * len(design.edges)
        pins = ["input clk", "input clk2x", "output done"]
        for port in design.ports:
            name = port_name(design, port)
            along, against = ("input", "output") if port.is_input else ("output", "input")
            pins += [f"{along} {bit_range(port.width_bits)} {name}_tdata"]
            pins += [f"{along} {name}_tvalid", f"{against} {name}_tready"]
        return [
            f"module {TOP} ({', '.join(f'{pin} `FIFOFIT_PUBLIC' for pin in pins)});",
            f'  longint settings[{count}]; initial $readmemh("settings", settings);',
            *(f"  longint {name}; assign {name} = {self._setting()};" for name in RUN_SETTINGS),
            "  logic rst; longint cycle; int events;",
            f"  wire {bit_range(len(design.ports))} complete, advances, hinders;",
            "  fifofit_control control (.complete(&complete), .advances(|advances),",
            "    .hinders(|hinders), .*);",
            *self._wiring.body(),
            *(self._port(index) for index in range(len(design.ports))),
            *(self._edge(index, room) for index, room in enumerate(rooms)),
            "endmodule",
        ]

    def _setting(self) -> str:
        return f"settings[{next(self._slots)}]"

    def _settings(self, names: Sequence[str]) -> str:
        return ", ".join(f".{name}({self._setting()})" for name in names)

    def _port(self, index: int) -> str:
        port = self._design.ports[index]
        outer = f"{port_name(self._design, port)}_t"
        inner = self._wiring.prefix[End(None, port.name)]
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
        width_bits = max(len(self._design.edges[index].payload_map), 1)
        shape = (width_bits, room.slot_bits, room.history_cycles, int(room.may_be_wire))
        return (
            f"  fifofit_edge #({', '.join(map(str, shape))}) e{index} (.index({index}),\n"
            f"    {self._wiring.edge_pins(index)},\n"
            f"    {self._settings(EDGE_SETTINGS)}, .*);"
        )
