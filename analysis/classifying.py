"""What the baselines with a classifier share: their labels, their decoding and a linear fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.decoding import Decoder
from plugtagger.head import LabelMap
from plugtagger.labels import OUTSIDE
from plugtagger.scoring import score


@dataclass(frozen=True)
class Labels:
    """A classifier's BIO labels. They are decoded as a plugin's are."""

    names: list[str]
    decoder: Decoder

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]]) -> Self:
        seen = sorted({label for row in rows for label in row} - {OUTSIDE})
        label_map = LabelMap({label: n for n, label in enumerate(seen)}, stand_in=len(seen))
        return cls(label_map.labels, Decoder.of(label_map, spans=True))

    def targets(self, rows: Iterable[Sequence[str]]) -> Tensor:
        return torch.tensor([self.names.index(label) for row in rows for label in row])

    def decode(self, logits: Tensor) -> list[str]:  # (a sentence's words, labels)
        return [self.names[n] for n in self.decoder.decode(logits.detach().cpu().numpy())]

    def f1(self, gold: Sequence[Sequence[str]], logits: Tensor) -> float:  # (all words, labels)
        predicted = [self.decode(row) for row in logits.split(list(map(len, gold)))]
        return score(gold, predicted, spans=True).f1


def fit_linear(features: Tensor, targets: Tensor, labels: int, penalty: float) -> torch.nn.Linear:
    """Logistic regression. The penalty is on the weights of the standardised features."""
    mean, spread = features.mean(0), features.std(0)
    standard, targets = (features - mean) / spread, targets.to(features.device)
    classifier = torch.nn.Linear(features.shape[1], labels, device=features.device)
    for parameter in classifier.parameters():
        torch.nn.init.zeros_(parameter)
    optimizer = torch.optim.LBFGS(
        classifier.parameters(), max_iter=60, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(classifier(standard), targets)
        value = value + penalty * classifier.weight.square().sum()
        value.backward()
        return value.detach()

    optimizer.step(loss)
    optimizer.zero_grad()
    with torch.no_grad():
        classifier.weight.div_(spread)
        classifier.bias.sub_(classifier.weight @ mean)
    return classifier
