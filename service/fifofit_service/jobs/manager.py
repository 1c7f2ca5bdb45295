"""What the API does with jobs, apart from HTTP: accepting, cancelling and removing them."""

import contextlib
import functools
import hashlib
import json
import logging
import shutil
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fifofit import ToolError
from fifofit.host import disk_full
from fifofit_service.build import build
from fifofit_service.jobs.queue import Queue
from fifofit_service.redact import Redactor
from fifofit_service.schema import Kind
from fifofit_service.settings import Settings
from fifofit_service.store.database import connect
from fifofit_service.store.files import Files, artifact_key, design_key, log_key, store_folder
from fifofit_service.store.records import QueueFull, Record, Records
from fifofit_service.store.reserve import Reserve
from fifofit_service.store.uploads import digest_upload

log = logging.getLogger(__name__)
_LEAST_FREE_BYTES = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Submission:
    owner: str
    idempotency_key: str | None
    name: str
    upload_name: str
    kind: Kind
    options: dict[str, Any]
    depths: list[dict[str, Any]] | None
    waveform: bool = True


class KeyReused(Exception):
    """The idempotency key belongs to a job with other input."""


class JobManager:
    def __init__(self, settings: Settings) -> None:
        engine = connect(settings)
        self.settings = settings
        self.redactor = Redactor(settings)
        self.records = Records(engine, self.redactor)
        self.files = Files(settings)
        self._queue = Queue(engine)
        self._build = build()
        self._reserve = Reserve(settings.data_dir)

    def check_space(self) -> None:
        """Raise ToolError if the data folder, or a store that is a folder, is full."""
        for folder in filter(None, (self.settings.data_dir, store_folder(self.settings))):
            if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
                raise disk_full()

    def has_room(self, owner: str, key: str | None) -> bool:
        """Tell, before an upload is read, whether it may be accepted."""
        if self.records.queued(owner) < self.settings.max_queued:
            return True
        return key is not None and self.records.by_key(owner, key) is not None

    def accept(self, asked: Submission, upload: Path) -> Record:
        """Return a job that will not be lost. Raises DesignError, KeyReused and QueueFull."""
        limits = {"max_bytes": self.settings.max_unpacked, "max_files": self.settings.max_files}
        files = digest_upload(upload, asked.upload_name, **limits)
        parts = [files, asked.kind, asked.options, asked.depths]
        # Stored jobs keep their fingerprints, so a later field counts only where it is set.
        whole = json.dumps(parts if asked.waveform else [*parts, "no waveform"], sort_keys=True)
        fingerprint = hashlib.sha256(whole.encode()).hexdigest()
        key = asked.idempotency_key
        job = key and self.records.by_key(asked.owner, key)
        job = job or self._add(asked, upload, fingerprint)
        if job.fingerprint != fingerprint:
            raise KeyReused
        return job

    def _add(self, asked: Submission, upload: Path, fingerprint: str) -> Record:
        id = uuid.uuid4().hex
        self.records.expect(id)
        self.files.put(design_key(id), upload)
        values = vars(asked) | {"id": id, "fingerprint": fingerprint, "state": "queued"}
        values["created_at"] = now = time.time()
        twin = self.records.twin(asked.owner, fingerprint, self._build)
        if twin and self._copy_results(twin, id):
            values |= twin.model_dump(include={"state", "run", "summary", "artifacts"})
            values |= {"reused": True, "build": self._build, "started_at": now, "finished_at": now}
        enqueue = functools.partial(self._queue.enqueue, id)
        try:
            job = self.records.add(values, self.settings.max_queued, enqueue)
        except QueueFull:
            self.files.remove_job(id)
            raise
        if job.id == id:
            log.info("job accepted", extra={"job": id, "owner": job.owner, "reused": job.reused})
        else:
            self.files.remove_job(id)
        return job

    def _copy_results(self, twin: Record, id: str) -> bool:
        try:
            for name in twin.artifacts:
                source = artifact_key(twin.id, twin.run, name)
                self.files.copy(source, artifact_key(id, twin.run, name))
            self.files.put(log_key(id), f"The result is that of job {twin.id}.\n".encode())
        except (FileNotFoundError, ToolError):  # as when it is being deleted
            return False
        return True

    def cancel(self, job: Record) -> Record | None:
        return self._reserve.even_if_full(lambda: self._cancel(job))

    def _cancel(self, job: Record) -> Record | None:
        now = self.records.cancel(job.id)
        if now and now.state == "cancelled" and not job.ended:
            log.info("job cancelled", extra={"job": job.id})
            if now.run is None:
                self._queue.withdraw(job.id)
        return now

    def delete(self, job: Record) -> None:
        self.cancel(job)
        self._reserve.even_if_full(lambda: self.records.delete(job.id))
        log.info("job deleted", extra={"job": job.id})
        with contextlib.suppress(ToolError):  # the sweep tries again
            self.files.remove_job(job.id)
        self._reserve.top_up()

    def sweep(self, now: float) -> None:
        """Delete jobs and shared models past their retention, and files that have no job."""
        self._reserve.top_up()
        if days := self.settings.retention_days:
            self.files.remove_models(oldest := now - days * 24 * 3600)
            for id in self.records.ended_before(oldest):
                if job := self.records.get(id):
                    self.delete(job)
        for id in self.records.garbage_due(now):
            self.files.remove_job(id)
            self._queue.forget(id)
            self.records.forget_garbage(id)
