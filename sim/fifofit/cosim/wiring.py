"""Writes a design's nodes, and the signals at both ends of every edge, for a top to join."""

import itertools
import re
from collections.abc import Iterator, Sequence

from fifofit.design import UNTRACED, Design, End
from fifofit.netlist.shell import payload_bits, write_shell


def instance_name(index: int, name: str) -> str:
    """Return a plain identifier that is unique, and readable in a waveform."""
    return f"n{index}_{re.sub(r'[^A-Za-z0-9]+', '_', name).strip('_')[:60]}"


def bit_range(width_bits: int) -> str:
    return f"[{max(width_bits, 1) - 1}:0]"


def _joined(signals: Sequence[str]) -> str:
    """Concatenate signals, the first at the low end."""
    return f"{{{', '.join(reversed(signals))}}}" if signals else "'0"


class Wiring:
    """Edge i has `ei_s_data`, `ei_s_valid` and `ei_s_ready` at its source, `ei_m_*` at its target.

    The top must have `clk`, `clk2x` and an active-high `rst`.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self.prefix: dict[End, str] = {}
        for index, edge in enumerate(design.edges):
            self.prefix |= {edge.source: f"e{index}_s_", edge.target: f"e{index}_m_"}

    def shells(self) -> Iterator[str]:
        """Yield the modules that go beside the top."""
        for index, node in enumerate(self._design.nodes):
            yield write_shell(node, f"fifofit_shell{index}", payload_bits(node, inputs=False))

    def body(self) -> Iterator[str]:
        """Yield the top's lines that declare the edges' signals and instantiate the nodes."""
        for end, prefix in self.prefix.items():
            width = bit_range(self._design.stream(end).width_bits)
            yield f"  wire {width} {prefix}data; wire {prefix}valid, {prefix}ready;"
        yield from map(self._node, range(len(self._design.nodes)))

    def edge_pins(self, index: int) -> str:
        """Return the connections of a FIFO on an edge. It holds the bits that the target takes."""
        parts = []
        for offset, group in itertools.groupby(
            enumerate(self._design.edges[index].payload_map),
            lambda item: None if item[1] == UNTRACED else item[1] - item[0],
        ):
            bits = [bit for _, bit in group]
            traced = f"e{index}_s_data[{bits[-1]}:{bits[0]}]"
            parts.append(f"{len(bits)}'b0" if offset is None else traced)
        others = ("s_valid", "s_ready", "m_data", "m_valid", "m_ready")
        return ", ".join([f".s_data({_joined(parts)})", *(f".{s}(e{index}_{s})" for s in others)])

    def _node(self, index: int) -> str:
        node = self._design.nodes[index]
        pins: dict[str, list[str]] = {"offer": [], "answer": [], "din": [], "dout": []}
        for stream in node.streams:
            prefix = self.prefix[End(node.name, stream.name)]
            offer, answer = ("valid", "ready") if stream.is_input else ("ready", "valid")
            pins["offer"].append(prefix + offer)
            pins["answer"].append(prefix + answer)
            if stream.width_bits:
                pins["din" if stream.is_input else "dout"].append(f"{prefix}data")
        joined = ", ".join(f".{pin}({_joined(s) if s else ''})" for pin, s in pins.items())
        return (
            f"  fifofit_shell{index} {instance_name(index, node.name)} (.clk, .clk2x, .rst,\n"
            f"    .other('0), {joined});"
        )
