"""The backbone as a transformers model with a classifier, as fast to train as under a plugin."""

import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache, cached_property, partial
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from analysis.classifying import Labels, fit_linear
from analysis.comparisons.fitting import Peer
from analysis.linear_probe import Encoded
from plugtagger.backbone import Backbone
from plugtagger.corpus import Sentence
from plugtagger.linear import Int8Linear, Linear, Projection
from plugtagger.precision import training_precision
from plugtagger.pretrained import quiet_transformers
from plugtagger.training.backward import SparseBackward
from plugtagger.vectors import BARE, Vectors

CLASSIFIER_RATE = 1e-3
START_SENTENCES = 1000
START_PENALTY = 3e-2


class Encoder(Peer):
    """`model` is a token classifier, perhaps wrapped by peft."""

    def __init__(self, labels: Labels, model: Any, backbone: Backbone) -> None:
        super().__init__(labels)
        self.model, self.backbone = model, backbone

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        windows = [w for s in sentences for w in self.backbone.vocabulary.windows(s.words)]
        rows = [torch.tensor(window.ids, device=self.backbone.device) for window in windows]
        padding = self.model.config.pad_token_id
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            logits = self.model(
                input_ids=ids, attention_mask=ids != padding, **self.extras(ids)
            ).logits
        logits = logits[:, -ids.shape[1] :]  # a prompt's own come first
        return torch.cat([row[w.reads] for row, w in zip(logits, windows, strict=True)])

    def extras(self, ids: Tensor) -> dict[str, Tensor]:
        return {}

    def size(self, sentence: Sentence) -> int:
        return sum(len(window.ids) for window in self.backbone.vocabulary.windows(sentence.words))

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        classifier, rest = list[nn.Parameter](), list[nn.Parameter]()
        for name, parameter in self.named_parameters():
            if parameter.requires_grad:
                (classifier if "classifier" in name else rest).append(parameter)
        return [torch.optim.AdamW(classifier, CLASSIFIER_RATE), self.own_optimizer(rest, rate)]

    def own_optimizer(self, parameters: list[nn.Parameter], rate: float) -> torch.optim.Optimizer:
        return torch.optim.AdamW(parameters, rate, fused=True)


class Encoders:
    """Makes a task's models. Like a plugin's offsets, each classifier starts from a convex fit."""

    def __init__(self, backbone: Backbone, fast: Backbone, train: Sequence[Sentence]) -> None:
        self.backbone, self.train = backbone, train
        self.labels = Labels.of(sentence.labels for sentence in train)
        self._encoded = cache(lambda count, vectors: Encoded.of(fast, train[:count], vectors))

    def frozen(self, penalty: float | None = None, vectors: Vectors = BARE) -> Any:
        """A new model in which only the classifier trains, fitted under `vectors`.

        With no `penalty`, that is fitted loosely and on a sample, as a start.
        """
        count = len(self.train) if penalty else min(len(self.train), START_SENTENCES)
        model, seen = deepcopy(self._template), self._encoded(count, vectors)
        targets = self.labels.targets(seen.labels)
        model.classifier = fit_linear(
            seen.states[0], targets, len(self.labels.names), penalty or START_PENALTY
        )
        return model

    def quicken(self, model: nn.Module, *, exact_scores: bool) -> None:
        """Frozen weights multiply in the format, and with the backward pass, of a plugin's run."""
        for name, layer in list(_layer_products(model)):
            if not layer.weight.requires_grad:
                projection = self._projections[name[name.index("encoder.layer") :]]
                place = name if model.get_submodule(name) is layer else f"{name}.base_layer"
                model.set_submodule(place, _Quickened(layer, projection, exact_scores))

    @cached_property
    def _template(self) -> Any:
        with quiet_transformers():
            model = transformers.AutoModelForTokenClassification.from_pretrained(
                self.backbone.name, num_labels=len(self.labels.names)
            )
        return model.requires_grad_(False).to(self.backbone.device)

    @cached_property
    def _projections(self) -> dict[str, Projection]:
        """Without their biases, which BitFit trains."""
        precision, made = training_precision(self.backbone.device), dict[str, Projection]()

        def convert(name: str, layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            plain = Linear(layer.get_parameter("weight"), 0 * layer.get_parameter("bias"))
            made[name] = (
                SparseBackward(Int8Linear(plain, inputs[0][0, 1:-1]))
                if precision == "int8"
                else plain.to(getattr(torch, precision))
            )

        encoder = self._template.base_model
        hooks = [
            layer.register_forward_pre_hook(partial(convert, name))
            for name, layer in _layer_products(encoder)
        ]
        words = [word for sentence in self.train[:40] for word in sentence.words]
        ids = self.backbone.vocabulary.windows(words)[0].ids
        encoder(torch.tensor([ids], device=self.backbone.device))
        for hook in hooks:
            hook.remove()
        return made


def _layer_products(model: nn.Module) -> Iterator[tuple[str, nn.Linear]]:
    """Each linear layer of the encoder, under the name that it had before peft wrapped it."""
    for name, module in model.named_modules():
        if "encoder.layer" in name and isinstance(module, nn.Linear):
            yield name.removesuffix(".base_layer"), module


class _Quickened(nn.Module):
    def __init__(self, layer: nn.Linear, projection: Projection, exact_scores: bool) -> None:
        super().__init__()
        self.layer, self._projection, self._exact_scores = layer, projection, exact_scores

    def forward(self, inputs: Tensor) -> Tensor:
        if self._exact_scores and not self.training:
            return self.layer(inputs)
        product = self._projection(inputs.flatten(0, -2)) + self.layer.bias
        return product.unflatten(0, inputs.shape[:-1])
