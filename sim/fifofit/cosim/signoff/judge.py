"""Decides whether a design with some changes does what it did, and loses nothing."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fifofit.cosim.signoff import evidence
from fifofit.cosim.signoff.evidence import Loss, difference, has_ended
from fifofit.cosim.signoff.rig import Rig, Trace
from fifofit.cosim.signoff.stimuli import RUN_CYCLES, Content, Stimulus, Traffic
from fifofit.model.report import Verdict
from fifofit.model.wording import number
from fifofit.progress import Monitor, Step

_MOST_RUN_CYCLES = 600_000  # past this, a run has as few frames as will do, and there are few runs
_LEAST_FRAMES = 3
_FILLS = 4  # how many times what the design can hold goes through it
_MOST_PACKET_WORDS = 1 << 18
_SLACK_CYCLES = 64
_LEAST_GAIN_WORDS = 8  # of a FIFO that may be filling up
_FILLING_RUNS = 16  # of _MOST_RUN_CYCLES, which that may take


@dataclass(frozen=True, kw_only=True)
class Fault:
    stimulus: Stimulus
    verdict: Verdict  # that it earns a result which cannot be mended
    text: str
    loss: Loss | None = None
    is_late: bool = False  # the words are right


class _Reference(NamedTuple):
    """A build that works, with runs of one content whose words are right."""

    rig: Rig
    stimuli: list[Stimulus]

    @property
    def traces(self) -> list[Trace]:
        return [self.rig.run(each) for each in self.stimuli]


class Judge:
    """`present` is the design as it is. `roomy` builds it with ever more room, once asked."""

    def __init__(
        self,
        monitor: Monitor,
        traffic: Traffic,
        present: Rig,
        first: Rig,
        roomy: Sequence[Callable[[], Rig | None]],
        *,
        largest_words: int,
        keeps_pace: bool,
    ) -> None:
        """The runs are made long enough for `first`, and for a FIFO of `largest_words`."""
        self._traffic, self._present, self._roomy = traffic, present, roomy
        self._monitor, self._keeps_pace = monitor, keeps_pace
        self.due_cycles: tuple[float, float] = 0, 0  # the latency and the interval
        self._top = traffic.design.top
        self._cheap_frames = int(_MOST_RUN_CYCLES / traffic.interval_cycles)
        self._words = max(traffic.frame_words.values())
        intakes = [self._intake(rig) for rig in dict.fromkeys((present, first))]
        self._is_bottomless = None in intakes
        self._held_frames = max([largest_words / self._words, *filter(None, intakes)])
        frames = max(_FILLS * self._held_frames, RUN_CYCLES / traffic.interval_cycles)
        frames = min(frames, max(self._cheap_frames, 1.5 * self._held_frames + 1))
        frames = max(math.ceil(frames), _LEAST_FRAMES)
        self._stated = functools.cache(lambda count: traffic.plain(traffic.content(count)))
        if not any(intakes):
            frames = max(self._frames_to_fill(rig, frames) for rig in (present, first))
        self.plain: Stimulus = self._stated(frames)
        self.content = self.plain.content
        self._is_long = self.content.frames > self._cheap_frames
        self._reference = functools.cache(self._find_reference)
        self._gentle = functools.cache(traffic.gentle)
        self._plains = {self.content: self.plain}
        self.left_out: dict[str, None] = {}  # the required runs that no build survives
        self.depends_on_timing = False

    def _intake(self, rig: Rig) -> float | None:
        """Return the frames that go in while nothing comes out, or None if there is no end."""
        traffic = self._traffic
        if traffic.is_strict or not traffic.inputs or not self._stop.stalls:
            return 0
        trace = rig.run(self._stop)
        taken = [trace.moved[p.name] / traffic.frame_words[p.name] for p in traffic.inputs]
        return None if min(taken) >= self._stop.content.frames else max(taken)

    def _frames_to_fill(self, rig: Rig, frames: int) -> int:
        """Where nothing can be stopped, a FIFO that gains on its reader fills only in time."""
        needed, late = [frames], rig.run(self._stated(frames)).watches
        if any(each.is_fifo and each.peak_words > _LEAST_GAIN_WORDS for each in late.values()):
            early = rig.run(self._stated(frames // 2)).watches
            needed += [
                math.ceil(1.25 * frames * each.rows / each.peak_words)
                for path, each in late.items()
                if each.is_fifo
                and each.peak_words > max(1.4 * early[path].peak_words, _LEAST_GAIN_WORDS)
            ]
        return min(max(needed), max(frames, _FILLING_RUNS * self._cheap_frames))

    @functools.cached_property
    def _stop(self) -> Stimulus:
        content = self._traffic.content(max(self._cheap_frames, 4))
        stop = self._traffic.stopped(content)
        words = {**content.words, **dict.fromkeys(stop.stalls, 0)}
        stalls = dict.fromkeys(stop.stalls, np.zeros(1, np.int32))
        return replace(stop, content=replace(content, words=words, is_endless=False), stalls=stalls)

    @functools.cached_property
    def _required(self) -> list[Stimulus]:
        stalled = list(self._traffic.stalled(self.content, self._held_frames))
        first, *_ = self._traffic.restarted(self.content)
        if self._traffic.is_strict:
            return [first]
        if self._is_long:
            return [replace(self.plain, is_timed=True), *stalled[:1]]
        if refilled := self._traffic.refilled(self._held_frames):
            self._plains[refilled.content] = self._traffic.plain(refilled.content)
        return [self.plain, *stalled, *filter(None, [refilled])]

    def _optional(self) -> Iterator[Stimulus]:
        """Yield the runs that only a change must survive, and only if the design as it is does."""
        traffic = self._traffic
        content = self.content
        if self._is_long:
            content = replace(traffic.content(1), story="one frame")
            self._plains[content] = traffic.plain(content)
        else:
            yield from list(traffic.restarted(content))[traffic.is_strict :]
        yield from traffic.upset(content)
        yield from self.longest_stalls
        longest = self._longest_packet()
        stated_words = content.frames * self._words
        for other in (
            *([traffic.long_packets(longest)] if longest > self._words else []),
            *traffic.mixed_packets(longest, max(stated_words // 2, 4 * longest)),
            *traffic.other_contents(content.frames),
        ):
            yield self._plains.setdefault(other, traffic.plain(other))
            yield from list(traffic.stalled(other, self._held_frames))[: not self._is_long]

    @functools.cached_property
    def longest_stalls(self) -> list[Stimulus]:
        """At each output, the longest stall that the design as it is takes, or one that fills it.

        A source inside the design that cannot wait may lose words in a longer one.
        """
        traffic, found = self._traffic, []
        watches = self._present.run(self._required[0]).watches.values()
        rows = sum(each.rows for each in watches if each.is_fifo)
        for port in () if traffic.is_strict or self._is_long else self._stop.stalls:
            most = math.ceil(2 * rows * traffic.interval_cycles / traffic.frame_words[port])
            most = min(most, _MOST_RUN_CYCLES)
            if most > traffic.quiet_cycles and (
                cycles := self.longest_stall(self._present, port, most)
            ):
                story = f"a stall of {cycles:,} cycles at {port}"
                found.append(replace(self._stalled(port, cycles), story=story, is_required=False))
        return found

    @functools.cached_property
    def stimuli(self) -> list[Stimulus]:
        return [*self._required, *self._optional()]

    def _longest_packet(self) -> int:
        """Return the longest packet that the design as it is takes, as far as that is in doubt."""
        traffic, present = self._traffic, self._present
        low = max((traffic.frame_words[name] for name in traffic.unbounded_packets), default=0)
        if not low:
            return 0
        least = present.run(traffic.plain(traffic.long_packets(low)))

        def takes(words: int) -> bool:
            content = traffic.long_packets(words)
            trace = present.run(traffic.plain(content))
            return has_ended(trace, content) and not evidence.is_short(trace, least)

        rows = max((watch.rows for watch in least.watches.values()), default=0)
        held = self._held_frames * low + 8 * rows * (self._is_bottomless or traffic.is_strict)
        high = min(math.ceil(2 * max(held, low)) + 17, max(_MOST_PACKET_WORDS, low + 1))
        if not has_ended(present.run(self._required[0]), self.content):
            return low
        if takes(high):
            return high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if takes(middle) else (low, middle)
        return low

    def _roomier(self) -> Iterator[Rig]:
        """Where no input is ever refused, room only puts a loss off."""
        rigs = filter(None, (build() for build in self._roomy))
        return (r for r in rigs if not (self._is_bottomless and self._intake(r) is None))

    @functools.cached_property
    def _working(self) -> Rig:
        """The design as it is, unless room to spare gets more words out of it."""
        first, present = self._required[0], self._present
        trace = present.run(first)
        if has_ended(trace, self.content) and not self._loses_unstalled(present):
            return present
        for rig in filter(None, (build() for build in self._roomy)):
            own = rig.run(first)
            is_better = has_ended(own, self.content) or evidence.is_short(trace, own)
            if is_better and not self._loses_unstalled(rig):
                return rig
        return present

    def _loses_unstalled(self, rig: Rig) -> Loss | None:
        """Hold the stated traffic against a gentle one, if any FIFO came near to being full."""
        first = self._required[0]
        if not self._may_lose(rig):
            return None
        return self._loss(rig, first, _Reference(rig, [self._gentle(self.content)]))

    def _may_lose(self, rig: Rig) -> bool:
        watches = rig.run(self._required[0]).watches.values()
        return not self._is_long or any(each.peak_words + 2 >= each.rows for each in watches)

    def _find_reference(self, content: Content) -> _Reference | None:
        rig = self._working
        if content is not self.content:
            own = self._plains[content]
            if content.packets and rig is not self._present:
                return None  # the design as it is loses words, so it takes no other packets
            main = self._reference(self.content)
            second = [self._gentle(content)] if main and len(main.stimuli) > 1 else []
            return _Reference(rig, [own, *second]) if has_ended(rig.run(own), content) else None
        first, gentle = self._required[0], self._gentle(content)
        if not self._may_lose(rig) or not difference(rig.run(first), rig.run(gentle), content):
            return _Reference(rig, [first])
        if self._loses_unstalled(rig):
            return _Reference(rig, [gentle])
        if not has_ended(rig.run(gentle), content):
            return _Reference(rig, [first])
        if not evidence.is_reordered(rig.run(first), rig.run(gentle), content):
            for other in self._roomier():
                if not difference(other.run(first), rig.run(gentle), content):
                    return _Reference(other, [first])
                break
        return _Reference(rig, [first, gentle])

    def _loss(self, rig: Rig, stimulus: Stimulus, reference: _Reference) -> Loss | None:
        got, want, content = rig.run(stimulus), reference.traces[-1], stimulus.content
        if not difference(got, want, content) or evidence.is_reordered(got, want, content):
            return None
        is_short = evidence.is_short(got, want)
        if loss := evidence.first_loss(
            rig.run(stimulus, logs=True),
            reference.rig.run(reference.stimuli[-1], logs=True),
            self._top,
            may_drop=is_short or content.is_endless,
        ):
            return loss
        # Where no array tells, only what a stalled output costs is taken for a loss.
        stalls_output = not stimulus.stalls.keys().isdisjoint(got.words)
        if not (stalls_output and is_short and has_ended(got, content)):
            return None
        if not evidence.is_short(got, rig.run(self._plains[content])):
            return None
        port = evidence.skips_words(got, want) or (self._is_bottomless and next(iter(got.words)))
        return Loss(port, None, "all words were taken, and too few came out") if port else None

    def fault(
        self, rig: Rig, likeliest: Stimulus | None = None, *, heeds_pace: bool = True
    ) -> Fault | None:
        """Return the first way in which a build fails, or None if it is safe."""
        stimuli = self._required if rig is self._present else self.stimuli
        step = Step(self._monitor, "sign-off", "running", len(stimuli))
        for done, stimulus in enumerate(sorted(stimuli, key=lambda each: each != likeliest)):
            step.reach(done, f"running {stimulus.told}")
            if found := self._fault(rig, stimulus, heeds_pace):
                return found
        return None

    def _fault(self, rig: Rig, stimulus: Stimulus, heeds_pace: bool) -> Fault | None:
        content = stimulus.content
        if (reference := self._reference(content)) is None:
            return None

        def is_right(trace: Trace) -> bool:
            return any(not difference(trace, want, content) for want in reference.traces)

        got, want = rig.run(stimulus), reference.traces[0]
        if stimulus.upset == "pulses":  # how many words that clears depends on the depths
            before = reference.rig.run(stimulus)
            is_cleared = not any(map(len, before.words.values()))
            return self._differs(rig, stimulus, before) if is_cleared else None
        if content is self.content and not any(map(len, want.words.values())):
            text = "no output gave a word, so nothing was shown"
            return Fault(stimulus=stimulus, verdict="inconclusive", text=text)
        if is_right(got) or self._is_right_but_for_timing(rig, stimulus, reference):
            late = self._lateness(rig, stimulus) if heeds_pace and stimulus.is_timed else None
            return self._status_fault(rig, stimulus, reference) or late
        before = reference.rig.run(stimulus)
        if is_right(before) or (stimulus.is_required and self._loss(rig, stimulus, reference)):
            return self._differs(rig, stimulus, want, reference)
        if evidence.is_reordered(before, want, content):
            is_safe = evidence.is_reordered(got, want, content)
            return None if is_safe else self._differs(rig, stimulus, want, reference)
        if stimulus.is_required and any(is_right(r.run(stimulus)) for r in self._roomier()):
            return self._differs(rig, stimulus, want, reference)
        if not has_ended(before, content) or self._loss(reference.rig, stimulus, reference):
            if stimulus is self._required[0]:
                return self._differs(rig, stimulus, want, reference)
            self.left_out |= {stimulus.told: None} if stimulus.is_required else {}
            return None
        if not stimulus.is_required and not self.depends_on_timing:
            return None
        self.depends_on_timing = True
        other = reference.traces[-1] if before is want else want
        if evidence.agrees_apart_from_timing(got, before, other, content):
            return None
        return self._differs(rig, stimulus, before, reference)

    def _is_right_but_for_timing(self, rig: Rig, stimulus: Stimulus, reference: _Reference) -> bool:
        """Where two paces give the design as it is two results, a change may give a third."""
        if len(reference.stimuli) < 2 or stimulus.stalls:
            return False
        (want, other), got, content = reference.traces, rig.run(stimulus), stimulus.content
        if evidence.is_reordered(other, want, content):
            return evidence.is_reordered(got, want, content)
        self.depends_on_timing = True
        is_lost = self._loss(rig, stimulus, reference)
        return not is_lost and evidence.agrees_apart_from_timing(got, want, other, content)

    def _differs(
        self, rig: Rig, stimulus: Stimulus, want: Trace, reference: _Reference | None = None
    ) -> Fault | None:
        got, content = rig.run(stimulus), stimulus.content
        if not (text := difference(got, want, content)):
            return None
        verdict: Verdict = "inconclusive"
        loss = reference and not got.missed and self._loss(rig, stimulus, reference)
        if loss:
            when = "" if loss.cycle is None else f" in cycle {loss.cycle:,}"
            verdict, text = "overflow", f"{loss.place} lost a word{when}: {loss.deed}"
        elif got.missed:
            loss = Loss(got.missed[1], got.missed[0], "")
            verdict = "overflow" if self._traffic.design.is_input(loss.place) else "underflow"
        elif got.ending == "rested" and not has_ended(got, content):
            verdict = "deadlock"
        return Fault(stimulus=stimulus, verdict=verdict, text=text, loss=loss or None)

    @functools.cached_property
    def _unsteady_pins(self) -> set[str]:
        """The outputs that follow timing, as a count of cycles or a high-water mark does."""
        runs = [each for each in self._required if each.content is self.content]
        runs.append(self._gentle(self.content))
        first, *others = (self._present.run(each).status for each in runs)
        return {pin for each in others for pin in first if each[pin] != first[pin]}

    def _status_fault(self, rig: Rig, stimulus: Stimulus, reference: _Reference) -> Fault | None:
        """What the design as it is shows at rest counts only if it comes to rest as it should."""
        if reference.rig is not self._present or stimulus not in self._required:
            return None
        got, want = rig.run(stimulus).status, reference.traces[0].status
        for pin in () if stimulus.content.is_endless else want:
            if got.get(pin) != want[pin] and pin not in self._unsteady_pins:
                text = f"the output {pin} came to rest at {got.get(pin)} and not {want[pin]}"
                return Fault(stimulus=stimulus, verdict="inconclusive", text=text)
        return None

    def _is_late(self, rig: Rig, stimulus: Stimulus) -> bool:
        traffic, frames = self._traffic, stimulus.content.frames
        blur = 1.01 if traffic.port_clocks else 1
        due = self.due_cycles[0] + (frames - 1) * self.due_cycles[1] * blur + _SLACK_CYCLES
        return max(rig.run(stimulus).marked_cycles.values()) > due + stimulus.delay_cycles

    def _lateness(self, rig: Rig, stimulus: Stimulus) -> Fault | None:
        if not self._keeps_pace or not self._is_late(rig, stimulus):
            return None
        others = (each for group in ([self._present], self._roomier()) for each in group)
        if stimulus.story and all(self._is_late(each, stimulus) for each in others):
            return None
        cycle = max(rig.run(stimulus).marked_cycles.values()) - stimulus.delay_cycles
        text = (
            f"{stimulus.content.frames - 1:,} frames took {cycle:,} cycles, which is too slow for "
            f"an interval of {number(self.due_cycles[1])}"
        )
        return Fault(stimulus=stimulus, verdict="inconclusive", text=text, is_late=True)

    def _stalled(self, port: str, cycles: int) -> Stimulus:
        words = self._traffic.frame_words[port]
        stall = np.zeros(2 * self.content.frames * words, np.int32)
        stall[words + words // 2] = cycles
        return replace(self._required[0], stalls={port: stall})

    def longest_stall(self, rig: Rig, port: str, most_cycles: int) -> int:
        """Return for how long a port may stall once, up to a bound, with no word the worse."""
        want = rig.run(self._required[0])

        def survives(cycles: int) -> bool:
            got = rig.run(self._stalled(port, cycles))
            is_same = not difference(got, want, self.content)
            return is_same or evidence.is_reordered(got, want, self.content)

        if self._is_long or self.depends_on_timing or survives(most_cycles):
            return most_cycles
        low, high = 0, most_cycles
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if survives(middle) else (low, middle)
        return low
