"""Finds plugins by name, by folder or on the Hugging Face Hub."""

import re
from contextlib import suppress
from pathlib import Path

import platformdirs
import torch

from plugtagger import storage
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin
from plugtagger.sharing import HUB_ID, download_plugin

NAME = re.compile(r"\w([\w.-]{0,62}\w)?")
RESERVED = ("ner", "chunk", "pos", "ner-social", "sentiment", "offensive", "pos-fr", "pos-kmr")
"""These always mean the shipped plugin. Other shipped names give way to the user's plugins.

Never add to them: a user may have given that name to a plugin already.
"""


def shipped_folder() -> Path:
    """Inside the package when it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent / "plugins"


def user_folder() -> Path:
    return platformdirs.user_data_path("plugtagger", appauthor=False) / "plugins"


class Catalog:
    """The shipped plugins and the user's. Each is read once, and again if its files change."""

    def __init__(
        self, folder: Path | str | None = None, device: torch.device | None = None
    ) -> None:
        self.folder = Path(folder) if folder else user_folder()
        self._roots = (shipped_folder(), self.folder)
        self._device = device or torch.device("cpu")
        self._loaded: dict[tuple[Path, str], tuple[int, Plugin]] = {}
        self._downloaded: dict[str, Path] = {}

    def names(self) -> list[str]:
        listed = (sorted(root.iterdir()) for root in self._roots if root.is_dir())
        names = (
            path.name.removeprefix(".").removesuffix(".previous")
            for each in listed
            for path in each
        )
        return [name for name in dict.fromkeys(names) if self.folder_of(name)]

    def folder_of(self, name: str) -> Path | None:
        roots = self._roots if name in RESERVED else reversed(self._roots)
        folders = (root / name for root in roots if NAME.fullmatch(name))
        return next(filter(storage.is_plugin, folders), None)

    def named(self, name: str) -> Plugin:
        """Takes names only, never a path or a Hub id, so it is safe with a web visitor's input."""
        folder = self.folder_of(name)
        if folder is None:
            choices = ", ".join(self.names()) or "none"
            raise PlugTaggerError(f"There is no task '{name[:100]}'. The tasks are: {choices}.")
        return self._load(folder, name)

    def shipped(self) -> list[Plugin]:
        """Those that load, so that a damaged one stops nothing else."""
        plugins = []
        for folder in sorted(filter(storage.is_plugin, self._roots[0].glob("[!.]*"))):
            with suppress(PlugTaggerError):
                plugins.append(self._load(folder, folder.name))
        return plugins

    def find(self, task: str | Path) -> Plugin:
        """A reserved name or one of the user's, a folder, another shipped name, or a Hub id."""
        name, path = str(task), Path(task)
        if isinstance(task, str) and (name in RESERVED or self._is_own(name)):
            return self.named(name)
        if storage.is_plugin(path):
            return self._load(path.resolve(), path.resolve().name)
        if isinstance(task, str) and self.folder_of(name):
            return self.named(name)
        if path.is_dir():
            raise PlugTaggerError(
                f"The folder {path} is not a plugin: it has no {storage.MANIFEST}."
            )
        if HUB_ID.fullmatch(name) and not path.parent.is_dir():
            if name not in self._downloaded:
                self._downloaded[name] = download_plugin(name)
            return self._load(self._downloaded[name], name)
        return self.named(name)

    def free_folder(self, name: str) -> Path:
        """Where a new plugin of this name belongs, if the name is usable and not yet taken."""
        if not NAME.fullmatch(name):
            raise PlugTaggerError(
                f"'{name[:100]}' cannot name a task. Use up to 64 letters, digits, '-' and '_', "
                "as in my-task."
            )
        if name.casefold() in map(str.casefold, self.names()) or (self.folder / name).exists():
            raise PlugTaggerError(f"The name '{name}' is in use. Choose another.")
        return self.folder / name

    def scan(self) -> tuple[list[Plugin], list[str]]:
        """Every plugin that opens, and a message for each that does not."""
        plugins, problems = [], []
        for name in self.names():
            own = self.folder / name
            if storage.is_plugin(own) and own.resolve() != (self.folder_of(name) or own).resolve():
                problems.append(f"Your plugin '{name}' is hidden by the shipped one. Rename it.")
            try:
                plugins.append(self.named(name))
            except PlugTaggerError as error:
                problems.append(str(error))
        return plugins, problems

    def _is_own(self, name: str) -> bool:
        return self.folder_of(name) == self.folder / name

    def _load(self, folder: Path, name: str) -> Plugin:
        stamp = storage.modified(folder)
        known = self._loaded.get((folder, name))
        if known is None or known[0] != stamp:
            known = stamp, storage.load_plugin(folder, name).to(self._device)
            self._loaded[folder, name] = known
        return known[1]
