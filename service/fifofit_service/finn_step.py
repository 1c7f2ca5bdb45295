"""A FINN build step that sizes FIFOs with fifofit. Written by `fifofit finn-step`.

Keep this file beside the build script. In the list of steps, put `step_fifofit` in the place of
"step_set_fifo_depths" or, in a finn-plus that has it, of "step_generate_hardware":

    from fifofit_step import step_fifofit

It uses the service at FIFOFIT_URL, with FIFOFIT_TOKEN, or else the command `fifofit`.
`make_step` sets those, and any of fifofit's options, in the script instead.

It needs only the standard library of Python 3.10 and what FINN has.
"""

import contextlib
import copy
import json
import math
import os
import shutil
import ssl
import subprocess
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from finn.builder import build_dataflow_steps as finn_steps
from finn.transformation.fpgadataflow.insert_dwc import InsertDWC
from finn.transformation.fpgadataflow.insert_fifo import InsertFIFO
from finn.transformation.fpgadataflow.specialize_layers import SpecializeLayers
from qonnx.custom_op.registry import getCustomOp
from qonnx.transformation.general import GiveReadableTensorNames, GiveUniqueNodeNames

Step = Callable[[Any, Any], Any]

_DEEPEST_Q_SRL = 256
_RETRY_PAUSES_SECONDS = (1, 2, 4, 8, 15, 30)


class SizingError(RuntimeError):
    """fifofit gave no depths that meet the target."""


def make_step(
    *,
    url: str | None = None,
    token: str | None = None,
    command: Sequence[str] | None = None,
    **options: Any,
) -> Step:
    """Return a step that calls the service at `url`, or else `command`, with fifofit's options.

    Example: `make_step(url="http://sizer:8000", target_fps=5000, margin=10)`.
    """

    def step_fifofit(model: Any, cfg: Any) -> Any:
        """Size the FIFOs with fifofit, and let FINN insert and generate them."""
        model = _generate_nodes(model, cfg)
        folder = Path(cfg.output_dir) / "fifofit"
        profile = _profile(cfg)
        given = {"fifo": profile, "min_depth": 2, "clock_mhz": 1000 / cfg.synth_clk_period_ns}
        _write_design(model, folder / "design", given | options)
        address = url or (None if command else os.environ.get("FIFOFIT_URL"))
        if address:
            service = _Service(address, token or os.environ.get("FIFOFIT_TOKEN"))
            text = service.size(folder / "design")
        else:
            text = _size_here(command or ["fifofit"], folder / "design")
        (folder / "report.json").write_bytes(text)
        report = json.loads(text)
        for warning in report["warnings"]:
            print(f"fifofit: warning: {warning}")
        if report["verdict"] not in ("proven", "simulated"):
            raise SizingError(f"The verdict is {report['verdict']}; see {folder / 'report.json'}.")
        print(
            f"fifofit: {report['total_bits']} bits of FIFOs give "
            f"{report['interval_cycles']} cycles per frame ({report['verdict']})"
        )
        return _build_fifos(model, cfg, report, folder)

    return step_fifofit


step_fifofit = make_step()


def _has_fifo_sv() -> bool:
    from finn.custom_op.fpgadataflow.streamingfifo import StreamingFIFO

    return hasattr(StreamingFIFO, "resolve_ram_style")


def _memory_style(cfg: Any) -> str:
    style = getattr(cfg, "large_fifo_mem_style", "auto")
    return str(getattr(style, "value", style))


def _profile(cfg: Any) -> str:
    if not _has_fifo_sv():
        return "finn-split" if cfg.split_large_fifos else "finn"
    forced = {"block": "finn-sv-bram", "ultra": "finn-sv-uram", "distributed": "finn-sv-lut"}
    return forced.get(_memory_style(cfg), "finn-sv")


def _attribute(node: Any, name: str) -> Any:
    operation = getCustomOp(node)
    return operation.get_nodeattr(name) if name in operation.get_nodeattr_types() else None


def _generate_nodes(model: Any, cfg: Any) -> Any:
    """Have FINN add the width converters, and make the Verilog of every node that lacks it."""
    for node in model.graph.node:
        if node.op_type.startswith("StreamingFIFO"):
            raise SizingError(f"{node.name}: the model has FIFOs already. Remove FINN's sizing.")
        memory = _attribute(node, "mem_mode")
        if node.op_type == "FINNLoop" or memory in ("dynamic", "external_mem"):
            raise SizingError(
                f"{node.name} is several blocks, which only stitching joins. "
                "Build the stitched IP, and run `fifofit size` on the output folder."
            )
    model = model.transform(InsertDWC())
    model = model.transform(SpecializeLayers(cfg._resolve_fpga_part()))
    model = model.transform(GiveUniqueNodeNames())
    return finn_steps.step_hw_ipgen(finn_steps.step_hw_codegen(model, cfg), cfg)


