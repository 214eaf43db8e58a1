"""The published ways to adapt a pretrained encoder. Adapters and LoRA are near a plugin's size."""

from collections.abc import Callable
from typing import Any

import peft
import torch
from torch import Tensor, nn

from analysis.comparisons.encoder import Encoder, Encoders
from plugtagger.settings import Kind, TrainingSettings
from plugtagger.training.optimizer import direction
from plugtagger.training.start import PREFIX_LENGTH, first_vectors
from plugtagger.vectors import Vectors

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
    """With the length and start of a plugin in embedding."""
    start = _plugin_start(encoders, PROMPT_LENGTH, "embedding")
    config = peft.PromptTuningConfig(task_type="TOKEN_CLS", num_virtual_tokens=PROMPT_LENGTH)
    model = peft.get_peft_model(encoders.frozen(vectors=start), config)
    model.prompt_encoder["default"].embedding.weight.data = start.inputs
    return _peer(encoders, model)


def prefix_tuning(encoders: Encoders) -> Encoder:
    """With a plugin's length, start and optimiser, since it is the test of the label words."""
    start = _plugin_start(encoders, PREFIX_LENGTH, "layers").tensors()
    config = peft.PrefixTuningConfig(task_type="TOKEN_CLS", num_virtual_tokens=PREFIX_LENGTH)
    model = peft.get_peft_model(encoders.frozen(), config)
    prefix = torch.stack([start["keys"], start["values"]], 1)  # (layers, 2, prefix, hidden)
    model.prompt_encoder["default"].embedding.weight.data = prefix.permute(2, 0, 1, 3).flatten(1)
    return _PrefixEncoder(encoders.labels, model, encoders.backbone)


def _plugin_start(encoders: Encoders, length: int, kind: Kind) -> Vectors:
    backbone = encoders.backbone
    windows = [w for s in encoders.train[:24] for w in backbone.vocabulary.windows(s.words)]
    return first_vectors(backbone, windows, length, TrainingSettings(kind=kind))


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
    def extras(self, ids: Tensor) -> dict[str, Tensor]:
        """Takes back the shift that peft adds, since a plugin's keys take no positions."""
        first = self.model.config.max_position_embeddings - len(self.backbone.position_embeddings)
        positions = torch.arange(ids.shape[1], device=ids.device) + first - PREFIX_LENGTH
        return {"position_ids": positions.expand_as(ids)}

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
