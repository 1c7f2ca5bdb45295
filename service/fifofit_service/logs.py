"""The service's log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter


def log_as_json(level: str) -> None:
    handler = logging.StreamHandler()
    fields = "%(levelname)s %(name)s %(process)s %(message)s"
    names = {"levelname": "level", "name": "logger", "process": "pid"}
    handler.setFormatter(JsonFormatter(fields, rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("fifofit_service").setLevel(level.upper())
    dbos = logging.getLogger("dbos")  # which adds a plain handler unless it has one
    dbos.handlers, dbos.propagate = [handler], False
