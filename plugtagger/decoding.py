"""Chooses each sentence's best run of labels that is valid BIO."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plugtagger.head import LabelMap
from plugtagger.labels import split_label


@dataclass(frozen=True, eq=False)
class Decoder:
    may_start: NDArray[np.bool_]  # (labels,)
    may_follow: NDArray[np.bool_]  # (previous label, label)

    @classmethod
    def of(cls, label_map: LabelMap, *, spans: bool) -> "Decoder":
        """I-X must follow B-X or I-X. Where the two share a word (MergeBI), B-X must not."""
        labels, words = label_map.labels, label_map.words
        parts = [split_label(label) if spans else ("", label) for label in labels]
        inside = np.array([mark == "I" for mark, _ in parts])
        merged = np.array(
            [mark == "B" and words.get(f"I-{t}") == words[f"B-{t}"] for mark, t in parts]
        )
        same_span = np.array([[bool(mark) and a == b for _, b in parts] for mark, a in parts])
        return cls(~inside, np.where(same_span, ~merged, ~inside))

    def decode(self, scores: NDArray[np.float32]) -> NDArray[np.intp]:
        """Viterbi over (words, labels) log-probabilities. Returns each word's label."""
        path = scores.argmax(1)
        if self.may_start[path[:1]].all() and self.may_follow[path[:-1], path[1:]].all():
            return path  # nearly always: the best labels already fit together
        penalties = np.where(self.may_follow, 0, -np.inf)
        best = np.where(self.may_start, scores[0], -np.inf)
        came_from = np.zeros(scores.shape, dtype=np.intp)
        for index in range(1, len(scores)):
            totals = best[:, None] + penalties
            came_from[index] = totals.argmax(0)
            best = totals.max(0) + scores[index]
        path[-1] = best.argmax()
        for index in range(len(scores) - 1, 0, -1):
            path[index - 1] = came_from[index, path[index]]
        return path
