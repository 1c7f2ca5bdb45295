"""Reads a report that an earlier run saved."""

from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from fifofit import DesignError, Report

REPORT_FILE: Any = click.Path(exists=True, dir_okay=False, path_type=Path)


def read_report(path: Path) -> Report:
    try:
        return Report.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        first = error.errors()[0]
        raise DesignError(
            code="bad-report",
            place=str(path),
            cause=f"{'.'.join(map(str, first['loc'])) or 'The file'}: {first['msg']}.",
            remedy="Give what `fifofit size --output` wrote.",
        ) from None
