"""Slices nodes. Runs as a child process that answers each line of JSON with a line.

A SliceRequest is answered with the hash of the text that Yosys would read. If no equal text has
been sliced, a folder's name follows, and the slice is written there. `null` is last.
"""

import contextlib
import gc
import hashlib
import json
import re
import resource
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fifofit.hdl import budget
from fifofit.hdl.marks import INOUT, UNKNOWN
from fifofit.slices.cell import Bit
from fifofit.slices.cone import MEMORY, Cone, Netlist
from fifofit.slices.lower import lower
from fifofit.slices.order import is_feed_forward
from fifofit.slices.slice import NETLIST, SHELL, Slice, SliceRequest, to_json
from fifofit.slices.support import Support
from fifofit.slices.synthesis import Allowance, OverAllowance, Yosys
from fifofit.slices.words import TooLarge, Unsupported

# Past any of these, the node is left unsliced. Seconds are given again for each MB of text.
_MOST_BYTES, _MOST_ITERATIONS, _MOST_SECONDS = 4 << 30, 1_000_000, 120
_FIRST_ITERATIONS, _FIRST_SECONDS = 4096, 3  # after which pruning is worth its while
_READ_PORTS = ("clk", "clk2x", "rst", "clocks", "offer", "answer", "dout")  # `din` may shrink


def _text(request: SliceRequest) -> bytes:
    sources = [*(Path(name).read_bytes() for name in request.files), request.shell.encode()]
    if request.may_prune:
        from fifofit.hdl.pruning import pruned  # which loads a parser
        from fifofit.hdl.pruning.one_hot import numbered

        with contextlib.suppress(Exception):  # such as nesting that is too deep; Yosys gets it all
            sources = [pruned(list(map(numbered, sources)), SHELL, _READ_PORTS, request.macros)]
    return b"\n".join([*(f"`define {name}".encode() for name in request.macros), *sources])


def slice_netlist(netlist: Netlist, request: SliceRequest) -> Slice:
    """Raises Unsupported."""
    ports = netlist.ports
    answers = ports["answer"][: request.streams]
    outputs = [[bit] for bit in (*answers, *(ports["dout"][index] for index in request.dout))]
    outputs += [netlist.stops] * bool(netlist.stops)
    cone = netlist.cone(roots := [bit for bits in outputs for bit in bits])
    timing_cone: Callable[[list[Bit]], Cone] = netlist.cone
    reads_more = not cone.leaves.issubset(ports["offer"] + ports["rst"])
    if request.may_simplify and (reads_more or _loaded_memories(netlist, cone, request.load_mark)):
        support = Support(netlist)
        cone, timing_cone = support.cone(roots), support.needed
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
        timing_din=_live(ports["din"], timing_cone(answers)) if din else [],
        follows=lowered.follows,
        is_feed_forward=not request.streams
        and not _live(ports["offer"] + ports["din"], cone)
        and is_feed_forward(netlist, cone),
    )


def _live(bits: list[Bit], cone: Cone) -> list[int]:
    return [index for index, bit in enumerate(bits) if bit in cone.leaves]


def _black_boxes(netlist: Netlist, cone: Cone) -> list[str]:
    """Return the missing modules that drive a cone, or its clocks. Raises Unsupported."""
    marks = {name: netlist.nets[name]["attributes"].get(UNKNOWN) for name in netlist.ports}
    cones = [cone, netlist.cone(cone.clocks)] if any(marks.values()) else []
    live = (name for name, bits in netlist.ports.items() if any(_live(bits, c) for c in cones))
    spelled = {marks[name] for name in live if marks[name]}  # in bits, eight to a letter
    if INOUT in spelled:
        raise Unsupported(f"its timing depends on {INOUT}")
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


def _synthesise(folder: Path, request: SliceRequest, text: bytes, yosys: Yosys) -> None:
    """What is slow to lower is mostly data, such as a RAM that a loop fills. Raises Unsupported."""
    size, scale = 1 + len(text) / (1 << 20), budget.scale()
    most = Allowance(scale * _MOST_ITERATIONS, scale * _MOST_SECONDS * size)
    if not request.may_prune:
        with contextlib.suppress(OverAllowance):
            first = Allowance(_FIRST_ITERATIONS, _FIRST_SECONDS * size)
            return yosys.synthesise(folder, text, request.load_mark, first)
        text = _text(replace(request, may_prune=True))
    try:
        yosys.synthesise(
            folder, text, request.load_mark, most._replace(iterations=_FIRST_ITERATIONS)
        )
    except OverAllowance as over:
        if not re.search(r"\b(for|foreach|repeat)\b", over.loop):  # else its end may hang on data
            raise
        yosys.synthesise(folder, text, request.load_mark, most)


def _slice_in(folder: Path, request: SliceRequest, text: bytes, yosys: Yosys) -> Slice:
    """The folder may hold the netlist already."""
    try:
        if not (folder / NETLIST).exists():
            _synthesise(folder, request, text, yosys)
        module = json.loads((folder / NETLIST).read_bytes())["modules"][SHELL]
        return slice_netlist(Netlist(module), request)
    except (EOFError, OSError):
        raise
    except Exception as reason:  # Unsupported, or such as a want of memory
        why = str(reason) or "Yosys stopped"
        return Slice(unreadable=why, is_too_large=isinstance(reason, TooLarge))


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > _MOST_BYTES:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, hard))
    yosys = Yosys()
    while (message := json.loads(sys.stdin.readline() or "null")) is not None:
        if isinstance(message, dict):
            text = _text(request := SliceRequest(**message))
        else:
            made = _slice_in(Path(message), request, text, yosys)
            Path(message, "slice.json").write_text(to_json(made))
        print(hashlib.sha256(text).hexdigest(), flush=True)
        gc.collect()
        gc.freeze()  # so that the parsed files that are kept are looked through once
    yosys.close()
    print(flush=True)


if __name__ == "__main__":
    main()
