"""A corpus in a table: a word a row, or a text and a label a row."""

from dataclasses import replace

from plugtagger.corpus import choice
from plugtagger.corpus.assembly import text_corpus
from plugtagger.corpus.model import Corpus, LabelledText, LineError, ReadOptions
from plugtagger.corpus.sheets import Sheet
from plugtagger.corpus.word_rows import Row, read_word_rows


def read_table(sheet: Sheet, options: ReadOptions) -> Corpus:
    if _has_word_rows(sheet) and not options.text_column:
        return read_word_rows(sheet.format, sheet.names, _sentences(sheet), options)
    if sheet.may_lack_header and (options.column or "").isdigit():
        label = choice.resolve(options.column or "", sheet.names)
        if any(row.cells[label] == sheet.names[label] for row in sheet.rows):
            sheet = sheet.without_header()
    return read_text_rows(sheet, options)


def _has_word_rows(sheet: Sheet) -> bool:
    """A `words` column does not count beside one that has a new text in every row."""
    text = choice.find_name(sheet.names, choice.TEXT_NAMES)
    cells = [row.cells[text] for row in sheet.rows if text is not None and any(row.cells)]
    whole_texts = all(cells) and len(set(cells)) > 0.9 * len(cells) and " " in "".join(cells)
    return choice.find_name(sheet.names, choice.WORD_NAMES) is not None and not whole_texts


def read_text_rows(sheet: Sheet, options: ReadOptions) -> Corpus:
    names, rows = sheet.names, [row for row in sheet.rows if any(row.cells)]
    text = choice.text_column(names, options.text_column)
    pair = choice.pair_column(names, options.pair_column)
    if pair is not None and not options.pair_column:
        paired = pair != text and all(row.cells[pair] for row in rows)
        pair = pair if paired else None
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
    corpus = text_corpus(sheet.format, items)
    if pair is None or options.pair_column:
        return corpus
    return replace(corpus, notes=(f"Read as pairs of texts: '{names[text]}' and '{names[pair]}'.",))


def _sentences(sheet: Sheet) -> list[list[Row]]:
    """A sentence starts where its number or its document changes or, with none, after a gap."""
    sentence = choice.find_name(sheet.names, choice.SENTENCE_NAMES)
    document = choice.find_name(sheet.names, choice.DOCUMENT_NAMES)
    current = {column: "" for column in (sentence, document) if column is not None}
    blocks: list[list[Row]] = [[]]
    for row in sheet.rows:
        changed = {c: row.cells[c] for c in current if row.cells[c] not in ("", current[c])}
        current |= changed
        if changed or (sentence is None and not any(row.cells)):
            blocks.append([])
        if any(row.cells):
            blocks[-1].append(row)
    return blocks
