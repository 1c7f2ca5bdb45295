"""Prepares the Verilog of Vitis HLS and Vivado HLS, so that the ordinary reader can take it.

HLS writes its control logic in a few fixed forms, one assignment to a line. Those forms are
moved into nodes; any other is left as it is, and runs as glue.
"""

import re
from dataclasses import replace
from pathlib import Path

from fifofit.design import Design
from fifofit.errors import DesignError
from fifofit.netlist.sources import Sources
from fifofit.options import Options

SYNC_START = "ap_sync_start"  # the top-level stream that stands for the calls of the function
MAKE_VERILOG = (
    "Synthesise it first, with `vitis_hls -f run.tcl` (csynth_design), `v++ -c --mode hls`, "
    "`v++ -c -k KERNEL` or hls4ml's `build(synth=True)`. Then give the folder that holds "
    "`syn/verilog` or the .xo files."
)
_GLUE = Path(__file__).with_name("hls_glue.sv")
_BANNER = re.compile(r"(Vivado|Vitis)(\(TM\))? HLS")
_ASSIGN = re.compile(r"^assign (\w+) = ([^;]*);", re.MULTILINE)
_CONTROL_BLOCK = re.compile(r"^(\w+_s_axi) #\(.*?^\);", re.MULTILINE | re.DOTALL)
_CONNECTION = re.compile(r"\.(\w+)\((\w+)\)")


def tool_of(text: str) -> str | None:
    """Return `Vivado` or `Vitis` for a file that HLS wrote."""
    banner = _BANNER.search(text, 0, 400)
    return banner[1] if banner else None


def has_solution(files: list[Path]) -> bool:
    return any(path.parent.parts[-2:] == ("syn", "verilog") for path in files)


def synthesised(files: list[Path]) -> list[Path]:
    """Leave out the other copies that a solution holds: exported, and with test benches."""
    solutions = {path.parents[2] for path in files if has_solution([path])}
    return [
        path
        for path in files
        if not any(s / copy in path.parents for s in solutions for copy in ("impl", "sim", "csim"))
    ]


def _operands(expression: str) -> list[str]:
    return re.findall(r"(?<![\w'])[A-Za-z_]\w*", expression)


def _extended(text: str, items: list[str], ports: list[str]) -> str:
    """Add to a module, keeping the number of each of its lines."""
    text = re.sub(r"^module \w+ *\(", lambda m: m[0] + "".join(ports), text, count=1, flags=re.M)
    head, end, rest = text.partition("\nendmodule")
    return f"{head} {' '.join(items)}{end}{rest}"


def run_kernels(sources: Sources, options: Options) -> tuple[Options, list[str]]:
    """Start each kernel that a host would start over AXI-Lite, with its arguments from `tie`.

    Returns the options without the ties that were used, and warnings.
    """
    changed, warnings = {}, []
    used: set[str] = set()
    for path, text in sources.texts.items():
        block = _CONTROL_BLOCK.search(text) if "_s_axi" in text and tool_of(text) else None
        if block is None or block[1] not in sources.definitions:
            continue
        declared = str(sources.definitions[block[1]][0].syntax)
        outputs = re.findall(r"output\s+(?:wire\s+)?(?:\[[^\]]*\]\s*)?([a-z]\w*)", declared)
        values = {"ap_start": 1, "ap_continue": 1} | options.tie
        wires = {pin: wire for pin, wire in _CONNECTION.findall(block[0]) if pin in outputs}
        tied = {pin: wire for pin, wire in wires.items() if pin in values}
        used |= tied.keys()
        if unset := sorted(wires.keys() - tied.keys() - {"interrupt", "event_start"}):
            warnings.append(
                f"{path.stem} takes {', '.join(unset)} over AXI-Lite, which is left idle. If they "
                "decide how many words move, give their values under `tie` in fifofit.toml."
            )
        loose = block[0]
        for pin, wire in tied.items():
            loose = loose.replace(f".{pin}({wire})", f".{pin}()")
        assigns = [f"assign {wire} = 'h{values[pin]:x};" for pin, wire in tied.items()]
        changed[path] = _extended(text.replace(block[0], loose), assigns, [])
    sources.change(changed)
    ties = {name: value for name, value in options.tie.items() if name not in used}
    return options.model_copy(update={"tie": ties}), warnings


