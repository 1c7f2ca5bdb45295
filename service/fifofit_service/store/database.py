"""Connects to SQLite or PostgreSQL, and brings the tables up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS
from filelock import FileLock

from fifofit import DesignError, ToolError
from fifofit_service.settings import WorkerSettings

# Faults that may pass: a restart, a lost connection, a lock held for long, a full disk.
UNAVAILABLE = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError)
UNAVAILABLE_OR_BUSY = (*UNAVAILABLE, sa.exc.TimeoutError)
# SQLite gives the second where there is no room for its log's index. The last is PostgreSQL's.
_FULL = {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}


def is_full(error: Exception) -> bool:
    """Whether the database failed for want of disk space."""
    cause = getattr(error, "orig", None)
    return any(getattr(cause, field, None) in _FULL for field in ("sqlite_errorname", "sqlstate"))


def database_url(settings: WorkerSettings) -> sa.URL:
    if not settings.database_url:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "jobs.sqlite"))
    try:
        url = sa.make_url(settings.database_url)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise DesignError(
            code="bad-setting",
            place="--database-url",
            cause="This is not a PostgreSQL URL.",
            remedy="Write postgresql://USER:PASSWORD@HOST/DATABASE, or leave it out for SQLite.",
        )
    return url.set(drivername="postgresql+psycopg")


def connect(settings: WorkerSettings) -> sa.Engine:
    url = database_url(settings)
    if url.get_backend_name() == "sqlite":
        patience: dict[str, Any] = {"timeout": 30, "isolation_level": "IMMEDIATE"}
        session = "PRAGMA foreign_keys = ON"
    else:
        patience = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
        # A worker that freezes must not keep its locks.
        session = "SET idle_in_transaction_session_timeout = '10s'"
    engine = sa.create_engine(
        url, connect_args=patience, pool_pre_ping=bool(settings.database_url), hide_parameters=True
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.execute(session)
        connection.commit()

    return engine


def lock(connection: sa.Connection, name: str) -> None:
    """Start a transaction that no other which names the same lock overlaps."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))


def migrate(settings: WorkerSettings) -> None:
    """Create or upgrade our tables and those of DBOS. Any number of processes may do so at once."""
    from alembic import command, config, util  # slots do without it

    engine = connect(settings)
    alembic = config.Config()
    scripts = str(Path(__file__).with_name("migrations"))
    alembic.set_main_option("script_location", scripts.replace("%", "%%"))
    try:
        if engine.dialect.name == "sqlite":
            with FileLock(settings.data_dir / "jobs.lock"), engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers never wait
        with engine.begin() as connection:
            lock(connection, "fifofit migration")
            alembic.attributes["connection"] = connection
            command.upgrade(alembic, "head")
        DBOS.migrate(engine.url.render_as_string(hide_password=False))
    except util.CommandError as error:
        raise ToolError(
            code="database-too-new",
            place=engine.url.set(query={}).render_as_string(),
            cause=f"A later release of fifofit has upgraded this database ({error}).",
            remedy="Upgrade fifofit on this machine.",
        ) from error
    except sa.exc.DBAPIError as error:
        raise ToolError(
            code="database-unavailable",
            place=engine.url.set(query={}).render_as_string(),
            cause=f"The database cannot be used: {error.orig}",
            remedy="Check that it runs, that it exists and that this user may create tables in it.",
        ) from error
    finally:
        engine.dispose()
