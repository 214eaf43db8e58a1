"""Examples as windows of sub-words."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice

from plugtagger.batching import Batch
from plugtagger.corpus import Example
from plugtagger.evaluation import windows_of
from plugtagger.vocabulary import Vocabulary, Window


@dataclass(frozen=True)
class LabelledWindows:
    windows: list[Window]
    labels: list[list[str]]  # for each window, the labels of the words that it reads
    words: list[int]  # for each window, the words of text that it stands for

    @classmethod
    def of(
        cls,
        examples: Iterable[Example],
        vocabulary: Vocabulary,
        template: str | None,
        restore_case: bool = False,
    ) -> "LabelledWindows":
        result = cls([], [], [])
        for example in examples:
            labels = cycle(example.labels)  # every window of a long text has the text's label
            windows = windows_of(example, vocabulary, template, restore_case)
            for window in windows:
                result.words.append(len(example.words) // len(windows))
                result.windows.append(window)
                result.labels.append(list(islice(labels, len(window.reads))))
        return result

    def labels_of(self, batch: Batch) -> list[str]:
        return [label for index in batch.members for label in self.labels[index]]
