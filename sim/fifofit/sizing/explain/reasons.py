"""Says why each edge has its depth.

A sentence holds only what was measured: a node's curves, which are of its first frame when nothing
stalls it; the graph; and the runs behind the report.
"""

import functools
import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fifofit.model.curves import Curve, Curves
from fifofit.model.options import Options, for_parser
from fifofit.model.profiles import Profile, find_profile
from fifofit.model.report import EdgeReport, Reason, Report, SettingReport
from fifofit.readers.traffic import video_size
from fifofit.sizing.explain.branches import Branches, Bypass

_NAMED_NODES = 4  # in one sentence
_LIT_NODES = 200  # in `Reason.nodes`
_SOUGHT_NODES = 8  # each way from an edge, for one that moves words in bursts
_SHARE = 1 / 4  # of a depth that a lag or a burst must account for, to be called its reason


def with_reasons(report: Report, options: Options) -> Report:
    """Return the report with a reason on each edge that has none. It needs its curves."""
    if report.curves is None:
        return report
    evidence = _Evidence(report, report.curves, options)
    settings = [
        each.model_copy(update={"reason": evidence.setting_reason(each)})
        for each in report.settings
    ]
    # An edge whose FIFO was sized through a parameter need not behave as the profile's would.
    of_fifo = {fifo: each.reason for each in settings for fifo in each.fifos if each.reason}
    edges = []
    for index, edge in enumerate(report.edges):
        known = (edge.reason, *map(of_fifo.get, edge.current_fifos))
        reason = next(filter(None, known), None) or evidence.reason(index)
        edges.append(edge.model_copy(update={"reason": reason}))
    return report.model_copy(update={"edges": edges, "settings": settings})


