"""Frozen linear layers in each number format."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import torch
from torch import Tensor
from torch.nn import functional


class Projection(Protocol):
    """A frozen linear layer. Whatever format it multiplies in, it takes and gives float32."""

    def __call__(self, inputs: Tensor) -> Tensor: ...

    def backward(self, gradient: Tensor) -> Tensor:
        """The gradient at the inputs. There is none for the weights."""


@dataclass(frozen=True, eq=False)
class Linear:
    weight: Tensor  # (outputs, inputs)
    bias: Tensor  # (outputs,)

    def __call__(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs.to(self.weight.dtype), self.weight, self.bias).float()

    def backward(self, gradient: Tensor) -> Tensor:
        return (gradient.to(self.weight.dtype) @ self.weight).float()

    def to(self, dtype: torch.dtype) -> "Linear":
        return Linear(self.weight.to(dtype), self.bias.to(dtype))


def smoothing(layer: Linear, sample: Tensor) -> tuple[Tensor, Tensor]:
    """A centre and a scale for each input channel, as measured on `sample`.

    A few of a transformer's channels are tens of times larger than the rest and would use up the
    whole integer range. So each channel is centred and shrunk first, and the weights absorb the
    inverse (SmoothQuant; Xiao et al., 2023).
    """
    spread, weights = sample.std(0), layer.weight.square().mean(0).sqrt()
    return sample.mean(0), (spread.clamp(min=spread.median()) / weights.clamp(min=1e-6)).sqrt()


class Int8Linear:
    """A read-only int8 copy of a layer, for training on x86 processors."""

    def __init__(self, layer: Linear, sample: Tensor) -> None:
        centre, scale = smoothing(layer, sample)
        self._layer = layer
        self._gain, self._shift = 1 / scale, -centre / scale
        self._product = _Int8Product(layer.weight * scale, layer(centre))

    def __call__(self, inputs: Tensor) -> Tensor:
        return self._product(torch.addcmul(self._shift, inputs, self._gain))

    def backward(self, gradient: Tensor) -> Tensor:
        return self._transposed(gradient)

    @cached_property
    def _transposed(self) -> "_Int8Product":
        weight = self._layer.weight.T.contiguous()
        return _Int8Product(weight, torch.zeros(len(weight)))


class _Int8Product:
    """`rows @ weight.T + bias`, with an integer range of its own for every row."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        steps = weight.abs().amax(1).clamp(min=1e-12) / 127
        with warnings.catch_warnings(action="ignore"):  # torch announces a move to torchao
            zeros = torch.zeros(len(weight), dtype=torch.long)
            quantized = torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8)
            self._kernel = torch.ao.nn.quantized.dynamic.Linear(1, 1)
            self._kernel.set_weight_bias(quantized, None)
        self._row_sums = quantized.dequantize().sum(1)
        self._bias = bias

    def __call__(self, rows: Tensor) -> Tensor:
        # The kernel picks one range for its whole input. Stretching every row to [0, 1] makes
        # that range fit each of them, and keeps a row's result independent of the others.
        low, high = rows.amin(1, keepdim=True), rows.amax(1, keepdim=True)
        span = (high - low).clamp_(min=1e-30)
        product = self._kernel((rows - low).div_(span))
        return torch.addcmul(self._bias, product, span, out=product).addcmul_(low, self._row_sums)
