"""Consoles on which text from a design stays text, and errors as people read them."""

import io

from rich.console import Console
from rich.text import Text

from fifofit import FifofitError

_UNWRAPPED_COLUMNS = 10_000


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup, and that wraps lines only on a terminal."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _UNWRAPPED_COLUMNS
    return made


def plain_console() -> Console:
    """Return a console for text that goes into a file: no colour and no wrapping."""
    return Console(
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None,
        width=_UNWRAPPED_COLUMNS,
        file=io.StringIO(),
    )


def printable(text: str) -> str:
    """Return one line in which control and invisible characters are spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def paragraph(text: str, indent: str = "  ") -> str:
    """Like `printable`, for a message whose later lines are indented."""
    return f"\n{indent}".join(printable(line.expandtabs()) for line in text.splitlines())


def print_error(error: FifofitError, out: Console | None = None) -> None:
    """Print cause, place and remedy on standard error."""
    text = Text.assemble((f"error[{printable(error.code)}]: ", "bold red"), paragraph(error.cause))
    for label, value in (("at", error.place), ("remedy", error.remedy)):
        if value:
            text += Text.assemble((f"\n  {label}: ", "bold"), paragraph(value, "    "))
    (out or console(stderr=True)).print(text, soft_wrap=True)


def warning_text(warning: str) -> Text:
    return Text.assemble(("warning: ", "yellow"), paragraph(warning))


def print_warning(warning: str) -> None:
    console(stderr=True).print(warning_text(warning), soft_wrap=True)
