"""CoNLL columns: a word a line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Sequence

from plugtagger.corpus import choice
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.corpus.word_rows import DOCUMENT_MARK, Row, read_word_rows
from plugtagger.labels import split_label

_BLANKS = " \t\u00a0"


def read_conll(lines: Sequence[str], options: ReadOptions) -> Corpus:
    rows = [Row(number, _cells(line)) for number, line in enumerate(lines, start=1)]
    filled = [row.cells for row in rows if row.cells and row.cells[0] != DOCUMENT_MARK]
    certain = [cells for cells in filled if not cells[0].startswith("#")] or filled
    if not certain:
        raise LineError("holds no labelled sentences.")
    width = Counter(map(len, certain)).most_common(1)[0][0]
    known = {cell for cells in certain for cell in cells[1:]}
    tabbed = 2 * sum("\t" in line.strip() for line in lines) >= len(certain)

    blocks: list[list[Row]] = [[]]
    for row, line in zip(rows, lines, strict=True):
        if not row.cells or DOCUMENT_MARK in row.cells[:2]:
            blocks.append([])
        elif _is_comment(line, row.cells, width=width, tabbed=tabbed, known=known):
            continue
        elif len(row.cells) != width:
            raise LineError(
                f"has {len(row.cells)} column{'s' * (len(row.cells) > 1)} where the other lines "
                f"have {width}. Start a title or a comment with '#', and separate the columns "
                "with tabs if a word or label holds a space.",
                row.line,
            )
        else:
            blocks[-1].append(row)

    first = next((block for block in blocks if block), [])
    names = first.pop(0).cells if first and _is_header(first[0].cells, certain) else [""] * width
    return read_word_rows("conll", names, blocks, options)


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    return re.split(r" *\t[\t ]*" if "\t" in line else " +", line) if line.strip(_BLANKS) else []


def _is_comment(line: str, cells: list[str], *, width: int, tabbed: bool, known: set[str]) -> bool:
    """Tells "# sent_id = 4" from the words "#" and "#hashtag", which have labels beside them."""
    if not cells[0].startswith("#"):
        return False
    if len(cells) != width:
        return "\t" not in line.strip() or cells[0] == "#"
    if tabbed and "\t" in line:
        return False
    labelled = (cell in known or split_label(cell)[0] or cell == cell.upper() for cell in cells[1:])
    return "=" in cells[1:] or not all(labelled)


def _is_header(cells: list[str], rows: Sequence[list[str]]) -> bool:
    """A line such as "word tag", whose other cells appear nowhere else in their columns."""
    word = choice.find_name(cells, choice.WORD_NAMES)
    others = [index for index in range(len(cells)) if index != word]
    if (
        word is None
        or not others
        or any(split_label(cells[i])[0] or cells[i] == "O" for i in others)
    ):
        return False
    return choice.find_name(cells, choice.TAG_NAMES) is not None and not any(
        row[index : index + 1] == [cells[index]] for row in rows[1:] for index in others
    )