def separate_control(sources: Sources, top: str) -> None:
    """Turn the logic that starts and ends the top's processes into nodes."""
    path = sources.definitions[top][0].path
    text = sources.texts[path]
    if not tool_of(text):
        return
    _check_modellable(text, top)
    assigns = {name: _operands(value) for name, value in _ASSIGN.findall(text)}
    items: list[str] = []
    ports: list[str] = []
    replaced: set[str] = set()

    def add(module: str, name: str, call: str, side: str, pairs: list[tuple[str, str]]) -> None:
        valids, readies = (", ".join(reversed(each)) for each in zip(*pairs, strict=True))
        items.append(
            f"fifofit_{module} #(.N({len(pairs)})) {name} ({call}, "
            f".{side}_valid({{{valids}}}), .{side}_ready({{{readies}}}));"
        )

    def port(name: str, valid: str, ready: str) -> str:
        ports.append(f"{name}_valid, {name}_ready, ")
        items.append(f"{valid} {name}_valid; {ready} {name}_ready;")
        return f".call_valid({name}_valid), .call_ready({name}_ready)"

    first = [name[len("ap_sync_") : -len("_ap_ready")] for name in assigns.get("ap_sync_ready", [])]
    if len(first) > 1 and all(
        set(assigns.get(f"{p}_ap_start", [])) == {f"ap_sync_reg_{p}_ap_ready", "ap_start"}
        for p in first
    ):
        reset = "ap_rst_n_inv" if "ap_rst_n_inv" in text else "ap_rst"
        call = f".clk(ap_clk), .rst({reset}), {port(SYNC_START, 'input', 'output')}"
        pairs = [(f"{p}_ap_start", f"{p}_ap_ready") for p in first]
        add("start_sync", "start_sync", call, "start", pairs)
        replaced |= {valid for valid, _ in pairs}

    last = [name.removesuffix("_ap_done") for name in assigns.get("ap_sync_done", [])]
    waits = (["ap_sync_done"], ["ap_sync_continue"])
    if len(last) > 1 and all(assigns.get(f"{p}_ap_continue") in waits for p in last):
        pairs = [(f"{p}_ap_done", f"{p}_ap_continue") for p in last]
        add("done_sync", "done_sync", port("ap_sync_end", "output", "input"), "done", pairs)
        replaced |= {ready for _, ready in pairs}

    for name, flags in assigns.items():
        process = name.removesuffix("_start_full_n")
        if process != name and len(flags) > 1:
            for flag in flags:
                written = rf"(\.if_full_n\({flag}\),\s*\.if_write\(){process}_start_write"
                text = re.sub(written, rf"\g<1>{flag}_write", text)
                items.append(f"wire {flag}_write;")
            call = f".call_valid({process}_start_write), .call_ready({name})"
            add(
                "start_fork", f"{process}_starts", call, "start", [(f"{f}_write", f) for f in flags]
            )
            replaced.add(name)

    if items:
        text = _ASSIGN.sub(lambda m: "\n" * m[0].count("\n") if m[1] in replaced else m[0], text)
        glue = _GLUE.read_text(encoding="utf-8")
        sources.change({path: _extended(text, items, ports), _GLUE: glue})


def _check_modellable(text: str, top: str) -> None:
    if channel := re.search(r"\bap_channel_done_(\w+)", text):
        cause = f"{channel[1]} passes between processes as a whole array or value, not as a stream."
        remedy = 'Pass it as an hls::stream. In hls4ml, set io_type="io_stream".'
    elif re.search(r"^output\s+m_axi_\w+_ARVALID", text, re.MULTILINE):
        cause = "It reads or writes memory over AXI, whose timing is not known."
        remedy = "Synthesise the part between the loads and the stores as a function of its own."
    elif "ap_CS_fsm" in text:
        cause = "It is not a dataflow region: a state machine calls its parts in turn."
        remedy = "Name the module of the function that has `#pragma HLS DATAFLOW` with --top."
    else:
        return
    raise DesignError(code="unsupported-hls", place=top, cause=cause, remedy=remedy)


def frame_words(given: dict[str, int], inputs: list[str]) -> dict[str, int]:
    """Let a C++ argument's name stand for all the ports that HLS made of it."""
    words = {SYNC_START: 1} if SYNC_START in inputs else {}
    for name, count in given.items():
        ports = [p for p in inputs if re.fullmatch(rf"{re.escape(name)}(_r|_V(_\w+)?)", p)]
        words |= dict.fromkeys([name] if name in inputs or not ports else ports, count)
    return words


def finished(design: Design, sources: Sources, options: Options) -> Design:
    """Choose the profile of a design that has HLS FIFOs, and point at those that stay unsized."""
    tool = tool_of(sources.texts.get(Path(design.top_file), ""))
    if tool is None:
        return design
    regions = [
        f"{node.name} is a dataflow region of its own, whose FIFOs are left as they are. "
        f"Size those with --top {node.module}."
        for node in design.nodes
        if ".if_empty_n(" in sources.texts[sources.definitions[node.module][0].path]
    ]
    profile = "vivado-hls" if tool == "Vivado" else "hls"
    # No directive puts a FIFO at a port.
    edges = tuple(
        replace(edge, is_fixed=True)
        if None in (edge.source.node, edge.target.node) and not (edge.fifos or options.min_depth)
        else edge
        for edge in design.edges
    )
    return replace(design, edges=edges, profile=profile, warnings=(*design.warnings, *regions))
