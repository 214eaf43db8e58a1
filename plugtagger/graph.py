"""The backbone's forward pass as an ONNX graph. The plugin is one of its inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from plugtagger.backbone import Backbone, Norm
from plugtagger.linear import Linear, smoothing

INPUTS = {
    "embedded": np.float32,  # (pieces, hidden), before the first norm
    "to_queries": np.int64,  # (rows, heads, width), among (pieces * 3 * heads) parts
    "to_keys": np.int64,
    "to_values": np.int64,
    "to_pieces": np.int64,  # (pieces, heads), among (rows * heads * width) parts
    "read": np.int64,  # (words,), among the pieces
    "mask": np.float32,  # (rows, 1, width, prefix + width)
    "owners": np.int64,  # (rows,): each row's plugin
}
"""Beside these, `keys_0`, `values_0` and so on for each layer: (plugins, heads, prefix, size).

A part is one head's share of a vector. Picking parts by index splits, pads and transposes at once.
"""

_CONTRIB = ("FusedMatMul", "BiasGelu", "MatMulIntegerToFloat")
WEIGHT_LEVELS = 64
"""On each side of zero. With more, sums overflow on processors that have AVX2 but not VNNI."""
SMOOTHING = 0.6
"""The weights have fewer levels than the inputs, so they take on only part of the outliers."""
GELU_DEPTH = 0.17
GELU_ZERO = 24


class Graph:
    """Multiplies in float32. It is the form that a test holds to `Backbone.forward`."""

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def serialized(self) -> bytes:
        backbone = self._backbone
        states = self._norm("embedded", backbone.embedding_norm)
        for depth, layer in enumerate(backbone.layers):
            states = self._layer(depth, layer, states)
        dense = self._op("BiasGelu", *Graph._product(self, states, backbone.head_dense))
        features = self._norm(dense, backbone.head_norm)
        inputs = INPUTS | {
            f"{part}_{depth}": np.float32
            for part in ("keys", "values")
            for depth in range(len(backbone.layers))
        }
        described = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(t)), None)
            for name, t in (*inputs.items(), (features, np.float32))
        ]
        graph = helper.make_graph(
            self._nodes, "backbone", described[:-1], described[-1:], self._constants
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=versions).SerializeToString()

    def _layer(self, depth: int, layer: Any, states: str) -> str:
        op, back = self._op, "to_pieces"
        attended = self._attention(depth, op("Add", *self._product(states, layer.query_key_value)))
        if layer is self._backbone.layers[-1]:
            back, states = op("Gather", back, "read"), op("Gather", states, "read")
        attended = op("Flatten", op("Gather", attended, back))
        added = op("Add", op("Add", *self._product(attended, layer.attention_output)), states)
        states = self._norm(added, layer.attention_norm)
        expanded = op("BiasGelu", *self._product(states, layer.expand))
        added = op("Add", op("Add", *self._product(expanded, layer.contract)), states)
        return self._norm(added, layer.output_norm)

    def _attention(self, depth: int, projected: str) -> str:
        """From parts to parts."""
        op, size = self._op, self._backbone.hidden_size // self._backbone.heads
        parts = op("Reshape", projected, torch.tensor([-1, size]))
        keys, values = (  # equation 4
            op(
                "Concat",
                op("Gather", f"{name}_{depth}", "owners"),
                op("Gather", parts, f"to_{name}"),
                axis=2,
            )
            for name in ("keys", "values")
        )
        queries = op("Gather", parts, "to_queries")
        scores = op("FusedMatMul", queries, keys, transB=1, alpha=size**-0.5)
        attended = op("MatMul", op("Softmax", op("Add", scores, "mask")), values)
        return op("Reshape", attended, torch.tensor([-1, size]))

    def _product(self, inputs: str, layer: Linear) -> tuple[str, Tensor]:
        """The product, and the bias that is still to be added."""
        return self._op("MatMul", inputs, layer.weight.T), layer.bias

    def _norm(self, states: str, norm: Norm) -> str:
        return self._op("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.epsilon)

    def _op(self, name: str, *inputs: str | Tensor, **attributes: Any) -> str:
        output = f"{name}_{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "com.microsoft" if name in _CONTRIB else ""
        self._nodes.append(helper.make_node(name, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Tensor) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value.contiguous().numpy(), name))
        return name


class Int8Graph(Graph):
    """Multiplies in int8. No range is taken over a batch, so no row depends on another."""

    def __init__(self, backbone: Backbone, samples: Mapping[Tensor, Tensor]) -> None:
        super().__init__(backbone)
        self._samples = samples
        self._after_gelu = {layer.contract for layer in backbone.layers}
        self._after_norm = {p for x in backbone.layers for p in (x.query_key_value, x.expand)}

    def _product(self, inputs: str, layer: Linear) -> tuple[str, Tensor]:
        op, weight, bias = self._op, layer.weight, layer.bias
        across = torch.tensor([1])
        if layer in self._after_norm:
            centre, scale = smoothing(layer, self._samples[layer.weight])
            scale = scale**SMOOTHING
            inputs = op("Mul", op("Sub", inputs, centre), 1 / scale)
            weight, bias = weight * scale, layer(centre)
        if layer in self._after_gelu:  # nothing is far below zero, so most levels go above it
            zero, floor, sizes = GELU_ZERO, GELU_DEPTH * (255 - GELU_ZERO) / GELU_ZERO, inputs
        else:
            zero, floor, sizes = 128, 1e-6, op("Abs", inputs)
        top = op("Max", op("ReduceMax", sizes, across), torch.tensor(floor))  # (rows, 1)
        row_steps = op("Mul", top, torch.tensor(1 / (255 - zero)))
        flat, origin = op("Reshape", row_steps, -across), torch.tensor(zero, dtype=torch.uint8)
        rows = op("QuantizeLinear", inputs, flat, op("Expand", origin, op("Shape", flat)), axis=0)
        steps = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        integers = (weight / steps[:, None]).round_().to(torch.int8).T
        product = op("MatMulIntegerToFloat", rows, integers, torch.tensor(1.0), steps, origin)
        return op("Mul", product, row_steps), bias
