"""A process that takes one job at a time from the queue, and takes over from lost slots.

DBOS keeps one concurrency for all of a queue's workers. So that is 1, and a machine runs as many
slots as it wants jobs. A workflow returns only when its job has ended. In every other case the
slot exits, and some slot finds the workflow of a worker with no row, and queues it again.
"""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections import Counter
from typing import NoReturn

from dbos import DBOS

from fifofit_service.jobs import queue
from fifofit_service.jobs.runner import Runner
from fifofit_service.jobs.scratch import abandoned, claim_scratch, remove
from fifofit_service.logs import log_as_json
from fifofit_service.redact import Redactor
from fifofit_service.settings import WorkerSettings
from fifofit_service.store.database import connect
from fifofit_service.store.records import Records

log = logging.getLogger("fifofit_service.jobs.slot")
_BEAT_SECONDS = 1
_HAND_BACK_SECONDS = 5


class Slot:
    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._scratch = claim_scratch(settings.data_dir)
        self._id = self._scratch.name
        self._engine = connect(settings)
        self._records = Records(self._engine, Redactor(settings))
        self._runner = Runner(settings, self._records, self._scratch)
        self._busy = threading.Lock()
        self.stop = threading.Event()
        self._beats: dict[str, float] = {}
        self._silences: Counter[str] = Counter()

    def serve(self) -> NoReturn:
        self._records.enrol(self._id)
        DBOS(
            config={
                "name": queue.APPLICATION,
                "application_version": queue.VERSION,
                "executor_id": self._id,
                "system_database_url": self._engine.url.render_as_string(hide_password=False),
                "system_database_engine": self._engine,
                "serializer": queue.SERIALIZER,
                "run_migrations": False,
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": 60,  # we send none
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)  # the Runner counts them
        def run_job(id: str) -> None:
            self._run(id)

        DBOS.launch()
        log.info("worker ready", extra={"worker": self._id})
        threading.Thread(target=self._keep_watch, daemon=True).start()
        self.stop.wait()
        log.info("worker stopping", extra={"worker": self._id})
        if not self._busy.acquire(timeout=self._settings.grace_seconds):
            self._runner.abort.set()
            self._busy.acquire(timeout=_HAND_BACK_SECONDS)
        with contextlib.suppress(Exception):  # else the others will notice the silence
            self._records.dismiss(self._id)
        remove(self._scratch)
        os._exit(0)

    def _run(self, id: str) -> None:
        with self._busy:
            try:
                if not self.stop.is_set() and self._runner.run(id):
                    return
            except Exception:
                log.exception("worker failed", extra={"job": id})
            self.stop.set()
        threading.Event().wait()  # until the process exits

    def _keep_watch(self) -> None:
        while True:
            try:
                if not self._records.beat(self._id):
                    log.warning("worker was given up for lost", extra={"worker": self._id})
                    self._runner.abort.set()
                    self.stop.set()
                    return
                self._dismiss_the_dead()
                self._recover()
                (self._settings.data_dir / "heartbeat").touch()  # for health checks
            except Exception as error:
                log.warning("heartbeat failed", extra={"error": str(error).splitlines()[0]})
                self._silences.clear()  # the others could not beat either
            time.sleep(_BEAT_SECONDS)

    def _dismiss_the_dead(self) -> None:
        # Silence is counted in our own beats, so neither clocks nor a stalled database matter.
        beats = self._records.beats()
        still = [worker for worker, beat in beats.items() if self._beats.get(worker) == beat]
        self._silences = Counter({worker: self._silences[worker] + 1 for worker in still})
        self._beats = beats
        for worker, count in self._silences.items():
            if count * _BEAT_SECONDS >= self._settings.takeover_seconds:
                self._records.dismiss(worker)
        for folder in abandoned(self._settings.data_dir):  # on this machine, no need to wait
            self._records.dismiss(folder.name)
            threading.Thread(target=remove, args=[folder], daemon=True).start()

    def _recover(self) -> None:
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        holders = {workflow.executor_id for workflow in running if workflow.executor_id}
        for worker in holders - self._records.beats().keys():
            self._records.release(worker)
            for workflow in DBOS.recover_workflows([worker]):
                log.info("job taken back", extra={"job": workflow.workflow_id, "worker": worker})


def main() -> None:
    settings = WorkerSettings.model_validate_json(sys.stdin.buffer.read())
    log_as_json(settings.log_level)
    try:
        slot = Slot(settings)
        signal.signal(signal.SIGTERM, lambda *_: slot.stop.set())
        slot.serve()
    except Exception:
        log.exception("worker could not start")
        os._exit(1)


if __name__ == "__main__":
    main()
