"""A dev set is held to the training set's labels."""

import pytest

from plugtagger import PlugTaggerError
from plugtagger.corpus import Corpus, LabelledText, Sentence
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData


def texts(*labels, pair=None):
    return Corpus("texts", "csv", texts=tuple(LabelledText("a", label, pair) for label in labels))


def spans(*labels):
    return Corpus("spans", "conll", "IOB2", (Sentence(("a",) * len(labels), labels),))


@pytest.mark.parametrize(
    ("train", "dev"),
    [(texts("Neg", "Pos"), texts("neg", "POS")), (spans("B-Per", "O"), spans("B-PER", "O"))],
)
def test_letter_case_follows_the_training_set(train, dev):
    assert tuple(TrainingData.of(Recipe(), train, dev).dev) == train.examples


@pytest.mark.parametrize(
    ("dev", "message"),
    [
        (texts("a", "b", pair="p"), "labels pairs of texts, not whole texts"),
        (texts("c", "d"), "it has c, d, against a, b"),
    ],
)
def test_another_task_is_refused(dev, message):
    with pytest.raises(PlugTaggerError, match=message):
        TrainingData.of(Recipe(), texts("a", "b"), dev)
