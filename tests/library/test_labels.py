"""Schemes, decoding and scoring."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from seqeval import metrics

from plugtagger.decoding import Decoder
from plugtagger.head import LabelMap
from plugtagger.labels import extents, to_bio
from plugtagger.scoring import score

LABELS = ["O", "B-LOC", "I-LOC", "B-creative-work", "I-creative-work"]
DIRECT = LabelMap(dict(zip(LABELS[1:], range(1, 5), strict=True)), stand_in=0)
rows = st.lists(st.tuples(*[st.sampled_from(LABELS)] * 2), min_size=1, max_size=8)


def is_valid(labels):
    return to_bio(extents(labels), len(labels)) == list(labels)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(rows, min_size=1, max_size=6))
def test_scores_match_seqeval(sentences):
    gold, predicted = ([[pair[side] for pair in row] for row in sentences] for side in (0, 1))
    ours = score(gold, predicted, spans=True)
    assert ours.precision == pytest.approx(metrics.precision_score(gold, predicted))
    assert ours.recall == pytest.approx(metrics.recall_score(gold, predicted))
    assert ours.f1 == pytest.approx(metrics.f1_score(gold, predicted))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(gold, predicted))
    if ours.per_label:
        report = metrics.classification_report(gold, predicted, output_dict=True)
        for name, scores in ours.per_label.items():
            assert (scores.f1, scores.support) == pytest.approx(
                (report[name]["f1-score"], report[name]["support"])
            )


def test_plain_labels_are_scored_word_by_word():
    scores = score([["A", "A", "B"]], [["A", "B", "B"]], spans=False)
    assert (scores.accuracy, scores.per_label["A"].recall, scores.per_label["B"].precision) == (
        2 / 3,
        0.5,
        0.5,
    )


@given(arrays(np.float32, st.tuples(st.integers(1, 4), st.just(5)), elements=st.integers(-9, 0)))
def test_decoding_finds_the_best_valid_labels(scores):
    def total(path):
        return scores[range(len(scores)), list(path)].sum()

    def valid(path):
        return is_valid([DIRECT.labels[index] for index in path])

    path = Decoder.of(DIRECT, spans=True).decode(scores)
    assert valid(path)
    assert total(path) == max(map(total, filter(valid, product(range(5), repeat=len(scores)))))


def test_merge_bi_joins_neighbours():
    merged = LabelMap({"B-LOC": 7, "I-LOC": 7}, stand_in=0)
    candidates = np.array([[-5, 0], [-5, 0], [0, -5], [-5, 0]], dtype=np.float32)
    path = Decoder.of(merged, spans=True).decode(candidates[:, merged.columns])
    assert [merged.labels[index] for index in path] == ["B-LOC", "I-LOC", "O", "B-LOC"]
