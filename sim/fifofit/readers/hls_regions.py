"""Opens the dataflow regions below an HLS top, so that their FIFOs lie on edges too.

The body of such an instance takes its place, in a generate block of the instance's name. So every
process and FIFO keeps its hierarchical name, and the region's own logic joins the top's glue.
"""

import functools
import re
from typing import Any

from pyslang.syntax import SyntaxKind

from fifofit.netlist.rewiring import (
    Rewiring,
    connections_of,
    declared_in,
    directions_of,
    instances_in,
    items_of,
)
from fifofit.readers.hls_channels import may_be_control

_MOST_LEVELS = 16


class Regions:
    def __init__(self, rewiring: Rewiring) -> None:
        self._rewiring = rewiring
        self.modules: dict[str, str] = {}  # of the opened instances, by path
        self.left: list[str] = []  # those that hold streams, and cannot be opened
        self._holds_streams = functools.cache(self._search)

    def open_below(self, top: str) -> None:
        for module, instance in instances_in(self._rewiring.module(top)):
            if text := self._opened(module, instance, ""):
                self._rewiring.replace(top, instance.parent, text)

    def function(self, path: str) -> str:
        """Return the C++ function of an opened instance. A module's name may have a prefix."""
        module = self.modules[path]
        called = re.fullmatch(r"(?:grp_)?(\w+?)(?:_fu_\d+|_U\d+)", path.rpartition(".")[2])
        return called[1] if called and module.endswith(called[1]) else module

    def _search(self, module: str, levels_left: int = _MOST_LEVELS) -> bool:
        """Whether a FIFO that the user declared lies in or below a module."""
        if module not in self._rewiring.sources.definitions or module.endswith("_m_axi"):
            return False
        return bool(levels_left) and any(
            not may_be_control(instance.decl.name.valueText)
            if "if_write_ce" in connections_of(instance)
            else self._holds_streams(inner, levels_left - 1)
            for inner, instance in instances_in(self._rewiring.module(module))
        )

    def _opened(self, module: str, instance: Any, prefix: str) -> str:
        """Return what stands for an instance, or nothing if it is to stay."""
        pins = connections_of(instance)
        if "ap_clk" not in pins or prefix.count(".") > _MOST_LEVELS:
            return ""
        if not self._holds_streams(module):
            return ""
        rewiring, name = self._rewiring, instance.decl.name.valueText
        rewiring.sources.require_parsed([rewiring.sources.definitions[module][0].path])
        syntax = rewiring.module(module)
        if not self._can_open(syntax, instance):
            self.left.append(prefix + name)
            return ""
        self.modules[prefix + name] = module
        directions = directions_of(syntax)
        joins = (
            f"assign {name}.{pin} = {rewiring.printed(wire)};"
            if directions.get(pin) == "input"
            else f"assign {rewiring.printed(wire)} = {name}.{pin};"
            for pin, wire in pins.items()
        )
        return (
            f"if (1) begin : {name} {self._body(syntax, f'{prefix}{name}.')} end {' '.join(joins)}"
        )

    def _can_open(self, syntax: Any, instance: Any) -> bool:
        """A state machine gates the FIFO ports that it lends to a region, and so would cut their
        FIFOs off from their edges."""
        has_fifo_ports = any(p.endswith(("_empty_n", "_din")) for p in directions_of(syntax))
        return (
            syntax.header.ports.kind == SyntaxKind.NonAnsiPortList
            and syntax.header.parameters is None
            and instance.parent.parameters is None
            and len(instance.parent.instances) == 1
            and not (has_fifo_ports and "ap_CS_fsm" in declared_in(syntax))
        )

    def _body(self, syntax: Any, prefix: str) -> str:
        printed, parts = self._rewiring.printed, []
        again = declared_in(syntax)
        for member in syntax.members:
            if member.kind == SyntaxKind.PortDeclaration:
                names = (each.name.valueText for each in items_of(member.declarators))
                kind = printed(member.header.dataType)
                kind = kind if kind.startswith(("reg", "logic")) else f"wire {kind}"
                parts += [f"{kind} {name};" for name in names if name not in again]
            elif member.kind == SyntaxKind.HierarchyInstantiation:
                opened = self._opened(member.type.valueText, member.instances[0], prefix)
                parts.append(opened or printed(member))
            else:
                parts.append(printed(member))
        return " ".join(parts)