def _sources(node: Any) -> list[Path]:
    operation = getCustomOp(node)
    if node.op_type.endswith("_rtl"):
        # Only the commands for Vivado list a node's files in every version of FINN.
        commands = [line for text in operation.code_generation_ipi() for line in text.splitlines()]
        return [Path(line.split()[-1]) for line in commands if line.startswith("add_files")]
    folders = [Path(folder) for folder in operation.get_all_verilog_paths()]
    wanted = (".v", ".sv", ".vh", ".dat", ".vhd")
    return [path for f in folders for path in sorted(f.iterdir()) if path.suffix in wanted]


def _end(node: Any, side: str, index: int) -> str:
    """Return `node.port` for an input (side `s_axis`) or an output (`m_axis`) of an ONNX node."""
    ports = [name for name, _ in getCustomOp(node).get_verilog_top_module_intf_names()[side]]
    numbered = f"in{index}_V" if side == "s_axis" else f"out{index}_V"
    return f"{node.name}.{numbered if numbered in ports else ports[index]}"


def _edges(model: Any) -> list[dict[str, Any]]:
    writers = {t: _end(n, "m_axis", i) for n in model.graph.node for i, t in enumerate(n.output)}
    inputs = [t.name for t in model.graph.input if model.get_initializer(t.name) is None]
    edges: list[dict[str, Any]] = []
    for node in model.graph.node:
        for i, tensor in enumerate(node.input):
            if tensor in inputs:
                words = math.prod(map(int, getCustomOp(node).get_folded_input_shape(i)[:-1]))
                source = f"s_axis_{inputs.index(tensor)}"
                edges.append({"source": source, "target": _end(node, "s_axis", i), "words": words})
            elif tensor in writers:
                edges.append({"source": writers[tensor], "target": _end(node, "s_axis", i)})
    outputs = enumerate(model.graph.output)
    return edges + [{"source": writers[t.name], "target": f"m_axis_{i}"} for i, t in outputs]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _write_design(model: Any, folder: Path, options: dict[str, Any]) -> None:
    """Write a folder that `fifofit size` reads: each node's RTL, the graph and the options."""
    if folder.exists():
        shutil.rmtree(folder)
    nodes = []
    for node in model.graph.node:
        (folder / node.name).mkdir(parents=True)
        for path in _sources(node):
            shutil.copyfile(path, folder / node.name / path.name)
        generated = _attribute(node, "gen_top_module") if node.op_type.endswith("_rtl") else None
        module = generated or getCustomOp(node).get_verilog_top_module_name()
        nodes.append({"name": node.name, "module": module})
    graph = {"schema_version": 1, "name": "finn_design", "nodes": nodes, "edges": _edges(model)}
    (folder / "fifofit-nodes.json").write_text(json.dumps(graph, indent=2), encoding="utf-8")
    lines = [f"{name} = {_toml(value)}\n" for name, value in options.items() if value is not None]
    (folder / "fifofit.toml").write_text("".join(lines), encoding="utf-8")


def _size_here(command: Sequence[str], design: Path) -> bytes:
    argv = [command] if isinstance(command, str) else list(command)
    if not shutil.which(argv[0]):
        raise SizingError(f"There is no command {argv[0]}. Install fifofit, or set FIFOFIT_URL.")
    # FINN's libraries, for another Python, must not come before fifofit's own.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    argv += ["size", str(design.resolve()), "--json", "--quiet"]
    done = subprocess.run(argv, capture_output=True, env=env)
    if done.returncode not in (0, 1) or not done.stdout:
        raise SizingError(f"fifofit failed: {done.stderr.decode(errors='replace')}")
    return done.stdout


def _explain(error: dict[str, Any]) -> str:
    where = f"{error['place']}: " if error.get("place") else ""
    return f"{where}{error['cause']} [{error['code']}] {error.get('remedy', '')}"


