"""A corpus in a table: a word a row, or a text and a label a row."""

from plugtagger.corpus import choice
from plugtagger.corpus.assembly import text_corpus
from plugtagger.corpus.model import Corpus, LabelledText, LineError, ReadOptions
from plugtagger.corpus.sheets import Sheet
from plugtagger.corpus.word_rows import Row, read_word_rows


def read_table(sheet: Sheet, options: ReadOptions) -> Corpus:
    if choice.find_name(sheet.names, choice.WORD_NAMES) is None or options.text_column:
        return read_text_rows(sheet, options)
    return read_word_rows(sheet.format, sheet.names, _sentences(sheet), options)


def read_text_rows(sheet: Sheet, options: ReadOptions) -> Corpus:
    names, rows = sheet.names, [row for row in sheet.rows if any(row.cells)]
    text = choice.text_column(names, options.text_column)
    pair = choice.pair_column(names, options.pair_column)
    pair = None if pair == text else pair
    others = {
        index: [row.cells[index] for row in rows]
        for index, name in enumerate(names)
        if index not in (text, pair) and choice.fold(name) not in ("", *choice.INDEX_NAMES)
    }
    repeating = {i: values for i, values in others.items() if 2 * len(set(values)) <= len(values)}
    named = {
        i: values for i, values in others.items() if choice.fold(names[i]) in choice.LABEL_NAMES
    }
    label = choice.label_column(names, named or repeating or others, options)
    items = [
        (line, LabelledText(cells[text], cells[label], None if pair is None else cells[pair]))
        for line, cells in rows
    ]
    if rows and all(cells[text].isdecimal() or not cells[text] for _, cells in rows):
        raise LineError(f"its column '{names[text]}' holds no text, and none is called 'word'.")
    return text_corpus(sheet.format, items)


def _sentences(sheet: Sheet) -> list[list[Row]]:
    """A sentence starts where the sentence column changes or, with none, after an empty row."""
    column = choice.find_name(sheet.names, choice.SENTENCE_NAMES)
    blocks: list[list[Row]] = [[]]
    current = ""
    for row in sheet.rows:
        if column is None and not any(row.cells):
            blocks.append([])
        elif column is not None and row.cells[column] not in ("", current):
            current = row.cells[column]
            blocks.append([row])
        elif any(row.cells):
            blocks[-1].append(row)
    return blocks
