"""A corpus in a table: tells a word a row from a text a row, and finds the words' sentences."""

import re
from dataclasses import replace
from itertools import pairwise

from plugtagger.corpus import choice
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.corpus.sheets import Sheet
from plugtagger.corpus.text_rows import read_text_rows
from plugtagger.corpus.word_rows import Row, read_word_rows
from plugtagger.labels import OUTSIDE, marks_spans

LONGEST_SENTENCE = 200
"""A table with more words than this and no sentence break probably has breaks that were missed."""
_LIST = re.compile(r"""\[['"].*\]""", re.DOTALL)
_NUMBERINGS = ("id", "idx", "index", "tokenid", "wordid")


def read_table(sheet: Sheet, options: ReadOptions) -> Corpus:
    notes = []
    if (options.column or "").isdigit():
        label = choice.resolve(options.column or "", sheet.names)
        top, rest = sheet.names[label], sheet.names[:label] + sheet.names[label + 1 :]
        doubtful = replace(sheet, names=rest).may_lack_header  # "question" may be a label
        if doubtful and (top in sheet.column(label) or _holds_span_labels([top])):
            sheet = sheet.without_header()
        elif doubtful:
            notes.append(f"Line {sheet.header_line} was taken as the header, not as an example.")
    word = _word_column(sheet, options)
    corpus = read_text_rows(sheet, options) if word is None else _read_words(sheet, word, options)
    return corpus.noting(*notes)


def _word_column(sheet: Sheet, options: ReadOptions) -> int | None:
    """The column with a word in each row, or None for a table with a text in each."""
    names = sheet.names
    named, text = (choice.find_name(names, each) for each in (choice.WORD_NAMES, choice.TEXT_NAMES))
    if options.text_column:
        named, text = None, choice.resolve(options.text_column, names)
    if text is None:
        return named
    cells = sheet.column(text)
    if named is not None:  # which does not count beside a column with a new text in every row
        whole_texts = all(cells) and len(set(cells)) > 0.9 * len(cells) and " " in "".join(cells)
        return None if whole_texts else named
    if 10 * sum(" " in cell for cell in cells) > len(cells) or "".join(cells).isdecimal():
        return None
    others = {index: sheet.column(index) for index in range(len(names)) if index != text}
    grouped = any(
        choice.fold(names[index]) in choice.SENTENCE_NAMES and len(set(values)) < len(values)
        for index, values in others.items()
    )
    return text if grouped or any(map(_holds_span_labels, others.values())) else None


def _holds_span_labels(values: list[str]) -> bool:
    return marks_spans(values) and any(v == OUTSIDE or v[:2] in ("B-", "I-") for v in values)


def _read_words(sheet: Sheet, word: int, options: ReadOptions) -> Corpus:
    if (cells := sheet.column(word)) and all(map(_LIST.fullmatch, cells)):
        raise LineError(
            f"its column '{sheet.names[word]}' holds lists. Save it as JSON Lines or Parquet."
        )
    options = replace(options, text_column=str(word + 1))
    corpus = read_word_rows(sheet.format, sheet.names, _sentences(sheet), options)
    if len(corpus.sentences) > 1 or len(cells) <= LONGEST_SENTENCE:
        return corpus
    return corpus.noting(
        f"All {len(cells):,} words were read as one sentence. To part them, call the column that "
        "numbers the sentences 'sentence', or leave an empty row after each."
    )


def _sentences(sheet: Sheet) -> list[list[Row]]:
    """A sentence starts where its number or its document changes or, with none, after a gap."""
    sentence = choice.find_name(sheet.names, choice.SENTENCE_NAMES)
    document = choice.find_name(sheet.names, choice.DOCUMENT_NAMES)
    current = {column: "" for column in (sentence, document) if column is not None}
    starts = _numbered_starts(sheet) if sentence is None else set()
    blocks: list[list[Row]] = [[]]
    for row in sheet.rows:
        changed = {c: row.cells[c] for c in current if row.cells[c] not in ("", current[c])}
        current |= changed
        if changed or row.line in starts or (sentence is None and not any(row.cells)):
            blocks.append([])
        if any(row.cells):
            blocks[-1].append(row)
    return blocks


def _numbered_starts(sheet: Sheet) -> set[int]:
    """The lines that an `id` column starts a sentence on, in a table with no gaps to do so.

    It numbers the sentences if it mostly stays as it is, and otherwise the words of each.
    """
    column = choice.find_name(sheet.names, _NUMBERINGS)
    if column is None or any(not any(a.cells) and any(b.cells) for a, b in pairwise(sheet.rows)):
        return set()
    rows = sheet.filled_rows
    steps = [(b.line, a.cells[column], b.cells[column]) for a, b in pairwise(rows)]
    changes = {line for line, before, after in steps if after not in ("", before)}
    if 2 * len(changes) <= len(steps):
        return changes
    return {line for line, _, after in steps if after == rows[0].cells[column]}
