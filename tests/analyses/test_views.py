"""The explorer, the inside view, alignment and error analysis."""

import pytest

from analysis import errors, inside, label_words, style
from analysis.alignment import align
from analysis.raw_text import score_raw_text
from plugtagger import Doc, PlugTaggerError, Token
from plugtagger.corpus import Corpus, Sentence
from plugtagger.evaluation import evaluate, examples_for
from plugtagger.labels import extents
from plugtagger.tagging import Request, tag_requests

TEXT = "Anna Berg likes Oslo. Mark left."


@pytest.mark.parametrize("task", ["names", "merged", "shapes", "mood"])
def test_the_explorer_reproduces_the_trained_words(catalog, task):
    view = label_words.explore(catalog.named(task))
    assert len(view.words) > 1
    assert view.changed.empty
    assert view.shares().sum().tolist() == pytest.approx([1] * view.shares().shape[1])


def test_a_what_if_is_told_from_the_trained_words(catalog):
    view = label_words.explore(catalog.named("names"), merge_bi=True)
    assert view.labels == ["O", "LOC", "PER"]
    assert (view.words["trained"].nunique(), view.words["selected"].nunique()) == (4, 2)
    word = view.words["selected"][0]
    assert "chosen" in view.search(f" {word.upper()}")["status"].tolist()


@pytest.mark.parametrize("task", ["names", "shapes", "mood"])
def test_the_last_layer_is_the_free_prediction(backbone, catalog, task):
    plugin = catalog.named(task)
    view = inside.look_inside(backbone, plugin, TEXT)
    (doc,) = tag_requests(backbone, [Request.of_text(plugin, TEXT)], free=True)
    last = view.layers[view.layers["layer"] == 2]["prediction"].tolist()
    assert last == [item.free_prediction for item in doc.tokens or [doc]]
    assert (
        last
        == view.top_words[view.top_words["plugin"]].groupby("position")["word"].first().tolist()
    )
    assert view.layers["attention"].between(0, 1, inclusive="neither").all()


def test_the_inside_view_has_a_limit(backbone, catalog):
    with pytest.raises(PlugTaggerError, match="1 to 60 words"):
        inside.look_inside(backbone, catalog.named("names"), "a " * 61)


def test_tasks_that_split_differently_align_by_offset():
    def doc(task, *edges):
        text = "well-known fact"
        return Doc(text, task, [[Token(text[a:b], a, b, "w", f"{task}{a}", 1) for a, b in edges]])

    table = align([doc("a", (0, 10), (11, 15)), doc("b", (0, 4), (4, 5), (5, 10), (11, 15))])
    assert table["word"].tolist() == ["well", "-", "known", "fact"]
    assert table["a label"].tolist() == ["a0", "", "", "a11"]
    assert table["b label"].tolist() == ["b0", "b4", "b5", "b11"]


def test_errors_are_sorted_into_four_kinds():
    gold = extents(["B-A", "O", "B-A", "O", "B-A", "I-A", "O", "B-A"])
    made = extents(["O", "O", "B-B", "O", "O", "B-A", "B-B", "B-A"])
    kinds = [kind for kind, *_ in errors.span_errors(gold, made)]
    assert kinds == ["missed", "wrong type", "wrong boundary", "spurious"]


def test_error_tables(backbone, catalog):
    words = ("Mark", "likes", "Oslo", ".")
    examples = [Sentence(words, ("B-PER", "O", last, "O")) for last in ("B-LOC", "B-PER")]
    result = evaluate(backbone, catalog.named("names"), examples)
    assert errors.errors_table(result).to_numpy().tolist() == [
        [2, "wrong type", "Oslo", "PER", "Oslo", "LOC"]
    ]
    assert errors.confusion_table(result).loc["PER"].to_dict() == {"O": 0, "LOC": 1, "PER": 2}
    assert (result.scores.f1, result.reliability["count"].sum()) == (0.75, 4)
    assert result.calibration_error == pytest.approx(0.25, abs=0.05)


def test_other_labels_get_a_message_with_both_sets(catalog):
    def corpus(label):
        return Corpus("a.conll", "conll", "IOB2", (Sentence(("a",), (label,)),))

    assert examples_for(catalog.named("names"), corpus("B-per"))[0].labels == ("B-PER",)
    with pytest.raises(PlugTaggerError, match="file has: GENE\nThe task has: LOC, PER"):
        examples_for(catalog.named("names"), corpus("B-GENE"))


def test_raw_text_is_scored_by_offsets(tagger, tmp_path):
    rows = [("Mark", "UPPER"), ("likes", "UPPER"), ("Os", "UPPER"), ("lo", "LOWER")]
    lines = [f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 for n, (word, tag) in enumerate(rows, 1)]
    (tmp_path / "a").write_text("\n".join(["# text = Mark likes Oslo", *lines, ""]))
    assert score_raw_text(tagger, "shapes", tmp_path / "a") == {
        "words": 4 / 7,
        "words and tags": 2 / 7,
    }


def test_figures_show_text_as_text():
    assert style.named_axis(["<b>$x$</b>"])["ticktext"] == ["&lt;b&gt;&#36;x&#36;&lt;/b&gt;"]
