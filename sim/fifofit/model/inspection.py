"""What `inspect` returns: a design as it was read, with nothing simulated."""

import json
from typing import Any, Literal

from fifofit.model.documented import Documented


class InspectedStream(Documented):
    name: str
    direction: Literal["input", "output"]
    width_bits: int
    has_last: bool
    words: int | None = None
    """Per frame, where the options or the design tell."""
    is_learned: bool = False
    """Sizing tries to learn `words` from a call of the HLS kernel."""


class InspectedInput(Documented):
    """An input of the top that is no part of a stream."""

    pin: str
    width_bits: int
    role: Literal["clock", "reset-high", "reset-low", "held", "untied"]
    value: int | None = None
    """At which it is `held`."""


class InspectedStorage(Documented):
    name: str
    module: str
    place: str
    kind: Literal["fifo", "candidate", "other"]
    """A FIFO of a known family; one that `size` will try with data; or storage that it leaves."""
    bits: int
    parameter: str | None = None
    """That seems to set its size, named as for `vary`."""
    value: int | None = None
    """Of that parameter, or else the depth of a known FIFO."""


class Obstacle(Documented):
    """An error that `size` would raise."""

    code: str
    cause: str
    place: str = ""
    remedy: str = ""


class Inspection(Documented):
    schema_version: int = 1
    tops: list[str] = []
    """The modules with ports that nothing instantiates."""
    top: str | None = None
    """The one that the rest is about."""
    parameters: dict[str, int] = {}
    """The top's own, where they are whole numbers."""
    streams: list[InspectedStream] = []
    inputs: list[InspectedInput] = []
    masters: list[str] = []
    """AXI masters, named as for `memory`."""
    idle_masters: list[str] = []
    """Those that have none, and so get no answer."""
    storage: list[InspectedStorage] = []
    edges: list[str] = []
    """Named as for `pin`, where the design can be read so far."""
    missing_modules: list[str] = []
    obstacles: list[Obstacle] = []
    """What keeps the design from being read. Simulation may show more."""
    warnings: list[str] = []
    toml: str = ""
    """A `fifofit.toml` to start from. What only the user can know is commented out."""


class _Blank(str):
    """A value for the user to fill in."""


def starting_toml(found: Inspection, options: dict[str, Any]) -> str:
    """`options` are those that were given, as JSON values."""
    given = ({"top": found.top} if found.top else {}) | options
    lines = [f"{name} = {_toml(value)}" for name, value in given.items() if value is not None]

    def suggest(why: str, name: str, value: Any) -> None:
        if value:
            again = " Replace the line above." if name in given else ""
            lines.extend(["", f"# {why}{again}", f"# {name} = {_toml(value)}"])

    def table(name: str, keys: list[str], blank: str) -> dict[str, Any]:
        return options.get(name, {}) | dict.fromkeys(keys, _Blank(blank)) if keys else {}

    if not found.top and found.tops:
        suggest("Choose the top, then inspect again.", "top", found.tops[0])
    unknown = (s for s in found.streams if s.direction == "input" and s.words is None)
    inputs = [each.name for each in unknown if not each.is_learned]
    suggest(
        "Words per frame. Required unless the design has a frame of its own.",
        "words",
        table("words", inputs, "N"),
    )
    clocks = [each.pin for each in found.inputs if each.role == "clock"]
    if len(clocks) > 1 and not options.keys() & {"clock", "clocks"}:
        suggest("Each clock's frequency.", "clocks", table("clocks", clocks, "MHZ"))
    memories = {name: {"latency_cycles": _Blank("N")} for name in found.idle_masters}
    why = "Until it has a memory, an AXI master gets no answer."
    suggest(why, "memory", memories and options.get("memory", {}) | memories)
    untied = [each.pin for each in found.inputs if each.role == "untied"]
    suggest("Needed for those that timing depends on.", "tie", table("tie", untied, "N"))
    names = [each.parameter for each in found.storage if each.parameter and each.kind != "fifo"]
    if "vary" not in options:
        why = "FIFOs are found without this. It sizes just the parameters that it names."
        suggest(why, "vary", {name: {} for name in names})
    return "\n".join([*lines, ""]).lstrip()


def _toml(value: Any) -> str:
    if isinstance(value, _Blank):
        return value
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        pairs = [f"{_key(key)} = {_toml(each)}" for key, each in value.items() if each is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)
