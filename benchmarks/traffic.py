"""Times the bundled examples with real traffic against Verilator.

python benchmarks/traffic.py
"""

import compileall
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import baseline
from measure import measure

import fifofit
from fifofit.engine.runtime import prepare
from fifofit.examples import write_example
from fifofit.job import pose, start_job
from fifofit.options import parse_options
from fifofit.progress import Monitor
from fifofit.readers import open_design
from fifofit.runs import Limits
from fifofit.sizing.choices import as_built
from fifofit.sizing.inputs import FifoRules
from fifofit.toolchain.launch import Launcher

VIDEO = {"video": {"s_axis": "1080p60"}}
CYCLES = 2_000_000


def video(folder: Path, cache: Path) -> None:
    cold = measure(folder, VIDEO, cache, cores=2)
    with open_design(folder, parse_options(VIDEO), Launcher()) as opened:
        built = as_built(opened.design, FifoRules.of(opened.options))
        plain = baseline.simulate_once(opened, [each.timing for each in built], cold.report)
    print(
        f"camera at 1080p60: {cold.report.verdict} in {cold.cpu_seconds:.2f} s; Verilator builds "
        f"in {plain.build_cpu_seconds:.1f} s and runs two frames in {plain.run_cpu_seconds:.1f} s; "
        f"ratio {cold.cpu_seconds / plain.cpu_seconds:.3f}"
    )


def trials(folder: Path) -> None:
    """Size the design, and run it unsliced for long. Several clocks cannot be run unsliced."""
    stats, launcher = fifofit.size(folder).stats, Launcher()
    said = (
        f"{folder.name}: {stats.trial_cycles / stats.trial_cpu_seconds:,.0f} trial cycles a second"
    )
    with (
        open_design(folder, parse_options({}), launcher) as opened,
        start_job(opened, launcher) as job,
        pose(job) as problem,
    ):
        bench = problem.survey.bench
        if not bench.design.has_domains:
            run = bench.full_run([each.timing(each.floor) for each in problem.survey.choices])
            run = replace(run, limits=Limits(max_cycles=CYCLES))
            with job.engine.simulator(bench.design, unsliced=True) as simulator:
                result = simulator.result(simulator.start(run))
            said += f", and {result.cycles / result.cpu_seconds:,.0f} unsliced"
    print(said)


def main() -> None:
    prepare(Monitor())
    compileall.compile_dir(Path(fifofit.__file__).parent, quiet=1)  # as an installation does
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FIFOFIT_CACHE_DIR"] = f"{scratch}/cache"
        for name in ("camera", "ethernet", "crossing"):
            write_example(name, Path(scratch, name))
        video(Path(scratch, "camera"), Path(scratch, "cold"))
        trials(Path(scratch, "ethernet"))
        trials(Path(scratch, "crossing"))


if __name__ == "__main__":
    main()
