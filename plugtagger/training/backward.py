"""A backward pass that spends its time on the words that have something to learn."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from plugtagger.linear import Projection

NEGLIGIBLE = 0.2
"""A row is skipped if its gradient is under this share of the batch's root mean square."""
ROW_STEP = 12
"""Rows are kept in multiples of this, so that kernels see few shapes."""


@dataclass(frozen=True, eq=False)
class SparseBackward:
    """Wraps a projection so that autograd uses its own `backward`, on the rows that matter.

    Most words are soon right by a wide margin, and their gradients are next to nothing. The rows
    skipped hold at most NEGLIGIBLE² of the squared gradient, and their residual path stays whole.
    """

    projection: Projection

    def __call__(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self)

    def backward(self, gradient: Tensor) -> Tensor:  # (rows, outputs)
        sizes = torch.linalg.vector_norm(gradient, dim=1)
        needed = int((sizes > NEGLIGIBLE * sizes.square().mean().sqrt()).sum())
        count = (needed // ROW_STEP + 1) * ROW_STEP
        if count >= len(gradient):
            return self.projection.backward(gradient)
        rows = sizes.topk(count, sorted=False).indices
        kept = self.projection.backward(gradient.index_select(0, rows))
        return kept.new_zeros(len(gradient), kept.shape[1]).index_copy_(0, rows, kept)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: SparseBackward) -> Tensor:
        context.layer = layer
        return layer.projection(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.backward(gradients[0]), None
