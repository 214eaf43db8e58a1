import hashlib
from dataclasses import fields, is_dataclass, replace

import pytest
import torch

from plugtagger import PlugTaggerError, storage
from plugtagger.corpus import Sentence
from plugtagger.linear import Linear
from plugtagger.recipe import Recipe
from plugtagger.settings import TrainingSettings
from plugtagger.training import trainer
from plugtagger.training.backward import NEGLIGIBLE, SparseBackward
from plugtagger.training.data import TrainingData
from plugtagger.training.schedule import Rates, Schedule
from plugtagger.training.state import Position, checkpoint_path


def weights(value):
    if isinstance(value, torch.Tensor):
        assert (value.requires_grad, value.grad) == (False, None)
        return [hashlib.sha256(value.contiguous().numpy()).hexdigest()]
    parts = [getattr(value, f.name) for f in fields(value)] if is_dataclass(value) else value
    return [d for part in parts for d in weights(part)] if isinstance(parts, list | tuple) else []


def kill_at(done):
    def on_progress(progress):
        if progress.stage == "Training" and progress.done > done:
            raise KeyboardInterrupt

    return on_progress


@pytest.mark.parametrize("precision", [None, "float32", "bfloat16"])
def test_training_learns_and_leaves_the_backbone_as_it_was(
    make_trainer, backbone, tagger, corpus, tmp_path, precision
):
    before, threads = weights(backbone), torch.get_num_threads()
    plugin = make_trainer(corpus, tmp_path / "out", precision=precision).run()
    tagger.tag("Mark likes Oslo.", tmp_path / "out")
    assert len(before) > 30
    assert (weights(backbone), torch.get_num_threads()) == (before, threads)
    assert plugin.manifest.scores["held-out"].f1 > 0.95
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize(
    ("kind", "tensors"), [("layers", {"keys", "values"}), ("embedding", {"inputs"})]
)
def test_the_vectors_alone_lower_the_loss(make_trainer, corpus, tmp_path, kind, tensors):
    plugin = make_trainer(corpus, tmp_path / "out", offsets=False, kind=kind, epochs=8).run()
    losses = storage.load_curve(plugin)["loss"]
    assert set(plugin.vectors.tensors()) == tensors
    assert losses.tail(5).mean() < losses.head(2).mean() - 0.05


def test_a_killed_run_resumes_to_the_same_plugin(
    make_trainer, corpus, trained, tmp_path, monkeypatch
):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    out = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        make_trainer(corpus, out, on_progress=kill_at(0.6)).run()
    assert storage.load_plugin(out).manifest.run is None  # the best so far, whole
    with pytest.raises(PlugTaggerError, match="other settings"):
        make_trainer(corpus, out, seed=1).resume()
    make_trainer(corpus, out).resume()
    assert (out / storage.VECTORS).read_bytes() == (
        trained / "names" / storage.VECTORS
    ).read_bytes()
    assert not checkpoint_path(out).exists()


def test_the_best_checkpoint_is_kept_not_the_last(make_trainer, corpus, tmp_path, monkeypatch):
    def ruinous(self, position):
        return Rates(1e-3, 1e-4) if position.done < 0.8 else Rates(70, 5)

    monkeypatch.setattr(Schedule, "rates", ruinous)
    plugin = make_trainer(corpus, tmp_path / "out").run()
    assert storage.load_curve(plugin)["dev_score"].iloc[-1] < 0.9 < plugin.manifest.score


def test_stopping_keeps_a_scored_plugin(make_trainer, corpus, tmp_path):
    run = make_trainer(corpus, tmp_path / "out", epochs=10_000)
    run.stop.set()
    manifest = run.run().manifest
    assert manifest.run.epochs < 1
    assert manifest.score > 0.5


def test_an_o_word_that_is_a_label_word_can_be_o(make_trainer, tagger, corpus, tmp_path):
    make_trainer(corpus, tmp_path / "out", selection={"label_words": {"B-PER": "likes"}}).run()
    tokens = tagger.tag("Mark likes Oslo today.", tmp_path / "out").tokens
    assert [(t.label, t.label_word) for t in tokens[:2]] == [("B-PER", "likes"), ("O", "nothing")]


def test_a_warm_start_takes_the_other_plugins_vectors(make_trainer, catalog, corpus, tmp_path):
    start = catalog.named("merged")
    plugin = make_trainer(corpus, tmp_path / "out", learning_rate=1e-9).run(warm_start=start)
    assert torch.equal(plugin.vectors.keys, start.vectors.keys)


def test_a_time_limit_fits_the_whole_schedule_into_it():
    settings = TrainingSettings(max_minutes=1, epochs=1000)
    schedule = Schedule.of(
        settings, epoch_pieces=10**6, scarcity=0, quick_dev_words=0, dev_words=1000
    )
    position = Position(recipe=Recipe(), data_digest="", label_words={}, stand_in=None, seconds=10)
    while position.done < 1:  # 100 words a second, so the final scoring needs 10 seconds
        position.seconds += 1
        position.step_seconds += 1
        position.words += 100
        position.done = schedule.done(position, 1)
    assert 48 <= position.seconds <= 50


def test_a_dev_set_that_is_reported_on_is_not_chosen_on(corpus):
    dev = replace(corpus, sentences=corpus.sentences[:5])
    data = TrainingData.of(Recipe().changed({"corpus": {"report_on_dev": True}}), corpus, dev)
    assert (data.dev_name, len(data.dev)) == ("held-out", 16)
    assert (data.test_name, data.test) == ("dev", list(dev.sentences))


def test_holding_out_leaves_every_label_in_training(corpus):
    rare = [Sentence(("x",), (f"B-T{n}",)) for n in range(30)]
    recipe = Recipe().changed({"training": {"swap_spans": False}})
    data = TrainingData.of(recipe, replace(corpus, sentences=(*corpus.sentences, *rare)))
    assert (len(data.train), len(data.dev)) == (171, 19)
    assert set(rare) <= set(data.train)


@pytest.mark.parametrize("count", [1, 301])
def test_too_few_or_too_many_labels_are_refused(corpus, count):
    sentences = tuple(Sentence(("x",), (f"T{n}",)) for n in range(count))
    with pytest.raises(PlugTaggerError, match=f"has {count} different.*2 to 300"):
        TrainingData.of(Recipe(), replace(corpus, scheme="plain", sentences=sentences))


def test_the_sparse_backward_pass_skips_only_negligible_rows():
    torch.manual_seed(0)
    layer, inputs = Linear(torch.randn(8, 8), torch.randn(8)), torch.randn(100, 8).requires_grad_()
    gradient = torch.randn(100, 8) * torch.logspace(0, -4, 100)[:, None]
    exact, sparse = (
        torch.autograd.grad(f(inputs), inputs, gradient)[0] for f in (layer, SparseBackward(layer))
    )
    kept = sparse.any(1)
    assert 0 < kept.sum() < 60
    torch.testing.assert_close(sparse[kept], exact[kept])
    assert gradient[~kept].norm() < NEGLIGIBLE * gradient.norm()


def test_a_language_leaves_hyphens_to_the_corpus_and_is_checked_first(corpus):
    joined = replace(corpus, sentences=(*corpus.sentences, Sentence(("well-known",), ("O",))))
    data = TrainingData.of(Recipe().changed({"splitting": {"language": "en"}}), joined)
    assert not data.splitting.split_hyphens
    with pytest.raises(PlugTaggerError, match="'zz'"):
        TrainingData.of(Recipe().changed({"splitting": {"language": "zz"}}), joined)