class _Evidence:
    def __init__(self, report: Report, curves: Curves, options: Options) -> None:
        self._report, self._curves, self._options = report, curves.edges, options
        self._graph = Branches(report, curves)
        self._family = find_profile(report.fifo, options.profiles)
        self._edges_of_fifo = {
            fifo: [i] for i, e in enumerate(report.edges) for fifo in e.current_fifos
        }
        self._intervals = {node.name: node.interval_cycles for node in report.nodes}
        self._branch = functools.cache(self._describe)
        self._holdings = functools.cache(self._graph.holdings)
        self._unevenness = functools.cache(self._measure)

    def reason(self, index: int) -> Reason:
        edge, method = self._report.edges[index], self._report.method
        if method == "check":
            return self._reconvergence(index, edge.depth) or self._loop(index) or self._given(index)
        if edge.pinned:
            return Reason(kind="pinned", text="Fixed, so it was not sized.")
        if least := self._least(index):
            return least
        if method == "phase-shift":
            lead = _count(edge.phase_shift_depth, "word")
            return Reason(kind="burst", text=f"At the phase shift, its writer gets {lead} ahead.")
        if method == "peak":
            return Reason(kind="burst", text="Its peak when every FIFO has room for a frame.")
        found = self._need(index)
        if self._options.margin:
            text = f"{found.text} The depth includes a margin of {self._options.margin:g}%."
            return found.model_copy(update={"text": text})
        return found

    def setting_reason(self, setting: SettingReport) -> Reason | None:
        """Add the branch that a setting's FIFO waits for, where the graph shows that FIFO."""
        own = setting.reason
        is_told = setting.phase_shift_depth is not None  # as an edge
        if (
            is_told
            or len(setting.fifos) != 1
            or (own and own.kind not in ("burst", "reconvergence"))
        ):
            return own
        edges = self._edges_of_fifo.get(setting.fifos[0]) or self._graph.outputs[setting.fifos[0]]
        if len(edges) != 1:
            return own
        words = setting.bits // max(self._report.edges[edges[0]].width_bits, 1)
        if not (found := self._reconvergence(edges[0], words)):
            return own
        return found.model_copy(update={"text": f"{found.text} {own.text}"}) if own else found

    def _need(self, index: int) -> Reason:
        edge = self._report.edges[index]
        if edge.depth == self._profile(index).min_depth:
            fallback = Reason(kind="minimum", text=f"The smallest {self._report.fifo} FIFO.")
            return self._latency(edge) or self._loop(index) or fallback
        return (
            self._latency(edge)
            or self._strict(index)
            or self._reconvergence(index, edge.depth)
            or self._loop(index)
            or self._round_trip(index)
            or self._burst(index)
            or Reason(
                kind="burst",
                text=f"No one node near it accounts for this depth.{self._peak(index)}",
            )
        )

    def _profile(self, index: int) -> Profile:
        at_input = not self._graph.sources[index]
        return self._family.for_edge(at_input or not self._graph.targets[index], at_input)

    def _peak(self, index: int) -> str:
        occupancy = self._curves[index].occupancy
        if not (occupancy and occupancy.high_words and self._report.edges[index].depth):
            return ""
        return f" The FIFO was seen to hold {_count(max(occupancy.high_words), 'word')}."

    def _given(self, index: int) -> Reason:
        return Reason(kind="pinned", text=f"Checked as given, and not sized.{self._peak(index)}")

    def _least(self, index: int) -> Reason | None:
        edge, asked = self._report.edges[index], self._options.min_depth
        if not edge.depth:
            text = "A wire is enough." if self._report.met else "Left as a wire."
        elif asked and edge.depth <= self._profile(index).round_up(asked):
            text = f"The least that min_depth = {asked} allows."
        elif asked is None and edge.current_fifos and edge.depth == self._profile(index).min_depth:
            text = f"The smallest {self._report.fifo} FIFO."
        else:
            return None
        return Reason(kind="minimum", text=text)

    def _strict(self, index: int) -> Reason | None:
        less = self._report.edges[index].one_step_less
        if not (less and less.verdict in ("overflow", "underflow")):
            return None
        port, curves = less.missed_port or "A port", self._curves[index]
        told = f"{port} cannot wait"
        if (video := for_parser(self._options).video.get(port)) is not None:
            told += f", and moves lines of {_count(video_size(video)[0], 'word')}"
        elif (pace := self._options.pace.get(port)) and pace.idle_cycles:
            told += f", and moves bursts of {_count(pace.burst_words, 'word')}"
        if curves.occupancy and curves.occupancy.high_words:
            told += f". The writer gets {_count(max(curves.occupancy.high_words), 'word')} ahead"
        when = "" if less.missed_cycle is None else f" in cycle {less.missed_cycle:,}"
        return Reason(kind="strict", text=f"{told}. At {less.depth:,} it {less.verdict}s{when}.")

    def _latency(self, edge: EdgeReport) -> Reason | None:
        less, report = edge.one_step_less, self._report
        if not (less and less.interval_cycles and less.latency_cycles and report.met):
            return None
        interval, latency = report.target_interval_cycles, report.target_latency_cycles
        if not (interval and latency and less.interval_cycles <= interval):
            return None
        if less.latency_cycles <= latency:
            return None
        smaller = f"At depth {less.depth:,}" if less.depth else "As a wire"
        return Reason(
            kind="latency",
            text=f"{smaller} it keeps the interval, but the latency is {less.latency_cycles:,} "
            f"cycles, above the {latency:,} allowed.",
        )

    def _reconvergence(self, index: int, held_words: int) -> Reason | None:
        if not (bypass := self._graph.bypasses.get(index)):
            return None
        edge = self._report.edges[index]
        if bypass.lead_frames * edge.words_per_frame < max(1.5, _SHARE * held_words):
            return None
        branch = self._branch(bypass)
        is_simple = len(bypass.slow) == 2  # one node, of which `branch` has told
        held = (not is_simple and self._held(bypass, index)) or self._peak(index)
        text = f"{self._meeting(bypass, index)} {branch.text}{held}"
        return branch.model_copy(update={"text": text})

    def _describe(self, bypass: Bypass) -> Reason:
        """Return what the edges of a quick branch share of their reasons."""
        intakes = self._graph.intakes(bypass.slow)
        text = f"the branch through {_listed([each.node for each in intakes])}"
        if len(intakes) == 1:
            text += f", which takes {_count(intakes[0].first_words, 'word')} before it gives one"
        return Reason(
            kind="reconvergence",
            text=f"{text}.",
            nodes=[each.node for each in intakes[:_LIT_NODES]],
            ahead_words=[each.ahead_words for each in intakes[:_LIT_NODES]],
        )

    def _held(self, bypass: Bypass, index: int) -> str:
        """Account for the words on an edge's branch by what the other branch holds meanwhile."""
        if not (self._is_in_step(bypass) and (holdings := self._holdings(bypass))):
            return ""
        edge, writer = self._report.edges[index], self._graph.sources[index]
        quick, slow = (
            {node: frames * edge.words_per_frame for node, frames in each.items()}
            for each in holdings
        )
        total = round(sum(quick.values()))
        if len(quick) == 1:  # and the fork itself holds a word or two for both
            total = min(total, edge.capacity_words or 0)
        if total < 2:
            return ""
        text = f" That branch holds up to {total:,} words' worth: {_shares(slow, total)}."
        if len(quick) == 1:
            return text
        names = {f"{node}{' with this FIFO' * (node == writer)}": n for node, n in quick.items()}
        return f"{text} This one then has {_shares(names, total)}."

    def _is_in_step(self, bypass: Bypass) -> bool:
        """An adder takes both branches' words together. An arbiter need not wait for either."""
        return self._curves[bypass.quick[-1]].reads == self._curves[bypass.slow[-1]].reads

    def _meeting(self, bypass: Bypass, index: int) -> str:
        if not self._is_in_step(bypass):
            return "Bypasses"
        last = bypass.quick[-1]
        return (
            "Waits for" if index == last else f"Its words wait at {self._graph.targets[last]} for"
        )

    def _loop(self, index: int) -> Reason | None:
        if not (nodes := self._graph.loops.get(index)):
            return None
        text = f"Lies on the feedback loop through {_listed(nodes)}.{self._peak(index)}"
        return Reason(kind="loop", text=text, nodes=nodes[:_LIT_NODES])

    def _burst(self, index: int) -> Reason | None:
        """Name the nearest node or port, on either side, whose bursts are of the depth's size."""
        edge = self._report.edges[index]
        least_frames = _SHARE * edge.depth / max(edge.words_per_frame, 1)
        sides = [self._bursts(index, side, least_frames) for side in ("writes", "reads")]
        for pair in itertools.islice(itertools.zip_longest(*sides), _SOUGHT_NODES):
            if found := [each for each in pair if each]:
                text = f"Evens out bursts: {', and '.join(text for _, text in found)}."
                return Reason(kind="burst", text=text, nodes=[node for node, _ in found if node])
        return None

    def _bursts(
        self, index: int, side: str, least_frames: float
    ) -> Iterator[tuple[str | None, str] | None]:
        """Walk away from an edge. Yield for each node its bursts, or None if it has none."""
        graph, upstream = self._graph, side == "writes"
        while node := (graph.sources if upstream else graph.targets)[index]:
            curve = getattr(self._curves[index], side)
            if (uneven := self._unevenness(index, side, node)) > max(1, least_frames * curve.words):
                rhythm = _rhythm(curve, self._intervals[node], uneven)
                yield node, f"{node}, unstalled, {side} {rhythm}"
            else:
                yield None
            if len(onward := (graph.inputs if upstream else graph.outputs)[node]) != 1:
                return
            index = onward[0]
        port = self._report.edges[index].source if upstream else self._report.edges[index].target
        if (pace := self._options.pace.get(port)) and pace.idle_cycles:
            rest, burst = _count(pace.idle_cycles, "cycle"), _count(pace.burst_words, "word")
            yield None, f"{port} rests for {rest} after each {burst}"

    def _measure(self, index: int, side: str, node: str) -> float:
        curve = getattr(self._curves[index], side)
        return _unevenness_words(curve, self._intervals[node])

    def _round_trip(self, index: int) -> Reason | None:
        timing = self._profile(index).timing(self._report.edges[index].depth)
        cycles = timing.latency_cycles + timing.ready_cycles
        if timing.capacity_words > cycles:
            return None
        return Reason(
            kind="latency",
            text=f"A slot of this FIFO can be written only once in {cycles} cycles, so a word in "
            f"every cycle takes {cycles} slots.",
        )


