"""Learns all that does not depend on the depths: counts, curves, the best, and the target."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from fifofit.curves import Curve, Curves
from fifofit.design import Design, End
from fifofit.errors import DesignError
from fifofit.options import Options
from fifofit.progress import Monitor
from fifofit.report import Stats
from fifofit.runs import Boundary, Simulator
from fifofit.sizing.bench import Bench, Outcome, Target
from fifofit.sizing.characterise import Character, characterise, edge_curves
from fifofit.sizing.counts import Counts, count_words
from fifofit.sizing.ladder import Ladder, is_untouchable
from fifofit.sizing.phase import depth_at_shift, least_shift_cycles

DEFAULT_LATENCY_SLACK = 1
_ROOM_FRAMES = (2, 32, 512)  # what a roomy FIFO holds, tried in turn
_ROOM_WORDS = 256  # and this much more, for frames that are shorter than a pipeline
_LONGEST_LAP = 12
_SUSPICIOUS_REPEAT = 8

# Records every port's curve by other means, given the words per frame of each edge.
Recorder = Callable[[Sequence[int]], Mapping[End, Curve]]


@dataclass(frozen=True, kw_only=True)
class Survey:
    bench: Bench
    ladders: list[Ladder]
    characters: dict[str, Character]
    curves: Curves
    shift_cycles: list[int]
    shift_depths: list[int]
    slowest_node: str
    best: Target | None  # None where even roomy FIFOs do not keep the design running
    target: Target
    warnings: list[str]


def check_options(design: Design, options: Options) -> None:
    """Refuse what the design cannot take, before anything is compiled."""
    ports = [port.name for port in design.ports]
    for option, names in (("pace", options.pace), ("samples", options.samples)):
        for name in names.keys() - set(ports):
            raise DesignError(
                code="unknown-port",
                place=f"{option}.{name}",
                cause="The top has no stream of that name.",
                remedy=f"Its streams are {', '.join(ports)}.",
            )
    if options.target_fps and not options.clock_mhz:
        raise DesignError(
            code="bad-option",
            place="target_fps",
            cause="Frames per second mean nothing without the clock's frequency.",
            remedy="Give --clock-mhz too.",
        )


def survey(
    design: Design,
    options: Options,
    ladders: Sequence[Ladder],
    simulator: Simulator,
    monitor: Monitor,
    stats: Stats,
    recorder: Recorder | None = None,
) -> Survey:
    monitor.tell("characterise", 0, len(design.nodes))
    counts = count_words(design, simulator, options.max_cycles)
    characters = characterise(design, simulator, counts, monitor, stats)
    recorded = {end: curve for each in characters.values() for end, curve in each.curves.items()}
    curves = edge_curves(design, recorder(counts.words) if recorder else recorded, options.period)
    period = curves.period_cycles
    shifts = [least_shift_cycles(edge.writes, edge.reads, period) for edge in curves.edges]
    depths = [
        depth_at_shift(e.writes, e.reads, period, s)
        for e, s in zip(curves.edges, shifts, strict=True)
    ]

    slowest_node = max(characters, key=lambda name: characters[name].interval_cycles)
    paces = {f"node {slowest_node}": characters[slowest_node].interval_cycles}
    paces |= _port_paces(design, options, counts)
    limit = max(paces, key=paces.__getitem__)
    bench = Bench(
        design=design,
        simulator=simulator,
        counts=counts,
        boundaries={
            End(None, port): Boundary(**pace.model_dump()) for port, pace in options.pace.items()
        },
        lap_frames=_lap_frames(design, options, counts, characters, simulator.sample_frames),
        pace_cycles=math.ceil(paces[limit]),
        max_cycles=options.max_cycles,
        is_sampled=any(facts.data_dependent for facts in simulator.facts.values()),
        monitor=monitor,
        stats=stats,
    )
    is_sure = all(each.in_step for each in characters.values()) and not bench.is_sampled
    ladders, best = _find_best(bench, options, ladders, paces[limit] if is_sure else None)
    warnings = _repeat_warnings(characters, simulator.sample_frames)
    if (
        best
        and best.interval_cycles
        and best.interval_cycles > paces[limit]
        and not bench.is_sampled
    ):
        warnings.append(
            f"The best interval found, {float(best.interval_cycles):.10g} cycles, is longer than "
            f"the {float(paces[limit]):.10g} of {limit} alone. A loop or an arbiter sets it, and "
            "it is not certified as the least."
        )
        bench.pace_cycles = math.ceil(best.interval_cycles)
        limit = f"a loop or an arbiter (the slowest alone is {limit})"
    target = _target(options, best)
    if best and (best.interval_cycles or 0) > (target.interval_cycles or math.inf):
        warnings.append(
            f"No depths reach an interval of {float(target.interval_cycles or 0):.10g} cycles: "
            f"{limit} limits it to {float(best.interval_cycles or 0):.10g}."
        )
    return Survey(
        bench=bench,
        ladders=ladders,
        characters=characters,
        curves=curves,
        shift_cycles=shifts,
        shift_depths=depths,
        slowest_node=slowest_node,
        best=best,
        target=target,
        warnings=warnings,
    )


def _port_words(design: Design, counts: Counts) -> dict[str, int]:
    ends = (
        (end, n)
        for e, n in zip(design.edges, counts.words, strict=True)
        for end in (e.source, e.target)
    )
    return {end.stream: words for end, words in ends if end.node is None}


def _port_paces(design: Design, options: Options, counts: Counts) -> dict[str, Fraction]:
    paces = {}
    for port, words in _port_words(design, counts).items():
        pace = options.pace.get(port)
        rest = Fraction(pace.idle_cycles, pace.burst_words) if pace else Fraction(0)
        paces[f"port {port}"] = words * (1 + rest)
    return paces


def _lap_frames(
    design: Design,
    options: Options,
    counts: Counts,
    characters: Mapping[str, Character],
    frames: int,
) -> int:
    """Return after how many frames the timing of what sets the pace repeats, if that is few."""
    words = _port_words(design, counts)
    slowest = max(each.interval_cycles for each in characters.values())
    repeats = [
        pace.burst_words // math.gcd(pace.burst_words, words[p]) for p, pace in options.pace.items()
    ]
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
    bench: Bench, options: Options, ladders: Sequence[Ladder], own_cycles: Fraction | None
) -> tuple[list[Ladder], Target | None]:
    """Try ever roomier FIFOs until the slowest node's own interval is met, or more is no help."""
    found: list[tuple[list[Ladder], Outcome]] = []
    for frames in _ROOM_FRAMES:
        rooms = [
            frames * words * bench.simulator.sample_frames + frames * _ROOM_WORDS
            for words in bench.counts.words
        ]
        roomy = [replace(each, room_words=room) for each, room in zip(ladders, rooms, strict=True)]
        timings = [
            each.timing(each.floor)
            if is_untouchable(bench.design, options, edge)
            else each.profile.unbounded(room)
            for each, room, edge in zip(roomy, rooms, bench.design.edges, strict=True)
        ]
        if own_cycles:
            outcome = bench.run(bench.trial_run(timings, Target(own_cycles), 1))
            if outcome.meets(Target(own_cycles)):
                interval = outcome.interval_cycles if outcome.is_exact else own_cycles
                return roomy, Target(interval, outcome.latency_cycles)
        outcome = bench.run(bench.full_run(timings))
        if (
            found
            and (outcome.interval_cycles or math.inf)
            >= (found[-1][1].interval_cycles or math.inf)
            < math.inf
        ):
            break
        found.append((roomy, outcome))
        if bench.is_sampled and outcome.interval_cycles:
            break
    roomy, outcome = found[-1]
    if outcome.interval_cycles is None:
        return found[0][0], None
    return roomy, Target(outcome.interval_cycles, outcome.latency_cycles)


def _target(options: Options, best: Target | None) -> Target:
    interval = Fraction(str(options.target_interval)) if options.target_interval else None
    if options.target_fps and options.clock_mhz:
        interval = Fraction(str(options.clock_mhz)) * 10**6 / Fraction(str(options.target_fps))
    slack = options.latency_slack
    slack = DEFAULT_LATENCY_SLACK if slack is None and interval is None else slack
    if best is None or best.latency_cycles is None:
        return Target(interval)
    latency = None if slack is None else int(best.latency_cycles * (1 + Fraction(str(slack)) / 100))
    return Target(interval or best.interval_cycles, latency)
