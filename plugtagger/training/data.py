"""The examples that a recipe trains, chooses and reports on."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from plugtagger.corpus import Corpus, Example, ReadOptions, count_words, read_corpus
from plugtagger.corpus.hub import load_dataset
from plugtagger.corpus.model import LineError
from plugtagger.errors import PlugTaggerError
from plugtagger.labels import OUTSIDE, sort_labels, split_label
from plugtagger.manifest import MAX_LABELS, TaskType
from plugtagger.recipe import Recipe, SplittingChoice
from plugtagger.settings import TrainingSettings
from plugtagger.splitting import Splitting, split_text
from plugtagger.training.copies import copies, swapped
from plugtagger.training.examples import LabelledWindows
from plugtagger.vocabulary import Vocabulary

MAX_HELD_OUT = 1000
MIN_HELD_OUT = 10
"""Fewer examples than this cannot tell checkpoints apart, and are better spent on training."""
MIN_SAMPLED_PER_LABEL = 30
PLENTY, FEW = 20, 4
"""Labels for each of the backbone's dimensions: about 15,000 and 3,000 for roberta-base."""

_TEMPLATES = {"text": "{text} It was {mask}.", "pair": "{pair} Question: {text}? Answer: {mask}."}
_LABELLED = {"spans": "spans", "words": "words", "text": "whole texts", "pair": "pairs of texts"}


@dataclass(frozen=True)
class TrainingData:
    task_type: TaskType
    train: Sequence[Example]
    dev: Sequence[Example]  # empty if the corpus is too small to spare any
    dev_name: str
    test: Sequence[Example]
    test_name: str
    splitting: Splitting
    template: str | None
    restore_case: bool
    notes: tuple[str, ...]
    originals: int
    """How many of `train`, from its start, are the corpus's own and not copies."""
    swaps: int
    """How many, at its end, are copies with swapped spans."""

    @classmethod
    def of(
        cls, recipe: Recipe, train: Corpus, dev: Corpus | None = None, test: Corpus | None = None
    ) -> "TrainingData":
        task_type, on_dev = task_type_of(train), recipe.corpus.report_on_dev
        if on_dev:
            dev, test = None, dev
        dev, test = (other and _spelled_like(train, other) for other in (dev, test))
        parts = [
            [item.relabelled(recipe.corpus.label_names) for item in (part.examples if part else ())]
            for part in (train, dev, test)
        ]
        if dev is None:
            parts[:2] = _hold_out(parts[0], recipe.corpus.held_out, recipe.training.seed)
        template = (recipe.training.template or _TEMPLATES[task_type]) if train.texts else None
        if (task_type == "pair") != ("{pair}" in (template or "")):
            raise PlugTaggerError(
                "The template must hold {pair} for pairs of texts, and only then."
            )
        extra = copies(parts[0], recipe.training)
        swap = task_type == "spans" and recipe.training.swap_spans
        swaps = swapped(parts[0], recipe.training.seed) if swap else []
        data = cls(
            task_type=task_type,
            train=[*parts[0], *extra, *swaps],
            dev=parts[1],
            dev_name="dev" if dev else "held-out",
            test=parts[2],
            test_name="dev" if on_dev else "test",
            splitting=_splitting(recipe, train),
            template=template,
            restore_case=restores_case(recipe.training, task_type),
            notes=tuple(f"{c.name}: {note}" for c in (train, dev, test) if c for note in c.notes),
            originals=len(parts[0]),
            swaps=len(swaps),
        )
        if not 2 <= len(data.labels) <= MAX_LABELS:
            raise PlugTaggerError(
                f"{train.name} has {len(data.labels)} different "
                f"label{'s' * (len(data.labels) > 1)} "
                f"({', '.join(data.labels[:5])}{', …' * (len(data.labels) > 5)}), and a plugin "
                f"takes 2 to {MAX_LABELS}. Check that the right column is read (--column), or "
                "share the labels out among several tasks."
            )
        return data

    @cached_property
    def labels(self) -> list[str]:
        labels = {label for example in self.train for label in example.labels}
        return sort_labels(labels | {OUTSIDE} if self.task_type == "spans" else labels)

    def windows(self, examples: Sequence[Example], vocabulary: Vocabulary) -> LabelledWindows:
        return LabelledWindows.of(examples, vocabulary, self.template, self.restore_case)

    def without_swaps(self) -> "TrainingData":
        return replace(self, train=self.train[: len(self.train) - self.swaps], swaps=0)

    def scarcity(self, hidden_size: int) -> float:
        """From 0, with labels in plenty, to 1, with so few that the offsets could memorise them.

        Offsets that memorise leave no error for the vectors to learn from, so they are held back.
        They are first fitted on a sample of words, in which a sentence task has very few labels.
        """
        own, plenty = self.train[: self.originals], PLENTY * hidden_size
        labels = sum(len(item.labels) for item in own) * min(1, plenty / max(1, count_words(own)))
        return min(1, max(0, math.log(plenty / math.ceil(labels), PLENTY / FEW)))

    @cached_property
    def digest(self) -> str:
        content = repr([(item.words, item.labels) for item in (*self.train, *self.dev)])
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def task_type_of(corpus: Corpus) -> TaskType:
    if corpus.texts:
        return "text" if corpus.texts[0].pair is None else "pair"
    return "words" if corpus.scheme == "plain" else "spans"


