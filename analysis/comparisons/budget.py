"""What every method of a study is given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import PositiveFloat, PositiveInt

from plugtagger.corpus import Example, Sentence
from plugtagger.errors import PlugTaggerError
from plugtagger.recipe import Recipe
from plugtagger.settings import Settings
from plugtagger.training.data import load_recipe_data


class Budget(Settings):
    """A count of sentences that is unset means the whole split."""

    sentences: PositiveInt | None = None
    dev_sentences: PositiveInt | None = None
    test_sentences: PositiveInt | None = None
    epochs: PositiveFloat = 10
    batch_pieces: PositiveInt = 384
    float32_scores: bool = True
    """Otherwise a model is scored in the number format that it trained in, which is quicker."""


FULL = Budget()
REDUCED = Budget(
    sentences=250,
    dev_sentences=200,
    test_sentences=500,
    epochs=3,
    batch_pieces=256,
    float32_scores=False,
)


@dataclass(frozen=True)
class Splits:
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sentence]

    @classmethod
    def of(cls, recipe: Recipe, data_dir: Path | None, budget: Budget) -> Self:
        """Samples of a recipe's corpus, without the copies that the recipe adds."""
        data = load_recipe_data(recipe, data_dir)
        if data.task_type != "spans":
            raise PlugTaggerError(f"{recipe.corpus.name} marks no spans, which the study scores.")
        return cls(
            _drawn(data.train[: data.originals], budget.sentences),
            _drawn(data.dev, budget.dev_sentences),
            _drawn(data.test, budget.test_sentences),
        )


def _drawn(examples: Sequence[Example], count: int | None) -> list[Sentence]:
    sentences = [item for item in examples if isinstance(item, Sentence)]
    return random.Random(0).sample(sentences, len(sentences))[:count]
