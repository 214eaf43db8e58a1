import pytest

from plugtagger import storage
from plugtagger.corpus import Corpus
from plugtagger.evaluation import evaluate
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData
from tests import toys


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("olivia visits paris .", "Olivia visits Paris ."),
        ("OLIVIA VISITS PARIS .", "Olivia visits Paris ."),
        ("olivia VISITS paris .", "olivia VISITS paris ."),
        ("3 - 2 東京", "3 - 2 東京"),
    ],
)
def test_only_a_sentence_in_one_case_is_respelled(backbone, typed, read):
    assert backbone.vocabulary.with_case(typed.split()) == read.split()


@pytest.mark.parametrize("change", [str.lower, str.upper])
def test_tagging_and_scoring_restore_case_and_keep_the_text(tagger, change):
    text = "Anna Berg visits New York today ."
    typed, clean = (tagger.tag(each, "names") for each in (change(text), text))
    assert [t.score for t in typed.tokens] == [t.score for t in clean.tokens]
    assert [span.text for span in typed.spans] == [change("Anna Berg"), change("New York")]
    sentences = [sentence.recased(change) for sentence in toys.sentences(30)]
    assert evaluate(tagger.backbone, tagger.plugin("names"), sentences).headline > 0.95


def test_span_tasks_alone_restore_case_by_default(catalog):
    restoring = {
        name for name in ("names", "shapes", "mood") if catalog.named(name).manifest.restore_case
    }
    assert restoring == {"names"}


@pytest.mark.parametrize("restore", [True, False])
def test_training_reads_what_tagging_will(backbone, restore):
    clean = toys.sentences(5)
    corpus = Corpus("toy", "conll", "IOB2", tuple(s.recased(str.lower) for s in clean))
    data = TrainingData.of(Recipe().changed({"training": {"restore_case": restore}}), corpus)
    typed, proper = (data.windows(part, backbone.vocabulary) for part in (corpus.sentences, clean))
    assert (typed == proper) == restore


def test_a_resumed_run_goes_on_restoring_case(make_trainer, tmp_path, monkeypatch):
    def interrupt(progress):
        if progress.stage == "Training" and progress.done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr("plugtagger.training.trainer.CHECKPOINT_SECONDS", 0)
    shapes = Corpus("shapes", "conll", sentences=tuple(toys.shapes(toys.sentences(60))))
    with pytest.raises(KeyboardInterrupt):
        make_trainer(shapes, tmp_path / "out", on_progress=interrupt, restore_case=True).run()
    assert make_trainer(shapes, tmp_path / "out").resume().manifest.restore_case


def test_a_lower_cased_corpus_gets_label_words_in_their_own_case(make_trainer, tmp_path):
    lower = tuple(sentence.recased(str.lower) for sentence in toys.sentences(60))
    plugin = make_trainer(Corpus("toy", "conll", "IOB2", lower), tmp_path / "out", epochs=0.2).run()
    counts = storage.load_counts(plugin)
    assert "Paris" in set(counts[counts["whole"]]["word"])