def restores_case(settings: TrainingSettings, task_type: TaskType) -> bool:
    if settings.restore_case is None:
        return task_type == "spans"
    return settings.restore_case and task_type in ("spans", "words")


def load_recipe_data(recipe: Recipe, data_dir: Path | None) -> TrainingData:
    """Reads the recipe's files under `data_dir` or, with none given, its Hub data set."""
    source, files, hub = recipe.corpus, recipe.corpus.files, recipe.corpus.hub
    options = ReadOptions(
        text_column=source.text_column,
        pair_column=source.pair_column,
        language=(recipe.splitting or SplittingChoice()).language,
    )
    corpora: list[Corpus | None] = []
    if hub and not (files and data_dir):
        options = replace(options, column=hub.column)
        for split in (hub.train, hub.dev, hub.test):
            try:
                rows = split and load_dataset(
                    hub.id, split, config=hub.config, revision=hub.revision
                )
            except LineError as error:
                advice = " With the corpus's files at hand, pass --data-dir." if files else ""
                raise PlugTaggerError(f"{error.within(hub.id)}{advice}") from error
            corpora.append(replace(read_corpus(rows, options), name=hub.id) if split else None)
    elif files:
        options = replace(options, column=files.column, encoding=files.encoding)
        for split, name in (("train", files.train), ("dev", files.dev), ("test", files.test)):
            path = data_dir / name if data_dir and name else name
            corpora.append(read_corpus(path, options, split=split) if name else None)
    if not corpora or corpora[0] is None:
        raise PlugTaggerError("The recipe names no corpus. Add [corpus.files], or pass --train.")
    return TrainingData.of(recipe, corpora[0], corpora[1], corpora[2])


def sample(
    examples: Sequence[Example], words: float, seed: int, *, cover: bool = False
) -> list[Example]:
    """A random sample of about `words` words. `cover` adds examples until rare labels are seen."""
    chosen, total = [], 0
    seen: Counter[str] = Counter()
    for example in random.Random(seed).sample(examples, len(examples)):
        rare = cover and any(seen[label] < MIN_SAMPLED_PER_LABEL for label in example.labels)
        if rare or total < words:
            chosen.append(example)
            seen.update(example.labels)
            total += len(example.words)
    return chosen


def _hold_out(examples: list[Example], share: float, seed: int) -> list[list[Example]]:
    """Splits off a random share, but never a label's last example."""
    wanted = min(round(share * len(examples)), MAX_HELD_OUT)
    left = Counter(label for example in examples for label in set(example.labels))
    held: set[int] = set()
    for index in random.Random(seed).sample(range(len(examples)), len(examples)):
        labels = set(examples[index].labels)
        if len(held) < wanted >= MIN_HELD_OUT and all(left[label] > 1 for label in labels):
            held.add(index)
            left.subtract(labels)
    return [[x for i, x in enumerate(examples) if (i in held) == side] for side in (False, True)]


def _splitting(recipe: Recipe, corpus: Corpus) -> Splitting:
    words = [word for sentence in corpus.sentences for word in sentence.words]
    joined = sum("-" in word[1:-1] and word.replace("-", "").isalpha() for word in words)
    wanted = recipe.splitting or SplittingChoice()
    hyphens = (
        words.count("-") >= 2 * joined if wanted.split_hyphens is None else wanted.split_hyphens
    )
    splitting = Splitting(language=wanted.language, split_hyphens=hyphens)
    if recipe.splitting:
        split_text("a", splitting)  # an unknown language is refused now, not after training
    return splitting


def _spelled_like(train: Corpus, other: Corpus) -> Corpus:
    """`other` with its labels in the letter case of `train`, or a message if they are others."""
    if task_type_of(other) != task_type_of(train):
        raise PlugTaggerError(
            f"{other.name} is not labelled like {train.name}: it labels "
            f"{_LABELLED[task_type_of(other)]}, not {_LABELLED[task_type_of(train)]}."
        )
    ours, theirs = ({split_label(x)[1] for x in corpus.label_counts} for corpus in (train, other))
    spelling = {name.casefold(): name for name in sorted(ours)}
    types = {name: name if name in ours else spelling.get(name.casefold(), name) for name in theirs}
    if 2 * len(set(types.values()) & ours) < len(theirs):
        raise PlugTaggerError(
            f"{other.name} is not labelled like {train.name}: it has "
            f"{', '.join(sorted(theirs)[:20])}, against {', '.join(sorted(ours)[:20])}."
        )
    parts = {label: split_label(label)[1] for label in other.label_counts}
    names = {label: label.removesuffix(type_) + types[type_] for label, type_ in parts.items()}
    return replace(
        other,
        sentences=tuple(sentence.relabelled(names) for sentence in other.sentences),
        texts=tuple(text.relabelled(names) for text in other.texts),
    )
