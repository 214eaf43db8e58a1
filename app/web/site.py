"""What all visitors share: the backbone, the plugins and the limits."""

from dataclasses import dataclass
from pathlib import Path

from plugtagger.backbone import Backbone
from plugtagger.catalog import Catalog
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin
from plugtagger.precision import for_tagging
from plugtagger.pretrained import load_backbone
from plugtagger.settings import DEFAULT_BACKBONE, TaggingPrecision

MAX_TYPED_CHARACTERS = 200_000
MAX_UPLOAD_BYTES = 20_000_000
MAX_FILE_WORDS = 300_000
MAX_QUEUED = 100
FIRST_TASK = "ner"


@dataclass(frozen=True)
class Site:
    backbone: Backbone
    catalog: Catalog
    trusted: bool
    """Whether visitors may train, upload plugins and run benchmarks."""
    fast: Backbone
    """The backbone in the number format to tag in."""

    @classmethod
    def load(
        cls,
        backbone: str | None,
        plugins: Path | None,
        precision: TaggingPrecision | None,
        *,
        trusted: bool,
    ) -> "Site":
        loaded = load_backbone(backbone or DEFAULT_BACKBONE)
        return cls(loaded, Catalog(plugins, loaded.device), trusted, for_tagging(loaded, precision))

    def plugins(self) -> list[Plugin]:
        """Those that fit the backbone."""
        fitting = [plugin for plugin in self.catalog.scan()[0] if not self.refusal(plugin)]
        return sorted(fitting, key=lambda plugin: plugin.name != FIRST_TASK)

    def refusal(self, plugin: Plugin) -> str | None:
        try:
            plugin.check_fits(self.backbone)
        except PlugTaggerError as error:
            return str(error)
        return None

    def plugin(self, name: str | None) -> Plugin:
        """By name only: a visitor's input is never taken as a path or a Hub id."""
        if not name:
            raise PlugTaggerError(
                f"No plugin fits the backbone {self.backbone.name}. Train one, or see the "
                f"Plugins tab."
            )
        plugin = self.catalog.named(name)
        plugin.check_fits(self.backbone)
        return plugin

    def check_trusted(self, action: str) -> None:
        if not self.trusted:
            raise PlugTaggerError(switched_off(action))


def switched_off(action: str) -> str:
    return f"{action} is off on a public address. The operator can allow it with --trust-visitors."


def check_typed(*texts: str | None) -> None:
    length = sum(len(text or "") for text in texts)
    if length > MAX_TYPED_CHARACTERS:
        raise PlugTaggerError(
            f"That is {length:,} characters, and the page takes {MAX_TYPED_CHARACTERS:,}. "
            "Upload it on the Files tab, or use `plugtagger tag`, which has no limit."
        )


def check_file_words(words: int, command: str) -> None:
    if words > MAX_FILE_WORDS:
        raise PlugTaggerError(
            f"The file has {words:,} words, and the page takes {MAX_FILE_WORDS:,}. "
            f"Split it, or use `plugtagger {command}`."
        )


def uploaded(file: str | None) -> Path:
    if not file:
        raise PlugTaggerError("Upload a file first.")
    return Path(file)
