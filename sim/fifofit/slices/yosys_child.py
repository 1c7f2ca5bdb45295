"""Slices nodes with Yosys. Runs as a child process that reads one folder's name per line.

Yosys ends its process on any error, so each node is sliced in a fork of this one.
"""

import gc
import json
import os
import re
import resource
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pyosys import libyosys

from fifofit.netlist.marks import SLICING_MACRO, STOP, UNKNOWN
from fifofit.netlist.memories import MARK, skip_macro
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
    "--allow-genblk-reference"
)
_PASSES = (
    f"delete t:$print r:FORMAT=*{STOP}* %d t:$check",
    "setattr -unset keep",
    # A loaded array that is no memory becomes an input, or it would be taken for zero.
    f"expose -input w:* a:{MARK}* %i a:init %d",
    f"expose -input w:* a:{UNKNOWN} %i",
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


def _pruner() -> Callable[[bytes, str], bytes]:
    from fifofit.netlist.pruning import pruned  # which loads a parser, and makes each fork slower

    return pruned


def _synthesise(request: SliceRequest) -> None:
    sources = [Path(name).read_text(encoding="utf-8") for name in request.files]
    macros = [
        f"`define {name}" for name in (SLICING_MACRO, *map(skip_macro, request.skipped_sites))
    ]
    whole = "\n".join([*macros, *sources, request.shell]).encode()
    text = _pruner()(whole, SHELL) if request.may_prune else whole
    Path("node.sv").write_bytes(text)
    design = libyosys.Design()
    for command in (f"{_READ} node.sv", *_PASSES):
        libyosys.run_pass(command, design)


def slice_node(request: SliceRequest) -> Slice:
    """Slice in the working folder, which may hold the netlist already."""
    if not Path(NETLIST).exists():
        _synthesise(request)
    netlist = Netlist(json.loads(Path(NETLIST).read_bytes())["modules"][SHELL])
    ports = netlist.ports
    answers = ports["answer"][: request.streams]
    outputs = [[bit] for bit in (*answers, *(ports["dout"][index] for index in request.dout))]
    outputs += [netlist.stops] * bool(netlist.stops)
    cone = netlist.cone(bit for bits in outputs for bit in bits)
    blocked = Slice(
        black_boxes=_black_boxes(netlist, cone),
        other_clocks=_live(ports["other"], netlist.cone(cone.clocks, through_time=False)),
        unloaded=[m for m in _loaded_memories(netlist, cone) if m[0] in request.skipped_sites],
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


def _loaded_memories(netlist: Netlist, cone: Cone) -> list[tuple[int, str]]:
    arrays = [(cell.name, cell.attributes) for cell in cone.cells if cell.type == MEMORY]
    arrays += [
        (name, netlist.nets[name]["attributes"])
        for name, bits in netlist.ports.items()
        if _live(bits, cone)
    ]
    return [
        (int(key.removeprefix(MARK)), name.removeprefix("node."))
        for name, attributes in arrays
        for key in attributes
        if key.startswith(MARK)
    ]


def _in_fork(folder: Path, request: SliceRequest) -> None:
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > _MOST_BYTES:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, hard))
    with Path("yosys.log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        result = slice_node(request)
    except Unsupported as reason:
        result = Slice(unreadable=str(reason))
    Path("slice.json").write_text(to_json(result))


def _attempt(folder: Path, request: SliceRequest) -> list[str]:
    """Return the errors that ended the attempt before it wrote its slice."""
    if (child := os.fork()) == 0:
        try:
            _in_fork(folder, request)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    if (folder / "slice.json").exists():
        return []
    log = (folder / "yosys.log").read_text(errors="replace")
    return re.findall(r"(?:error|ERROR|Error): (.+)", log)


def main() -> None:
    gc.freeze()  # else each fork's collector would write to, and so copy, every page
    for line in sys.stdin:
        folder = Path(line.strip())
        request = SliceRequest(**json.loads((folder / "request.json").read_bytes()))
        if request.may_prune:
            _pruner()  # once, and not in each fork
        errors = _attempt(folder, request)
        if errors and request.may_prune:  # the error may be of our making
            errors = _attempt(folder, replace(request, may_prune=False))
        if not (folder / "slice.json").exists():
            result = Slice(unreadable=errors[0] if errors else "Yosys stopped")
            (folder / "slice.json").write_text(to_json(result))
        print("done", flush=True)


if __name__ == "__main__":
    main()
