"""An ONNX encoder in int8, with a scale for each token.

ONNX Runtime's own quantiser gives all of a batch's activations one scale. That makes four times the
error, and lets a score depend on the other texts in its batch.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

_CONSTANTS = {
    "int8.one": np.float32(1),
    "int8.least": np.float32(1e-12),
    "int8.step": np.float32(1 / 127),
    "int8.zero": np.uint8(128),
    "int8.last_axis": np.array([-1]),
}


def quantised(serialised: bytes) -> bytes:
    model = onnx.load_from_string(serialised)
    graph = model.graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    constants, nodes, done = dict(_CONSTANTS), [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or np.ndim(weights.get(node.input[1], 0)) != 2:
            nodes.append(node)
            continue
        tokens, weight = node.input
        steps = _steps(weights[weight])
        constants[f"{weight}.int8"] = np.round(weights[weight] / steps).astype(np.int8)
        constants[f"{weight}.steps"] = steps
        if tokens not in done:  # query, key and value share theirs
            done.add(tokens)
            nodes += _scaled_to_int8(tokens)
        nodes += _product(tokens, weight, node.output[0])
    used = {name for node in nodes for name in node.input}
    kept = [numpy_helper.from_array(np.asarray(v), k) for k, v in (weights | constants).items() if k in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString()


def _steps(weight: np.ndarray) -> np.ndarray:
    """A scale for each column, at which no two neighbouring rows add up to more than 128.

    AVX2's quickest kernel adds their two products in 16 bits, which 255 × 128 just fits.
    """
    sums = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    return np.maximum(np.abs(weight).max(axis=0), np.abs(sums).max(axis=0)).clip(min=1e-12) / 127


def _scaled_to_int8(x: str) -> list[onnx.NodeProto]:
    steps = (
        ("ReduceMax", [x, "int8.last_axis"], "high"),
        ("ReduceMin", [x, "int8.last_axis"], "low"),
        ("Neg", [f"{x}.low"], "depth"),
        ("Max", [f"{x}.high", f"{x}.depth", "int8.least"], "peak"),
        ("Div", ["int8.one", f"{x}.peak"], "inverse"),
        ("Mul", [x, f"{x}.inverse"], "unit"),
        ("QuantizeLinear", [f"{x}.unit", "int8.step", "int8.zero"], "int8"),
    )
    return [helper.make_node(operator, inputs, [f"{x}.{name}"]) for operator, inputs, name in steps]


def _product(x: str, weight: str, out: str) -> list[onnx.NodeProto]:
    inputs = [f"{x}.int8", f"{weight}.int8", "int8.step", f"{weight}.steps", "int8.zero"]
    return [
        helper.make_node("MatMulIntegerToFloat", inputs, [f"{out}.unscaled"], domain="com.microsoft"),
        helper.make_node("Mul", [f"{out}.unscaled", f"{x}.peak"], [out]),
    ]
