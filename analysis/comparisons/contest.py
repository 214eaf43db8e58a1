"""Trains any method on one task, within a budget."""

import random
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from analysis.comparisons import scratch, tuning
from analysis.comparisons.budget import Budget, Splits
from analysis.comparisons.encoder import Encoders
from analysis.comparisons.fitting import Peer, fit
from analysis.comparisons.methods import ABLATIONS, SCRATCH_EPOCHS
from plugtagger.backbone import Backbone
from plugtagger.corpus import Corpus, Sentence
from plugtagger.evaluation import evaluate
from plugtagger.labels import OUTSIDE
from plugtagger.precision import training_precision, with_precision
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData
from plugtagger.training.label_words import Candidates, find_candidates
from plugtagger.training.trainer import Trainer

_PLUGINS = ABLATIONS | {
    "layers": {},
    "embedding": {"training": {"kind": "embedding", "prefix_length": tuning.PROMPT_LENGTH}},
}
_FROM_SCRATCH = {"bilstm": scratch.BiLstm, "transformer": scratch.SmallTransformer}
_TUNED = {
    "fine-tuning": tuning.fine_tuning,
    "prompt": tuning.prompt_tuning,
    "bitfit": tuning.bitfit,
    "adapters": tuning.adapters,
    "prefix": tuning.prefix_tuning,
    "lora": tuning.lora,
}


@dataclass(frozen=True)
class Trained:
    parameter_count: int
    f1: Callable[[Sequence[Sentence]], float]


class Contest:
    def __init__(self, backbone: Backbone, splits: Splits, budget: Budget) -> None:
        self.splits, self._backbone, self._budget = splits, backbone, budget
        self._fast = with_precision(backbone, training_precision(backbone.device))
        self._encoders = Encoders(backbone, self._fast, splits.train)
        training = budget.model_dump(include={"epochs", "batch_pieces"})
        self._recipe = Recipe(backbone=backbone.name).changed(
            {
                "corpus": {"held_out": 1e-9},  # none: like the peers, it keeps its last checkpoint
                # The peers get no help with the text, and the backbone is converted already.
                "training": training
                | {"swap_spans": False, "restore_case": False, "precision": "float32"},
            }
        )
        corpus = Corpus("train", "conll", "IOB2", tuple(splits.train))
        self._data = TrainingData.of(self._recipe, corpus)

    def train(self, method: str, rate: float) -> Trained:
        torch.manual_seed(0)
        if method in _PLUGINS:
            return self._plugin(method, rate)
        encoders, epochs = self._encoders, self._budget.epochs
        peer: Peer
        if method in _FROM_SCRATCH:
            peer = _FROM_SCRATCH[method](encoders.labels, encoders.train)
            epochs *= SCRATCH_EPOCHS
        else:
            peer = _TUNED[method](encoders) if method in _TUNED else tuning.probe(encoders, rate)
            encoders.quicken(peer, exact_scores=self._budget.float32_scores)
        if method != "classifier":
            fit(peer, encoders.train, rate=rate, epochs=epochs, pieces=self._budget.batch_pieces)
        return Trained(peer.parameter_count, peer.f1)

    def _plugin(self, method: str, rate: float) -> Trained:
        recipe = self._recipe.changed(_PLUGINS[method]).changed(
            {"training": {"learning_rate": rate}}
        )
        if method.startswith("random-words"):
            recipe = recipe.changed({"selection": {"label_words": self._random_words()}})
        with tempfile.TemporaryDirectory() as folder:
            trainer = Trainer(self._fast, self._data, recipe, Path(folder, method))
            plugin = trainer.run(candidates=self._candidates).to(self._backbone.device)
        scorer = self._backbone if self._budget.float32_scores else self._fast
        return Trained(plugin.parameter_count, lambda part: evaluate(scorer, plugin, part).headline)

    @cached_property
    def _candidates(self) -> Candidates:
        return find_candidates(self._fast, self._data, self._recipe, lambda done: None)

    def _random_words(self) -> dict[str, str]:
        """Whole words, drawn evenly from the vocabulary."""
        spelled = map(self._backbone.vocabulary.spell, range(len(self._backbone.word_embeddings)))
        words = sorted({word for word in spelled if word.isalpha()})
        labels = [label for label in self._data.labels if label != OUTSIDE]
        return dict(zip(labels, random.Random(0).sample(words, len(labels)), strict=True))
