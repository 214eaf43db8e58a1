"""CSV, TSV and xlsx files as a header and rows of text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from plugtagger.corpus import choice
from plugtagger.corpus.files import MAX_CORPUS_BYTES, check_size, split_lines
from plugtagger.corpus.model import LineError
from plugtagger.corpus.word_rows import Row

SEPARATORS = "\t,;|"
_HEADER_NAMES = choice.WORD_NAMES + choice.TEXT_NAMES
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    format: str
    names: list[str]
    rows: list[Row]  # each as wide as `names`; empty rows are kept
    header_line: int = 0

    @property
    def may_lack_header(self) -> bool:
        return self.header_line > 0 and not _names_columns(self.names)

    def without_header(self) -> "Sheet":
        """The same table, with its first row as data."""
        rows = [Row(self.header_line, self.names), *self.rows]
        return Sheet(self.format, [""] * len(self.names), rows)


def has_header(lines: Sequence[str]) -> bool:
    """Whether one of the first lines names a table's columns."""
    return any(
        _names_two_columns(re.split(f"[{SEPARATORS}]", line)) for line in lines[:_TITLE_ROWS]
    )


def parse_delimited(text: str) -> Sheet:
    csv.field_size_limit(MAX_CORPUS_BYTES)
    lines = split_lines(text)
    separator = _separator(lines)
    plain = [Row(number, line.split(separator)) for number, line in enumerate(lines, start=1)]
    format_ = "tsv" if separator == "\t" else "csv"
    # Many corpora are written with no quoting at all, and `"` is one of their words.
    if any('"' in row.cells for row in plain) and _is_even(plain):
        return _sheet(format_, plain)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if not _is_even(plain):
            problem = 'a quoted cell is not closed properly. Write a " inside a cell as "".'
            raise LineError(problem, line) from error
        rows = plain
    if separator == "\t" and len(rows) < len(plain) - (lines[-1] == "") and _is_even(plain):
        rows = plain  # two stray quotes, not one cell of several lines
    return _sheet(format_, rows)


def parse_workbook(content: bytes, limit: int) -> Sheet:
    """The workbook's one sheet with anything in it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), limit)
        frames = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise LineError("is not an xlsx workbook. Save it again as xlsx or CSV.") from error
    sheets = {
        name: [Row(n, list(map(str, cells))) for n, cells in enumerate(frame.to_numpy(), start=1)]
        for name, frame in frames.items()
        if not frame.empty
    }
    headed = [rows for rows in sheets.values() if _header_row(rows) is not None]
    found = headed or list(sheets.values())
    if len(found) > 1:
        raise LineError(
            f"has several sheets ({', '.join(sheets)}). Save the one to read by itself."
        )
    return _sheet("xlsx", found[0] if found else [])


def _separator(lines: Sequence[str]) -> str:
    """The separator in the header, or else the one that splits most lines alike."""
    sample = list(islice(filter(str.strip, lines), 50))

    def merit(separator: str) -> tuple[bool, int]:
        rows = [cells for line in sample for cells in csv.reader([line], delimiter=separator)]
        headed = any(len(cells) > 1 and _names_columns(cells) for cells in rows[:_TITLE_ROWS])
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return headed, max(widths.values(), default=0)

    if sample and choice.fold(sample[0]) in _HEADER_NAMES and not has_header(sample):
        quoted = any(line.startswith('"') for line in sample)
        return "," if quoted else "\t"  # one column: unquoted commas are part of the text
    return max(SEPARATORS, key=merit)


def _is_even(rows: Sequence[Row]) -> bool:
    body = rows[_header_row(rows) or 0 :]
    return len({len(row.cells) for row in body if "".join(row.cells).strip()}) == 1


def _names_columns(cells: Sequence[str]) -> bool:
    return choice.find_name(cells, _HEADER_NAMES) is not None


def _names_two_columns(cells: Sequence[str]) -> bool:
    known = _HEADER_NAMES + choice.LABEL_NAMES + choice.SENTENCE_NAMES
    return _names_columns(cells) and sum(choice.fold(cell) in known for cell in cells) > 1


def _header_row(rows: Sequence[Row]) -> int | None:
    """Below the first full row, one known name is not enough: "question" may well be a label."""
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows[:_TITLE_ROWS]]
    usual = Counter(filter(None, filled)).most_common(1)[0][0] if any(filled) else 0
    for number, count in enumerate(filled):
        leading = count >= min(2, usual) and max(filled[:number], default=0) < max(usual, count)
        if (_names_columns if leading else _names_two_columns)(rows[number].cells):
            return number
    return None


def _sheet(format_: str, rows: Sequence[Row]) -> Sheet:
    """Skips any title. With no known name in sight, the first full row is the header."""
    rows = [Row(row.line, [cell.strip() for cell in row.cells]) for row in rows]
    filled = [sum(map(bool, row.cells)) for row in rows[:_TITLE_ROWS]]
    if not any(filled):
        raise LineError("is empty.")
    start = _header_row(rows)
    if start is None:
        start = next(n for n, count in enumerate(filled) if count >= min(2, max(filled)))
    names = rows[start].cells
    body = []
    for line, cells in rows[start + 1 :]:
        if any(cells[len(names) :]):
            raise LineError(
                f"has {len(cells)} cells where the header has {len(names)}. "
                "Put quotes around a cell that holds the separator.",
                line,
            )
        if cells != names:  # files joined end to end repeat their header
            body.append(Row(line, (cells + [""] * len(names))[: len(names)]))
    return Sheet(format_, names, body, rows[start].line)
