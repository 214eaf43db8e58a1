from itertools import pairwise

import pytest
import torch

from analysis.switching.methods import METHODS
from analysis.switching.stream import random_stream
from analysis.switching.study import Study, format_seconds
from plugtagger import PlugTaggerError


def test_the_stream_is_seeded_and_always_switches(tmp_path):
    stream = random_stream(tasks=4, length=50)
    assert stream == random_stream(tasks=4, length=50) != random_stream(tasks=4, length=50, seed=1)
    assert all(a[0] != b[0] for a, b in pairwise(stream.requests))
    (tmp_path / "own.txt").write_text("My own.\n")
    assert random_stream(length=1, file=tmp_path / "own.txt").requests[0][1] == ["My", "own", "."]
    with pytest.raises(PlugTaggerError, match="2 to 8 tasks"):
        random_stream(tasks=9)


@pytest.mark.parametrize("kind", METHODS[:4])
def test_a_switch_really_changes_the_weights(backbone, tmp_path, kind):
    method, (window,) = kind(backbone), backbone.vocabulary.windows(["Mark", "likes", "Oslo"])
    tasks = []
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        tasks.append(method.load(method.create(tmp_path / name)))
    answers = []
    with torch.no_grad():
        for tensor in method.tensors(tasks[1]):
            tensor.add_(torch.randn_like(tensor))
        for task in (*tasks, tasks[0]):
            method.activate(task)
            answers.append(method.infer(window))
    assert answers[0].shape == (3, 9)
    assert torch.equal(answers[0], answers[2])
    assert not torch.allclose(answers[0], answers[1])


def test_every_method_is_measured_both_ways(backbone):
    stream = random_stream(length=4)
    study = Study.empty(backbone, stream)
    assert list(study.measure(backbone, stream))[-1] == 1
    for run in (study, Study.recorded()):
        methods = run.to_dict()["methods"]
        assert [(m["name"], m["resident"]) for m in methods] == [
            (k.name, r) for k in METHODS for r in (False, True)
        ]
        assert all(
            m["switch_seconds"] > 0 < m["infer_seconds"] and m["bytes_per_task"] > 0
            for m in methods
        )
        assert len(run.ratios()) == 4


def test_times_read_well():
    assert [format_seconds(s) for s in (2.5, 0.0123, 0.0009999, 4e-7)] == [
        "2.5 s",
        "12.3 ms",
        "1 ms",
        "0.4 µs",
    ]
