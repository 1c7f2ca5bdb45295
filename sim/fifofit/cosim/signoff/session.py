"""The builds of one design at any values of its knobs, and the judge of them all."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from fifofit.cosim.assembly import Changes, check_files
from fifofit.cosim.changes import as_checked
from fifofit.cosim.plan import port_words
from fifofit.cosim.signoff.evidence import place_of
from fifofit.cosim.signoff.judge import Fault, Judge
from fifofit.cosim.signoff.narrowing import narrowed, nearest, with_room
from fifofit.cosim.signoff.rig import Request, Rig, Text
from fifofit.cosim.signoff.stimuli import Traffic
from fifofit.cosim.vectors import load_vectors, missing_memories
from fifofit.errors import DesignError
from fifofit.model.assumption import Assumption
from fifofit.model.options import PacketRange
from fifofit.model.report import EdgeDepth, Reason, Report, SettingReport, SettingValue, Withdrawal
from fifofit.readers import OpenDesign
from fifofit.readers.child import Ask, conversation
from fifofit.sizing.knobs import Knob, Values
from fifofit.sizing.problem import Realised
from fifofit.toolchain.launch import Launcher


@contextlib.contextmanager
def open_session(
    opened: OpenDesign, launcher: Launcher, checked: Realised, report: Report
) -> Iterator["Session"]:
    """Raises DesignError if the design as it is cannot be run whole."""
    (folder := opened.work / "sign-off").mkdir()
    given = opened.root, opened.options, folder, launcher
    with conversation("fifofit.cosim.signoff.text", *given) as ask:
        yield Session(opened, launcher, checked, report, ask, folder)


def _traffic(opened: OpenDesign, launcher: Launcher, checked: Realised, report: Report) -> Traffic:
    design, options, bench = checked.design, opened.options, checked.problem.survey.bench
    words = port_words(checked, report)
    sampled = {name: words[name] for name in options.samples if name in words}
    unchecked = options.model_copy(update={"expected": {}})
    samples = load_vectors(design, unchecked, opened.root, sampled, launcher).inputs
    slowest = max(node.interval_cycles for node in report.nodes) if bench.is_sampled else 0
    interval = max(report.interval_cycles or bench.pace_cycles, slowest)
    return Traffic(
        design=design,
        ports={end.stream: each for end, each in bench.boundaries.items()},
        frame_words=words,
        samples={name: each.payload(design.traffic[name]) for name, each in samples.items()},
        packet_ranges={n: p for n, p in options.packets.items() if isinstance(p, PacketRange)},
        port_clocks=report.port_clocks,
        interval_cycles=interval,
        latency_cycles=report.latency_cycles or math.ceil(interval),
        rest_cycles=2 * bench.counts.frame_cycles + bench.longest_rest,
        seed=options.seed,
    )


class Session:
    """Values are by knob, and leave out what only follows one."""

    def __init__(
        self,
        opened: OpenDesign,
        launcher: Launcher,
        checked: Realised,
        report: Report,
        ask: Ask,
        folder: Path,
    ) -> None:
        self._opened, self._launcher, self._ask, self._folder = opened, launcher, ask, folder
        self._checked, self._report = checked, report
        self._traffic = _traffic(opened, launcher, checked, report)
        self.knobs = {k.name: k for k in checked.problem.knobs if k.name in checked.chosen}
        self._settings = {knob.name: knob.setting for knob in checked.problem.settings}
        self._rigs: dict[object, Rig | DesignError] = {}
        self._numbers = itertools.count()
        if isinstance(present := self._built(None), DesignError):
            raise present
        self.present = present
        first = checked.chosen
        free = {name: value for name, value in first.items() if not self.knobs[name].is_fixed}
        wired = {name: value * bool(self.knobs[name].current) for name, value in free.items()}
        roomy = (
            functools.partial(self._roomy, first | each, each, factor)
            for each, factor in ((wired, 2), (free, 2), (free, 16))
        )
        launcher.monitor.tell("sign-off", detail="finding how much the design holds")
        self.judge = Judge(
            launcher.monitor,
            self._traffic,
            self.present,
            rig if isinstance(rig := self.rig(first), Rig) else self.present,
            list(roomy),
            largest_words=max((self.knobs[n].words(value) for n, value in free.items()), default=0),
            keeps_pace=not (checked.problem.bench.is_sampled or checked.problem.bench.is_mix),
        )

    def expect(self, report: Report) -> None:
        """Hold builds to the pace of a later report."""
        self.judge.due_cycles = report.latency_cycles or 0, report.interval_cycles or 0

    def complete(self, values: Values) -> Values:
        """Return the values with the present one for each knob that they leave out."""
        return {name: values.get(name, knob.current) for name, knob in self.knobs.items()}

    def _value(self, name: str, depth: int) -> int:
        return self._settings[name].value(depth) if name in self._settings else depth

    def _parameters(self, depths: Values) -> Values:
        values = {
            name: self._value(name, n) for name, n in depths.items() if name in self._settings
        }
        return values | self._checked.problem.variants.sources.following(values)

    def _roomy(self, values: Values, free: Values, factor: int) -> Rig | None:
        rig = self.rig(values | with_room(self.knobs, free, factor))
        return rig if isinstance(rig, Rig) else None

    def rig(self, values: Values) -> Rig | DesignError:
        """Return the build at these values, or why there is none."""
        own = self._checked.at(values)
        kept = {fifo.name for fifo in self._report.fifos}
        changed = {name: n for name, n in values.items() if n != self.knobs[name].current}
        is_as_tried = {name for name, n in values.items() if n == self._checked.chosen[name]}
        edges = [
            row.model_copy(update={"depth": chain.depth})
            for row, edge, chain in zip(
                self._report.edges, own.design.edges, own.built, strict=True
            )
            if not edge.as_written
            and (
                edge.name in changed
                or (edge.name in is_as_tried and not kept >= {*row.current_fifos})
            )
        ]
        settings = [
            SettingReport(parameter=name, value=value, current_value=value)
            for name, value in self._parameters(changed).items()
        ]
        if not (edges or settings):
            return self.present
        return self._built(
            self._report.model_copy(update={"edges": edges, "settings": settings}), own
        )

    def _built(self, report: Report | None, own: Realised | None = None) -> Rig | DesignError:
        key = report and str([(e.source, e.depth) for e in report.edges] + report.settings)
        if key not in self._rigs:
            design = self._checked.design
            self._launcher.monitor.tell("sign-off", len(self._rigs), None, f"building {design.top}")
            request = Request(
                design=design,
                report=report if design.has_patch else None,
                changes=as_checked(own, report) if own and report else Changes(),
            )
            try:
                text = TypeAdapter(Text).validate_json(self._ask(request))
                for files in (text.top.files, text.watched_files):
                    check_files(
                        replace(text.top, files=files), self._opened, self._launcher, self._folder
                    )
                folder = self._folder / f"build{next(self._numbers)}"
                self._rigs[key] = Rig(text, self._traffic, self._launcher, folder)
            except DesignError as error:
                self._rigs[key] = error
        return self._rigs[key]

    def fault(self, values: Values, like: Fault | None = None) -> Fault | None:
        """With a fault that it may have too, pace counts only if that fault was one of pace."""
        try:
            if isinstance(rig := self.rig(values), DesignError):
                raise rig
            return self.judge.fault(
                rig, like.stimulus if like else None, heeds_pace=not like or like.is_late
            )
        except DesignError as error:
            text = f"it could not be run: {error.cause.rstrip('.')}"
            return Fault(stimulus=self.judge.plain, verdict="inconclusive", text=text)

    def mended(self, values: Values, fault: Fault) -> Values | None:
        """Return safe values for the knobs that are to blame, or None if none will do."""
        free = {name: knob for name, knob in self.knobs.items() if not knob.is_fixed}
        safe = narrowed(
            free,
            {name: values[name] for name in free},
            fault,
            lambda tried: self.fault(values | tried, fault) is None,
            lambda tried, knob: self._peak_words(values | tried, knob),
            # Such packets and stalls are as long as the present depths take, so no less will do.
            is_bisected=not (
                self._is_of_open_length(fault) or fault.stimulus in self.judge.longest_stalls
            ),
        )
        # A FIFO that takes most of a run's words passes whatever it would lose in a longer one.
        words = self.judge.content.frames * max(self._traffic.frame_words.values())
        grown = (free[name].words(n) for name, n in (safe or {}).items() if n > values[name])
        return safe if 2 * max(grown, default=0) <= words else None

    def _is_of_open_length(self, fault: Fault) -> bool:
        return bool(fault.stimulus.content.packets and self._traffic.unbounded_packets)

    def withdrawal(self, name: str, tried: int, safe: int, fault: Fault) -> Withdrawal:
        knob, (before, after) = self.knobs[name], (self._value(name, n) for n in (tried, safe))
        done = "It is left as it is" if safe == knob.current else f"{after:,} is safe"
        text = f"At {before:,}, run with data {fault.stimulus.told}, {fault.text}. {done}."
        if self._is_of_open_length(fault):
            text += " If no packet is that long, give `packets`."
        return Withdrawal(name=name, tried=before, text=text)

    def cure_fields(self, safe: Values) -> dict[str, object]:
        ends = {
            edge.name: (str(edge.source), str(edge.target)) for edge in self._checked.design.edges
        }
        return {
            "cure": [
                EdgeDepth(source=ends[n][0], target=ends[n][1], depth=d)
                for n, d in safe.items()
                if n in ends
            ],
            "cure_settings": [
                SettingValue(parameter=p, value=n) for p, n in self._parameters(safe).items()
            ],
        }

    def passed(self, report: Report, values: Values) -> Report:
        """Return the report of values that are safe, with what it says of others made safe too."""
        rig = self.rig(values)
        assert isinstance(rig, Rig)
        headroom = []
        for each in report.headroom:
            if most := each.stall_cycles:
                cycles = self.judge.longest_stall(rig, each.port, most)
                each = each.model_copy(
                    update={"stall_cycles": cycles, "or_more": each.or_more and cycles == most}
                )
            headroom.append(each)
        reasons = {each.name: Reason(kind="safety", text=each.text) for each in report.withdrawn}
        settings = [
            each.model_copy(
                update={
                    "reason": reasons.get(each.parameter, each.reason),
                    "safe_range": each.safe_range and self._safe_range(each, values),
                }
            )
            for each in report.settings
        ]
        edges = [
            e.model_copy(update={"reason": reasons.get(f"{e.source}>{e.target}", e.reason)})
            for e in report.edges
        ]
        assumptions = [*report.assumptions, *self._assumptions()]
        fields = {
            "headroom": headroom,
            "settings": settings,
            "edges": edges,
            "assumptions": assumptions,
        }
        return report.model_copy(update={"sign_off": "passed", **fields})

    def _safe_range(self, setting: SettingReport, values: Values) -> tuple[int, int]:
        name = setting.parameter
        far = max(self._value(name, end) for end in setting.safe_range or ())

        def passes(depth: int) -> bool:
            return self.fault(values | {name: depth}) is None

        far = far if passes(far) else nearest(self.knobs[name], far, values[name], passes)
        low, high = sorted((setting.value, self._value(name, far)))
        return low, high

    def _assumptions(self) -> Iterator[Assumption]:
        top = self._checked.design.top
        for told in self.judge.left_out:
            text = f"The design fails {told} at any depths, so that is taken never to happen."
            yield Assumption(kind="sign-off", subject=top, basis="guessed", text=text)
        if self.judge.depends_on_timing:
            text = "Some output bits follow timing. The others, and the counts, were compared."
            yield Assumption(kind="sign-off", subject=top, basis="checked", text=text)
        if missing := missing_memories(self.present.top):
            text = f"The contents of {', '.join(missing)} are missing, and read as zero."
            yield Assumption(kind="sign-off", subject=top, basis="guessed", text=text)

    def _peak_words(self, values: Values, knob: Knob) -> int:
        rig, top = self.rig(values), self._checked.design.top
        traces = (rig.run(each) for each in self.judge.stimuli if isinstance(rig, Rig))
        watches = (each for trace in traces for each in trace.watches.items())
        own = (each for path, each in watches if each.is_fifo and knob.holds(place_of(path, top)))
        return max((each.peak_words for each in own), default=0)
