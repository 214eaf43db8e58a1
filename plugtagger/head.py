"""Reads labels off the LM head (paper, section 2.4)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.backbone import Backbone
from plugtagger.labels import OUTSIDE, sort_labels


@dataclass(frozen=True, eq=False)
class LabelMap:
    """The paper's M: the sub-word that stands for each label. Under MergeBI, B and I share one.

    O has none: an O word predicts itself. Where the word is itself a label word ("Mark my words"),
    `stand_in` takes its place. Tasks with no O have no stand-in.
    """

    words: Mapping[str, int]
    stand_in: int | None

    @cached_property
    def labels(self) -> list[str]:
        return sort_labels([*self.words, *([OUTSIDE] if self.has_outside else [])])

    @property
    def has_outside(self) -> bool:
        return self.stand_in is not None

    @cached_property
    def candidates(self) -> list[int]:
        """The stand-in, then the label words. The rows of a plugin's offsets are in this order."""
        ids = [] if self.stand_in is None else [self.stand_in]
        return list(dict.fromkeys(ids + [self.words[label] for label in sort_labels(self.words)]))

    @cached_property
    def columns(self) -> list[int]:
        """For each label, its place among the candidates."""
        return [self.column_of[label] for label in self.labels]

    @cached_property
    def column_of(self) -> dict[str, int]:
        places = {label: self.candidates.index(id_) for label, id_ in self.words.items()}
        return places | ({OUTSIDE: 0} if self.has_outside else {})


@dataclass(frozen=True, eq=False)
class Head:
    """The backbone's output layer as one plugin sees it, with that plugin's offsets added."""

    backbone: Backbone
    label_map: LabelMap
    offsets: Tensor | None  # (candidates, hidden)

    @cached_property
    def candidate_ids(self) -> Tensor:
        return torch.tensor(self.label_map.candidates, device=self.backbone.device)

    def restricted_logits(self, features: Tensor, word_ids: Tensor) -> Tensor:
        """(words, candidates). If the task has an O, the first column is O's candidate."""
        logits = self.candidate_logits(features)
        if not self.label_map.has_outside:
            return logits
        outside = logits[:, 0].where(self.clashes(word_ids), self.own_logits(features, word_ids))
        return torch.cat([outside[:, None], logits[:, 1:]], dim=1)

    def free_logits(self, features: Tensor, word_ids: Tensor) -> Tensor:
        """(words, vocabulary). At the candidates, these equal the restricted logits."""
        logits = self.backbone.output(features)
        shifts = self.shifts(features)
        if self.label_map.has_outside:
            shifts[:, 0] *= self.clashes(word_ids)
        return logits.index_add_(1, self.candidate_ids, shifts)

    def clashes(self, word_ids: Tensor) -> Tensor:
        """Which words are candidates themselves."""
        return torch.isin(word_ids, self.candidate_ids)

    def candidate_logits(self, features: Tensor) -> Tensor:
        return self.bare_logits(features, self.candidate_ids) + self.shifts(features)

    def shifts(self, features: Tensor) -> Tensor:
        """What the offsets add to the candidates' logits."""
        if self.offsets is None:
            return features.new_zeros(len(features), len(self.candidate_ids))
        return features @ self.offsets.float().T

    def bare_logits(self, features: Tensor, ids: Tensor) -> Tensor:
        output = self.backbone.output
        return functional.linear(features, output.weight.index_select(0, ids), output.bias[ids])

    def own_logits(self, features: Tensor, word_ids: Tensor) -> Tensor:
        output = self.backbone.output
        return (features * output.weight.index_select(0, word_ids)).sum(1) + output.bias[word_ids]
