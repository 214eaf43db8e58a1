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

WORDS_PER_PIECE = 0.72
"""Turns a plugin's batch size into the peers', so that all take about as many steps."""
SCORING_WORDS = 400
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

    @torch.no_grad()
    def f1(self, sentences: Sequence[Sentence]) -> float:
        groups = batches(sentences, SCORING_WORDS)
        logits = torch.cat([self.eval()(group) for group in groups])
        return self.labels.f1([sentence.labels for group in groups for sentence in group], logits)


def fit(peer: Peer, train: Sequence[Sentence], *, rate: float, epochs: float, pieces: int) -> None:
    """A warm-up, then a straight line down to zero. The last checkpoint is kept."""
    words, chance = round(pieces * WORDS_PER_PIECE), random.Random(0)
    steps = math.ceil(epochs * len(batches(train, words)))
    rounds = (batches(chance.sample(train, len(train)), words) for _ in count())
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


def batches(sentences: Sequence[Sentence], words: int) -> list[list[Sentence]]:
    """Sentences of like length together, about so many words a batch."""
    groups: list[list[Sentence]] = []
    for sentence in sorted(sentences, key=lambda each: len(each.words)):
        if not groups or (len(groups[-1]) + 0.5) * len(sentence.words) > words:
            groups.append([])
        groups[-1].append(sentence)
    return groups
