"""The baseline that needs no plugin: a linear classifier on one layer of the frozen backbone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import torch
from torch import Tensor

from analysis.classifying import Labels, fit_linear
from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Job
from plugtagger.corpus import Sentence
from plugtagger.training.examples import LabelledWindows
from plugtagger.vectors import BARE, Vectors

LAYER_STEP = 3
PENALTIES = (1e-4, 1e-3, 1e-2)


@dataclass(frozen=True)
class Encoded:
    labels: list[Sequence[str]]
    states: Tensor  # (layers, words, hidden): every third layer, down from the last

    @classmethod
    @torch.no_grad()
    def of(
        cls,
        backbone: Backbone,
        sentences: Sequence[Sentence],
        vectors: Vectors = BARE,
        *,
        restore_case: bool = False,
    ) -> Self:
        windows = LabelledWindows.of(sentences, backbone.vocabulary, None, restore_case).windows
        found: dict[int, Tensor] = {}
        for batch in backbone.batches([Job(window, vectors) for window in windows]):
            trace: list[LayerTrace] = []
            backbone.forward(batch, trace)
            states = torch.stack([layer.output for layer in trace[::-LAYER_STEP]])
            sizes = [len(windows[index].reads) for index in batch.members]
            found |= zip(batch.members, states.split(sizes, 1), strict=True)
        ordered = [found[index] for index in range(len(windows))]
        return cls([sentence.labels for sentence in sentences], torch.cat(ordered, 1))


def probe_f1(train: Encoded, dev: Encoded, test: Encoded) -> float:
    """Test F1, with the layer and the penalty that are best on dev, and decoding as a plugin's."""
    labels = Labels.of(train.labels)
    targets = labels.targets(train.labels)

    def f1(data: Encoded, layer: int, classifier: torch.nn.Linear) -> float:
        return labels.f1(data.labels, classifier(data.states[layer]))

    fitted = [
        (layer, fit_linear(train.states[layer], targets, len(labels.names), penalty))
        for layer, penalty in product(range(len(train.states)), PENALTIES)
    ]
    return f1(test, *max(fitted, key=lambda each: f1(dev, *each)))
