"""Labelled sentences as windows of sub-words."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from plugtagger.batching import Batch
from plugtagger.corpus import Sentence
from plugtagger.vocabulary import Vocabulary, Window


@dataclass(frozen=True)
class Examples:
    windows: list[Window]
    labels: list[list[str]]  # for each window, the labels of the words that it reads

    @classmethod
    def of(cls, sentences: Iterable[Sentence], vocabulary: Vocabulary) -> "Examples":
        examples = cls([], [])
        for sentence in sentences:
            labels = iter(sentence.labels)
            for window in vocabulary.windows(sentence.words):
                examples.windows.append(window)
                examples.labels.append(list(islice(labels, len(window.reads))))
        return examples

    def labels_of(self, batch: Batch) -> list[str]:
        return [label for index in batch.members for label in self.labels[index]]
