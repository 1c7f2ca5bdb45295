"""Runs a batch."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fifofit import Cancelled, DesignError, Progress, Report
from fifofit.host import fingerprint
from fifofit.progress import Monitor
from fifofit_service.batch.results import Results
from fifofit_service.batch.summary import Outcome, as_csv, as_junit
from fifofit_service.cli.flags import local_options
from fifofit_service.cli.status import as_fifofit_error
from fifofit_service.dashboard.page import result_page


@dataclass(frozen=True, kw_only=True)
class Batch:
    designs: Mapping[str, Path]
    results: Results
    size: Callable[..., Report]  # `fifofit.size`, or a client's
    build: Callable[[], str]  # names the code that `size` runs
    options: dict[str, Any]
    pages: bool
    resume: bool
    cancel: threading.Event
    on_progress: Callable[[str, Progress], None]

    def run(self, jobs: int, on_outcome: Callable[[Outcome], None]) -> list[Outcome]:
        """Size the designs, `jobs` at a time. The summary is written however the run ends."""
        outcomes = {
            name: Outcome(name=name, path=path, result=Cancelled())
            for name, path in self.designs.items()
        }
        with self._summarised(outcomes), ThreadPoolExecutor(jobs) as pool:
            try:
                for done in as_completed([pool.submit(self._one, name) for name in self.designs]):
                    outcome = done.result()
                    outcomes[outcome.name] = outcome
                    on_outcome(outcome)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        return list(outcomes.values())

    @contextlib.contextmanager
    def _summarised(self, outcomes: Mapping[str, Outcome]) -> Iterator[None]:
        def write() -> None:
            rows = list(outcomes.values())
            self.results.write(self.results.folder / "summary.csv", as_csv(rows))
            self.results.write(self.results.folder / "junit.xml", as_junit(rows))

        write()  # if this run is killed, an earlier one's summary must not pass for its own
        try:
            yield
        finally:
            write()

    def _one(self, name: str) -> Outcome:
        begun = time.monotonic()
        outcome = partial(Outcome, name=name, path=self.designs[name])
        try:
            report, resumed = self._report(name)
        except Exception as error:  # whatever goes wrong with one design, the others go on
            if not isinstance(error, Cancelled):
                self.results.retire(name)
            return outcome(result=as_fifofit_error(error), seconds=time.monotonic() - begun)
        report = report.model_copy(update={"curves": None})  # large, and no longer needed
        return outcome(result=report, resumed=resumed, seconds=time.monotonic() - begun)

    def _report(self, name: str) -> tuple[Report, bool]:
        path, page = self.designs[name], self.results.page(name)
        if self.results.report(name).resolve() == path.resolve():
            raise DesignError(
                code="output-is-input",
                place=str(path),
                cause="The design's report would be written over the design itself.",
                remedy="Give --out another folder.",
            )
        options = local_options(path, self.options)
        on_progress = partial(self.on_progress, name)
        made_from = (
            f"{fingerprint(path, options, Monitor(on_progress, self.cancel))} {self.build()}"
        )
        earlier = self.results.load(name, made_from) if self.resume else None
        if earlier and (page.exists() or not self.pages):
            return earlier, True
        report = self.size(path, on_progress=on_progress, cancel=self.cancel, **options)
        if not earlier:
            self.results.retire(name)
        if self.pages:
            self.results.write(page, result_page(report, path, options, self.cancel).encode())
        self.results.save(name, made_from, report)
        return report, False
