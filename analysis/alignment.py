"""One text under several tasks, aligned by offset, since tasks may split words differently."""

from bisect import bisect_left
from collections.abc import Sequence

import pandas as pd

from plugtagger.document import Doc


def align(docs: Sequence[Doc]) -> pd.DataFrame:
    """A row for each piece of the finest splitting; for each task, its label and label word.

    Where a task keeps several pieces as one word, its cells are filled on the first piece only.
    """
    worded = [doc for doc in docs if doc.label is None]
    ends: dict[int, int] = {}
    for token in (token for doc in worded for token in doc.tokens):
        ends[token.start] = min(token.end, ends.get(token.start, token.end))
    starts = sorted(ends)
    limits = [
        min(ends[start], following)
        for start, following in zip(starts, [*starts[1:], len(docs[0].text)], strict=False)
    ]
    table = {"word": [docs[0].text[start:end] for start, end in zip(starts, limits, strict=True)]}
    for doc in worded:
        labels, words = [""] * len(starts), [""] * len(starts)
        for token in doc.tokens:
            row = bisect_left(starts, token.start)
            labels[row], words[row] = token.label, token.label_word
        table |= {f"{doc.task} label": labels, f"{doc.task} label word": words}
    return pd.DataFrame(table)
