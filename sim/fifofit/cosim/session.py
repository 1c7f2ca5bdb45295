"""Plans the runs of one cosimulation, makes them, and sets them beside the prediction."""

import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Literal

from fifofit.cosim import changes, drivers, judge, replay
from fifofit.cosim.assembly import assemble
from fifofit.cosim.result import CosimEdge, CosimFailure, CosimReport
from fifofit.cosim.simulator import Run, Simulator, Stimulus
from fifofit.cosim.vectors import load_vectors, missing_memories
from fifofit.design import Drive
from fifofit.frames import Frames, check_size, data_bits, whole_words
from fifofit.job import Checked
from fifofit.readers import OpenDesign
from fifofit.report import Hang, Interval, Report, SettingValue
from fifofit.toolchain.launch import Launcher

COCOTB_CYCLES = 100_000  # the longest run that `auto` gives to cocotb
_LEAST_FRAMES = 4
# A run grows fourfold while its interval is not the predicted one, up to these limits.
_SETTLING_FRAMES = 1024
_SETTLING_CYCLES = {"cocotb": 1_000_000, "cpp": 20_000_000}
_LISTED_NAMES = 20


class Session:
    """A design built with the depths and values that `prediction` is for."""

    def __init__(
        self,
        opened: OpenDesign,
        checked: Checked,
        prediction: Report,
        launcher: Launcher,
        waveform: Path | None,
        hang: Hang | None = None,
    ) -> None:
        """The stalls of `hang` are replayed, or else those of the prediction's."""
        self._hang = hang or prediction.hang
        design, options = self._design, self._options = checked.design, opened.options
        self._checked, self._prediction, self._waveform = checked, prediction, waveform
        self._opened, self._launcher = opened, launcher
        self._cycles_run = 0
        words = {
            end.stream: predicted.words_per_frame
            for edge, predicted in zip(design.edges, prediction.edges, strict=True)
            for end in (edge.source, edge.target)
            if end.node is None
        }
        self._vectors = load_vectors(design, options, opened.root, words, launcher)
        self._is_sampled = any(node.data_dependent for node in prediction.nodes)
        self._wanted: dict[str, Frames] = {}  # by output
        intervals = (prediction.interval_cycles, prediction.best_interval_cycles)
        latencies = (prediction.latency_cycles, prediction.best_latency_cycles)
        own = (node.interval_cycles for node in prediction.nodes)
        self._frame_cycles = math.ceil(max(filter(None, (*intervals, *own, 1))))
        first_cycles = max(filter(None, (*latencies, self._frame_cycles)))
        self._stimulus = Stimulus(
            inputs={name: frames.payload() for name, frames in self._vectors.inputs.items()},
            words=words,
            frames=options.frames or self._default_frames(),
            patience_cycles=3 * first_cycles + 1000,
            max_cycles=options.max_cycles,
            pace=options.pace,
            seed=options.seed,
        )
        for port in design.ports:
            if not port.is_input:
                check_size(self._stimulus.frames * words[port.name], port, "frames")
        self._driver = self._choose_driver(first_cycles)
        self._changes = changes.as_checked(checked, prediction)
        folder = opened.work / "cosim"
        assembly = assemble(opened, design, self._changes, launcher, folder / "sources")
        self._simulator = Simulator(
            design, assembly, launcher, folder, driver=self._driver, traces=waveform is not None
        )
        self._missing = missing_memories(assembly.top)
        self._warnings = list(prediction.warnings)

    def _default_frames(self) -> int:
        samples = max(map(len, self._vectors.inputs.values()), default=0)
        # Timing that depends on data repeats with the samples, and must be seen to do so.
        return max(_LEAST_FRAMES, 2 * samples + 2 if self._is_sampled else samples)

    def _choose_driver(self, first_cycles: int) -> drivers.Driver:
        if self._options.driver != "auto":
            return self._options.driver
        cycles = first_cycles + (self._stimulus.frames - 1) * self._frame_cycles
        cycles += self._hang.cycle if self._hang else 0
        is_short = cycles / (1 - self._options.stalls / 100) <= COCOTB_CYCLES
        return "cocotb" if is_short and drivers.can_embed_python() else "cpp"

    def _unreferenced(self) -> list[str]:
        """Return the outputs whose data can be checked only against a run on large FIFOs."""
        outputs = (p.name for p in self._design.ports if not p.is_input and "data" in p.kinds)
        return [] if self._missing else [n for n in outputs if n not in self._vectors.expected]

    def report(self) -> CosimReport:
        """Make the runs. Raises DesignError if the RTL stops, crashes or loops."""
        run = self._settled_run()
        self._save_waveform(run)
        failures = [*self._protocol_failures(run, self._stimulus)]
        if not self._missing:
            self._wanted |= self._vectors.expected
        if run.end == "complete" and self._unreferenced():
            failures += self._learn_from_large_fifos()
        failures += self._data_failures(run)
        if self._hang and run.end == "complete":
            failures += self._replayed_failures(self._hang)
        if self._options.stalls and not failures:
            failures += self._stalled_failures()
        if self._vectors.expected and self._missing:
            message = f"The expected outputs cannot be compared without {_listed(self._missing)}."
            failures.append(CosimFailure(kind="unchecked", place=self._design.top, message=message))
        warnings = [*self._warnings, *self._run_warnings(run)]
        binding: list[str] = []
        for texts, excuse in (
            (self._start_differences(run), self._start_excuse() or _late_excuse(run)),
            (self._interval_differences(run), self._interval_excuse()),
        ):
            if excuse:
                warnings += [f"{text} {excuse}" for text in texts]
            else:
                binding += texts
        failures += self._timing_failures(run, binding)
        return self._assemble(run, failures, warnings)

    def _run(self, stimulus: Stimulus, label: str) -> Run:
        run = self._simulator.run(stimulus, label=label, trace=self._waveform is not None)
        self._cycles_run += run.cycles
        return run

    def _settled_run(self) -> Run:
        stimulus = self._stimulus
        most_cycles = _SETTLING_CYCLES[self._driver]
        most_cycles = min(most_cycles, stimulus.max_cycles or most_cycles)
        while True:
            run = self._run(stimulus, "at the given depths")
            stimulus = replace(stimulus, frames=4 * stimulus.frames)
            is_over = run.end != "complete" or self._agrees(run) or self._interval_excuse()
            if is_over or stimulus.frames > _SETTLING_FRAMES or 4 * run.cycles > most_cycles:
                return run

    def _agrees(self, run: Run) -> bool:
        measured, predicted = _interval(run), self._prediction.interval_cycles
        return bool(measured and predicted and math.isclose(measured, predicted, rel_tol=1e-12))

    def _save_waveform(self, run: Run) -> None:
        if self._waveform and run.waveform:
            self._waveform.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(run.waveform, self._waveform)

    def _protocol_failures(self, run: Run, stimulus: Stimulus) -> Iterator[CosimFailure]:
        if self._options.handshake_rules:
            yield from judge.breaches(self._design, run)
        yield from judge.unfinished(self._design, run, stimulus.patience_cycles)

    def _learn_from_large_fifos(self) -> Iterator[CosimFailure]:
        large = changes.with_large_fifos(self._checked, self._prediction, self._changes)
        design, folder = self._design, self._opened.work / "cosim-large"
        assembly = assemble(self._opened, design, large, self._launcher, folder / "sources")
        if (large.values, assembly.splices) == (self._changes.values, self._changes.splices):
            self._warnings.append(
                "Data was not checked, as no outputs are expected and no FIFO can be made larger."
            )
            return
        simulator = Simulator(design, assembly, self._launcher, folder, probes=False)
        run = simulator.run(self._stimulus, label="on large FIFOs")
        self._cycles_run += run.cycles
        if run.end != "complete":
            message = "The run on large FIFOs did not finish, so there is nothing to compare with."
            yield CosimFailure(kind="unchecked", place=self._design.top, message=message)
            return
        for port in self._design.ports:
            if port.name in self._unreferenced():
                data = data_bits(port, run.outputs[port.name])
                frames = data.reshape(self._stimulus.frames, self._stimulus.words[port.name], -1)
                element_bits = self._options.element_bits.get(port.name)
                self._wanted[port.name] = whole_words(port, frames, element_bits)

    def _reference(self, port: str) -> Literal["expected", "large-fifos"]:
        return "expected" if port in self._vectors.expected else "large-fifos"

    def _data_failures(self, run: Run) -> Iterator[CosimFailure]:
        for port, wanted in self._wanted.items():
            file = self._options.expected.get(port)
            yield from judge.mismatches(
                wanted,
                run.outputs[port],
                tolerance=self._options.tolerance if file else 0,
                reference=Path(file).name if file else "the run on large FIFOs",
            )

    def _stalled_failures(self) -> Iterator[CosimFailure]:
        share = self._options.stalls / 100
        stimulus = replace(
            self._stimulus,
            stall_share=share,
            long_stall_cycles=max(self._frame_cycles, 16),
            patience_cycles=math.ceil(self._stimulus.patience_cycles / (1 - share)),
        )
        run = self._run(stimulus, "with stalls")
        self._save_waveform(run)
        for failure in (*self._protocol_failures(run, stimulus), *self._data_failures(run)):
            yield failure.model_copy(update={"with_stalls": True})

    def _replayed_failures(self, hang: Hang) -> Iterator[CosimFailure]:
        stimulus = replay.with_stalls(self._stimulus, hang, self._prediction)
        run = self._run(stimulus, "with the stalls of the hang")
        self._save_waveform(run)
        for failure in self._protocol_failures(run, stimulus):
            yield failure.model_copy(update={"with_stalls": True})
        if run.end == "complete" and hang == self._prediction.hang:
            message = (
                f"Stalls are predicted to starve a port, but {stimulus.frames} frames came out."
            )
            yield CosimFailure(kind="inconclusive", place=self._design.top, message=message)

    def _run_warnings(self, run: Run) -> Iterator[str]:
        if self._missing:
            yield f"Only timing was checked, as these files are missing: {_listed(self._missing)}."
        if unset := [pin.name for pin in self._design.pins if Drive.OTHER in pin.drive]:
            yield f"These inputs have no value under `tie`, so they were zero: {_listed(unset)}."
        tapped = changes.tapped_edges(self._design) & self._changes.splices.keys()
        if lost := [edge.name for edge in self._design.edges if edge.name in tapped and edge.fifos]:
            yield f"Status outputs read as zero, as these FIFOs were taken out: {_listed(lost)}."
        if run.late_cycles:
            yield f"Cycles count from when reset ended inside, {run.late_cycles} cycles late."

    def _start_excuse(self) -> str:
        """Return why the first frames need not run as predicted, if there is a reason."""
        return "Timing depends on data here." if self._is_sampled else ""

    def _interval_excuse(self) -> str:
        if self._options.frames:
            return self._start_excuse() or "More frames may settle it."
        is_estimate = self._prediction.verdict == "simulated"
        return self._start_excuse() or ("The prediction is an estimate." if is_estimate else "")

    def _start_differences(self, run: Run) -> Iterator[str]:
        prediction = self._prediction
        if run.end != "complete":
            return
        if prediction.verdict == "deadlock":
            yield f"A deadlock is predicted, but {len(run.frame_ends)} frames came out."
        if prediction.latency_cycles not in (None, _latency(run)):
            yield f"The latency is {_latency(run)} cycles, not {prediction.latency_cycles}."

    def _interval_differences(self, run: Run) -> Iterator[str]:
        predicted = self._prediction.interval_cycles
        if run.end == "complete" and predicted and not self._agrees(run):
            measured = _interval(run) or "not yet steady"
            yield f"Over {len(run.frame_ends)} frames the interval is {measured}, not {predicted}."

    def _timing_failures(self, run: Run, differences: Sequence[str]) -> Iterator[CosimFailure]:
        top, prediction = self._design.top, self._prediction
        if differences:
            yield CosimFailure(kind="mispredicted", place=top, message=" ".join(differences))
        interval = prediction.interval_cycles
        target = prediction.target_interval_cycles or prediction.best_interval_cycles
        if run.end == "complete" and interval and target and interval > target:
            yield CosimFailure(
                kind="too_slow",
                place=top,
                message=f"These depths take {interval} cycles a frame, and the target is {target}. "
                "`fifofit check` names the FIFOs at fault; target_interval sets another target.",
            )

    def _assemble(self, run: Run, failures: list[CosimFailure], warnings: list[str]) -> CosimReport:
        prediction = self._prediction
        peaks = {
            (curves.source, curves.target): max(curves.occupancy.high_words, default=0)
            for curves in (prediction.curves.edges if prediction.curves else ())
            if curves.occupancy
        }
        modelled = changes.modelled_edges(self._design, prediction, self._changes)
        edges = [
            CosimEdge(
                **edge.model_dump(include={"source", "target", "depth", "width_bits"}),
                peak_words=state.peak_words,
                predicted_peak_words=peaks.get((edge.source, edge.target)),
                simulated_as="profile" if f"{edge.source}>{edge.target}" in modelled else "rtl",
            )
            for edge, state in zip(prediction.edges, run.edges, strict=True)
        ]
        return CosimReport(
            verdict=failures[0].kind if failures else "passed",
            failures=failures,
            interval_cycles=_interval(run),
            latency_cycles=_latency(run),
            predicted_verdict=prediction.verdict,
            predicted_interval_cycles=prediction.interval_cycles,
            predicted_latency_cycles=prediction.latency_cycles,
            data_checked_against={
                p: self._reference(p) for p in self._wanted if run.outputs[p].size
            },
            missing_memories=self._missing,
            edges=edges,
            settings=[
                SettingValue(parameter=s.parameter, value=s.value) for s in prediction.settings
            ],
            warnings=warnings,
            top=prediction.top,
            fifo=prediction.fifo,
            total_bits=prediction.total_bits,
            current_total_bits=prediction.current_total_bits,
            driver=self._driver,
            frames_run=len(run.frame_ends),
            cycles_run=self._cycles_run,
        )


def _interval(run: Run) -> Interval | None:
    interval: Fraction | None = judge.steady_interval(run.frame_ends)
    if interval is None or run.end == "hung":
        return None
    return int(interval) if interval.denominator == 1 else float(interval)


def _late_excuse(run: Run) -> str:
    return "The prediction takes reset to be released at once." if run.late_cycles else ""


def _latency(run: Run) -> int | None:
    return run.frame_ends[0] + 1 if run.frame_ends else None


def _listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _LISTED_NAMES} more" if len(names) > _LISTED_NAMES else ""
    return ", ".join(names[:_LISTED_NAMES]) + rest
