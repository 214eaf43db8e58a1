"""A text, or a pair of texts, and a label in each row."""

import re
from collections.abc import Iterator

from plugtagger.corpus import choice
from plugtagger.corpus.assembly import text_corpus
from plugtagger.corpus.model import Corpus, LabelledText, LineError, ReadOptions
from plugtagger.corpus.sheets import Sheet

_SPANS = re.compile(r"\[\s*[\[{]")


def read_text_rows(sheet: Sheet, options: ReadOptions) -> Corpus:
    names, rows = sheet.names, sheet.filled_rows
    text, pair = choice.text_columns(names, options)
    if pair is not None and not options.pair_column:
        pair = pair if 2 * sum(map(bool, sheet.column(pair))) > len(rows) else None
    others = {
        index: sheet.column(index)
        for index, name in enumerate(names)
        if index not in (text, pair) and choice.fold(name) not in ("", *choice.INDEX_NAMES)
    }
    repeating = {i: values for i, values in others.items() if _repeats(values)}
    named = {
        i: values for i, values in others.items() if choice.fold(names[i]) in choice.LABEL_NAMES
    }
    label = choice.label_column(names, named or repeating or others, options)
    if rows and all(cell.isdecimal() or not cell for cell in sheet.column(text)):
        raise LineError(f"its column '{names[text]}' holds no text, and none is called 'word'.")
    if spans := [line for line, cells in rows if _SPANS.match(cells[label])]:
        problem = f"'{names[label]}' holds spans, not a label. Export spans as JSON or JSON Lines."
        raise LineError(problem, spans[0])
    items = [
        (line, LabelledText(cells[text], cells[label], None if pair is None else cells[pair]))
        for line, cells in rows
    ]
    unread = {names[index]: values for index, values in others.items() if index != label}
    notes = list(_alternatives(unread, names[label], options, paired=pair is not None))
    if pair is not None and not options.pair_column:
        notes.append(f"Read as pairs of texts: '{names[text]}' and '{names[pair]}'.")
    if lone := [line for line, item in items if item.pair == ""]:
        notes.append(f"Rows with no second text: {len(lone)}, from line {lone[0]}. They were kept.")
    return text_corpus(sheet.format, items).noting(*notes)


def _repeats(values: list[str]) -> bool:
    return 2 * len(set(values)) <= len(values)


def _alternatives(
    unread: dict[str, list[str]], label: str, options: ReadOptions, *, paired: bool
) -> Iterator[str]:
    """Notes on the columns that were passed over, and could have been meant."""
    labels = [name for name, values in unread.items() if _repeats(values) and len(set(values)) > 1]
    if labels and not (options.column or options.expected_labels):
        yield f"The label is '{label}', not '{labels[0]}'. --column chooses another."
    texts = [n for n, values in unread.items() if sum(v.count(" ") for v in values) > len(values)]
    if texts and not (paired or options.expected_labels):
        yield f"'{texts[0]}' holds text too, and was not read. For pairs, give --pair-column."
