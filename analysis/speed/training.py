"""Training speed, against prefix tuning in PEFT with a prefix as long."""

import random
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from analysis.speed.measures import spread
from plugtagger.backbone import Backbone
from plugtagger.corpus import Corpus, Sentence, count_words
from plugtagger.hardware import has_bfloat16
from plugtagger.pretrained import quiet_transformers
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData
from plugtagger.training.start import PREFIX_LENGTH
from plugtagger.training.trainer import Progress, Trainer

BATCH_SENTENCES = 16
TURN_SECONDS = 6


def training_speed(backbone: Backbone, corpus: Corpus, *, rounds: int) -> dict[str, Any]:
    """Words a second. The peers take their turns between the steps of a real training run."""
    peer = _PrefixTuning(backbone.name, sorted(corpus.label_counts))
    batches = {
        "peft, batches of like length": _batches(corpus.sentences, by_length=True),
        "peft, random batches": _batches(corpus.sentences, by_length=False),
    }
    speeds: dict[str, list[float]] = {name: [] for name in ("plug-tagger", *batches)}
    last: list[Progress] = []

    def between_steps(progress: Progress) -> None:
        if progress.stage == "Training" and not last:  # the first step builds what the rest reuse
            last.append(progress)
        elif progress.stage == "Training" and not trainer.stop.is_set():
            spent = progress.step_seconds - last[-1].step_seconds
            if spent > TURN_SECONDS:
                speeds["plug-tagger"].append((progress.words - last[-1].words) / spent)
                last.append(progress)
                for name, own in batches.items():
                    speeds[name].append(peer.turn(own))
            if len(last) > rounds:
                trainer.stop.set()

    changes = {"corpus": {"held_out": 0.003}, "selection": {"sample_words": 5000}}
    recipe = Recipe(backbone=backbone.name).changed(changes)
    with tempfile.TemporaryDirectory() as folder:
        data = TrainingData.of(recipe, corpus)
        trainer = Trainer(backbone, data, recipe, Path(folder, "out"), between_steps)
        trainer.run()
    return {name: spread(values) for name, values in speeds.items()}


def _batches(sentences: Sequence[Sentence], *, by_length: bool) -> Iterator[list[Sentence]]:
    chance = random.Random(0)
    order = chance.sample(sentences, len(sentences))
    if by_length:
        order.sort(key=lambda sentence: len(" ".join(sentence.words)))
    batches = [order[n : n + BATCH_SENTENCES] for n in range(0, len(order), BATCH_SENTENCES)]
    return cycle(chance.sample(batches, len(batches)))


class _PrefixTuning:
    """In bfloat16 where the processor has it."""

    def __init__(self, name: str, labels: list[str]) -> None:
        with quiet_transformers():
            base = transformers.AutoModelForTokenClassification.from_pretrained(
                name, num_labels=len(labels), hidden_dropout_prob=0, attention_probs_dropout_prob=0
            )
        config = peft.PrefixTuningConfig(task_type="TOKEN_CLS", num_virtual_tokens=PREFIX_LENGTH)
        self._model, self._labels = peft.get_peft_model(base, config).train(), labels
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self._optimizer = torch.optim.AdamW(p for p in self._model.parameters() if p.requires_grad)
        self._bfloat16 = has_bfloat16()

    def turn(self, batches: Iterator[list[Sentence]]) -> float:
        began, words = time.perf_counter(), 0
        while time.perf_counter() - began < TURN_SECONDS:
            words += self._step(next(batches))
        return words / (time.perf_counter() - began)

    def _step(self, sentences: list[Sentence]) -> int:
        words = [list(sentence.words) for sentence in sentences]
        batch = self._tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        targets = [
            [-100 if w is None else self._labels.index(s.labels[w]) for w in batch.word_ids(row)]
            for row, s in enumerate(sentences)
        ]
        with (
            torch.autocast("cpu", enabled=self._bfloat16),
            warnings.catch_warnings(action="ignore"),
        ):
            loss = self._model(**batch, labels=torch.tensor(targets)).loss
        loss.backward()
        self._optimizer.step()
        self._optimizer.zero_grad()
        return count_words(sentences)
