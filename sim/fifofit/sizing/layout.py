"""What lies near an edge in the graph, whichever way the words flow."""

from collections.abc import Iterator

from fifofit.design import Design

_PART_NODES = 24


class Layout:
    def __init__(self, design: Design) -> None:
        self._nodes_of = [
            [end.node for end in (edge.source, edge.target) if end.node is not None]
            for edge in design.edges
        ]
        self.edges_at: dict[str, list[int]] = {node.name: [] for node in design.nodes}
        for edge, nodes in enumerate(self._nodes_of):
            for node in nodes:
                self.edges_at[node].append(edge)

    def part(self, edge: int) -> list[str]:
        """Return an edge's nodes and, if it is not far, those on the shortest other way between."""
        ends = self._nodes_of[edge]
        if len(ends) == 2:
            ways = {ends[0]: ends[:1]}
            for node in (reached := ends[:1]):
                if node == ends[1]:
                    return ways[node]
                others = (other for other in self.edges_at[node] if other != edge)
                for far in (far for other in others for far in self._nodes_of[other]):
                    if far not in ways and len(ways[node]) < _PART_NODES:
                        ways[far] = [*ways[node], far]
                        reached.append(far)
        return ends

    def edges_from(self, edge: int) -> Iterator[int]:
        """Yield the other edges that are connected to this one, the nearest first."""
        seen = {edge}
        for each in (reached := [edge]):
            for other in (other for node in self._nodes_of[each] for other in self.edges_at[node]):
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
                    yield other
