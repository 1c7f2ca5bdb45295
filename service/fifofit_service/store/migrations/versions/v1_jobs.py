"""Jobs, workers, and files that are due for deletion."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "fifofit_jobs",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("fingerprint", sa.Text, nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("upload_name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("depths", sa.JSON),
        sa.Column("state", sa.Text, nullable=False, index=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("reused", sa.Boolean, nullable=False),
        sa.Column("worker", sa.Text),
        sa.Column("run", sa.Text),
        sa.Column("build", sa.Text),
        sa.Column("progress", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("summary", sa.JSON),
        sa.Column("artifacts", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double, index=True),
        sa.UniqueConstraint("owner", "idempotency_key"),
        sa.Index("ix_fifofit_jobs_owner", "owner", "serial"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "fifofit_workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.Double, nullable=False),
    )
    op.create_table(
        "fifofit_garbage",
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("due_at", sa.Double, nullable=False),
    )