class _HearsRefusals(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    """Reads the reply of a server that refuses an upload and hangs up before all of it is sent."""

    def do_open(self, http_class: Any, req: Any, **arguments: Any) -> Any:
        class Connection(http_class):  # type: ignore[misc]
            def request(self, *given: Any, **named: Any) -> None:
                self.connect()
                with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
                    super().request(*given, **named)

        return super().do_open(Connection, req, **arguments)


class _Service:
    def __init__(self, url: str, token: str | None) -> None:
        self._jobs = f"{url.rstrip('/')}/v1/jobs"
        self._token = token

    def size(self, design: Path) -> bytes:
        archive = Path(shutil.make_archive(str(design), "zip", design))
        key = uuid.uuid4().hex
        part = 'Content-Disposition: form-data; name="design"; filename="finn_design.zip"'
        body = f"--{key}\r\n{part}\r\n\r\n".encode() + archive.read_bytes()
        body += f"\r\n--{key}--\r\n".encode()
        headers = {"Content-Type": f"multipart/form-data; boundary={key}", "Idempotency-Key": key}
        job = json.loads(self._ask("", body, headers))
        print(f"fifofit: job {job['id']}")
        try:
            while job["state"] in ("queued", "running"):
                job = json.loads(self._ask(f"/{job['id']}?wait=20"))
        except KeyboardInterrupt:
            with contextlib.suppress(SizingError):
                self._ask(f"/{job['id']}/cancel", b"")
            raise
        if job["state"] != "succeeded":
            raise SizingError(_explain(job["error"]) if job["error"] else "The job was cancelled.")
        return self._ask(f"/{job['id']}/result")

    def _ask(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> bytes:
        """Make a request, again after a fault that may pass: a build has hours at stake."""
        request = urllib.request.Request(self._jobs + path, body, headers or {})
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        for pause in (0, *_RETRY_PAUSES_SECONDS):
            time.sleep(pause)
            try:
                with urllib.request.build_opener(_HearsRefusals).open(
                    request, timeout=120
                ) as response:
                    return bytes(response.read())
            except urllib.error.HTTPError as error:
                ours = error.headers.get_content_type() == "application/problem+json"
                fault = _explain(json.load(error)) if ours else str(error)
                if error.code not in (429, 502, 503, 504):
                    break
            except OSError as error:
                fault = str(error)
        raise SizingError(f"{request.full_url}: {fault}")


def _build_fifos(model: Any, cfg: Any, report: dict[str, Any], folder: Path) -> Any:
    """Write the depths into the model, and run FINN's own step on them with its sizing off."""
    depths = {edge[end]: edge["depth"] for edge in report["edges"] for end in ("source", "target")}
    if shallow := [end for end, depth in depths.items() if depth < 2]:
        raise SizingError(f"{shallow[0]}: this step needs a FIFO of depth 2 or more on each edge.")
    # An edge gets the larger of the depths at its two ends, so both are written.
    for node in model.graph.node:
        operation = getCustomOp(node)
        streamed = [model.get_initializer(tensor) is None and tensor for tensor in node.input]
        inputs = [depths[_end(node, "s_axis", i)] if s else 0 for i, s in enumerate(streamed)]
        while len(inputs) > 1 and not inputs[-1]:
            inputs.pop()
        operation.set_nodeattr("inFIFODepths", inputs or [0])
        outputs = [depths[_end(node, "m_axis", i)] for i in range(len(node.output))]
        operation.set_nodeattr("outFIFODepths", outputs)
    model = model.transform(InsertFIFO(create_shallow_fifos=True))
    model = model.transform(SpecializeLayers(cfg._resolve_fpga_part()))
    model = model.transform(GiveUniqueNodeNames()).transform(GiveReadableTensorNames())

    fifos = {n.name: getCustomOp(n) for n in model.get_nodes_by_op_type("StreamingFIFO_rtl")}
    ports = {tensor.name for tensor in (*model.graph.input, *model.graph.output)}
    for fifo in () if _has_fifo_sv() else fifos.values():
        # At a port FINN keeps Q_srl at any depth, unless it splits FIFOs.
        at_port = ports & {*fifo.onnx_node.input, *fifo.onnx_node.output}
        if fifo.get_nodeattr("depth") > _DEEPEST_Q_SRL and (cfg.split_large_fifos or not at_port):
            fifo.set_nodeattr("impl_style", "vivado")
            fifo.set_nodeattr("ram_style", _memory_style(cfg))

    cfg = copy.copy(cfg)
    cfg.auto_fifo_depths = False
    cfg.folding_config_file = None  # it was applied earlier, and may hold older depths
    if hasattr(cfg, "fifo_config_file"):
        keys = {"fifo_depths": "depth", "impl_style": "impl_style", "ram_style": "ram_style"}
        config = {k: {n: f.get_nodeattr(a) for n, f in fifos.items()} for k, a in keys.items()}
        cfg.fifo_config_file = folder / "fifo_config.json"
        cfg.fifo_config_file.write_text(json.dumps(config, indent=2))
    return finn_steps.step_set_fifo_depths(model, cfg)
