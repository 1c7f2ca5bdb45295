"""The operator's choices. Each field is also a flag and a `FIFOFIT_*` variable."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, ByteSize, ConfigDict, Field, PositiveInt

from fifofit.host import cores

_Path = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_Size = Annotated[ByteSize, Field(gt=0)]


def _default_concurrency() -> int:
    return min(8, max(2, cores() // 4))


class WorkerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, validate_default=True)

    data_dir: _Path = Field(default_factory=lambda: platformdirs.user_state_path("fifofit"))
    """The folder for running jobs, and by default for the database and the store."""
    database_url: str | None = None
    """A postgresql:// URL, for workers on many machines. Default: SQLite in the data folder."""
    store: str | None = None
    """A folder or s3://BUCKET/PREFIX for uploads, results and shared models."""
    concurrency: Annotated[int, Field(ge=0, le=256)] = Field(default_factory=_default_concurrency)
    """Jobs that this machine runs at once. Default: a quarter of its cores, from 2 to 8."""
    sandbox: Literal["auto", "bubblewrap", "landlock", "none"] = "auto"
    """What contains uploads: auto, bubblewrap, landlock or none."""
    job_seconds: PositiveInt = 4 * 3600
    """The time that a job may take, and the CPU time of each of its steps."""
    job_memory: _Size = ByteSize(8 << 30)
    """The memory that a job may use."""
    job_disk: _Size = ByteSize(16 << 30)
    """The disk space that a job may use."""
    job_processes: PositiveInt = 512
    """The processes and threads that a job may have."""
    max_attempts: PositiveInt = 3
    """How often a job is started before it fails for losing its workers."""
    takeover_seconds: Annotated[int, Field(ge=3)] = 15
    """The silence after which another worker's job is taken over."""
    grace_seconds: Annotated[int, Field(ge=0)] = 5
    """On SIGTERM, how long running jobs have to end before they go back to the queue."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe log lines to write: debug, info, warning or error."""


class Settings(WorkerSettings):
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback needs --tokens-file."""
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    """The port to listen on; 0 picks a free one."""
    tokens_file: _Path | None = None
    """A file of bearer tokens, each on a line as NAME TOKEN."""
    max_upload: _Size = ByteSize(1 << 30)
    """The largest upload."""
    max_unpacked: _Size = ByteSize(4 << 30)
    """The most that an upload may unpack to."""
    max_files: PositiveInt = 100_000
    """The most files in an upload."""
    max_queued: PositiveInt = 1000
    """The most jobs that one token may have waiting."""
    retention_days: Annotated[float, Field(ge=0, le=1e6)] = 30
    """How long ended jobs are kept; 0 keeps them for ever."""
