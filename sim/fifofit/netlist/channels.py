"""What the names of HLS FIFOs tell, and the joining of one stream's FIFOs into one edge."""

import re
from collections import defaultdict
from dataclasses import replace

from fifofit.design import UNTRACED, Edge, End, Stream

# HLS adds `_V` and the member's path to each part of a stream of structs, and `_U` to an instance.
_VARIABLE = re.compile(r"([A-Za-z_]\w*?)(_V(_\w*)?)?_U", re.ASCII)
_MADE_BY_HLS = re.compile(r"start_for_\w+|\w+_(c|loc|channel)\d*(_V)?_U")


def stream_variable(instance: str) -> str | None:
    """Return the C++ variable that an HLS FIFO was made for."""
    match = _VARIABLE.fullmatch(instance)
    return match[1] if match else None


def may_be_control(instance: str) -> bool:
    """Whether the name is one that HLS gives the FIFOs that carry starts and scalar arguments."""
    return bool(_MADE_BY_HLS.fullmatch(instance))


def merge_channels(edges: list[Edge], streams: dict[End, Stream]) -> list[Edge]:
    """Join the FIFOs that Vivado HLS makes of one stream, one per member, and update `streams`.

    A read or a write of the stream is one operation on all of them, so they move together.
    """
    groups: dict[object, list[Edge]] = defaultdict(list)
    for edge in edges:
        key: object = edge.name
        if len(edge.fifos) == 1 and "hls" in (fifo := edge.fifos[0]).profile and "_V_" in fifo.name:
            variable = stream_variable(fifo.name) or fifo.name
            key = (variable, edge.source.node, edge.target.node, fifo.depth, fifo.profile)
        groups[key].append(edge)
    return [_merged(group, streams) if len(group) > 1 else group[0] for group in groups.values()]


def _merged(group: list[Edge], streams: dict[End, Stream]) -> Edge:
    group.sort(key=lambda edge: (len(edge.source.stream), edge.source.stream))
    payload_map: list[int] = []
    offset = 0
    for edge in group:
        payload_map += [bit if bit == UNTRACED else bit + offset for bit in edge.payload_map]
        offset += streams[edge.source].width_bits
    for ends in ([edge.source for edge in group], [edge.target for edge in group]):
        first, *others = parts = [streams[end] for end in ends]
        streams[ends[0]] = replace(
            first,
            fields=tuple(field for part in parts for field in part.fields),
            twins=tuple(part.valid if part.is_input else part.ready for part in others),
        )
    width_bits = sum(edge.width_bits for edge in group)
    return replace(group[0], width_bits=width_bits, payload_map=tuple(payload_map))
