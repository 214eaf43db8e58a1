"""One frozen language model for every tagging task. A task is a plugin of under 1 MB."""

from typing import TYPE_CHECKING, Any

from plugtagger.document import Doc, Span, Token
from plugtagger.errors import PlugTaggerError

if TYPE_CHECKING:
    from plugtagger.tagger import Tagger

__all__ = ["Doc", "PlugTaggerError", "Span", "Tagger", "Token"]


def __getattr__(name: str) -> Any:
    if name == "Tagger":  # brings in torch, which reading a corpus or printing help does not need
        from plugtagger.tagger import Tagger

        return Tagger
    raise AttributeError(f"module 'plugtagger' has no attribute '{name}'")
