"""The folder of results: a report for each design, and the record of what it was made from."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from fifofit import Report
from fifofit_service.cli.render import report_json


@dataclass(frozen=True)
class Results:
    folder: Path

    def load(self, name: str, fingerprint: str) -> Report | None:
        """Return the design's report if it is whole and was made from the same inputs."""
        try:
            text, stamp = self.report(name).read_bytes(), self._stamp(name).read_bytes()
        except FileNotFoundError:
            return None
        return Report.model_validate_json(text) if stamp == _seal(fingerprint, text) else None

    def save(self, name: str, fingerprint: str, report: Report) -> None:
        text = report_json(report).encode()
        self.write(self.report(name), text)
        self.write(self._stamp(name), _seal(fingerprint, text))

    def retire(self, name: str) -> None:
        """Set aside what an earlier run wrote, so that nobody takes it for this run's."""
        if self._stamp(name).exists():
            for stale in (self.report(name), self.page(name)):
                if stale.exists():
                    stale.replace(f"{stale}.old")

    def write(self, path: Path, content: bytes) -> None:
        """Write a file whole or not at all."""
        partial = self.folder / ".fifofit" / f"{path.name}.{os.getpid()}.partial"
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)

    def page(self, name: str) -> Path:
        return self.folder / f"{name}.html"

    def report(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _stamp(self, name: str) -> Path:
        return self.folder / ".fifofit" / f"{name}.stamp"


def _seal(fingerprint: str, report_text: bytes) -> bytes:
    return f"{fingerprint} {hashlib.sha256(report_text).hexdigest()}\n".encode()
