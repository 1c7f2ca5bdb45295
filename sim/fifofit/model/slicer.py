"""Slices nodes with Yosys. Runs as a child process that reads one folder's name per line.

Yosys ends its process on any error, so each node is sliced in a fork of this one.
"""

import json
import os
import re
import resource
import sys
import traceback
from pathlib import Path

from pyosys import libyosys

from fifofit.model.cone import MEMORY, Bit, Cone, Netlist
from fifofit.model.emit import Unsupported, emit
from fifofit.model.slice_data import Slice, SliceRequest, to_json
from fifofit.netlist.memories import MARK, skip_macro

# Past this, as when Yosys unrolls an endless loop, the node is left unsliced.
_MOST_BYTES = 4 << 30
_READ = (
    "read_slang --top fifofit_shell --single-unit --threads 1 --timescale 1ns/1ps -Wnone "
    "--compat vcs --ignore-timing --ignore-assertions --unroll-limit 1000000 --error-limit 1"
)
_PASSES = (
    "delete t:$print t:$check",
    "setattr -unset keep",
    # A loaded array that is no memory becomes an input, or it would be taken for zero.
    f"expose -input w:* a:{MARK}* %i a:init %d",
    "opt_clean -purge",
    "memory_collect",
    # From here on, X and unreset registers mean zero, as they do in the unsliced node.
    "setundef -zero -undriven -init",
    "opt -purge -nodffe -nosdff",
    "wreduce",
    "async2sync",
    "dffunmap",
    "opt_clean -purge",
    "write_json netlist.json",
)


def slice_node(request: SliceRequest) -> Slice:
    """Slice in the working folder."""
    sources = [Path(name).read_text(encoding="utf-8") for name in request.files]
    macros = [f"`define {skip_macro(site)}" for site in request.skipped_sites]
    Path("node.sv").write_text("\n".join([*macros, *sources, request.shell]), encoding="utf-8")
    design = libyosys.Design()
    for command in (f"{_READ} node.sv", *_PASSES):
        libyosys.run_pass(command, design)
    netlist = Netlist(json.loads(Path("netlist.json").read_bytes())["modules"]["fifofit_shell"])
    ports = netlist.ports
    dout = ports["dout"][: len(request.dout_streams)]
    cone = netlist.cone([*ports["answer"], *dout])
    clocks = [b for cell in cone.cells for p in ("CLK", "WR_CLK") for b in cell.ports.get(p, ())]
    blocked = Slice(
        other=_live(ports["other"], cone),
        other_clocks=_live(ports["other"], netlist.cone(clocks, through_time=False)),
        unloaded=[m for m in _loaded_memories(netlist, cone) if m[0] in request.skipped_sites],
    )
    if blocked != Slice():
        return blocked
    if _live(ports["clk"] + ports["clk2x"], cone):
        raise Unsupported("it uses the clock as a signal")
    din = _live(ports["din"], cone)
    emitted = emit(netlist, cone, [ports["din"][index] for index in din], dout)
    return Slice(
        text=emitted.text,
        state_bits=emitted.state_bits,
        initial_state=f"{emitted.initial_state:x}",
        double_clock=emitted.double_clock,
        din=din,
        timing_din=_live(ports["din"], netlist.cone(ports["answer"])) if dout else din,
        follows=[_follows(netlist, request, stream) for stream in range(len(ports["answer"]))],
    )


def _live(bits: list[Bit], cone: Cone) -> list[int]:
    return [index for index, bit in enumerate(bits) if bit in cone.leaves]


def _follows(netlist: Netlist, request: SliceRequest, stream: int) -> list[int]:
    ports = netlist.ports
    payload = [b for b, s in zip(ports["dout"], request.dout_streams, strict=False) if s == stream]
    cone = netlist.cone([ports["answer"][stream], *payload], through_time=False)
    by_payload = (request.din_streams[index] for index in _live(ports["din"], cone))
    return sorted({*_live(ports["offer"], cone), *by_payload})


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


def _in_fork(folder: Path) -> None:
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > _MOST_BYTES:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, hard))
    with Path("yosys.log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        result = slice_node(SliceRequest(**json.loads(Path("request.json").read_bytes())))
    except Unsupported as reason:
        result = Slice(unreadable=str(reason))
    Path("slice.json").write_text(to_json(result))


def main() -> None:
    for line in sys.stdin:
        folder = Path(line.strip())
        if (child := os.fork()) == 0:
            try:
                _in_fork(folder)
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
        print("done", flush=True)


if __name__ == "__main__":
    main()
