"""What the trainer does for a small corpus."""

from dataclasses import replace

import datasets
import pytest
import torch

from plugtagger import PlugTaggerError, storage
from plugtagger.batching import Job
from plugtagger.catalog import Catalog
from plugtagger.corpus import LabelledText, Sentence
from plugtagger.labels import extents
from plugtagger.recipe import Recipe
from plugtagger.training import trainer, warm_start
from plugtagger.training.copies import swapped
from plugtagger.training.data import TrainingData
from plugtagger.training.dropout import with_dropout
from plugtagger.vectors import BARE, Vectors
from tests import toys


def spans(sentences):
    return {(s.words[a:b], type_) for s in sentences for a, b, type_ in extents(s.labels)}


def test_swapped_copies_keep_the_context_and_reuse_spans_of_the_same_type():
    def context(s):
        return [w if x == "O" else x for w, x in zip(s.words, s.labels, strict=True) if x[0] != "I"]

    sentences = toys.sentences(20)
    copies = swapped(sentences, seed=0)
    assert list(map(context, copies)) == list(map(context, sentences)) * 3
    assert spans(copies) <= spans(sentences)
    assert set(copies) - set(sentences)
    assert swapped(toys.sentences(2000), seed=0) == []


def test_scarcity_goes_by_the_corpus_and_not_its_copies(corpus):
    def scarcity(**examples):
        return TrainingData.of(Recipe(), replace(corpus, **examples)).scarcity(768)

    sizes = [scarcity(sentences=tuple(toys.sentences(n))) for n in (400, 1200, 4000)]
    assert 1 == sizes[0] > sizes[1] > sizes[2] == 0
    texts = tuple(LabelledText("a text of six short words", str(n % 2)) for n in range(20_000))
    assert scarcity(sentences=(), texts=texts) == 1


def test_dropout_repeats_with_its_seed(backbone):
    batch = next(backbone.batches([Job(backbone.vocabulary.windows(["Mark"])[0], BARE)]))
    first, again, other = (with_dropout(backbone, 0.2, s).forward(batch) for s in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_a_relative_that_measures_worse_is_passed_over(make_trainer, catalog, corpus, tmp_path):
    plugin = catalog.named("names")
    deafening = Vectors(plugin.vectors.keys * 0, plugin.vectors.values * 0 + torch.arange(64) * 99)
    relative = replace(plugin, vectors=deafening)
    trained = make_trainer(corpus, tmp_path / "out", epochs=0.5).run(relatives=[relative])
    assert trained.manifest.recipe.training.warm_start is None


def test_a_chosen_start_is_recorded_and_resumes(
    make_trainer, catalog, corpus, tmp_path, monkeypatch
):
    def interrupt(progress):
        if progress.stage == "Training" and progress.done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(warm_start, "MARGIN", 100)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        make_trainer(corpus, tmp_path / "out", on_progress=interrupt).run(
            relatives=[catalog.named("merged")]
        )
    plugin = make_trainer(corpus, tmp_path / "out").resume()
    assert (plugin.manifest.recipe.training.warm_start, plugin.prefix_length) == ("merged", 7)


def test_training_from_python_on_a_dataset(tagger, tmp_path):
    names = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    rows = [
        {"tokens": s.words, "tags": list(map(names.index, s.labels))} for s in toys.sentences(200)
    ]
    dataset = datasets.Dataset.from_list(rows).cast_column(
        "tags", datasets.List(datasets.ClassLabel(names=names))
    )
    task = tagger.train(dataset, tmp_path / "mine", epochs=3)
    assert tagger.evaluate(dataset, task).scores.f1 > 0.95
    before = (task / storage.VECTORS).read_bytes()
    with pytest.raises(PlugTaggerError, match="holds a plugin"):
        tagger.train(dataset, task)
    assert (task / storage.VECTORS).read_bytes() == before


@pytest.mark.real
def test_a_relative_is_of_the_same_sort_and_leaves_room_under_1_mb(real_backbone, corpus):
    def names(sentences):
        data = TrainingData.of(Recipe(), replace(corpus, sentences=sentences))
        return [
            p.name for p in warm_start.relatives(Catalog(), real_backbone, data, Recipe().training)
        ]

    assert names(corpus.sentences) == ["chunk", "chunk-conll03", "ner", "ner-social"]
    assert names(tuple(Sentence(("x",), (f"B-T{n}",)) for n in range(100))) == []
