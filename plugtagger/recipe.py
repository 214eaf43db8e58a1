"""A recipe: a corpus, the settings to train on it, and what to say about the result."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from plugtagger.corpus import files
from plugtagger.corpus.model import LineError
from plugtagger.errors import PlugTaggerError
from plugtagger.settings import (
    DEFAULT_BACKBONE,
    SelectionSettings,
    Settings,
    TrainingSettings,
    explain,
)


class About(Settings):
    title: str = ""
    description: str = ""
    limits: str = ""
    """Where the plugin should not be trusted."""
    examples: tuple[str, ...] = ()
    """The card shows the first. For pairs of texts, the second is the first one's pair."""


class HubSource(Settings):
    id: str
    config: str | None = None
    revision: str | None = None
    column: str | None = None
    train: str = "train"
    dev: str | None = None
    test: str | None = None


class FileSource(Settings):
    """File names under --data-dir."""

    train: str
    dev: str | None = None
    test: str | None = None
    column: str | None = None
    encoding: str = "utf-8"


class CorpusSource(Settings):
    name: str = ""
    credit: str = ""
    terms: str = ""
    hub: HubSource | None = None
    files: FileSource | None = None
    text_column: str | None = None
    pair_column: str | None = None
    label_names: dict[str, str] = Field(default_factory=dict)
    """New names for the corpus's labels, such as "1" = "positive"."""
    held_out: float = Field(default=0.1, gt=0, lt=1)
    """With no dev split, the share of the training set to choose the checkpoint on."""
    report_on_dev: bool = False
    """For a corpus whose test labels are secret: dev is only scored, and never chosen on."""


class SplittingChoice(Settings):
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}$")
    split_hyphens: bool | None = None
    """Unset: as the corpus has them."""


class Recipe(Settings):
    backbone: str = DEFAULT_BACKBONE
    about: About = About()
    corpus: CorpusSource = CorpusSource()
    splitting: SplittingChoice | None = None
    selection: SelectionSettings = SelectionSettings()
    training: TrainingSettings = TrainingSettings()

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        """A copy with some settings, nested as in the file, replaced. None leaves one as it is."""
        try:
            return Recipe.model_validate(_merged(self.model_dump(), changes))
        except ValidationError as error:
            raise PlugTaggerError(f"{explain(error)}.") from error

    def with_own_files(self, names: dict[str, Any]) -> "Recipe":
        """The same settings for another corpus, to which the old one's credit does not apply."""
        corpus = self.corpus.model_dump(include={"label_names", "held_out"})
        if self.corpus.files is None and self.corpus.hub is None:
            corpus = self.corpus.model_dump(exclude_defaults=True)
        corpus = {"name": Path(names["train"]).name} | corpus | {"files": names}
        return self.model_copy(update={"corpus": CorpusSource.model_validate(corpus)})

    def portable(self) -> "Recipe":
        """Without the folders of this machine, which a shared plugin should not give away."""

        def name(path: str | None) -> str | None:
            outside = path and (Path(path).is_absolute() or ".." in Path(path).parts)
            return Path(path).name if path and outside else path

        own = self.corpus.files
        names = own and {"train": name(own.train), "dev": name(own.dev), "test": name(own.test)}
        start = name(self.training.warm_start)
        return self.changed({"corpus": {"files": names}, "training": {"warm_start": start}})


def _merged(old: dict[str, Any] | None, new: dict[str, Any]) -> dict[str, Any]:
    old = old or {}
    return old | {
        name: _merged(old.get(name), value) if isinstance(value, dict) else value
        for name, value in new.items()
        if value is not None
    }


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(files.decode(files.read_bytes(path))))
    except LineError as error:
        raise error.within(str(path)) from error
    except tomllib.TOMLDecodeError as error:
        raise PlugTaggerError(f"{path}: is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise PlugTaggerError(f"{path}: {explain(error)}.") from error
