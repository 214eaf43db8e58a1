"""The library's front door."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from plugtagger import storage
from plugtagger.backbone import Backbone
from plugtagger.catalog import Catalog
from plugtagger.corpus import ReadOptions, read_corpus
from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.evaluation import Evaluation, evaluate, examples_for, read_for
from plugtagger.plugin import Plugin
from plugtagger.precision import for_tagging
from plugtagger.pretrained import load_backbone
from plugtagger.recipe import Recipe
from plugtagger.settings import DEFAULT_BACKBONE, TaggingPrecision
from plugtagger.tagging import Request, tag_requests

Task = str | Path
Column = str | int | None


class Tagger:
    """One frozen backbone. Each call names its task, so threads can share a tagger.

    A task is the name of a plugin (shipped, or in the user's plugin folder), a plugin's folder,
    or a Hub id, looked up in that order.
    """

    def __init__(self, backbone: Backbone, catalog: Catalog, fast: Backbone | None = None) -> None:
        """Use `Tagger.load`."""
        self._backbone = backbone
        self._catalog = catalog
        self._fast = fast or backbone

    @classmethod
    def load(
        cls,
        backbone: str | Path = DEFAULT_BACKBONE,
        *,
        plugins: str | Path | None = None,
        device: str | None = None,
        precision: TaggingPrecision | None = None,
    ) -> Self:
        """Takes a Hub id or a folder. `plugins` replaces the user's plugin folder.

        `precision` is the number format to tag in: by default, the fastest that the device has.
        """
        loaded = load_backbone(str(backbone), device=device)
        return cls(loaded, Catalog(plugins, loaded.device), for_tagging(loaded, precision))

    @property
    def tasks(self) -> list[str]:
        """The names of the plugins that were trained on this backbone."""
        plugins, _ = self._catalog.scan()
        return [p.name for p in plugins if p.manifest.fingerprint == self._backbone.fingerprint]

    @property
    def backbone(self) -> Backbone:
        """A handle to pass to the functions in `analysis`."""
        return self._backbone

    def plugin(self, task: Task) -> Plugin:
        """A handle to pass to the functions in `analysis`."""
        plugin = self._catalog.find(task)
        plugin.check_fits(self._backbone)
        return plugin

    def tag(self, text: str, task: Task, *, pair: str | None = None) -> Doc:
        """Tags raw text of any length. `pair` is the second text of a task that reads two."""
        return self.tag_many([text], task, pairs=[pair])[0]

    def tag_many(
        self,
        texts: Iterable[str],
        task: Task | Sequence[Task],
        *,
        pairs: Iterable[str | None] | None = None,
    ) -> list[Doc]:
        """Tags many texts in shared batches. `task` may be a list, with one for each text."""
        texts = _strings(texts, "tag_many takes a list of strings; for one text, use tag")
        seconds = [None] * len(texts) if pairs is None else list(pairs)
        given = pairs if isinstance(pairs, str) else [x for x in seconds if x is not None]
        _strings(given, "A pair's second text is a string, and pairs is a list of them")
        if len(seconds) != len(texts):
            raise PlugTaggerError(f"There are {len(texts)} texts but {len(seconds)} pairs.")
        plugins = self._plugins(task, len(texts))
        return tag_requests(self._fast, list(map(Request.of_text, plugins, texts, seconds)))

    def tag_words(
        self, sentences: Iterable[Sequence[str]], task: Task | Sequence[Task]
    ) -> list[Doc]:
        """Tags sentences that are already split. Offsets index the words joined by spaces."""
        advice = "tag_words takes a list of sentences, each a list of strings"
        words = [_strings(sentence, advice) for sentence in sentences]
        plugins = self._plugins(task, len(words))
        return tag_requests(self._fast, list(map(Request.of_words, plugins, words)))

    def evaluate(
        self,
        corpus: Any,
        task: Task,
        *,
        column: Column = None,
        text_column: Column = None,
        pair_column: Column = None,
    ) -> Evaluation:
        """Scores a task on a labelled file, a Hub id's test split or a `datasets.Dataset`.

        Scores are always in float32.
        """
        plugin, options = self.plugin(task), _reading(column, text_column, pair_column)
        examples = examples_for(plugin, read_for(plugin, corpus, options, split="test"))
        return evaluate(self._backbone, plugin, examples)

    def train(
        self,
        corpus: Any,
        out: str | Path,
        *,
        dev: Any = None,
        column: Column = None,
        max_minutes: float | None = None,
        epochs: float | None = None,
        warm_start: Task | bool = True,
        text_column: Column = None,
        pair_column: Column = None,
    ) -> Path:
        """Trains a plugin into the new folder `out`, which is then a task, and returns it.

        `corpus` and `dev` are as in `evaluate`. `warm_start` is a task, or False for none, or
        True for a shipped plugin if one measures better than none.
        """
        from plugtagger.training.data import TrainingData
        from plugtagger.training.trainer import Trainer
        from plugtagger.training.warm_start import relatives

        folder, options = Path(out), _reading(column, text_column, pair_column)
        if storage.is_plugin(folder) or (folder / storage.RECIPE).exists():
            raise PlugTaggerError(f"{folder} holds a plugin or a recipe. Choose a new folder.")
        examples = read_corpus(corpus, options)
        held = None if dev is None else read_corpus(dev, options, split="dev")
        warm = None if isinstance(warm_start, bool) else self.plugin(warm_start)
        settings = {"max_minutes": max_minutes, "epochs": epochs, "warm_start": warm and warm.name}
        name = {"name": examples.name}
        recipe = Recipe(backbone=self._backbone.name).changed(
            {"corpus": name, "training": settings}
        )
        data = TrainingData.of(recipe, examples, held)
        kin = relatives(self._catalog, self._backbone, data, recipe.training) if warm_start else []
        Trainer(self._backbone, data, recipe, folder).run(warm_start=warm, relatives=kin)
        return folder

    def _plugins(self, task: Task | Sequence[Task], count: int) -> list[Plugin]:
        tasks = [task] * count if isinstance(task, Task) else list(task)
        if len(tasks) != count:
            raise PlugTaggerError(f"There are {count} texts but {len(tasks)} tasks.")
        found = {each: self.plugin(each) for each in dict.fromkeys(tasks)}
        return [found[each] for each in tasks]


def _reading(label: Column, text: Column, pair: Column) -> ReadOptions:
    def spelled(column: Column) -> str | None:
        return str(column) if column else None

    return ReadOptions(spelled(label), spelled(text), spelled(pair))


def _strings(items: Iterable[str], advice: str) -> list[str]:
    listed = [items] if isinstance(items, str) else list(items)
    wrong = [item for item in listed if item is items or not isinstance(item, str)]
    if wrong:
        raise PlugTaggerError(f"{advice}. It got {wrong[0]!r:.40}.")
    return listed
