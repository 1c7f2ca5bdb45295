"""Slices nodes with Yosys. Runs as a child process that answers each line of JSON with a line.

A SliceRequest is answered with the hash of the text that Yosys would read. If no equal text has
been sliced, a folder's name follows, and the slice is written there. Yosys ends its process on any
error, and what it makes depends on what it has read before, so it runs in a fork for each node.
"""

import contextlib
import gc
import hashlib
import json
import os
import re
import resource
import sys
import traceback
from pathlib import Path

from pyosys import libyosys

from fifofit.netlist.marks import STOP, UNKNOWN
from fifofit.slices.cone import MEMORY, Bit, Cone, Netlist
from fifofit.slices.lower import lower
from fifofit.slices.order import is_feed_forward
from fifofit.slices.slice import NETLIST, SHELL, Slice, SliceRequest, to_json
from fifofit.slices.words import Unsupported

# Past this, as when Yosys unrolls an endless loop, the node is left unsliced.
_MOST_BYTES = 4 << 30
_READ = (
    f"read_slang --top {SHELL} --single-unit --threads 1 --timescale 1ns/1ps -Wnone "
    "--compat vcs --ignore-timing --ignore-assertions --unroll-limit 1000000 --error-limit 1 "
    "--allow-genblk-reference --no-proc"
)
_PROCESSES = (  # as `read_slang` would lower them, but see netlist.pruning.long_case
    "proc_clean",
    "proc_rmdead a:fifofit_no_latch %n",
    "proc_prune",
    "proc_init",
    "proc_rom",
    "proc_mux",
    "proc_clean",
    "opt_expr -keepdc",
)
_READ_PORTS = ("clk", "clk2x", "rst", "clocks", "offer", "answer", "dout")  # `din` may shrink
_PASSES = (
    "opt_clean -purge",
    "memory_collect",
    # From here on, X and unreset registers mean zero, as they do in the unsliced node.
    "setundef -zero -undriven -init",
    "opt -purge -nodffe -nosdff",
    "wreduce",
    "async2sync",
    "dffunmap",
    "opt_clean -purge",
    f"write_json {NETLIST}",
)


def _text(request: SliceRequest) -> bytes:
    sources = [*(Path(name).read_bytes() for name in request.files), request.shell.encode()]
    if request.may_prune:
        from fifofit.netlist.pruning import pruned  # which loads a parser

        with contextlib.suppress(Exception):  # such as nesting that is too deep; Yosys gets it all
            sources = [pruned(sources, SHELL, _READ_PORTS, request.macros)]
    return b"\n".join([*(f"`define {name}".encode() for name in request.macros), *sources])


def _synthesise(request: SliceRequest, text: bytes) -> None:
    Path("node.sv").write_bytes(text)
    # A loaded array that is no memory becomes an input, or it would be taken for zero.
    inputs = {request.load_mark: f"a:{request.load_mark}* %i a:init %d", UNKNOWN: f"a:{UNKNOWN} %i"}
    design = libyosys.Design()
    for command in (
        f"{_READ} node.sv",
        *_PROCESSES,
        f"delete t:$print r:FORMAT=*{STOP}* %d t:$check",
        "setattr -unset keep",
        *(f"expose -input w:* {wires}" for mark, wires in inputs.items() if mark.encode() in text),
        *_PASSES,
    ):
        libyosys.run_pass(command, design)


