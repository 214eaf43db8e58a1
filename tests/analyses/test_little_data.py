from collections import Counter
from dataclasses import replace

from analysis.linear_probe import Encoded, probe_f1
from analysis.little_data import with_examples
from plugtagger.labels import extents
from tests import toys


def test_a_sample_has_the_asked_number_of_each_type():
    sample = with_examples(toys.sentences(100), 5, seed=0)
    assert Counter(span.type for s in sample for span in extents(s.labels)) == {"PER": 5, "LOC": 5}
    assert sample != with_examples(toys.sentences(100), 5, seed=1)


def test_the_linear_classifier_learns_and_is_scored_on_test(backbone):
    train, dev, test = (Encoded.of(backbone, toys.sentences(80, seed)) for seed in range(3))
    assert probe_f1(train, dev, test) > 0.95
    assert probe_f1(train, dev, replace(test, states=test.states.flip(1))) < 0.5
