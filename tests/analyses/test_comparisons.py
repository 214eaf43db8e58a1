import pytest
import torch

from analysis.comparisons import tuning
from analysis.comparisons.budget import Budget, Splits
from analysis.comparisons.contest import Contest
from analysis.comparisons.encoder import Encoders
from analysis.comparisons.fitting import fit
from analysis.comparisons.methods import ABLATIONS, METHODS
from analysis.comparisons.search import complete
from analysis.comparisons.study import Study
from plugtagger.batching import Job
from plugtagger.errors import PlugTaggerError
from plugtagger.settings import TrainingSettings
from plugtagger.training.start import first_vectors
from tests import toys

BUDGET = Budget(epochs=3, batch_pieces=128, float32_scores=False)
SPLITS = Splits(*(toys.sentences(count, seed) for seed, count in enumerate((60, 20, 30))))
TUNED = [tuning.bitfit, tuning.adapters, tuning.lora, tuning.prompt_tuning, tuning.prefix_tuning]


@pytest.fixture(scope="module")
def contest(backbone):
    return Contest(backbone, SPLITS, BUDGET)


@pytest.fixture(scope="module")
def encoders(backbone):
    return Encoders(backbone, backbone, SPLITS.train)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_the_toy_corpus(contest, method):
    assert contest.train(method, METHODS[method].rates[0]).f1(SPLITS.test) > 0.7


def test_each_ablation_changes_what_it_says(contest):
    sizes = {name: contest.train(name, 0.1).parameter_count for name in ["layers", *ABLATIONS]}
    place, row = 2 * 2 * 64, 64
    assert sizes == {
        "layers": 24 * place + 5 * row,
        "length-1": place + 5 * row,
        "length-5": 5 * place + 5 * row,
        "length-10": 10 * place + 5 * row,
        "merge-bi": 24 * place + 3 * row,
        "random-words": 24 * place + 5 * row,
        "no-offsets": 24 * place,
        "random-words-no-offsets": 24 * place,
    }


@pytest.mark.parametrize("tune", TUNED, ids=lambda tune: tune.__name__)
def test_a_quickened_peer_has_its_own_outputs_and_gradients(encoders, tune):
    peer = tune(encoders).eval()
    trained = [
        p for name, p in peer.named_parameters() if p.requires_grad and "classif" not in name
    ]

    def results():
        logits = peer(SPLITS.dev)
        own = torch.autograd.grad(logits.square().sum(), trained)
        return logits.flatten(), torch.cat([gradient.flatten() for gradient in own])

    exact = results()
    encoders.quicken(peer, exact_scores=False)
    for theirs, ours in zip(exact, results(), strict=True):
        assert torch.cosine_similarity(theirs, ours, dim=0) > 0.98


@pytest.mark.parametrize("tune", TUNED, ids=lambda tune: tune.__name__)
def test_a_peers_scores_do_not_depend_on_padding(encoders, tune):
    peer = tune(encoders).eval()
    alone = torch.cat([peer([sentence]) for sentence in SPLITS.dev])
    torch.testing.assert_close(peer(SPLITS.dev), alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("tune", [tuning.fine_tuning, *TUNED], ids=lambda tune: tune.__name__)
def test_a_peer_learns_with_its_classifier_held_still(encoders, tune, monkeypatch):
    monkeypatch.setattr("analysis.comparisons.encoder.CLASSIFIER_RATE", 0)
    peer = tune(encoders)
    targets = peer.labels.targets(sentence.labels for sentence in SPLITS.train)

    def loss():
        return torch.nn.functional.cross_entropy(peer.eval()(SPLITS.train), targets).item()

    before = loss()
    rate = {tuning.prompt_tuning: 0.03, tuning.prefix_tuning: 0.2}.get(tune, 0.003)
    fit(peer, SPLITS.train, rate=rate, epochs=3, pieces=128)
    assert loss() < 0.95 * before


def test_the_prefix_starts_where_a_plugin_does(backbone, encoders):
    peer = tuning.prefix_tuning(encoders).eval()
    windows = [backbone.vocabulary.windows(s.words)[0] for s in SPLITS.train[:24]]
    vectors, trace = first_vectors(backbone, windows, 24, TrainingSettings()), []
    backbone.forward(next(backbone.batches([Job(windows[0], vectors)])), trace)
    expected = peer.model.base_model.classifier(trace[-1].output)
    torch.testing.assert_close(peer(SPLITS.train[:1]), expected, atol=1e-4, rtol=1e-4)


def test_a_study_resumes_and_chooses_on_dev(backbone, tmp_path):
    path = tmp_path / "study.json"

    def runs(study):
        wanted = {"tasks": ["a", "b"], "methods": ["classifier"]}
        return complete(study, backbone, lambda task: SPLITS, **wanted)

    study = Study.resumed(path, backbone.name, BUDGET)
    first = next(runs(study))
    first.dev_f1 = 0.1
    study.save(path)
    study = Study.resumed(path, backbone.name, BUDGET)
    rest = list(runs(study))
    best = max(rest[:2], key=lambda run: run.dev_f1)
    assert [(run.task, run.rate) for run in rest] == [("a", 1e-3), ("a", 0.1), ("b", best.rate)]
    assert study.table()["test_f1"].tolist() == [best.test_f1, rest[2].test_f1]
    assert list(runs(study)) == []
    with pytest.raises(PlugTaggerError, match="no dev score"):
        next(complete(study, backbone, lambda task: SPLITS, tasks=["b"], methods=["classifier"]))
    with pytest.raises(PlugTaggerError, match="choose another --out"):
        Study.resumed(path, backbone.name, Budget())
