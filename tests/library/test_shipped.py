"""The shipped plugins on the real backbone."""

import pytest

from analysis.label_words import explore
from plugtagger import storage
from plugtagger.card import model_card
from plugtagger.catalog import Catalog
from plugtagger.recipe import read_recipe

FLOORS = {"ner": 0.900, "chunk": 0.955, "pos": 0.960}


@pytest.fixture(params=FLOORS)
def plugin(request):
    return Catalog().named(request.param)


def test_size_and_recorded_scores(plugin):
    dev, test = plugin.manifest.scores.values()
    assert plugin.size < 1_000_000
    assert getattr(test, plugin.manifest.metric) >= FLOORS[plugin.name]
    assert dev.agreement.all_words >= 0.98
    assert dev.agreement.labelled_words >= 0.95
    assert plugin.manifest.task_type == "words" or dev.agreement.outside_itself >= 0.95


def test_the_recipe_and_the_card_are_the_plugins_own(plugin):
    assert read_recipe(plugin.folder / storage.RECIPE) == plugin.manifest.recipe
    assert (plugin.folder / storage.CARD).read_text(encoding="utf-8") == model_card(plugin)


def test_the_explorer_reproduces_the_label_words(plugin):
    words = explore(plugin).words
    assert words["selected"].tolist() == [w.word for w in plugin.manifest.label_words.values()]


@pytest.mark.real
def test_three_tasks_in_one_batch(real_tagger):
    text = "United Nations official Ekeus heads for Baghdad."
    docs = real_tagger.tag_many([text] * 3, list(FLOORS))
    assert [" ".join(token.label for token in doc.tokens) for doc in docs] == [
        "B-ORG I-ORG O B-PER O O B-LOC O",
        "B-NP I-NP I-NP I-NP B-VP B-PP B-NP O",
        "ADJ PROPN NOUN PROPN VERB ADP PROPN PUNCT",
    ]
    assert [d.tokens[0].label_word for d in docs] == [
        real_tagger.tag(text, t).tokens[0].label_word for t in FLOORS
    ]


@pytest.mark.real
def test_mark_my_words(real_tagger):
    for text in ("Mark my words.", "Open the door, please.", "Bank holidays are nice."):
        first = real_tagger.tag(text, "ner").tokens[0]
        assert (first.label, first.label_word) == ("O", "nothing")
    assert [span.text for span in real_tagger.tag("Mark lives in Oslo.", "ner").spans] == [
        "Mark",
        "Oslo",
    ]
