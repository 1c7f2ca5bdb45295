"""Where a report's edges part and meet again, and how far one branch runs behind another."""

import functools
import graphlib
import itertools
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from fifofit.model.curves import Curves
from fifofit.model.report import Report

_SAMPLED_WORDS = 256
_MOST_STEPS = 500_000  # along all branches together, which only deep nests come near


@dataclass(frozen=True, kw_only=True, eq=False)
class Bypass:
    """Two paths of edges from one fork to one join, of which `slow` holds more of a frame."""

    quick: list[int]
    slow: list[int]
    lead_frames: float


@dataclass(frozen=True, kw_only=True)
class Intake:
    """How far a node's reads get ahead of its writes, in the words that it reads.

    A node may take words before it needs them, so a path's sum only tells which path is slower.
    """

    node: str
    first_words: int
    """Taken before it gives one."""
    ahead_words: int
    """Taken beyond the share of its frame that it has given. The most of a few hundred samples."""
    frame_words: int

    @property
    def frames(self) -> float:
        return self.ahead_words / self.frame_words


class Branches:
    """The graph of a report. What it says of words follows each node's unstalled curves."""

    def __init__(self, report: Report, curves: Curves) -> None:
        self._curves = curves.edges
        self._intake = functools.cache(self._measure)
        names = {node.name for node in report.nodes}
        self.sources = [_node_of(edge.source, names) for edge in report.edges]
        self.targets = [_node_of(edge.target, names) for edge in report.edges]
        self.inputs: dict[str, list[int]] = defaultdict(list)
        self.outputs: dict[str, list[int]] = defaultdict(list)
        self._inner: dict[int, tuple[str, str]] = {}
        for index, (source, target) in enumerate(zip(self.sources, self.targets, strict=True)):
            if not (self._curves[index].writes.runs and self._curves[index].reads.runs):
                continue
            if source:
                self.outputs[source].append(index)
            if target:
                self.inputs[target].append(index)
            if source and target:
                self._inner[index] = source, target

    @functools.cached_property
    def loops(self) -> dict[int, list[str]]:
        """For each edge on a feedback loop, the nodes that can all reach each other."""
        try:
            self._in_order(self._inner)
        except graphlib.CycleError:
            from scipy.sparse import coo_array, csgraph  # slow to import
        else:
            return {}
        names = list(dict.fromkeys(name for ends in self._inner.values() for name in ends))
        number = {name: index for index, name in enumerate(names)}
        rows, columns = zip(*((number[a], number[b]) for a, b in self._inner.values()), strict=True)
        links = coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(names),) * 2)
        _, labels = csgraph.connected_components(links, connection="strong")
        members = defaultdict(list)
        for name, label in zip(names, labels, strict=True):
            members[label].append(name)
        ends = zip(self._inner, rows, columns, strict=True)
        return {edge: members[labels[a]] for edge, a, b in ends if labels[a] == labels[b]}

    @staticmethod
    def _in_order(edges: dict[int, tuple[str, str]]) -> list[str]:
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for source, target in edges.values():
            sorter.add(target, source)
        return list(sorter.static_order())

    @functools.cached_property
    def bypasses(self) -> dict[int, Bypass]:
        """For each edge on the quicker of two branches, the pair whose lags differ the most."""
        forward = {edge: ends for edge, ends in self._inner.items() if edge not in self.loops}
        if all(sum(edge in forward for edge in each) < 2 for each in self.inputs.values()):
            return {}
        # Each node's slowest input makes a tree, in which any two paths meet at their fork.
        slowest: dict[str, int] = {}
        hops: dict[str, int] = defaultdict(int)
        behind: dict[int, float] = {}  # in frames, at each edge's end
        found: dict[int, Bypass] = {}
        steps = 0
        for node in self._in_order(forward):
            if not (arriving := [edge for edge in self.inputs[node] if edge in forward]):
                continue
            for edge in arriving:
                feed = slowest.get(forward[edge][0])
                behind[edge] = 0 if feed is None else behind[feed] + self._intake(feed, edge).frames
            last = slowest[node] = max(arriving, key=behind.__getitem__)
            hops[node] = hops[forward[last][0]] + 1
            for edge in arriving:
                lead, paths = behind[last] - behind[edge], ([edge], [last])
                while lead > 0 and (steps := steps + 1) < _MOST_STEPS:
                    quick, slow = (forward[path[-1]][0] for path in paths)
                    if quick == slow:
                        bypass = Bypass(quick=paths[0][::-1], slow=paths[1][::-1], lead_frames=lead)
                        for each in bypass.quick:
                            if each not in found or found[each].lead_frames < lead:
                                found[each] = bypass
                        break
                    deeper = max(quick, slow, key=hops.__getitem__)
                    if deeper not in slowest:
                        break
                    paths[deeper == slow].append(slowest[deeper])
        return found

    def _measure(self, feed: int, edge: int) -> Intake:
        reads, writes = self._curves[feed].reads, self._curves[edge].writes
        given = np.arange(0, writes.words, -(-writes.words // _SAMPLED_WORDS))
        taken = reads.words_by(writes.cycle_of(given) - 1)
        return Intake(
            node=self._inner[edge][0],
            first_words=int(taken[0]),
            ahead_words=int((taken - given * (reads.words / writes.words)).max()),
            frame_words=reads.words,
        )

    def holdings(self, bypass: Bypass) -> tuple[dict[str, float], dict[str, float]] | None:
        """Return what each node holds, on the quick and on the slow branch, when they hold most.

        That is in frames, with the FIFO behind the node. The two add up to the same, as both
        branches are fed, and are drained, in step. None without a run's samples.
        """
        feeds = self.inputs[self._inner[bypass.slow[0]][0]]
        frames = {
            edge: np.array(occupancy.sampled_words) / self._curves[edge].reads.words
            for edge in (*feeds[:1], *bypass.quick, *bypass.slow)
            if (occupancy := self._curves[edge].occupancy) and len(occupancy.sampled_words) > 1
        }
        if not (feeds and frames):
            return None
        at = np.argmax(frames[feeds[0]] - frames[bypass.quick[-1]])

        def held(path: list[int]) -> dict[str, float]:
            """What a node gives ahead of its input, as a padder does, counts against the next."""
            found, passed = {}, frames[feeds[0]][at]
            for edge in path:
                left = max(min(frames[edge][at], passed), frames[path[-1]][at])
                found[self._inner[edge][0]], passed = float(passed - left), left
            return found

        return held(bypass.quick), held(bypass.slow)

    def intakes(self, path: list[int]) -> list[Intake]:
        """Return the intake of each node that a path passes through."""
        return list(itertools.starmap(self._intake, itertools.pairwise(path)))


def _node_of(end: str, names: set[str]) -> str | None:
    """Return the node of `node.port`, where both names may hold dots. A top-level port has none."""
    while end := end.rpartition(".")[0]:
        if end in names:
            return end
    return None
