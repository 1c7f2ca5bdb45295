"""Whether a cosimulation keeps a waveform. Those that ended under version 1 ran as checks."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    waveform = sa.Column("waveform", sa.Boolean, nullable=False, server_default=sa.true())
    op.add_column("fifofit_jobs", waveform)
    op.execute(
        "UPDATE fifofit_jobs SET kind = 'check' "
        "WHERE kind = 'cosim' AND state IN ('succeeded', 'failed')"
    )
