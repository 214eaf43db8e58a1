"""The library's front door."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from plugtagger.backbone import Backbone
from plugtagger.catalog import Catalog
from plugtagger.corpus import ReadOptions
from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.evaluation import Evaluation, evaluate, examples_for, read_for
from plugtagger.plugin import Plugin
from plugtagger.pretrained import load_backbone
from plugtagger.settings import DEFAULT_BACKBONE
from plugtagger.tagging import Request, tag_requests

Task = str | Path


class Tagger:
    """One frozen backbone. Each call names its task, so threads can share a tagger.

    A task is the name of a plugin (shipped, or in the user's plugin folder), a plugin's folder,
    or a Hub id, looked up in that order.
    """

    def __init__(self, backbone: Backbone, catalog: Catalog) -> None:
        """Use `Tagger.load`."""
        self._backbone = backbone
        self._catalog = catalog

    @classmethod
    def load(
        cls,
        backbone: str | Path = DEFAULT_BACKBONE,
        *,
        plugins: str | Path | None = None,
        device: str | None = None,
    ) -> Self:
        """Takes a Hub id or a folder. `plugins` replaces the user's plugin folder."""
        loaded = load_backbone(str(backbone), device=device)
        return cls(loaded, Catalog(plugins, loaded.device))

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
        if len(seconds) != len(texts):
            raise PlugTaggerError(f"There are {len(texts)} texts but {len(seconds)} pairs.")
        plugins = self._plugins(task, len(texts))
        return tag_requests(self._backbone, list(map(Request.of_text, plugins, texts, seconds)))

    def tag_words(
        self, sentences: Iterable[Sequence[str]], task: Task | Sequence[Task]
    ) -> list[Doc]:
        """Tags sentences that are already split. Offsets index the words joined by spaces."""
        advice = "tag_words takes a list of sentences, each a list of strings"
        words = [_strings(sentence, advice) for sentence in sentences]
        plugins = self._plugins(task, len(words))
        return tag_requests(self._backbone, list(map(Request.of_words, plugins, words)))

    def evaluate(self, corpus: Any, task: Task, *, column: str | int | None = None) -> Evaluation:
        """Scores a task on a labelled file, a Hub id's test split or a `datasets.Dataset`."""
        plugin, options = self.plugin(task), ReadOptions(str(column) if column else None)
        examples = examples_for(plugin, read_for(plugin, corpus, options, split="test"))
        return evaluate(self._backbone, plugin, examples)

    def _plugins(self, task: Task | Sequence[Task], count: int) -> list[Plugin]:
        tasks = [task] * count if isinstance(task, Task) else list(task)
        if len(tasks) != count:
            raise PlugTaggerError(f"There are {count} texts but {len(tasks)} tasks.")
        found = {each: self.plugin(each) for each in dict.fromkeys(tasks)}
        return [found[each] for each in tasks]


def _strings(items: Iterable[str], advice: str) -> list[str]:
    listed = [items] if isinstance(items, str) else list(items)
    wrong = [item for item in listed if item is items or not isinstance(item, str)]
    if wrong:
        raise PlugTaggerError(f"{advice}. It got {wrong[0]!r:.40}.")
    return listed
