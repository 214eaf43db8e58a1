"""What every later release must keep. Add to these lists and fixtures; never take from them."""

import inspect
import shutil
from operator import attrgetter
from pathlib import Path

import pytest
import torch
import typer

import plugtagger
from app.cli.main import cli
from plugtagger import storage
from plugtagger.settings import TrainingSettings
from plugtagger.training.data import TrainingData
from plugtagger.training.state import checkpoint_path, load_state
from plugtagger.training.trainer import Trainer

FIXTURES = Path(__file__).with_name("fixtures")
FIXTURE_SETTINGS = {"epochs": 2, "prefix_length": 1, "precision": "float32"}
READING = "--column --text-column --pair-column --encoding"
FLAGS = {
    "serve": "--host --port --backbone --plugins --auth --trust-visitors --precision",
    "tag": "--task --input --format --output --pair --text-column --pair-column --encoding "
    "--backbone --plugins --precision",
    "tag-files": "--task --output --workers --cores --gpu --address --text-column --pair-column "
    "--encoding --precision --backbone --plugins",
    "plugins": "--json --plugins",
    "label-words": "--task --top --json --plugins",
    "check": f"{READING} --split --json",
    "evaluate": f"--task --input {READING} --split --agreement --json --backbone --plugins "
    "--precision",
    "train": f"--out --train --dev --recipe --data-dir {READING} --language --max-minutes --epochs "
    "--kind --warm-start --cold-start --seed --resume --overwrite --backbone --plugins",
    "push": "--task --private --plugins",
    "switch-time": "--tasks --length --seed --input --json --backbone",
}
ARGUMENTS = {
    "Tagger.load": "backbone plugins device precision",
    "Tagger.tag": "self text task pair",
    "Tagger.tag_many": "self texts task pairs",
    "Tagger.tag_words": "self sentences task",
    "Tagger.evaluate": "self corpus task column text_column pair_column",
    "Tagger.train": "self corpus out dev column max_minutes epochs warm_start text_column "
    "pair_column",
    "Tagger.plugin": "self task",
    "Token": "text start end label_word label score",
    "Span": "text start end label score",
    "Doc": "text task sentences spans label label_word score probabilities",
}


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    parameters = typer.main.get_command(cli).commands[command].params
    assert set(FLAGS[command].split()) <= {flag for each in parameters for flag in each.opts}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    promised = ARGUMENTS[name].split()
    actual = inspect.signature(attrgetter(name)(plugtagger)).parameters
    assert list(actual)[: len(promised)] == promised


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_plugin_opens_whole(version):
    plugin = storage.load_plugin(FIXTURES / f"plugin-{version}")
    assert plugin.manifest.format == version
    assert plugin.manifest.restore_case == (version >= 3)
    assert plugin.manifest.labels == ("O", "B-LOC", "I-LOC", "B-PER", "I-PER")
    assert (plugin.prefix_length, plugin.parameter_count) == (1, 576)
    assert plugin.manifest.scores["held-out"].sentences == 16
    assert set(storage.load_counts(plugin)["label"]) == set(plugin.manifest.labels)
    assert storage.load_curve(plugin)["dev_score"].count() >= 3


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_checkpoint_opens_whole(version):
    state = load_state(FIXTURES / f"checkpoint-{version}", torch.device("cpu"))
    assert state.position.step > 0
    assert set(state.parameters) == set(state.best) == {"keys", "values", "offsets"}
    assert state.moments["keys"]["right"].shape == (2, 4, 16, 16)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_checkpoint_resumes_under_its_own_command(backbone, corpus, tmp_path, version):
    shutil.copy(FIXTURES / f"checkpoint-{version}", checkpoint_path(tmp_path / "out"))
    stored = load_state(FIXTURES / f"checkpoint-{version}", backbone.device).position.recipe
    recipe = stored.model_copy(update={"training": TrainingSettings(**FIXTURE_SETTINGS)})
    plugin = Trainer(backbone, TrainingData.of(recipe, corpus), recipe, tmp_path / "out").resume()
    assert plugin.manifest.run.epochs == pytest.approx(FIXTURE_SETTINGS["epochs"], abs=0.3)
    assert plugin.manifest.restore_case == (version >= 3)
