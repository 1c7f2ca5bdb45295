"""The DBOS queue. A workflow carries only a job's id; all else is in the job's row."""

import sqlalchemy as sa
from dbos import DBOSClient, DBOSPortableJSONSerializer

# Stored with every waiting job, so a later release must keep all four.
APPLICATION = "fifofit"
VERSION = "1"
QUEUE = "jobs"
WORKFLOW = "run_job"

SERIALIZER = DBOSPortableJSONSerializer()  # the default is pickle
_POLL_SECONDS = 0.1


class Queue:
    """The queue, as seen from outside a slot."""

    def __init__(self, engine: sa.Engine) -> None:
        self._client = DBOSClient(
            system_database_engine=engine,
            serializer=SERIALIZER,
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    def declare(self) -> None:
        self._client.register_queue(QUEUE, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)

    def enqueue(self, id: str, transaction: sa.Connection) -> None:
        self._client.enqueue_in_transaction(
            transaction,
            {
                "queue_name": QUEUE,
                "workflow_name": WORKFLOW,
                "workflow_id": id,
                "app_version": VERSION,
            },
            id,
        )

    def withdraw(self, id: str) -> None:
        """Spare the workers a look at a job that was cancelled while it waited."""
        self._client.cancel_workflow(id)

    def forget(self, id: str) -> None:
        self._client.delete_workflow(id)
