"""What the slicer's process is asked, and what it answers."""

import json
from dataclasses import asdict, dataclass, field


@dataclass(frozen=True, kw_only=True)
class SliceRequest:
    files: list[str]
    shell: str  # module `fifofit_shell`; see netlist.shell
    skipped_sites: list[int]  # `$readmem` calls to leave out
    din_streams: list[int]  # the stream of each bit of the shell's `din`
    dout_streams: list[int]


@dataclass(frozen=True, kw_only=True)
class Slice:
    """A node's handshake logic, and whatever computes the payload bits that were asked for."""

    text: str = ""  # see model.emit
    state_bits: int = 0
    initial_state: str = "0"  # in hex
    double_clock: bool = False
    # The bits of the shell's `din` that the slice reads, and those that can reach a handshake.
    din: list[int] = field(default_factory=list)
    timing_din: list[int] = field(default_factory=list)
    # For each stream, those whose offers reach its answer within a cycle.
    follows: list[list[int]] = field(default_factory=list)

    # Each of these means that there is no text.
    unreadable: str = ""  # why Yosys could not slice the node
    # The bits of the shell's `other` that the slice would read, or be clocked by.
    other: list[int] = field(default_factory=list)
    other_clocks: list[int] = field(default_factory=list)
    # The site and name of each skipped memory that it would read.
    unloaded: list[tuple[int, str]] = field(default_factory=list)


def to_json(value: SliceRequest | Slice) -> str:
    return json.dumps(asdict(value))
