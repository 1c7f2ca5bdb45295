"""`fifofit inspect`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

import fifofit
from fifofit import DesignError, Inspection
from fifofit.model.wording import number
from fifofit_service.cli.figures import in_bytes
from fifofit_service.cli.flags import design_argument, design_flags, local_options
from fifofit_service.cli.render import sections_text
from fifofit_service.cli.terminal import console, print_error, printable, warning_text

_MOST_NAMES = 24
_KINDS = {"fifo": "a known FIFO", "candidate": "tried as a FIFO", "other": "left as it is"}


@click.command()
@design_argument
@design_flags
@click.option("--json", "as_json", is_flag=True, help="Print what was found as JSON.")
@click.option("--toml", "as_toml", is_flag=True, help="Print a fifofit.toml to start from.")
def inspect(path: Path, options: dict[str, Any], as_json: bool, as_toml: bool) -> None:
    """Show a design's tops, clocks, streams and FIFOs, and what is missing, without simulating.

    Exits with 0 even if `size` would refuse the design.
    """
    if as_json and as_toml:
        raise click.UsageError("Give --json or --toml. The JSON holds the file, as `toml`.")
    found, out = fifofit.inspect(path, **local_options(path, options)), console()
    if as_json:
        print(json.dumps(found.model_dump(mode="json"), indent=2))
        return
    print(found.toml if as_toml else sections_text(_sections(found), out), end="", flush=True)
    if found.obstacles and not as_toml:
        out.print("\nBefore it can be sized:")
    for each in found.obstacles:
        print_error(DesignError(**each.model_dump()), None if as_toml else out)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
    return printable(", ".join(names[:_MOST_NAMES])) + more


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(printable("" if cell is None else str(cell)) for cell in row))
    return table


def _sections(found: Inspection) -> Iterator[RenderableType]:
    def pins(*roles: str) -> list[str]:
        notes = {"reset-high": " (active high)", "reset-low": " (active low)"}
        return [
            each.pin + (f"={each.value}" if each.role == "held" else notes.get(each.role, ""))
            for each in found.inputs
            if each.role in roles
        ]

    others = [name for name in found.tops if name != found.top]
    facts = {
        "Top": [found.top or "not known"],
        "Other tops" if found.top else "Could be": others,
        "Parameters": [f"{name}={value}" for name, value in found.parameters.items()],
        "Clocks": pins("clock"),
        "Resets": pins("reset-high", "reset-low"),
        "Held inputs": pins("held"),
        "Untied inputs": pins("untied"),
        "AXI masters": [n + " (no memory)" * (n in found.idle_masters) for n in found.masters],
        "Missing modules": found.missing_modules,
    }
    grid = Table.grid(padding=(0, 2))
    for label, names in facts.items():
        if names:
            grid.add_row(Text(label, "bold"), _listed(names))
    yield grid
    if found.streams:
        yield _table(
            ("Stream", "Direction", "Bits", "Packets", "Words per frame"),
            (
                (s.name, s.direction, s.width_bits, "yes" * s.has_last, s.words)
                for s in found.streams
            ),
        )
    if found.storage:
        yield _table(
            ("Storage", "Module", "Bytes", "Parameter", "Value", "In sizing"),
            (
                (s.name, s.module, number(in_bytes(s.bits)), s.parameter, s.value, _KINDS[s.kind])
                for s in found.storage
            ),
        )
    yield from map(warning_text, found.warnings)
