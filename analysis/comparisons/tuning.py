"""The published ways to adapt a pretrained encoder. Adapters and LoRA are near a plugin's size."""

from collections.abc import Callable
from typing import Any

import peft
import torch
from torch import Tensor, nn

from analysis.comparisons.encoder import Encoder, Encoders
from plugtagger.settings import TrainingSettings
from plugtagger.training.optimizer import direction
from plugtagger.training.start import PREFIX_LENGTH, first_vectors

PROMPT_LENGTH = 5
"""The paper's, for a plugin in embedding."""
ADAPTER_WIDTH = 12
LORA_RANK = 12


def fine_tuning(encoders: Encoders) -> Encoder:
    return _peer(encoders, encoders.frozen().requires_grad_())


def probe(encoders: Encoders, penalty: float) -> Encoder:
    """The classifier alone. Its convex fit leaves nothing to train."""
    return _peer(encoders, encoders.frozen(penalty))


def bitfit(encoders: Encoders) -> Encoder:
    """Zaken et al. (2021): the biases alone."""
    model = encoders.frozen()
    for name, parameter in model.base_model.named_parameters():
        parameter.requires_grad_(name.endswith("bias"))
    return _peer(encoders, model)


def adapters(encoders: Encoders) -> Encoder:
    """Houlsby et al. (2019), which peft lacks: two bottlenecks in each layer."""
    model = encoders.frozen()
    for layer in model.base_model.encoder.layer:
        for part in (layer.attention.output, layer.output):
            part.dropout = nn.Sequential(part.dropout, _Bottleneck(model.config.hidden_size))
    return _peer(encoders, model.to(encoders.backbone.device))


def lora(encoders: Encoders) -> Encoder:
    config = peft.LoraConfig(
        task_type="TOKEN_CLS", r=LORA_RANK, lora_alpha=LORA_RANK, target_modules=["query", "value"]
    )
    return _peer(encoders, peft.get_peft_model(encoders.frozen(), config))


def prompt_tuning(encoders: Encoders) -> Encoder:
    config = peft.PromptTuningConfig(
        task_type="TOKEN_CLS", num_virtual_tokens=PROMPT_LENGTH, prompt_tuning_init="SAMPLE_VOCAB"
    )
    return _peer(encoders, peft.get_peft_model(encoders.frozen(), config))


def prefix_tuning(encoders: Encoders) -> Encoder:
    """With a plugin's length, start and optimiser, since it is the test of the label words."""
    backbone = encoders.backbone
    config = peft.PrefixTuningConfig(task_type="TOKEN_CLS", num_virtual_tokens=PREFIX_LENGTH)
    model = peft.get_peft_model(encoders.frozen(), config)
    windows = [w for s in encoders.train[:24] for w in backbone.vocabulary.windows(s.words)]
    start = first_vectors(backbone, windows, PREFIX_LENGTH, TrainingSettings()).tensors()
    prefix = torch.stack([start["keys"], start["values"]], 1)  # (layers, 2, prefix, hidden)
    model.prompt_encoder["default"].embedding.weight.data = prefix.permute(2, 0, 1, 3).flatten(1)
    return _PrefixEncoder(encoders.labels, model, backbone)


def _peer(encoders: Encoders, model: Any) -> Encoder:
    return Encoder(encoders.labels, model, encoders.backbone)


class _Bottleneck(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(hidden, ADAPTER_WIDTH), nn.Linear(ADAPTER_WIDTH, hidden)
        for parameter in self.up.parameters():
            nn.init.zeros_(parameter)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.up(nn.functional.gelu(self.down(states)))


class _PrefixEncoder(Encoder):
    def own_optimizer(self, parameters: list[nn.Parameter], rate: float) -> torch.optim.Optimizer:
        return _Soap(parameters[0], rate, self.backbone.hidden_size // self.backbone.heads)


class _Soap(torch.optim.Optimizer):
    """The trainer's optimiser, on peft's (prefix, layers * 2 * hidden) table."""

    def __init__(self, prefix: nn.Parameter, rate: float, head_size: int) -> None:
        super().__init__([prefix], {"lr": rate})
        self._prefix, self._head_size, self._steps = prefix, head_size, 0

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        assert self._prefix.grad is not None
        prefix, gradient = (
            tensor.unflatten(1, (-1, self._head_size)).transpose(0, 1)
            for tensor in (self._prefix, self._prefix.grad)
        )
        self._steps += 1
        update = direction(gradient, self.state[self._prefix], self._steps, rotate=True)
        prefix.sub_(update, alpha=self.param_groups[0]["lr"])
