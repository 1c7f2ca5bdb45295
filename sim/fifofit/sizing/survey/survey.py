"""Learns all that does not depend on the depths: counts, curves, the best, and the target."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from fifofit.model.curves import Curve, Curves
from fifofit.model.design import Design, End
from fifofit.model.profiles import Timing
from fifofit.model.runs import Boundary, Simulator
from fifofit.model.traffic import round_words
from fifofit.model.wording import number
from fifofit.sizing.choices import EdgeKnob, is_untouchable
from fifofit.sizing.inputs import Aim, RunRules
from fifofit.sizing.meter import Meter
from fifofit.sizing.outcome import Outcome, Target
from fifofit.sizing.ports import boundaries, port_intervals, with_paces
from fifofit.sizing.survey.characterise import Character, characterise, edge_curves
from fifofit.sizing.survey.counts import Counts, count_words
from fifofit.sizing.survey.phase import depth_at_shift, least_shift_cycles
from fifofit.sizing.testbench import Testbench

_CHANCE_FACTOR = Fraction(102, 100)  # by which a design that draws random numbers may miss its best
_ROOM_FRAMES = (2, 32, 512)  # what a roomy FIFO holds, tried in turn
_ROOM_WORDS = 256  # and this much more, for frames that are shorter than a pipeline
_LONGEST_LAP = 12
_SUSPICIOUS_REPEAT = 8

# Records every port's curve by other means, given the words per frame of each edge.
Recorder = Callable[[Sequence[int]], Mapping[End, Curve]]


@dataclass(frozen=True, kw_only=True)
class Survey:
    bench: Testbench
    choices: list[EdgeKnob]
    characters: dict[str, Character]
    curves: Curves
    shift_cycles: list[int]
    shift_depths: list[int]
    slowest_node: str
    port_cycles: Fraction  # that a frame takes at the slowest port
    best: Target | None  # None where even roomy FIFOs do not keep the design running
    is_cut_short: bool  # there is no best only because `max_cycles` is too small
    target: Target
    warnings: list[str]

    @property
    def reachable(self) -> Target:
        """The target, with no shorter an interval than the best."""
        best = self.best and self.best.interval_cycles
        if best and best > (self.target.interval_cycles or math.inf):
            return replace(self.target, interval_cycles=best)
        return self.target


def survey(
    design: Design,
    simulator: Simulator,
    choices: Sequence[EdgeKnob],
    rules: RunRules,
    aim: Aim,
    meter: Meter,
    period_cycles: int | None = None,
    recorder: Recorder | None = None,
) -> Survey:
    meter.monitor.tell("characterise", 0, len(design.nodes), "counting each edge's words")
    ports = boundaries(design, simulator, rules.seed)
    counts = count_words(design, simulator, rules.max_cycles)
    characters = characterise(design, simulator, counts, meter.monitor, meter.stats)
    recorded = {end: curve for each in characters.values() for end, curve in each.curves.items()}
    curves = edge_curves(design, recorder(counts.words) if recorder else recorded, period_cycles)
    period = curves.period_cycles
    shifts = [least_shift_cycles(edge.writes, edge.reads, period) for edge in curves.edges]
    depths = [
        depth_at_shift(e.writes, e.reads, period, s)
        for e, s in zip(curves.edges, shifts, strict=True)
    ]

    # The nodes that signals tie together have one interval. Plumbing is not to be blamed for it.
    streaming = {end.node for e in design.edges if not e.is_control for end in (e.source, e.target)}
    slowest_node = max(characters, key=lambda n: (characters[n].interval_cycles, n in streaming))
    paces = {f"node {slowest_node}": characters[slowest_node].interval_cycles}
    intervals = port_intervals(design, simulator, ports, counts.words)
    paces |= {f"port {end}": cycles for end, cycles in intervals.items()}
    limit = max(paces, key=paces.__getitem__)
    bench = Testbench(
        design=design,
        simulator=simulator,
        counts=counts,
        boundaries=ports,
        lap_frames=_lap_frames(design, ports, counts, characters, simulator.sample_frames),
        pace_cycles=math.ceil(paces[limit]),
        max_cycles=rules.max_cycles,
        seed=rules.seed,
        is_mix=rules.is_mix or design.is_swept,
        meter=meter,
    )
    is_sure = not bench.is_sampled and (
        characters[slowest_node].in_step
        or all(c.interval_cycles < paces[limit] for c in characters.values())
    )
    choices, best, is_cut_short = _find_best(bench, choices, paces[limit] if is_sure else None)
    if best and (best.interval_cycles or math.inf) < paces[limit]:
        bench = replace(bench, is_in_step=False)
    if bench.strict_pace and best and (best.interval_cycles or 0) > bench.strict_pace[1]:
        best = None  # the FIFOs only put the moment off
    # The pointers of a FIFO that is being sized say nothing of the frames, which packets settle.
    is_framed = any(each.packets for each in design.traffic.values())
    warnings = (
        []
        if design.values or design.has_domains or is_framed
        else _repeat_warnings(characters, simulator.sample_frames)
    )
    if (
        best
        and best.interval_cycles
        and best.interval_cycles > paces[limit]
        and not bench.is_sampled
    ):
        bench = replace(bench, pace_cycles=math.ceil(best.interval_cycles))
        if any(edge.is_fixed and edge.source.node and edge.target.node for edge in design.edges):
            limit = f"what is not being sized (the slowest alone is {limit})"
        else:
            warnings.append(
                f"The best interval found, {number(best.interval_cycles)} cycles, is longer "
                f"than the {number(paces[limit])} of {limit} alone. A loop or an arbiter sets "
                "it, and it is not certified as the least."
            )
            limit = f"a loop or an arbiter (the slowest alone is {limit})"
    if is_cut_short:
        warnings.append(
            f"The budget of {rules.max_cycles:,} cycles ends a run before its interval is known, "
            f"and a frame takes {bench.pace_cycles:,} or more. Raise `max_cycles`."
        )
    target = _target(aim, best, is_random=bench.is_random)
    targets = (edge.target for i, edge in enumerate(design.edges) if i not in bench.outputs)
    if silent := [e.stream for e in targets if e.node is None and e.stream not in design.words]:
        warnings.append(
            f"These outputs give no word, and are taken to be idle: {', '.join(silent)}. If "
            "that is as it should be, give them 0 `words`."
        )
    if best and (best.interval_cycles or 0) > (target.interval_cycles or math.inf):
        warnings.append(
            f"No depths reach an interval of {number(target.interval_cycles or 0)} cycles: "
            f"{limit} limits it to {number(best.interval_cycles or 0)}."
        )
    return Survey(
        bench=bench,
        choices=choices,
        characters=characters,
        curves=with_paces(curves, design, ports, counts.words),
        shift_cycles=shifts,
        shift_depths=depths,
        slowest_node=slowest_node,
        port_cycles=max(intervals.values()),
        best=best,
        is_cut_short=is_cut_short,
        target=target,
        warnings=[*_simulator_warnings(design, simulator), *warnings],
    )


def _port_words(design: Design, counts: Counts) -> dict[str, int]:
    ends = (
        (end, n)
        for e, n in zip(design.edges, counts.words, strict=True)
        for end in (e.source, e.target)
    )
    return {end.stream: words for end, words in ends if end.node is None}


def _lap_frames(
    design: Design,
    ports: Mapping[End, Boundary],
    counts: Counts,
    characters: Mapping[str, Character],
    frames: int,
) -> int:
    """Return after how many frames the timing of what sets the pace repeats, if that is few."""
    words = _port_words(design, counts)
    slowest = max(each.interval_cycles for each in characters.values())
    rounds = {end.stream: round_words(port.bursts) for end, port in ports.items() if port.bursts}
    repeats = [n // math.gcd(n, words[port]) for port, n in rounds.items()]
    repeats += [c.repeat_frames for c in characters.values() if 2 * c.interval_cycles > slowest]
    for repeat in repeats:
        if math.lcm(frames, repeat) <= _LONGEST_LAP:
            frames = math.lcm(frames, repeat)
    return frames


def _repeat_warnings(characters: Mapping[str, Character], sample_frames: int) -> list[str]:
    name = max(characters, key=lambda name: characters[name].repeat_frames)
    frames = characters[name].repeat_frames
    if frames <= _SUSPICIOUS_REPEAT or sample_frames > 1:
        return []
    return [f"{name} repeats itself only every {frames} frames. Check the words per frame."]


def _find_best(
    bench: Testbench, choices: Sequence[EdgeKnob], own_cycles: Fraction | None
) -> tuple[list[EdgeKnob], Target | None, bool]:
    """Try ever roomier FIFOs until the slowest node's own interval is met, or more is no help.

    The flag is Survey.is_cut_short.
    """
    found: list[tuple[list[EdgeKnob], Outcome]] = []
    for frames in _ROOM_FRAMES:
        rooms = [
            frames * words * bench.simulator.sample_frames + frames * _ROOM_WORDS
            for words in bench.counts.words
        ]
        roomy = [replace(each, room_words=room) for each, room in zip(choices, rooms, strict=True)]
        timings = [
            each.timing(each.floor)
            if is_untouchable(edge)
            else each.profile.unbounded(room, each.floor)
            for each, room, edge in zip(roomy, rooms, bench.design.edges, strict=True)
        ]
        if own_cycles and (best := _at_own_pace(bench, timings, own_cycles)):
            return roomy, best, False
        outcome = bench.settled(timings)
        if own_cycles and outcome.interval_cycles == own_cycles:
            return roomy, Target(own_cycles, outcome.latency_cycles), False
        if (
            found
            and (outcome.interval_cycles or math.inf)
            >= (found[-1][1].interval_cycles or math.inf)
            < math.inf
        ):
            break
        found.append((roomy, outcome))
        is_final = all(map(is_untouchable, bench.design.edges))
        if is_final or (bench.is_sampled and outcome.interval_cycles):
            break
    roomy, outcome = found[-1]
    if outcome.interval_cycles is None:
        is_spent = outcome.result and outcome.result.stop == "budget" and not outcome.fault
        return found[0][0], None, bool(bench.max_cycles and is_spent)
    return roomy, Target(outcome.interval_cycles, outcome.latency_cycles), False


def _at_own_pace(bench: Testbench, timings: Sequence[Timing], cycles: Fraction) -> Target | None:
    """Return the best, if FIFOs keep the pace of the slowest node or port."""
    outcome = bench.run(bench.trial_run(timings, Target(cycles), 1))
    if not outcome.meets(Target(cycles)):
        return None
    is_known = outcome.is_exact or (bench.design.has_domains and not outcome.blur_cycles)
    return Target(outcome.interval_cycles if is_known else cycles, outcome.latency_cycles)


def _target(aim: Aim, best: Target | None, *, is_random: bool) -> Target:
    if best is None or best.latency_cycles is None or best.interval_cycles is None:
        return Target(aim.interval_cycles)
    if is_random:
        return Target(aim.interval_cycles or best.interval_cycles * _CHANCE_FACTOR)
    latency = aim.latency_factor and int(best.latency_cycles * aim.latency_factor)
    return Target(aim.interval_cycles or best.interval_cycles, int(latency) if latency else None)


def _simulator_warnings(design: Design, simulator: Simulator) -> list[str]:
    warnings = [*design.warnings, *simulator.warnings]
    if flagged := [name for name, facts in simulator.facts.items() if facts.data_dependent]:
        warnings.append(
            f"The timing of {', '.join(flagged)} depends on data. The depths hold for "
            f"{simulator.data_origin}, and are not proven for any other."
        )
    if design.has_domains and not design.clock_ppm:
        warnings.append(
            f"The verdict is the worst of {simulator.phases} phases of the clocks. It allows "
            "nothing for their drift, which `clock_ppm` gives."
        )
    flagged = [name for name, facts in simulator.facts.items() if facts.is_random]
    if flagged := flagged + [name for name, each in design.traffic.items() if each.stall_cycles]:
        warnings.append(
            f"The timing of {', '.join(flagged)} may be random. The depths hold for one seeded "
            f"run. The target allows {float(_CHANCE_FACTOR - 1):.0%} more interval than the best "
            "run took, and any latency."
        )
    return warnings
