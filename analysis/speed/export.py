"""Exports the peer to ONNX Runtime, with that runtime's own fusions and int8 quantisation."""

import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from onnxruntime import quantization
from onnxruntime.transformers import optimizer
from torch import Tensor, nn

from analysis.speed.contenders import PEER
from plugtagger.pretrained import quiet_transformers

_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _Fusable(nn.Module):
    """The peer, with its attention written in the form that the runtime's optimiser recognises."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor) -> Tensor:
        hidden = (1.0 - mask[:, None, None, :].float()) * -10_000.0
        states = self.model.bert.embeddings(ids, types)
        for layer in self.model.bert.encoder.layer:
            attended = self._attend(layer.attention.self, states, hidden)
            states = layer.attention.output(attended, states)
            states = layer.output(layer.intermediate(states), states)
        return self.model.classifier(states)

    def _attend(self, attention: Any, states: Tensor, hidden: Tensor) -> Tensor:
        heads, size = attention.num_attention_heads, attention.attention_head_size
        queries, keys, values = (
            part(states).view(*states.shape[:2], heads, size).permute(0, 2, 1, 3)
            for part in (attention.query, attention.key, attention.value)
        )
        weights = (queries @ keys.transpose(-1, -2) / size**0.5 + hidden).softmax(-1)
        return (weights @ values).permute(0, 2, 1, 3).reshape(*states.shape[:2], heads * size)


def export_peer(folder: Path) -> dict[str, Path]:
    """The model's file, by number format."""
    files = {name: folder / f"{name}.onnx" for name in ("float32", "int8")}
    with quiet_transformers(), warnings.catch_warnings(action="ignore"):
        model = transformers.AutoModelForTokenClassification.from_pretrained(PEER)
        torch.onnx.export(
            _Fusable(model).eval(),
            tuple(torch.ones(3, 2, 9, dtype=torch.long)),
            files["float32"],
            input_names=_INPUTS,
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "width"} for name in (*_INPUTS, "logits")},
            opset_version=17,
            dynamo=False,
        )
    fused = optimizer.optimize_model(str(files["float32"]), "bert", num_heads=12, hidden_size=768)
    if fused.get_fused_operator_statistics()["Attention"] != model.config.num_hidden_layers:
        raise RuntimeError("The peer's attention was not fused, so it would not be at its best.")
    fused.save_model_to_file(str(files["float32"]))
    quantization.quantize_dynamic(
        files["float32"],
        files["int8"],
        per_channel=True,
        reduce_range=True,  # or sums overflow without VNNI; it costs no time
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    return files
