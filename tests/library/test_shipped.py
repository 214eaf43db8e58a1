"""The shipped plugins on the real backbone."""

import shutil

import pytest

from analysis.label_words import explore
from plugtagger import Tagger, storage
from plugtagger.card import model_card
from plugtagger.catalog import Catalog
from plugtagger.recipe import read_recipe

FLOORS = {
    "ner": 0.915,
    "chunk": 0.9641,
    "pos": 0.970,
    "pos-penn": 0.9486,
    "chunk-conll03": 0.905,
    "ner-social": 0.52,
    "sentiment": 0.92,
    "offensive": 0.77,
    "yes-no": 0.68,
    "pos-fr": 0.975,
    "pos-kmr": 0.60,
}
FIRST_THREE = ["ner", "chunk", "pos"]


@pytest.fixture(params=FLOORS)
def plugin(request):
    return Catalog().named(request.param)


def test_size_and_recorded_scores(plugin):
    assert plugin.size < 1_000_000
    assert plugin.manifest.score >= FLOORS[plugin.name]


@pytest.mark.parametrize("name", [*FIRST_THREE, "chunk-conll03", "pos-penn"])
def test_recorded_agreement_and_calibration(name):
    dev, test = Catalog().named(name).manifest.scores.values()
    assert dev.agreement.all_words >= 0.98
    assert dev.agreement.labelled_words >= 0.95
    assert test.calibration_error <= 0.05


@pytest.mark.parametrize("name", FIRST_THREE)
def test_a_word_outside_comes_back_as_itself(name):
    plugin = Catalog().named(name)
    dev, _ = plugin.manifest.scores.values()
    assert plugin.manifest.task_type == "words" or dev.agreement.outside_itself >= 0.95


def test_the_recipe_and_the_card_are_the_plugins_own(plugin):
    assert read_recipe(plugin.folder / storage.RECIPE) == plugin.manifest.recipe
    assert (plugin.folder / storage.CARD).read_text(encoding="utf-8") == model_card(plugin)


def test_a_damaged_one_does_not_hide_the_others(tmp_path, monkeypatch):
    for name in FIRST_THREE:
        shutil.copytree(Catalog().folder_of(name), tmp_path / name)
    (tmp_path / "ner" / storage.MANIFEST).write_text("{")
    monkeypatch.setattr("plugtagger.catalog.shipped_folder", lambda: tmp_path)
    assert [plugin.name for plugin in Catalog().shipped()] == ["chunk", "pos"]


def test_the_explorer_reproduces_the_label_words(plugin):
    words = explore(plugin).words
    assert words["selected"].tolist() == [w.word for w in plugin.manifest.label_words.values()]


@pytest.mark.real
def test_three_tasks_in_one_batch(real_tagger):
    text = "United Nations official Ekeus heads for Baghdad."
    docs = real_tagger.tag_many([text] * 3, FIRST_THREE)
    assert [" ".join(token.label for token in doc.tokens) for doc in docs] == [
        "B-ORG I-ORG O B-PER O O B-LOC O",
        "B-NP I-NP I-NP I-NP B-VP B-PP B-NP O",
        "ADJ PROPN NOUN PROPN VERB ADP PROPN PUNCT",
    ]
    assert [d.tokens[0].label_word for d in docs] == [
        real_tagger.tag(text, t).tokens[0].label_word for t in FIRST_THREE
    ]


@pytest.mark.real
@pytest.mark.parametrize(
    ("task", "labels"),
    [("sentiment", ["positive", "negative"]), ("offensive", ["offensive", "not-offensive"])],
)
def test_sentence_tasks_get_their_cards_examples_right(real_tagger, task, labels):
    examples = real_tagger.plugin(task).manifest.recipe.about.examples
    assert [doc.label for doc in real_tagger.tag_many(examples, task)] == labels


@pytest.mark.real
def test_a_question_is_answered_from_its_passage(real_tagger):
    passages = ["The museum is open on Mondays.", "The museum is never open on Mondays."]
    docs = real_tagger.tag_many(["is the museum open on mondays"] * 2, "yes-no", pairs=passages)
    assert [(doc.label_word, doc.label) for doc in docs] == [("Yes", "yes"), ("No", "no")]


@pytest.mark.real
def test_a_lower_cased_place_in_social_media(real_tagger):
    doc = real_tagger.tag("st-gervais ski resort is an amazing place for skiing", "ner-social")
    assert [(span.text[:10], span.label) for span in doc.spans] == [("st-gervais", "location")]


@pytest.mark.large
def test_a_french_contraction_gets_both_tags():
    doc = Tagger.load("FacebookAI/xlm-roberta-base").tag("Le chat du voisin dort.", "pos-fr")
    assert [t.label for t in doc.tokens[:4]] == ["DET", "NOUN", "ADP+DET", "NOUN"]


@pytest.mark.real
def test_mark_my_words(real_tagger):
    for text, at in (("Mark my words.", 0), ("Open the door, please.", 0), ("Add salt & oil.", 2)):
        token = real_tagger.tag(text, "ner").tokens[at]
        assert (token.label, token.label_word) == ("O", "nothing")
    assert [span.text for span in real_tagger.tag("Mark lives in Oslo.", "ner").spans] == [
        "Mark",
        "Oslo",
    ]
