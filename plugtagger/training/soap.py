"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each matrix's gradients.

A plugin is a few hundred small matrices, so the rotations cost next to nothing beside a pass
through the backbone.
"""

import torch
from torch import Tensor

MOMENTUM_DECAY = 0.9
SQUARE_DECAY = 0.99
STEPS_PER_ROTATION = 20


class Soap:
    """Updates one tensor, seen as a stack of matrices. All it knows is in `state`."""

    def __init__(self, parameter: Tensor) -> None:  # (..., m, n)
        *stack, m, n = parameter.shape
        self.parameter = parameter
        self.state = {
            "steps": torch.zeros((), dtype=torch.long),
            "momentum": torch.zeros_like(parameter),
            "squares": torch.zeros_like(parameter),  # in the rotated basis
            "left_moment": parameter.new_zeros(*stack, m, m),
            "right_moment": parameter.new_zeros(*stack, n, n),
            "left": torch.eye(m, device=parameter.device).repeat(*stack, 1, 1),
            "right": torch.eye(n, device=parameter.device).repeat(*stack, 1, 1),
        }

    @torch.no_grad()
    def step(self, gradient: Tensor, learning_rate: float) -> None:
        state = self.state
        steps = int(state["steps"].add_(1))
        left, right = state["left"], state["right"]
        state["momentum"].lerp_(gradient, 1 - MOMENTUM_DECAY)
        state["squares"].lerp_((left.mT @ gradient @ right).square(), 1 - SQUARE_DECAY)
        mean = left.mT @ state["momentum"] @ right / (1 - MOMENTUM_DECAY**steps)
        size = (state["squares"] / (1 - SQUARE_DECAY**steps)).sqrt()
        self.parameter.sub_(left @ (mean / (size + 1e-10)) @ right.mT, alpha=learning_rate)

        state["left_moment"].lerp_(gradient @ gradient.mT, 1 - SQUARE_DECAY)
        state["right_moment"].lerp_(gradient.mT @ gradient, 1 - SQUARE_DECAY)
        if steps in (2, 5, 10) or steps % STEPS_PER_ROTATION == 0:
            state["left"] = _eigenvectors(state["left_moment"])
            state["right"] = _eigenvectors(state["right_moment"])
            # Each new direction inherits the variance of the old ones that it is made of.
            from_left, from_right = state["left"].mT @ left, right.mT @ state["right"]
            state["squares"] = from_left.square() @ state["squares"] @ from_right.square()


def _eigenvectors(moment: Tensor) -> Tensor:
    scaled = moment / moment.amax((-2, -1), keepdim=True).clamp(min=1e-30)
    ridge = 1e-6 * torch.eye(moment.shape[-1], device=moment.device)
    return torch.linalg.eigh((scaled + ridge).double()).eigenvectors.float().contiguous()
