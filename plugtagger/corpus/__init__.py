"""Reads labelled corpora in the formats that people have. Nothing here loads a model."""

from plugtagger.corpus.model import (
    Corpus,
    Example,
    LabelledText,
    ReadOptions,
    Sentence,
    count_words,
)
from plugtagger.corpus.reader import read_corpus

__all__ = [
    "Corpus",
    "Example",
    "LabelledText",
    "ReadOptions",
    "Sentence",
    "count_words",
    "read_corpus",
]
