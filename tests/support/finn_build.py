"""A user's FINN build of a padded convolution. It runs in FINN's environment, not under pytest.

Usage: finn_build.py [CONFIG_JSON]. Without "steps" there, it uses fifofit's step.
It leaves `out/built.json`: each node that FINN ended with, its attributes and its sources.
"""

import enum
import importlib.abc
import importlib.machinery
import importlib.util
import json
import sys
from pathlib import Path
from unittest.mock import MagicMock

# finn-plus imports these for training, plots, partitioning and Vivado's simulator.
UNUSED = ("torch", "sklearn", "pandas", "matplotlib", "networkx", "onnx_passes", "mip", "psutil")
UNUSED += ("finn.xsi", "xsi", "finn.util.torch_hw_modules", "finn.builder.passes", "onnxoptimizer")


class Absent(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if any(f"{name}.".startswith(f"{unused}.") for unused in UNUSED):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return MagicMock(name=spec.name)

    def exec_module(self, module):
        module.step_passes_frontend.__name__ = "step_passes_frontend"
        module.SearchEmphasis = enum.Enum("SearchEmphasis", "DEFAULT")  # of mip, in a config class


def convolution():
    """Padding, window and matrix unit. The last takes wider words than the window gives."""
    import numpy as np
    from onnx import TensorProto, helper
    from qonnx.core.datatype import DataType
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.util.basic import qonnx_make_model

    side, channels, filters = 6, 4, 4
    shapes = {
        "image": [1, side, side, channels],
        "padded": [1, side + 2, side + 2, channels],
        "windows": [1, side, side, 9 * channels],
        "sums": [1, side, side, filters],
    }
    common = {
        "domain": "finn.custom_op.fpgadataflow",
        "backend": "fpgadataflow",
        "preferred_impl_style": "rtl",
        "inputDataType": "UINT4",
    }
    pad = {"ImgDim": [side, side], "Padding": [1] * 4, "NumChannels": channels, "SIMD": 1}
    window = {"ConvKernelDim": [3, 3], "IFMChannels": channels, "IFMDim": [side + 2] * 2}
    window |= {"OFMDim": [side] * 2, "Stride": [1, 1], "Dilation": [1, 1], "SIMD": 4}
    window |= {"outputDataType": "UINT4"}
    matrix = {"MW": 9 * channels, "MH": filters, "SIMD": 12, "PE": 1, "noActivation": 1}
    matrix |= {"weightDataType": "INT4", "outputDataType": "INT16", "accDataType": "INT16"}
    matrix |= {"numInputVectors": [1, side, side], "mem_mode": "internal_decoupled"}
    nodes = [
        helper.make_node("FMPadding", ["image"], ["padded"], **pad, **common),
        helper.make_node("ConvolutionInputGenerator", ["padded"], ["windows"], **window, **common),
        helper.make_node("MVAU", ["windows", "weights"], ["sums"], **matrix, **common),
    ]
    image, *inner, sums = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in shapes.items()
    )
    graph = helper.make_graph(nodes, "convolution", [image], [sums], value_info=inner)
    model = ModelWrapper(qonnx_make_model(graph))
    weights = np.random.default_rng(0).integers(-7, 8, (9 * channels, filters))
    model.set_initializer("weights", weights.astype(np.float32))
    types = dict.fromkeys(shapes, "UINT4") | {"weights": "INT4", "sums": "INT16"}
    for name, kind in types.items():
        model.set_tensor_datatype(name, DataType[kind])
    return model


def step_describe(model, cfg):
    from qonnx.custom_op.registry import getCustomOp

    nodes = []
    for node in model.graph.node:
        operation = getCustomOp(node)
        wanted = {"depth", "impl_style", "ram_style", "gen_top_module"}
        wanted &= operation.get_nodeattr_types().keys()
        commands = [line for line in operation.code_generation_ipi() if "add_files" in line]
        nodes.append(
            {"name": node.name, "files": [line.split()[-1] for line in commands]}
            | {name: operation.get_nodeattr(name) for name in wanted}
        )
    Path(cfg.output_dir, "built.json").write_text(json.dumps(nodes))
    return model


def main(config):
    sys.meta_path.insert(0, Absent())
    if importlib.util.find_spec("finn.util.settings"):
        from finn.util import settings

        settings._SETTINGS = settings.FINNSettings.init(flow_config=Path("build.yaml").resolve())
    from finn.builder.build_dataflow import build_dataflow_cfg
    from finn.builder.build_dataflow_config import DataflowBuildConfig, LargeFIFOMemStyle

    steps = config.pop("steps", None)
    if not steps:
        from fifofit_step import make_step, step_fifofit

        steps = [make_step(**config.pop("step")) if "step" in config else step_fifofit]
    if "fifo_config_file" in config:
        config["fifo_config_file"] = Path(config["fifo_config_file"])
    if "large_fifo_mem_style" in config:
        config["large_fifo_mem_style"] = LargeFIFOMemStyle(config["large_fifo_mem_style"])
    Path("work").mkdir(exist_ok=True)
    convolution().save("model.onnx")
    cfg = DataflowBuildConfig(
        output_dir="out",
        synth_clk_period_ns=5.0,
        fpga_part="xczu3eg-sbva484-1-e",
        generate_outputs=[],
        enable_build_pdb_debug=False,
        steps=["step_specialize_layers", "step_apply_folding_config", *steps, step_describe],
        **config,
    )
    return build_dataflow_cfg("model.onnx", cfg)


if __name__ == "__main__":
    sys.exit(main(json.loads(sys.argv[1]) if sys.argv[1:] else {}))
