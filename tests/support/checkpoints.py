"""FINN checkpoints with characteristic functions, in each form that FINN has stored them."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def accumulated(*ports):
    return np.array([np.cumsum([int(c) for c in port * 2]) for port in ports], dtype=np.int32)


def current(reads, writes):
    sides = {"io_chrc_in": accumulated(*reads), "io_chrc_out": accumulated(*writes)}
    return {k: numpy_helper.from_array(v) for k, v in sides.items()} | {
        "io_chrc_period": len(reads[0])
    }


def older(reads, writes):
    both = accumulated(*reads, *writes).ravel().tolist()
    return {"io_characteristic": both, "io_characteristic_period": len(reads[0])}


def oldest(reads, writes):
    return older(reads, writes) | {"io_characteristic": [int(c) for c in reads[0] + writes[0]]}


def save(path, nodes, elements=12):
    """`nodes` gives each name's inputs, outputs and attributes. Tensors hold 4-bit elements."""
    made = [
        helper.make_node(name.rpartition("_")[0], inputs, outputs, name=name, **attributes)
        for name, (inputs, outputs, attributes) in nodes.items()
    ]
    names = ["x", *(tensor for node in made for tensor in node.output)]
    first, *inner, last = (helper.make_tensor_value_info(n, 1, [1, elements]) for n in names)
    weights = numpy_helper.from_array(np.zeros(1), "w")
    graph = helper.make_graph(made, "g", [first], [last], [weights], value_info=inner)
    for name in names:
        note = graph.quantization_annotation.add(tensor_name=name)
        note.quant_parameter_tensor_names.add(key="finn_datatype", value="INT4")
    onnx.save(helper.make_model(graph), path)
    return path
