"""What the slicer's process is asked, and what it answers."""

from pydantic import BaseModel


class SliceRequest(BaseModel):
    files: list[str]
    shell: str  # module `fifofit_shell`; see netlist.shell
    skipped_sites: list[int]  # `$readmem` calls to leave out
    din_streams: list[int]  # the stream of each bit of the shell's `din`
    dout_streams: list[int]


class Slice(BaseModel):
    """A node's handshake logic, and whatever computes the payload bits that were asked for."""

    text: str = ""  # see model.emit
    state_bits: int = 0
    initial_state: str = "0"  # in hex
    double_clock: bool = False
    din: list[int] = []  # the bits of the shell's `din` that the slice reads
    timing_din: list[int] = []  # those of them that can reach a handshake
    follows: list[list[int]] = []  # per stream: those whose offers reach its answer in one cycle

    # Each of these means that there is no text.
    unreadable: str = ""  # why Yosys could not slice the node
    other: list[int] = []  # bits of the shell's `other` that the slice would read
    other_clocks: list[int] = []  # or be clocked by
    unloaded: list[tuple[int, str]] = []  # site and name of skipped memories that it would read