def _unevenness_words(curve: Curve, interval_cycles: float) -> float:
    """Return the words of room that would turn a curve into an even flow at its node's pace."""
    if not curve.runs:
        return 0
    start, length, stride, repeats = np.array(curve.runs, dtype=np.int64).T
    rate, after = curve.words / max(interval_cycles, 1), np.cumsum(length * repeats)
    # The lead over an even flow is straight between a run's first and last bursts.
    leads = [
        after - (repeats - burst) * length + done - rate * (start + burst * stride + done)
        for burst, done in itertools.product((0, repeats - 1), (0, length))
    ]
    return float(np.ptp(leads))


def _shares(words: Mapping[str, float], total: int) -> str:
    """List the greatest shares of a total, and what is left of it."""
    told, left = [], total
    for node in heapq.nlargest(_NAMED_NODES - 1, words, key=words.__getitem__):
        if (share := min(round(words[node]), left)) > _SHARE**2 * total:
            told.append(f"{share:,} in {node}")
            left -= share
    if not told:
        return "a few in each node"
    return _listed([*told, *[f"{left:,} elsewhere"] * bool(left)])


def _rhythm(curve: Curve, interval_cycles: float, uneven_words: float) -> str:
    """Describe a curve by whichever of its features makes up most of its unevenness."""
    start, length, stride, repeats = np.array(curve.runs, dtype=np.int64).T
    stop = start + (repeats - 1) * stride + length
    pause = int(max([*(start[1:] - stop[:-1]), *(stride - length)[repeats > 1]], default=0))
    span, rate = int(stop[-1] - start[0]), curve.words / max(interval_cycles, 1)
    rest = interval_cycles - span
    if 2 * max(rest * rate, pause * rate, length.max() * (1 - rate)) < uneven_words:
        return f"at a pace that strays from an even one by {uneven_words:,.0f} words"
    if rest > pause:
        frame = f"a frame's {interval_cycles:,.0f} cycles"
        return f"its {curve.words:,} words within {span:,} of {frame}"
    burst = f"up to {length.max():,} words in a row" if length.max() > 1 else "single words"
    return f"{burst}, with pauses of up to {_count(pause, 'cycle')}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED_NODES:
        return f"{', '.join(names[: _NAMED_NODES - 1])} and {len(names) - _NAMED_NODES + 1:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
