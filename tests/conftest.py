import os
import shutil

import pytest
from hypothesis import settings

from plugtagger import Tagger
from plugtagger.catalog import Catalog
from plugtagger.corpus import Corpus, LabelledText
from plugtagger.precision import for_tagging
from plugtagger.pretrained import load_backbone
from plugtagger.recipe import Recipe
from plugtagger.settings import DEFAULT_BACKBONE
from plugtagger.training.data import TrainingData
from plugtagger.training.trainer import Trainer
from tests import toys

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Keeps the developer's own plugins out of the tests."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return load_backbone(str(toys.save_backbone(tmp_path_factory.mktemp("tiny"))), device="cpu")


@pytest.fixture(scope="session")
def make_trainer(backbone):
    def make(corpus, out, *, on_progress=lambda progress: None, selection=None, **training):
        training = {
            "epochs": 3,
            "prefix_length": 4,
            "precision": "float32",
            "swap_spans": False,
        } | training
        recipe = Recipe(backbone=backbone.name).changed(
            {"training": training, "selection": selection}
        )
        return Trainer(backbone, TrainingData.of(recipe, corpus), recipe, out, on_progress)

    return make


@pytest.fixture(scope="session")
def corpus():
    return Corpus("toy", "conll", "IOB2", sentences=tuple(toys.sentences(160)))


@pytest.fixture(scope="session")
def trained(make_trainer, corpus, tmp_path_factory):
    """A folder with a plugin of every sort, all on the tiny backbone."""
    folder = tmp_path_factory.mktemp("plugins")
    shapes = Corpus("shapes", "conll", sentences=tuple(toys.shapes(toys.sentences(300))))
    moods = [(" ".join([word] * n), word) for word in ("good", "bad") for n in range(3, 9)] * 3
    texts = tuple(LabelledText(text, label) for text, label in moods)
    pairs = tuple(LabelledText("Mark", label, text) for text, label in moods)
    make_trainer(corpus, folder / "names").run()
    make_trainer(corpus, folder / "merged", selection={"merge_bi": True}, prefix_length=7).run()
    make_trainer(shapes, folder / "shapes", kind="embedding").run()
    make_trainer(Corpus("moods", "csv", texts=texts), folder / "mood").run()
    make_trainer(Corpus("pairs", "csv", texts=pairs), folder / "paired").run()
    return folder


@pytest.fixture(scope="session")
def catalog(trained):
    return Catalog(trained)


@pytest.fixture(scope="session")
def tagger(backbone, catalog):
    return Tagger(backbone, catalog)


@pytest.fixture
def plugin_copy(trained, tmp_path):
    return shutil.copytree(trained / "names", tmp_path / "plugins" / "copy")


@pytest.fixture(scope="session")
def real_backbone():
    return load_backbone(DEFAULT_BACKBONE, device="cpu")


@pytest.fixture(scope="session")
def real_tagger(real_backbone):
    return Tagger(real_backbone, Catalog(), for_tagging(real_backbone))
