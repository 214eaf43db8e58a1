"""What a corpus is, once read."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from plugtagger.errors import PlugTaggerError
from plugtagger.labels import Scheme, extents


@dataclass(frozen=True)
class Sentence:
    """Words with a label each. Span labels are always IOB2."""

    words: tuple[str, ...]
    labels: tuple[str, ...]
    surface: "Sentence | None" = field(default=None, compare=False)
    """The sentence as written, where that differs: "du" (ADP+DET) for "de le"."""

    def relabelled(self, names: Mapping[str, str]) -> "Sentence":
        return replace(self, labels=tuple(names.get(label, label) for label in self.labels))

    def recased(self, change: Callable[[str], str]) -> "Sentence":
        return Sentence(tuple(map(change, self.words)), self.labels)


@dataclass(frozen=True)
class LabelledText:
    """A text, or a pair of texts, with one label."""

    text: str
    label: str
    pair: str | None = None

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.text.split(), *(self.pair or "").split())

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,)

    def relabelled(self, names: Mapping[str, str]) -> "LabelledText":
        return replace(self, label=names.get(self.label, self.label))

    def recased(self, change: Callable[[str], str]) -> "LabelledText":
        return LabelledText(change(self.text), self.label, self.pair and change(self.pair))


Example = Sentence | LabelledText


@dataclass(frozen=True)
class ReadOptions:
    column: str | None = None
    """The label's column: a name, or a number counted from 1."""
    text_column: str | None = None
    pair_column: str | None = None
    encoding: str = "utf-8"
    language: str = "en"
    """For splitting into words a text that is labelled by character offsets."""
    expected_labels: frozenset[str] = frozenset()
    """When several columns could be the label, the one that holds these is taken."""


@dataclass(frozen=True)
class Corpus:
    """Holds `sentences` for a per-word task or `texts` for a sentence task, never both."""

    name: str
    format: str
    scheme: Scheme = "plain"
    sentences: tuple[Sentence, ...] = ()
    texts: tuple[LabelledText, ...] = ()
    notes: tuple[str, ...] = ()
    """What the reader changed or left out."""

    @property
    def examples(self) -> tuple[Example, ...]:
        return self.sentences + self.texts

    @property
    def label_counts(self) -> Counter[str]:
        return Counter(label for example in self.examples for label in example.labels)

    def noting(self, *notes: str) -> "Corpus":
        return replace(self, notes=self.notes + notes)

    def summary(self) -> dict[str, Any]:
        """What `plugtagger check` reports."""
        marked = self.sentences if self.scheme != "plain" else ()
        spans = Counter(span.type for sentence in marked for span in extents(sentence.labels))
        return {
            "format": self.format,
            "scheme": self.scheme,
            "sentences": len(self.examples),
            "tokens": count_words(self.examples),
            "spans": dict(sorted(spans.items())),
            "labels": dict(self.label_counts.most_common()),
            "notes": list(self.notes),
        }


def count_words(examples: Iterable[Example]) -> int:
    return sum(len(example.words) for example in examples)


class LineError(PlugTaggerError):
    """A fault in a file. The code that opened the file puts its name in front."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line

    def within(self, name: str, unit: str = "line") -> PlugTaggerError:
        place = name if self.line is None else f"{name}, {unit} {self.line}"
        return PlugTaggerError(f"{place}: {self}")