def slice_node(request: SliceRequest, text: bytes) -> Slice:
    """Slice in the working folder, which may hold the netlist already."""
    if not Path(NETLIST).exists():
        _synthesise(request, text)
    netlist = Netlist(json.loads(Path(NETLIST).read_bytes())["modules"][SHELL])
    ports = netlist.ports
    answers = ports["answer"][: request.streams]
    outputs = [[bit] for bit in (*answers, *(ports["dout"][index] for index in request.dout))]
    outputs += [netlist.stops] * bool(netlist.stops)
    cone = netlist.cone(bit for bits in outputs for bit in bits)
    loaded = _loaded_memories(netlist, cone, request.load_mark)
    blocked = Slice(
        black_boxes=_black_boxes(netlist, cone),
        other_clocks=_live(ports["other"], netlist.cone(cone.clocks, through_time=False)),
        unloaded=[each for each in loaded if each[0] in request.skipped_sites],
    )
    if blocked != Slice():
        return blocked
    if _live(ports["clk"] + ports["clk2x"] + ports.get("clocks", []), cone):
        raise Unsupported("it uses the clock as a signal")
    din, other = _live(ports["din"], cone), _live(ports["other"], cone)
    inputs = [ports["din"][index] for index in din] + [ports["other"][index] for index in other]
    clocks = [i for i, bit in enumerate(ports.get("clocks", ())) if bit in cone.clocks]
    inputs += [ports["clocks"][index] for index in clocks]
    lowered = lower(netlist, cone, ports["offer"][: request.streams] + inputs, outputs)
    return Slice(
        program=json.dumps(lowered.program, separators=(",", ":")),
        double_clock=lowered.double_clock,
        stops=sorted(set(netlist.stop_texts)),
        din=din,
        other=other,
        clocks=clocks,
        sampled=lowered.sampled,
        timing_din=_live(ports["din"], netlist.cone(answers)) if din else [],
        follows=lowered.follows,
        is_feed_forward=not request.streams
        and not _live(ports["offer"] + ports["din"], cone)
        and is_feed_forward(netlist, cone),
    )


def _live(bits: list[Bit], cone: Cone) -> list[int]:
    return [index for index, bit in enumerate(bits) if bit in cone.leaves]


def _black_boxes(netlist: Netlist, cone: Cone) -> list[str]:
    """Return the missing modules that drive a cone, or its clocks."""
    marks = {name: netlist.nets[name]["attributes"].get(UNKNOWN) for name in netlist.ports}
    cones = [cone, netlist.cone(cone.clocks)] if any(marks.values()) else []
    live = (name for name, bits in netlist.ports.items() if any(_live(bits, c) for c in cones))
    spelled = {marks[name] for name in live if marks[name]}  # in bits, eight to a letter
    return sorted(int(bits, 2).to_bytes(len(bits) // 8).decode() for bits in spelled)


def _loaded_memories(netlist: Netlist, cone: Cone, mark: str) -> list[tuple[int, str]]:
    arrays = [(cell.name, cell.attributes) for cell in cone.cells if cell.type == MEMORY]
    arrays += [
        (name, netlist.nets[name]["attributes"])
        for name, bits in netlist.ports.items()
        if _live(bits, cone)
    ]
    return [
        (int(key.removeprefix(mark)), name.removeprefix("node."))
        for name, attributes in arrays
        for key in attributes
        if key.startswith(mark)
    ]


def _in_fork(folder: Path, request: SliceRequest, text: bytes) -> None:
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > _MOST_BYTES:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, hard))
    with Path("yosys.log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        result = slice_node(request, text)
    except Unsupported as reason:
        result = Slice(unreadable=str(reason))
    Path("slice.json").write_text(to_json(result))


def _slice_into(folder: Path, request: SliceRequest, text: bytes) -> None:
    if (child := os.fork()) == 0:
        try:
            gc.disable()  # else it would write to, and so copy, every page
            _in_fork(folder, request, text)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    if not (folder / "slice.json").exists():
        log = (folder / "yosys.log").read_text(errors="replace")
        errors = re.findall(r"(?:error|ERROR|Error): (.+)", log)
        result = Slice(unreadable=errors[0] if errors else "Yosys stopped")
        (folder / "slice.json").write_text(to_json(result))


def main() -> None:
    gc.freeze()
    for message in map(json.loads, sys.stdin):
        if isinstance(message, dict):
            text = _text(request := SliceRequest(**message))
        else:
            _slice_into(Path(message), request, text)
        print(hashlib.sha256(text).hexdigest(), flush=True)


if __name__ == "__main__":
    main()
