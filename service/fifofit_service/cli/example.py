"""`fifofit example`."""

import shlex
from pathlib import Path

import click

from fifofit.examples import EXAMPLES, write_example
from fifofit_service.cli.outputs import check_writable
from fifofit_service.cli.terminal import printable

_LIST = "\n".join(f"{name:10}{summary}" for name, summary in EXAMPLES.items())


@click.command(epilog=f"\b\n{_LIST}", no_args_is_help=True)
@click.argument("name")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--seed", type=int, default=0, metavar="N", help="Seeds the weights and the inputs.")
def example(name: str, folder: Path, seed: int) -> None:
    """Write an example design into a new folder.

    A network comes with weights, inputs, expected outputs and the numpy model that made them.
    """
    check_writable(folder)
    write_example(name, folder, seed=seed)
    path = printable(shlex.quote(str(folder)))
    click.echo(f"Wrote {name} to {path}. Next: fifofit size {path}")
