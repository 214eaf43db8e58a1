"""What tagging returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True, slots=True)
class Token:
    """A word. `text` is always `doc.text[start:end]`."""

    text: str
    start: int
    end: int
    label_word: str
    """The candidate that decoding chose: a label word or, for O, the word itself."""
    label: str
    score: float
    """The label word's probability among the candidates."""
    free_prediction: str | None = None
    """The LM head's top word over the whole vocabulary, if asked for. It equals `label_word`
    wherever the two agree."""


@dataclass(frozen=True, slots=True)
class Span:
    """An entity or a chunk. Its score is that of its least certain word."""

    text: str
    start: int
    end: int
    label: str
    score: float


@dataclass(frozen=True)
class Doc:
    """A tagged text. Word tasks fill `sentences`; sentence tasks fill `label` and what follows."""

    text: str
    task: str
    sentences: list[list[Token]] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    label: str | None = None
    label_word: str | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    free_prediction: str | None = None

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. Each sentence lists its tokens, as `doc.sentences` does."""
        sentences = [[_as_dict(token) for token in sentence] for sentence in self.sentences]
        fields = {
            "text": self.text,
            "task": self.task,
            "tokens": [token for sentence in sentences for token in sentence],
            "spans": [_as_dict(span) for span in self.spans],
            "sentences": sentences,
        }
        verdict = ("label", "label_word", "score", "probabilities")
        return fields | {name: getattr(self, name) for name in verdict if self.label is not None}

    def _repr_html_(self) -> str:
        from plugtagger.highlight import render  # which imports this module

        return render(self)


def _as_dict(item: Token | Span) -> dict[str, Any]:
    return {name: value for name in item.__slots__ if (value := getattr(item, name)) is not None}
