"""Our tables as they are today. A change here needs a new file in migrations/versions/."""

import sqlalchemy as sa

metadata = sa.MetaData()

jobs = sa.Table(
    "fifofit_jobs",
    metadata,
    sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("fingerprint", sa.Text, nullable=False, index=True),  # of files, kind and options
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("upload_name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("depths", sa.JSON),
    sa.Column("waveform", sa.Boolean, nullable=False, server_default=sa.true()),  # of a cosim
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("revision", sa.Integer, nullable=False, default=0),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("reused", sa.Boolean, nullable=False, default=False),
    sa.Column("worker", sa.Text),
    sa.Column("run", sa.Text),  # names the latest attempt; no other may change the job
    sa.Column("build", sa.Text),  # identifies the code that made the result
    sa.Column("progress", sa.JSON),
    sa.Column("error", sa.JSON),
    sa.Column("summary", sa.JSON),
    sa.Column("artifacts", sa.JSON, nullable=False, default=[]),
    sa.Column("created_at", sa.Double, nullable=False),  # times are Unix seconds
    sa.Column("started_at", sa.Double),
    sa.Column("finished_at", sa.Double, index=True),
    sa.UniqueConstraint("owner", "idempotency_key"),
    sa.Index("ix_fifofit_jobs_owner", "owner", "serial"),
)

workers = sa.Table(
    "fifofit_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.Double, nullable=False),  # by its own clock; others watch for change
)

# Jobs whose files must go: deleted ones, and uploads that were never accepted.
garbage = sa.Table(
    "fifofit_garbage",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column("due_at", sa.Double, nullable=False),
)
