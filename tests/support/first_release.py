"""A data folder that the first release wrote."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from support.service import Service

STORED = Path(__file__).parents[1] / "service/data_v1"


def upgraded_service(folder):
    """Return today's service, not yet started, on a copy of that folder."""
    service = Service(folder)
    shutil.copytree(STORED, service.data)
    for path in (service.data / "jobs.sql", *service.data.rglob("log.txt")):
        path.write_text(path.read_text().replace("/opt/fifofit", sys.prefix))  # upgraded in place
    with closing(sqlite3.connect(service.data / "jobs.sqlite")) as connection:
        connection.executescript((service.data / "jobs.sql").read_text())
    service.argv += ["--retention-days", 0]
    return service
