import pandas as pd
import pytest

from plugtagger import PlugTaggerError, selection
from plugtagger.settings import SelectionSettings

WORDS = ["the", "##son", "J", "John", "Smith", "York", "Paris"]


def select(rows, given=None, **settings):
    """Each row is a label, a word, its count at rank 1, and perhaps its count at rank 2."""
    counts = pd.DataFrame(
        [label, word, WORDS.index(word), word != "##son", *ranks, *[0] * (20 - len(ranks))]
        for label, word, *ranks in rows
    ).set_axis(["label", "word", "id", "whole", *selection.RANK_COLUMNS], axis=1)
    result = selection.select_label_words(counts, SelectionSettings(**settings), given)
    statuses = result.table.set_index(["label", "word"])["status"]
    return {label: WORDS[id_] for label, id_ in result.ids.items()}, statuses


def test_the_filter_gives_its_reasons():
    rows = [("O", "the", 900), ("B-PER", "the", 50), ("B-PER", "##son", 40), ("B-PER", "J", 30)]
    chosen, status = select([*rows, ("B-PER", "John", 20), ("B-PER", "Smith", 10)])
    assert chosen == {"B-PER": "John"}
    assert status["B-PER"].tolist() == [
        selection.SHARED,
        selection.PIECE,
        selection.LETTER,
        selection.CHOSEN,
        selection.CANDIDATE,
    ]


def test_the_larger_label_chooses_first():
    chosen, status = select([("B-LOC", "York", 9), ("B-LOC", "Paris", 1), ("I-LOC", "York", 11)])
    assert chosen == {"B-LOC": "Paris", "I-LOC": "York"}
    assert status["B-LOC", "York"] == selection.TAKEN


def test_top_k_and_ties():
    rows = [("B-PER", "Smith", 5, 9), ("B-PER", "John", 5, 0)]
    assert select(rows, top_k=1)[0] == {"B-PER": "John"}
    assert select(rows, top_k=2)[0] == {"B-PER": "Smith"}


def test_merge_bi_pools_the_counts():
    rows = [("B-LOC", "Paris", 6), ("B-LOC", "York", 4), ("I-LOC", "York", 4)]
    assert select(rows, merge_bi=True)[0] == {"B-LOC": "York", "I-LOC": "York"}


def test_a_label_whose_candidates_run_out_still_gets_a_word():
    rows = [("O", "the", 90), ("O", "York", 2), ("B-PER", "John", 9), ("I-PER", "John", 1)]
    assert select(rows)[0] == {"B-PER": "John", "I-PER": "York"}


def test_given_words_come_first():
    rows = [("B-PER", "John", 9), ("B-PER", "Smith", 5), ("I-PER", "Smith", 5)]
    assert select(rows, {"I-PER": 3})[0] == {"B-PER": "Smith", "I-PER": "John"}
    with pytest.raises(PlugTaggerError, match="same label word"):
        select(rows, {"I-PER": 3, "B-PER": 3})
