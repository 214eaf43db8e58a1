"""Gives a corpus its label words."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from plugtagger.backbone import Backbone
from plugtagger.errors import PlugTaggerError
from plugtagger.head import LabelMap
from plugtagger.labels import OUTSIDE
from plugtagger.recipe import Recipe
from plugtagger.selection import select_label_words
from plugtagger.training.data import TrainingData, sample
from plugtagger.training.examples import LabelledWindows
from plugtagger.training.survey import Survey, count_predictions, survey
from plugtagger.vectors import BARE

STAND_INS = ("nothing", "none", "other", "neither", "else", "no")
SAMPLE_WORDS_PER_MINUTE = 2000
"""Under a time limit, the sample shrinks so that counting takes a small part of it."""


@dataclass(frozen=True)
class Candidates:
    """The bare backbone's predictions on a sample of the corpus."""

    sample: LabelledWindows
    survey: Survey
    counts: pd.DataFrame


def find_candidates(
    backbone: Backbone, data: TrainingData, recipe: Recipe, on_progress: Callable[[float], None]
) -> Candidates:
    limit = (recipe.training.max_minutes or float("inf")) * SAMPLE_WORDS_PER_MINUTE
    words = min(recipe.selection.sample_words, limit)
    examples = sample(data.train, words, recipe.training.seed, cover=True)
    windows = data.windows(examples, backbone.vocabulary)
    seen = survey(backbone, windows, BARE, on_progress)
    is_word = str.isalpha if data.template else _whole_words(backbone, data).__contains__
    return Candidates(windows, seen, count_predictions(backbone, seen, is_word))


def _whole_words(backbone: Backbone, data: TrainingData) -> set[str]:
    """The corpus's one-piece words, less those like "St" that more often begin a longer word."""
    as_read = backbone.vocabulary.with_case if data.restore_case else tuple
    words = Counter(word for example in data.train for word in as_read(example.words))
    beginnings: Counter[int] = Counter()
    for word, count in words.items():
        beginnings[backbone.vocabulary.pieces(word)[0]] += count
    ids = {word: backbone.vocabulary.whole_word(word) for word in words}
    return {word for word, id_ in ids.items() if id_ and 2 * words[word] > beginnings[id_]}


def choose_label_map(
    backbone: Backbone, data: TrainingData, recipe: Recipe, counts: pd.DataFrame
) -> LabelMap:
    spans = data.task_type == "spans"
    given = {
        label: _given_word(
            backbone, label, word, [x for x in data.labels if x != OUTSIDE or not spans]
        )
        for label, word in recipe.selection.label_words.items()
    }
    words = select_label_words(counts, recipe.selection, given).ids
    if not spans:
        return LabelMap(words, None)
    free = (backbone.vocabulary.whole_word(word) for word in STAND_INS)
    spare = (
        id_ for id_ in (*free, *counts["id"].tolist()[::-1]) if id_ and id_ not in words.values()
    )
    return LabelMap(words, next(spare))


def _given_word(backbone: Backbone, label: str, word: str, labels: list[str]) -> int:
    if label not in labels:
        raise PlugTaggerError(
            f"'{label}' takes no label word. These labels do: {', '.join(labels)}."
        )
    id_ = backbone.vocabulary.whole_word(word.strip()) if word.strip() else None
    if id_ is None:
        raise PlugTaggerError(
            f"'{word}' cannot be the label word of {label}: it is not one word in the vocabulary "
            f"of {backbone.name}. Try a commoner word."
        )
    return id_
