"""What tagging a file found."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

from plugtagger.document import Doc
from plugtagger.labels import OUTSIDE


def found_in(doc: Doc) -> list[tuple[str, str]]:
    """The label and text of each span, or of each labelled word, or of the whole text."""
    if doc.label is not None:
        return [(doc.label, doc.text)]
    return [(mark.label, mark.text) for mark in doc.spans or doc.tokens if mark.label != OUTSIDE]


def findings_table(docs: Iterable[Doc]) -> pd.DataFrame:
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for label, text in found_in(doc):
            texts[label][text] += 1
    rows = [
        (
            label,
            seen.total(),
            len(seen),
            ", ".join(f"{text[:40]} ({n})" for text, n in seen.most_common(5)),
        )
        for label, seen in texts.items()
    ]
    table = pd.DataFrame(rows, columns=["label", "count", "different", "most_frequent"])
    return table.sort_values(["count", "label"], ascending=[False, True], ignore_index=True)
