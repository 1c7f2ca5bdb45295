"""The data folders that releases wrote."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from support.service import Service

FIRST, SECOND = (Path(__file__).parents[1] / f"service/data_v{n}" for n in (1, 2))


def upgraded_service(folder, stored=FIRST):
    """Return today's service, not yet started, on a copy of a stored folder."""
    service = Service(folder)
    shutil.copytree(stored, service.data)
    for path in (service.data / "jobs.sql", *service.data.rglob("log.txt")):
        path.write_text(path.read_text().replace("/opt/fifofit", sys.prefix))  # upgraded in place
    with closing(sqlite3.connect(service.data / "jobs.sqlite")) as connection:
        connection.executescript((service.data / "jobs.sql").read_text())
    service.argv += ["--retention-days", 0]
    return service
