from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugtagger import PlugTaggerError
from plugtagger.vocabulary import WINDOW_PIECES
from tests import toys

AWKWARD = [
    "",
    " \t\r\n ",
    "Zoë 👩‍👩‍👧 likes 🇳🇴🇵🇪 Oslo👍🏽",
    "Zoe\u0308 visits Pe\u0301rez\u0301.",
    "Mark\u00a0visits\u202fOslo\u200btoday \u200b \ufeff",
    "Mark likes https://example.org/" + "a1/" * 660 + " today.",
    "Mark left.\r\nOslo\r\n\r\nLima\r",
    "<script>alert(1)</script> **bold** <mask> </s> <pad>",
    "lone \ud83d surrogate \x00 and nul",
    "!" * 30_000,
]


def assert_whole(doc, text):
    assert doc.text == text
    assert all(text[item.start : item.end] == item.text != "" for item in doc.tokens + doc.spans)
    assert all(a.end <= b.start for a, b in pairwise(doc.tokens))
    assert "".join(token.text for token in doc.tokens) == "".join(text.split())


def summary(doc):
    return [(t.text, t.label, t.label_word) for t in doc.tokens], doc.label


def test_tags_raw_text(tagger):
    doc = tagger.tag("Anna Berg visits New York. Mark likes Oslo today.", "names")
    assert [(span.text, span.label) for span in doc.spans] == [
        ("Anna Berg", "PER"),
        ("New York", "LOC"),
        ("Mark", "PER"),
        ("Oslo", "LOC"),
    ]
    assert [len(sentence) for sentence in doc.sentences] == [6, 5]
    assert (doc.tokens[2].label, doc.tokens[2].label_word) == ("O", "visits")


def test_per_word_tasks_have_no_spans(tagger):
    doc = tagger.tag("Mark likes Oslo", "shapes")
    assert ([token.label for token in doc.tokens], doc.spans) == (["UPPER", "LOWER", "UPPER"], [])


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_text_is_tagged_whole(tagger, text):
    assert_whole(tagger.tag(text, "names"), text)


@given(st.text())
def test_offsets_hold_for_any_text(tagger, text):
    assert_whole(tagger.tag(text, "names"), text)


@pytest.mark.parametrize("stop", [".", ""])
def test_twenty_thousand_words(tagger, stop):
    text = f"Mark likes Oslo today{stop} " * 5000
    doc = tagger.tag(text, "names")
    assert_whole(doc, text)
    assert len(doc.tokens) == 20_000 + 5000 * len(stop)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=12), st.integers(1, 40))
def test_windows_answer_for_each_word_once(backbone, words, repeats):
    vocabulary, words = backbone.vocabulary, words * repeats
    windows = vocabulary.windows(words)
    read = [window.ids[place] for window in windows for place in window.reads]
    assert read == [vocabulary.pieces(word)[0] for word in words]
    assert max(len(window.ids) for window in windows) <= WINDOW_PIECES + 2


def test_typed_special_tokens_are_plain_text(backbone):
    for token in toys.SPECIALS.values():
        assert min(backbone.vocabulary.pieces(token)) >= len(toys.SPECIALS)


def test_own_words_are_kept_as_given(tagger):
    doc, empty = tagger.tag_words([["New York", "", "\u200b", "likes"], []], "names")
    assert [(t.text, t.start) for t in doc.tokens] == [
        ("New York", 0),
        ("", 9),
        ("\u200b", 10),
        ("likes", 12),
    ]
    assert empty.tokens == []


def test_a_mixed_batch_equals_separate_calls(tagger):
    texts = [" ".join(sentence.words) for sentence in toys.sentences(40, seed=1)]
    tasks = ["names", "shapes", "merged", "mood"] * 10
    separate = [summary(doc) for doc in map(tagger.tag, texts, tasks)]
    assert [summary(doc) for doc in tagger.tag_many(texts, tasks)] == separate
    with ThreadPoolExecutor(8) as pool:
        assert [summary(doc) for doc in pool.map(tagger.tag, texts, tasks)] == separate


def test_sentence_tasks(tagger):
    doc = tagger.tag("bad bad bad bad", "mood")
    assert (doc.label, doc.score) == ("bad", doc.probabilities["bad"])
    assert sum(doc.probabilities.values()) == pytest.approx(1)
    assert tagger.tag("Mark", "paired", pair="good good good good").label == "good"


def test_a_long_text_is_read_whole_by_a_sentence_task(backbone):
    vocabulary = backbone.vocabulary
    windows = vocabulary.prompts("{pair} It was {mask} {text}", "Oslo " * 9, "Lima " * 999)
    assert sum(window.ids.count(vocabulary.whole_word("Lima")) for window in windows) == 999
    assert {window.ids.count(vocabulary.whole_word("Oslo")) for window in windows} == {9}
    assert max(len(window.ids) for window in windows) <= WINDOW_PIECES + 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.tag("a", "nope"), "no task 'nope'. The tasks are: .*names"),
        (lambda t: t.tag("a", "chunk"), "Use --backbone FacebookAI/roberta-base"),
        (lambda t: t.tag(["a"], "names"), "list of strings"),
        (lambda t: t.tag_many("a text", "names"), "for one text, use tag"),
        (lambda t: t.tag_words(["a", "b"], "names"), "each a list of strings"),
        (lambda t: t.tag_many(["a", "b"], ["names"]), "2 texts but 1 tasks"),
        (lambda t: t.tag("a", "paired"), "needs a second text"),
        (lambda t: t.tag("a", "names", pair="b"), "not a pair"),
        (lambda t: t.tag("a", "paired", pair=float("nan")), "second text is a string.*got nan"),
        (lambda t: t.tag_many(["a", "b"], "paired", pairs="ok"), "pairs is a list"),
        (lambda t: t.evaluate([{"text": "a"}], "mood"), "is a list, not a file's name"),
    ],
)
def test_mistakes_get_a_message(tagger, call, message):
    with pytest.raises(PlugTaggerError, match=message):
        call(tagger)


def test_evaluate_takes_named_columns_and_a_data_sets_test_split(tagger):
    def part(mood):
        return datasets.Dataset.from_list([{"a": "Mark", "b": "good good good", "label": mood}])

    splits = datasets.DatasetDict(train=part("bad"), test=part("good"))
    assert tagger.evaluate(splits, "paired", text_column="a", pair_column=2).headline == 1


def test_a_task_may_be_a_folder(tagger, plugin_copy):
    assert tagger.tag("Mark likes Oslo .", plugin_copy).task == "copy"
    assert tagger.tasks == ["merged", "mood", "names", "paired", "shapes"]


def test_html_shows_text_as_typed(tagger):
    page = tagger.tag("<img src=x> Mark likes Oslo", "names")._repr_html_()
    assert "<img" not in page
    assert "&lt;" in page
    assert '<span class="pt-tag">LOC</span>' in page
