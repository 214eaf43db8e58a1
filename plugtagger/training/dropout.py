"""The dropout that the backbone was pretrained with, for use while a plugin trains."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from plugtagger.backbone import Backbone
from plugtagger.linear import Projection


@dataclass(frozen=True, eq=False)
class _Dropped:
    projection: Projection
    rate: float
    generator: torch.Generator

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs = self.projection(inputs)
        draws = torch.rand(outputs.shape, generator=self.generator, device=outputs.device)
        return outputs * draws.ge_(self.rate).div_(1 - self.rate)

    def backward(self, gradient: Tensor) -> Tensor:
        raise TypeError("Dropout goes outside SparseBackward, so that autograd sees its mask.")


def with_dropout(backbone: Backbone, rate: float, seed: int) -> Backbone:
    """A view that zeroes a share of what each sub-layer adds to the residual stream."""
    if not rate:
        return backbone
    generator = torch.Generator(backbone.device).manual_seed(seed)
    layers = (
        replace(
            layer,
            attention_output=_Dropped(layer.attention_output, rate, generator),
            contract=_Dropped(layer.contract, rate, generator),
        )
        for layer in backbone.layers
    )
    return replace(backbone, layers=tuple(layers))
