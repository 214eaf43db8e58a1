"""The training loop of every method that has a classifier."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain, count, islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from analysis.classifying import Labels
from plugtagger.corpus import Sentence

SCORING_PIECES = 640
WARM_UP = 0.1


class Peer(nn.Module, ABC):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.labels = labels

    @abstractmethod
    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """(words, labels), sentence after sentence."""

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        return [torch.optim.AdamW(self.trained(), rate, fused=True)]

    def trained(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.trained())

    def size(self, sentence: Sentence) -> int:
        return len(sentence.words)

    def batches(self, sentences: Sequence[Sentence], pieces: int) -> list[list[Sentence]]:
        """Sentences of like size together, so that little is padding."""
        groups: list[list[Sentence]] = []
        for sentence in sorted(sentences, key=self.size):
            if not groups or (len(groups[-1]) + 0.5) * self.size(sentence) > pieces:
                groups.append([])
            groups[-1].append(sentence)
        return groups

    @torch.no_grad()
    def f1(self, sentences: Sequence[Sentence]) -> float:
        groups = self.batches(sentences, SCORING_PIECES)
        logits = torch.cat([self.eval()(group) for group in groups])
        return self.labels.f1([sentence.labels for group in groups for sentence in group], logits)


def fit(peer: Peer, train: Sequence[Sentence], *, rate: float, epochs: float, pieces: int) -> None:
    """A warm-up, then a straight line down to zero. The last checkpoint is kept."""
    chance = random.Random(0)
    steps = math.ceil(epochs * len(peer.batches(train, pieces)))
    rounds = (peer.batches(chance.sample(train, len(train)), pieces) for _ in count())
    stream = chain.from_iterable(chance.sample(groups, len(groups)) for groups in rounds)

    def shape(step: int) -> float:
        return min(1, (step + 1) / (WARM_UP * steps)) * (1 - step / steps)

    optimizers = peer.train().optimizers(rate)
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, shape) for each in optimizers]
    for group in islice(stream, steps):
        logits = peer(group)
        targets = peer.labels.targets(sentence.labels for sentence in group)
        functional.cross_entropy(logits, targets.to(logits.device)).backward()
        nn.utils.clip_grad_norm_(peer.trained(), 1)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
