"""Holds a plugin's predictions against a labelled corpus."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plugtagger.backbone import Backbone
from plugtagger.corpus import Corpus, Example, ReadOptions, Sentence, read_corpus
from plugtagger.errors import PlugTaggerError
from plugtagger.inference import Reading, read
from plugtagger.labels import OUTSIDE, extents, split_label
from plugtagger.manifest import Agreement, Measured
from plugtagger.plugin import Plugin
from plugtagger.scoring import Scores, score
from plugtagger.vocabulary import Vocabulary, Window

CHUNK = 200
"""Sentences between two reports of progress."""
CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    plugin: Plugin
    examples: Sequence[Example]
    gold: Sequence[Sequence[str]]
    readings: Sequence[Reading]

    @property
    def has_spans(self) -> bool:
        return self.plugin.manifest.task_type == "spans"

    @cached_property
    def predicted(self) -> list[list[str]]:
        return [reading.labels for reading in self.readings]

    @cached_property
    def scores(self) -> Scores:
        return score(self.gold, self.predicted, spans=self.has_spans)

    @property
    def headline(self) -> float:
        return getattr(self.scores, self.plugin.manifest.metric)

    @property
    def standard_error(self) -> float:
        """Of the headline figure, taken as a share of the gold spans or labels."""
        count = sum(label.support for label in self.scores.per_label.values())
        return math.sqrt(self.headline * (1 - self.headline) / max(count, 1))

    @cached_property
    def reliability(self) -> pd.DataFrame:
        """Predicted spans (or labels) by confidence: `confidence`, `accuracy` and `count` a bin."""
        outcomes = pd.DataFrame(self._outcomes(), columns=["score", "right"], dtype=float)
        bins = (outcomes["score"] * CONFIDENCE_BINS).astype(int).clip(upper=CONFIDENCE_BINS - 1)
        return (
            outcomes.groupby(bins)
            .agg(confidence=("score", "mean"), accuracy=("right", "mean"), count=("right", "size"))
            .reset_index(drop=True)
        )

    @property
    def calibration_error(self) -> float:
        """The expected gap between confidence and accuracy (ECE)."""
        bins = self.reliability
        gaps = (bins["confidence"] - bins["accuracy"]).abs() * bins["count"]
        return float(gaps.sum() / (bins["count"].sum() or 1))

    @cached_property
    def agreement(self) -> Agreement | None:
        """A free prediction that is no label word maps to O or, in a task with no O, to nothing."""
        free_ids = [reading.free_ids for reading in self.readings if reading.free_ids is not None]
        if not free_ids:
            return None
        label_words = list(self.plugin.label_map.words.values())
        free = np.concatenate(free_ids)
        chosen = np.concatenate([reading.chosen_ids for reading in self.readings])
        own = np.concatenate([reading.word_ids for reading in self.readings])
        outside = ~np.isin(chosen, label_words)
        labelled = ~outside | np.isin(free, label_words)
        agrees = (free == chosen) | ~labelled
        return Agreement(
            all_words=agrees.mean(),
            labelled_words=agrees[labelled].mean() if labelled.any() else 1.0,
            outside_itself=(free == own)[outside].mean() if outside.any() else None,
        )

    def measured(self) -> Measured:
        pooled = {name: v for name, v in asdict(self.scores).items() if name != "per_label"}
        return Measured(
            sentences=len(self.gold),
            calibration_error=self.calibration_error,
            agreement=self.agreement,
            **pooled,
        )

    def to_dict(self) -> dict[str, Any]:
        per_label = asdict(self.scores)["per_label"]
        return self.measured().model_dump(exclude_none=True) | {"per_label": per_label}

    def with_plugin(self, plugin: Plugin) -> "Evaluation":
        """The same logits under another manifest, such as one with a new temperature."""
        return replace(
            self, plugin=plugin, readings=[replace(r, plugin=plugin) for r in self.readings]
        )

    def _outcomes(self) -> Iterator[tuple[float, bool]]:
        for gold, predicted, reading in zip(self.gold, self.predicted, self.readings, strict=True):
            scores = reading.scores
            if self.has_spans:
                wanted = set(extents(gold))
                yield from ((min(scores[s.start : s.end]), s in wanted) for s in extents(predicted))
            else:
                yield from zip(scores, map(str.__eq__, gold, predicted), strict=True)


def evaluate(
    backbone: Backbone,
    plugin: Plugin,
    examples: Sequence[Example],
    *,
    free: bool = False,
    on_progress: Callable[[float], object] = lambda fraction: None,
) -> Evaluation:
    """Tags the examples' own words. With `free`, also measures the free prediction's agreement."""
    readings: list[Reading] = []
    reading = plugin.manifest.template, plugin.manifest.restore_case
    for start in range(0, len(examples), CHUNK):
        chunk = examples[start : start + CHUNK]
        requests = [(plugin, windows_of(item, backbone.vocabulary, *reading)) for item in chunk]
        readings += read(backbone, requests, free=free)
        on_progress(len(readings) / len(examples))
    return Evaluation(plugin, examples, [item.labels for item in examples], readings)


def windows_of(
    example: Example, vocabulary: Vocabulary, template: str | None, restore_case: bool
) -> list[Window]:
    if isinstance(example, Sentence):
        return vocabulary.windows(example.words, restore_case=restore_case)
    return vocabulary.prompts(template or "", example.text, example.pair)


def read_for(plugin: Plugin, source: Any, options: ReadOptions, **limits: Any) -> Corpus:
    """Reads a corpus to evaluate on. Of several label columns, the plugin's labels pick one."""
    expecting = replace(options, expected_labels=frozenset(plugin.manifest.labels))
    return read_corpus(source, expecting, **limits)


def examples_for(plugin: Plugin, corpus: Corpus) -> list[Example]:
    """The corpus with its labels spelled as the plugin spells them, or a message if they differ.

    A test set may hold a rare label that the training set lacked; those count as errors. The file
    is refused once they pass one in fifty.
    """
    manifest = plugin.manifest
    shape = (
        "sentences" if corpus.sentences else "pair" if corpus.texts[0].pair is not None else "text"
    )
    wanted = manifest.task_type if manifest.reads_texts else "sentences"
    if shape != wanted:
        kinds = {"sentences": "words", "text": "whole texts", "pair": "pairs of texts"}
        raise PlugTaggerError(
            f"{corpus.name} labels {kinds[shape]}, and the task '{plugin.name}' labels "
            f"{kinds[wanted]}."
        )
    spans = manifest.task_type == "spans"

    def core(label: str) -> str:
        return split_label(label)[1] if spans else label

    known = {core(label).casefold(): core(label) for label in manifest.labels}
    known |= {old.casefold(): new for old, new in manifest.recipe.corpus.label_names.items()}
    counts = corpus.label_counts
    if spans:
        del counts[OUTSIDE]
    unknown = sum(n for label, n in counts.items() if core(label).casefold() not in known)
    if 50 * unknown > counts.total() or (spans and corpus.scheme == "plain"):
        theirs = ", ".join(sorted({core(label) for label in counts})[:60])
        ours = ", ".join(sorted({core(label) for label in manifest.label_words}))
        raise PlugTaggerError(
            f"The labels in {corpus.name} are not those of the task '{plugin.name}'.\n"
            f"The file has: {theirs}\nThe task has: {ours}\n"
            "Choose another task, or another column (--column)."
        )
    names = {
        label: label.removesuffix(core(label)) + known.get(core(label).casefold(), core(label))
        for label in counts
        if label not in manifest.labels
    }
    return [example.relabelled(names) for example in corpus.examples]
