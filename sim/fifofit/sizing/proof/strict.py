"""What a report says of ports that cannot wait: where a word was missed, and how much is spare."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fifofit.model.design import End
from fifofit.model.profiles import Timing
from fifofit.model.report import Headroom, Violation
from fifofit.model.runs import Boundary, Result, Upset
from fifofit.model.wording import number
from fifofit.sizing.outcome import Outcome
from fifofit.sizing.proof.robust import finite_run, is_complete
from fifofit.sizing.survey.survey import Survey
from fifofit.sizing.testbench import Testbench

_UPSET_FRAMES = 4
_UPSET_PLACES = 8
_HEADROOM_WORK = 10**5  # of a frame; a longer one is upset in fewer places
_MOST_LOSS_WORK = 10**7


def violation(
    survey: Survey, bench: Testbench, timings: Sequence[Timing], outcome: Outcome
) -> tuple[Violation, str]:
    """Return where the run failed a port or lost a word, and a sentence on it."""
    result = outcome.result
    assert result
    if (port := result.missed_port) is not None:
        cycle = result.cycles - 1
        deed = "was refused a word" if outcome.fault == "overflow" else "found no word"
        when = "" if bench.boundaries[End(None, port)].is_strict else " inside a packet"
        text = f"{port} cannot wait{when}, and {deed} in cycle {cycle:,}."
        if not any(e.moved_words for i, e in result.edges.items() if port in _ports_of(bench, i)):
            text += " That was its first: if it starts later, give its pace a start_cycle."
        text = f"{text} {bench.design.port_advice}".rstrip()
        found = Violation(place=port, cycle=cycle)
    elif outcome.loses_words:
        found = _loss(survey, bench, timings, result)
        by = "" if found.cycle is None else f", the first by cycle {found.cycle:,}"
        text = f"Words are lost in {found.place}{by}."
    else:
        found = Violation(place=str(bench.strict_pace and bench.strict_pace[0]), cycle=None)
        text = f"The design falls ever further behind {found.place}, which cannot wait."
    own = max(each.interval_cycles for each in survey.characters.values())
    own = max(own, survey.port_cycles)
    if bench.strict_pace and own > bench.strict_pace[1]:
        port_end, cycles = bench.strict_pace
        text += (
            f" No depth is enough: {port_end} moves a frame every {number(cycles)} cycles, "
            f"and the rest of the design needs {number(own)}."
        )
    return found, text


def _ports_of(bench: Testbench, edge: int) -> list[str]:
    ends = bench.design.edges[edge].source, bench.design.edges[edge].target
    return [end.stream for end in ends if end.node is None]


def _loss(survey: Survey, bench: Testbench, timings: Sequence[Timing], result: Result) -> Violation:
    """Bisect for the first input word after which less comes out than with large settings."""
    edges, words, fed = bench.design.edges, bench.counts.words, bench.inputs
    frames = min((result.edges[i].moved_words // words[i] for i in fed), default=1)
    due = bench.counts.after(max(frames, 1))
    short = bench.short_edges(result, result.edges) or [
        i for i, n in enumerate(due) if result.edges[i].moved_words < n
    ]
    # An edge that is short and not empty is only held up by the loss.
    first = min(short or bench.live_outputs, key=lambda i: not result.edges[i].empty)
    nodes = bench.simulator.facts[edges[first].source.node or edges[first].target.node or ""].group
    fifos = dict.fromkeys(name.rpartition(".")[0] or name for name in bench.design.values)
    place = ", ".join(fifos) if fifos and len(nodes) == len(bench.design.nodes) else nodes[0]
    if len(fed) != 1 or result.work > _MOST_LOSS_WORK:
        return Violation(place=place, cycle=None)
    source = edges[fed[0]].source

    def run(of: Testbench, count: int) -> Result:
        whole = finite_run(of, timings, count // words[fed[0]] + 1)
        ports = dict(whole.boundaries) | {
            source: replace(whole.boundaries[source], limit_words=count)
        }
        return of.collect(of.simulator.start(replace(whole, boundaries=ports, traced=True)))

    def is_whole(count: int) -> bool:
        own, roomy = run(bench, count).edges, run(survey.bench, count).edges
        return all(own[i].moved_words >= roomy[i].moved_words for i in bench.live_outputs)

    most = result.edges[fed[0]].moved_words
    if (count := _greatest(is_whole, most)) == most:
        return Violation(place=place, cycle=None)
    return Violation(place=place, cycle=run(bench, count + 1).edges[fed[0]].last_cycle)


def _greatest(passes: Callable[[int], bool], most: int) -> int:
    """Return the greatest number up to `most` that passes, given that 0 does."""
    low, high = 0, 1
    while high <= most and passes(high):
        low, high = high, most if high < most < 2 * high else 2 * high
    high = min(high, most + 1)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if passes(middle) else (low, middle)
    return low


def headroom(bench: Testbench, timings: Sequence[Timing]) -> list[Headroom]:
    """Upset each port once, in the second frame, by as much as no strict port notices."""
    design, words = bench.design, bench.counts.words
    if design.is_swept:  # a few frames do not meet the worst of what is swept
        return []
    places = min(1 + _HEADROOM_WORK // (bench.pace_cycles + sum(words)), _UPSET_PLACES)
    base = finite_run(bench, timings, _UPSET_FRAMES)

    def survives(end: End, upset: Upset) -> bool:
        port = replace(base.boundaries.get(end, Boundary()), upset=upset)
        limits = replace(base.limits, quiet_cycles=(base.limits.quiet_cycles or 0) + upset.cycles)
        run = replace(base, boundaries={**base.boundaries, end: port}, limits=limits)
        return is_complete(bench, bench.collect(bench.simulator.start(run)), _UPSET_FRAMES)

    def spare(end: End, count: int, most: int, *, longer_burst: bool) -> int:
        for place in range(places):
            word = count + count * place // places + 1

            def passes(amount: int, word: int = word) -> bool:
                return survives(end, Upset(word, *((amount, 0) if longer_burst else (0, amount))))

            most = most if passes(most) else _greatest(passes, most - 1)
        return most

    found = []
    for index in bench.ports:
        for end in (
            e for e in (design.edges[index].source, design.edges[index].target) if not e.node
        ):
            port, is_input = bench.boundaries[end], design.is_input(end.stream)
            if port.is_strict and port.bursts:
                extra = spare(end, words[index], words[index], longer_burst=True)
                found.append(
                    Headroom(port=end.stream, burst_words=extra, or_more=extra == words[index])
                )
            elif port.can_wait and (is_input or design.stream(end).has_ready):
                stall = spare(end, words[index], bench.pace_cycles, longer_burst=False)
                found.append(
                    Headroom(
                        port=end.stream, stall_cycles=stall, or_more=stall == bench.pace_cycles
                    )
                )
    return found
