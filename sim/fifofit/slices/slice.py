"""What the slicer's process is asked, and what it answers."""

import json
from dataclasses import dataclass, field

SHELL = "fifofit_shell"
NETLIST = "netlist.json"


@dataclass(frozen=True, kw_only=True)
class SliceRequest:
    files: list[str]
    shell: str  # see hdl.shell
    macros: list[str]
    load_mark: str  # see hdl.memories
    skipped_sites: list[int]  # the `$readmem` calls that the macros leave out
    streams: int  # whose answers are wanted: all of the node's, or none
    dout: list[int]  # the bits of the shell's `dout` that are wanted
    may_prune: bool = False  # see hdl.pruning
    may_simplify: bool = False  # see slices.support


@dataclass(frozen=True, kw_only=True)
class Slice:
    """A node's handshake logic, and whatever computes the other bits that were asked for.

    Its inputs are the streams' offers, then `din`, `other` and `clocks`. Its outputs are the
    streams' answers, then the wanted bits, and last, if it has `stops`, one that ends the run.
    """

    program: str = ""  # a Program, as JSON
    double_clock: bool = False
    stops: list[str] = field(default_factory=list)  # what the RTL does that would end the run
    din: list[int] = field(
        default_factory=list
    )  # the bits of those ports of the shell that it reads
    other: list[int] = field(default_factory=list)
    clocks: list[int] = field(default_factory=list)
    sampled: list[int] = field(default_factory=list)  # see lower.Lowered
    timing_din: list[int] = field(default_factory=list)  # those that can reach an answer
    follows: list[int] = field(default_factory=list)  # see lower.Lowered
    is_feed_forward: bool = False  # told only where no stream was asked for

    # Each of these means that there is no program.
    unreadable: str = ""  # why the node could not be sliced
    is_too_large: bool = False  # that is why, so more of its text would not help
    other_clocks: list[int] = field(default_factory=list)  # the bits of `other` that clock it
    black_boxes: list[str] = field(default_factory=list)  # the missing modules that it would read
    # The site and name of each skipped memory that it would read.
    unloaded: list[tuple[int, str]] = field(default_factory=list)


def to_json(value: SliceRequest | Slice) -> str:
    return json.dumps(vars(value))
