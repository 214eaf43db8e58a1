"""The baseline that needs no plugin: a linear classifier on one layer of the frozen backbone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Job
from plugtagger.corpus import Sentence
from plugtagger.decoding import Decoder
from plugtagger.head import LabelMap
from plugtagger.labels import OUTSIDE
from plugtagger.scoring import score
from plugtagger.vectors import BARE

LAYER_STEP = 3
PENALTIES = (1e-4, 1e-3, 1e-2)


@dataclass(frozen=True)
class Encoded:
    labels: list[Sequence[str]]
    states: Tensor  # (layers, words, hidden): every third layer, down from the last

    @classmethod
    @torch.no_grad()
    def of(cls, backbone: Backbone, sentences: Sequence[Sentence]) -> Self:
        windows = [w for sentence in sentences for w in backbone.vocabulary.windows(sentence.words)]
        found: dict[int, Tensor] = {}
        for batch in backbone.batches([Job(window, BARE) for window in windows]):
            trace: list[LayerTrace] = []
            backbone.forward(batch, trace)
            states = torch.stack([layer.output for layer in trace[::-LAYER_STEP]])
            sizes = [len(windows[index].reads) for index in batch.members]
            found |= zip(batch.members, states.split(sizes, 1), strict=True)
        ordered = [found[index] for index in range(len(windows))]
        return cls([sentence.labels for sentence in sentences], torch.cat(ordered, 1))


def probe_f1(train: Encoded, dev: Encoded, test: Encoded) -> float:
    """Test F1, with the layer and the penalty that are best on dev, and decoding as a plugin's."""
    seen = {label for row in train.labels for label in row} - {OUTSIDE}
    label_map = LabelMap({label: n for n, label in enumerate(sorted(seen))}, stand_in=len(seen))
    names, decoder = label_map.labels, Decoder.of(label_map, spans=True)
    targets = torch.tensor([names.index(label) for row in train.labels for label in row])
    mean, spread = train.states.mean(1, keepdim=True), train.states.std(1, keepdim=True)

    def features(data: Encoded, layer: int) -> Tensor:
        return (data.states[layer] - mean[layer]) / spread[layer]

    def f1(data: Encoded, layer: int, classifier: torch.nn.Linear) -> float:
        rows = classifier(features(data, layer)).detach().split(list(map(len, data.labels)))
        predicted = [[names[n] for n in decoder.decode(row.numpy())] for row in rows]
        return score(data.labels, predicted, spans=True).f1

    fitted = [
        (layer, _fit(features(train, layer), targets, len(names), penalty))
        for layer, penalty in product(range(len(train.states)), PENALTIES)
    ]
    return f1(test, *max(fitted, key=lambda each: f1(dev, *each)))


def _fit(features: Tensor, targets: Tensor, labels: int, penalty: float) -> torch.nn.Linear:
    classifier = torch.nn.Linear(features.shape[1], labels)
    for parameter in classifier.parameters():
        torch.nn.init.zeros_(parameter)
    optimizer = torch.optim.LBFGS(
        classifier.parameters(), max_iter=60, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(classifier(features), targets)
        value = value + penalty * classifier.weight.square().sum()
        value.backward()
        return value.detach()

    optimizer.step(loss)
    return classifier
