"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each matrix's gradients.

A plugin is a few hundred small matrices, one for each layer and head, so the rotations cost
little beside a pass through the backbone.
"""

import torch
from torch import Tensor

MEAN_DECAY = 0.9
SQUARE_DECAY = 0.99
STEPS_PER_ROTATION = 20

Moments = dict[str, Tensor]


def direction(gradient: Tensor, moments: Moments, step: int, *, rotate: bool) -> Tensor:
    """The update at learning rate 1 for a stack of matrices (..., m, n); `step` counts from 1.

    `moments` starts empty and holds all that is remembered. Without `rotate`, this is Adam.
    """
    if not moments:
        moments |= _first_moments(gradient, rotate=rotate)
    gradient = _clipped(gradient, moments["size"])
    mean = moments["mean"].lerp_(gradient, 1 - MEAN_DECAY) / (1 - MEAN_DECAY**step)
    if not rotate:
        return mean / _spread(gradient, moments["square"], step)
    left, right = moments["left"], moments["right"]
    spread = _spread(left.mT @ gradient @ right, moments["square"], step)
    update = left @ (left.mT @ mean @ right / spread) @ right.mT

    moments["rows"].lerp_(gradient @ gradient.mT, 1 - SQUARE_DECAY)
    moments["columns"].lerp_(gradient.mT @ gradient, 1 - SQUARE_DECAY)
    if step in (2, 5, 10) or step % STEPS_PER_ROTATION == 0:
        moments["left"] = _eigenvectors(moments["rows"])
        moments["right"] = _eigenvectors(moments["columns"])
        # Each new direction inherits the variance of the old ones that it is made of.
        from_left, from_right = moments["left"].mT @ left, right.mT @ moments["right"]
        moments["square"] = from_left.square() @ moments["square"] @ from_right.square()
    return update


def _first_moments(gradient: Tensor, *, rotate: bool) -> Moments:
    moments = {
        "size": gradient.norm().clamp(min=1e-6),
        "mean": gradient.new_zeros(gradient.shape),
        "square": gradient.new_zeros(gradient.shape),
    }
    *stack, m, n = gradient.shape
    for basis, moment, size in (("left", "rows", m), ("right", "columns", n)) if rotate else ():
        moments[basis] = torch.eye(size, device=gradient.device).repeat(*stack, 1, 1)
        moments[moment] = gradient.new_zeros(*stack, size, size)
    return moments


def _clipped(gradient: Tensor, usual: Tensor) -> Tensor:
    """The gradient, at no more than twice its usual size."""
    size = gradient.norm().clamp(min=1e-12)
    allowed = torch.minimum(size, 2 * usual)
    usual.lerp_(allowed, 0.05)
    return gradient * (allowed / size)


def _spread(gradient: Tensor, square: Tensor, step: int) -> Tensor:
    square.lerp_(gradient.square(), 1 - SQUARE_DECAY)
    return (square / (1 - SQUARE_DECAY**step)).sqrt() + 1e-8


def _eigenvectors(moment: Tensor) -> Tensor:
    scaled = moment / moment.amax((-2, -1), keepdim=True).clamp(min=1e-30)
    ridge = 1e-6 * torch.eye(moment.shape[-1], device=moment.device)
    return torch.linalg.eigh((scaled + ridge).double()).eigenvectors.float().contiguous()
