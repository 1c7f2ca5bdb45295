"""Names as Verilog writes them. `\\a.b ` is the name a.b: the backslash and space are not of it."""

import re

from fifofit.hdl import spellings

ESCAPED = r"\\\S+"  # a pattern for an escaped name
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.DOTALL)
CLEARS = frozenset({"clear", "clr", "sclr", "aclr", "flush", "abort"})
_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_SIMPLE = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")


def is_clock_name(name: str) -> bool:
    return bool(spellings.CLOCK.search(name))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def is_clearing(name: str) -> bool:
    """Whether an input is named for throwing words away."""
    return not CLEARS.isdisjoint(words_of(name))


def written(name: str) -> str:
    """Return a name as it must stand in source text."""
    return name if _SIMPLE.fullmatch(name) else f"\\{name} "


def unescaped(text: str) -> str:
    """Return the name that a user typed, with or without its escape."""
    return text.strip().removeprefix("\\")


def simplified(name: str) -> str:
    """Return a name that needs no escape, from which to make the names of new things."""
    simple = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"_{simple}" if simple[0].isdigit() else simple
