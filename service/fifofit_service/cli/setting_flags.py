"""A flag and a variable for each field of the service's settings."""

import functools
from collections.abc import Callable
from typing import Any

import click
from pydantic import ByteSize, ValidationError

from fifofit import DesignError
from fifofit_service.settings import WorkerSettings

_METAVARS = {
    **dict.fromkeys(("job_memory", "job_disk", "max_upload", "max_unpacked"), "SIZE"),
    **dict.fromkeys(("host", "sandbox", "log_level"), "NAME"),
    **{"data_dir": "DIR", "database_url": "URL", "store": "DIR|URL", "tokens_file": "FILE"},
}
_FIRST = ("host", "port", "tokens_file")


def _flag(field: object) -> str:
    return "--" + str(field).replace("_", "-")


def setting_flags(model: type[WorkerSettings]) -> Callable[[Callable[..., None]], Any]:
    """Give a command its `settings` argument."""

    def decorate(command: Callable[..., None]) -> Any:
        @click.option(
            "--no-sandbox", is_flag=True, help="Run uploads uncontained: trust all users."
        )
        @functools.wraps(command)
        def gathered(*, no_sandbox: bool, **typed: str | None) -> None:
            given = {field: value for field, value in typed.items() if value is not None}
            try:
                settings = model.model_validate(given | ({"sandbox": "none"} if no_sandbox else {}))
            except ValidationError as error:
                first = error.errors()[0]
                raise DesignError(
                    code="bad-setting",
                    place=f"{_flag(first['loc'][0])} {first['input']}",
                    cause=f"{first['msg']}.",
                    remedy="Correct the flag or its FIFOFIT_ variable; --help lists them.",
                ) from None
            command(settings)

        fields = sorted(model.model_fields.items(), key=lambda item: item[0] not in _FIRST)
        for name, field in reversed(fields):
            value = field.default
            value = value.human_readable() if isinstance(value, ByteSize) else value
            default = f" Default: {value}." if isinstance(value, int | str) else ""
            gathered = click.option(
                _flag(name),
                envvar=f"FIFOFIT_{name.upper()}",
                metavar=_METAVARS.get(name, "N"),
                help=f"{field.description}{default}",
            )(gathered)
        return gathered

    return decorate
