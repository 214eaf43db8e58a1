"""Sentences written a word a row, as CoNLL files and spreadsheets have them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from plugtagger.corpus import choice
from plugtagger.corpus.assembly import RawSentence, word_corpus
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.labels import marks_spans

DOCUMENT_MARK = "-DOCSTART-"
_PLACEHOLDERS = ("", "-", "_", "-X-")


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_word_rows(
    format_: str, names: Sequence[str], blocks: Sequence[Sequence[Row]], options: ReadOptions
) -> Corpus:
    """Each block is a sentence. `names` has an entry for every column, empty with no header."""
    rows = [row.cells for block in blocks for row in block]
    if not rows:
        raise LineError("holds no labelled sentences.")
    columns = dict(enumerate(zip(*rows, strict=True)))
    free = {
        index: values
        for index, values in columns.items()
        if choice.fold(names[index]) not in choice.INDEX_NAMES + choice.SENTENCE_NAMES
    }
    if len(free) > 2:
        free = {index: values for index, values in free.items() if not _counts_up(values)} or free
    word = _word_column(names, free or columns, options)
    others = {index: values for index, values in free.items() if index != word}
    filled = {
        index: values
        for index, values in others.items()
        if 2 * sum(value in _PLACEHOLDERS for value in values) < len(values)
    }
    label = choice.label_column(names, filled or others, options)
    if label == word:
        raise LineError(f"column {word + 1} holds the words. Give --column the label's column.")
    kept = ([row for row in block if row.cells[word] != DOCUMENT_MARK] for block in blocks)
    return word_corpus(
        format_,
        (
            RawSentence(
                [row.cells[word] for row in block],
                [row.cells[label] for row in block],
                [row.line for row in block],
            )
            for block in kept
        ),
    )


def _word_column(
    names: Sequence[str], columns: dict[int, tuple[str, ...]], options: ReadOptions
) -> int:
    """The named column, or else the first one that does not look like labels."""
    if options.text_column:
        return choice.resolve(options.text_column, names)
    named = choice.find_name(names, choice.WORD_NAMES)
    if named is not None:
        return named
    label = choice.resolve(options.column, names) if options.column else None
    distinct = {index: set(values) for index, values in columns.items() if index != label}
    variety = {index: len(seen) for index, seen in distinct.items() if not marks_spans(seen)}
    varied = (index for index, count in variety.items() if 1.5 * count > max(variety.values()))
    return next(varied, next(iter(distinct), 0))


def _counts_up(values: Sequence[str]) -> bool:
    """Whether a column numbers the words or the sentences."""
    if not all(value.isdecimal() and len(value) < 10 for value in values):
        return False
    numbers = [int(value) for value in values]
    return all(after - before in (0, 1) or after <= 1 for before, after in pairwise(numbers))
