"""BIO labels, the schemes that convert to them, and the spans that they mark."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

OUTSIDE = "O"

Scheme = Literal["IOB2", "IOB1", "BIOES", "BILOU", "IO", "plain"]

_MARKED = re.compile(r"([BIESLU])-(.+)", re.IGNORECASE)


class Extent(NamedTuple):
    """A span in words: `end` is one past its last word."""

    start: int
    end: int
    type: str


def split_label(label: str) -> tuple[str, str]:
    """("B", "PER") for B-PER; ("", label) for O and for plain tags."""
    match = _MARKED.fullmatch(label)
    return (match[1].upper(), match[2]) if match else ("", label)


def marks_spans(labels: Iterable[str]) -> bool:
    """Whether a label set is made of O and marked labels such as B-PER."""
    others = [label for label in labels if label.upper() != OUTSIDE]
    return all(split_label(label)[0] for label in others)


def extents(labels: Sequence[str]) -> list[Extent]:
    """The spans of a sentence in any scheme. As in conlleval, a stray I- opens a span."""
    found: list[Extent] = []
    open_type = None
    for index, label in enumerate(labels):
        mark, type_ = split_label(label)
        if mark in ("I", "E", "L") and type_ == open_type:
            found[-1] = found[-1]._replace(end=index + 1)
        elif mark:
            found.append(Extent(index, index + 1, type_))
        open_type = type_ if mark in ("B", "I") else None
    return found


def to_bio(spans: Iterable[Extent], length: int) -> list[str]:
    labels = [OUTSIDE] * length
    for start, end, type_ in spans:
        labels[start:end] = [f"B-{type_}"] + [f"I-{type_}"] * (end - start - 1)
    return labels


def detect_scheme(sentences: Sequence[Sequence[str]]) -> Scheme:
    labels = {label for sentence in sentences for label in sentence}
    if not marks_spans(labels):
        return "plain"
    marks = {split_label(label)[0] for label in labels}
    if marks & {"L", "U"}:
        return "BILOU"
    if marks & {"E", "S"}:
        return "BIOES"
    if "I" in marks and "B" not in marks:
        return "IO"
    openings = [split_label(row[span.start])[0] for row in sentences for span in extents(row)]
    return "IOB1" if openings.count("I") > openings.count("B") else "IOB2"


def sort_labels(labels: Iterable[str]) -> list[str]:
    """O first, then by type, with B before I."""
    return sorted(set(labels), key=lambda label: (label != OUTSIDE, split_label(label)[::-1]))
