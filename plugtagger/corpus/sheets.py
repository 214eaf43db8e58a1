"""CSV, TSV and xlsx files as a header and rows of text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import openpyxl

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

    @cached_property
    def filled_rows(self) -> list[Row]:
        return [row for row in self.rows if any(row.cells)]

    def column(self, index: int) -> list[str]:
        """Its cells, in the rows that are not empty."""
        return [row.cells[index] for row in self.filled_rows]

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
    lines = split_lines(text)
    sheet, rows = stream_delimited(lambda: lines)
    return replace(sheet, rows=list(rows))


def stream_delimited(lines: Callable[[], Iterable[str]]) -> tuple[Sheet, Iterator[Row]]:
    """An empty sheet, and its rows one by one. Telling how cells are quoted takes a few passes."""
    csv.field_size_limit(MAX_CORPUS_BYTES)
    separator = _separator(lines())

    def plain() -> Iterator[Row]:
        return (Row(number, line.split(separator)) for number, line in enumerate(lines(), start=1))

    def quoted() -> Iterator[Row]:
        reader = csv.reader((line + "\n" for line in lines()), delimiter=separator, strict=True)
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            problem = 'a quoted cell is not closed properly. Write a " inside a cell as "".'
            raise LineError(problem, line) from error

    def lacks_quoting() -> bool:
        """Many corpora are written with no quoting at all, and `"` is one of their words."""
        try:
            count = sum(1 for _ in quoted())
        except LineError:
            return True
        stray_quotes = separator == "\t" and count < sum(1 for _ in lines())
        return stray_quotes or any('"' in row.cells for row in plain())

    rows = plain() if _is_even(plain()) and lacks_quoting() else quoted()
    return _headed("tsv" if separator == "\t" else "csv", rows)


def parse_workbook(content: bytes, limit: int) -> Sheet:
    """The workbook's one sheet with anything in it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), limit)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {page.title: rows for page in book.worksheets if (rows := _worksheet_rows(page))}
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise LineError("is not an xlsx workbook. Save it again as xlsx or CSV.") from error
    headed = [rows for rows in sheets.values() if _header_row(rows) is not None]
    found = headed or list(sheets.values())
    if len(found) > 1:
        raise LineError(
            f"has several sheets ({', '.join(sheets)}). Save the one to read by itself."
        )
    sheet, body = _headed("xlsx", found[0] if found else [])
    return replace(sheet, rows=list(body))


def _worksheet_rows(page: Any) -> list[Row]:
    """Cells as a CSV export has them. pandas would turn the word "#N/A" into "nan"."""

    def shown(value: object) -> str:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        return "" if value is None else str(whole)

    page.reset_dimensions()  # some programs declare the wrong size
    rows = [[shown(value) for value in values] for values in page.values]
    width = max((n for cells in rows for n, cell in enumerate(cells, start=1) if cell), default=0)
    evened = ((cells + [""] * width)[:width] for cells in rows if width)
    return [Row(line, cells) for line, cells in enumerate(evened, start=1)]


def _separator(lines: Iterable[str]) -> str:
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


def _is_even(rows: Iterator[Row]) -> bool:
    top = list(islice(rows, _TITLE_ROWS))
    body = chain(top[_header_row(top) or 0 :], rows)
    return len({len(row.cells) for row in body if "".join(row.cells).strip()}) == 1


def _names_columns(cells: Sequence[str]) -> bool:
    return choice.find_name(cells, _HEADER_NAMES) is not None


def _names_two_columns(cells: Sequence[str]) -> bool:
    """Two different names: "words" beside "word" is a word and its lemma."""
    known = _HEADER_NAMES + choice.LABEL_NAMES + choice.SENTENCE_NAMES
    found = {name.removesuffix("s") for name in map(choice.fold, cells) if name in known}
    return _names_columns(cells) and len(found) > 1


def _header_row(rows: Sequence[Row]) -> int | None:
    """Below the first full row, one known name is not enough: "question" may well be a label."""
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows[:_TITLE_ROWS]]
    usual = Counter(filter(None, filled)).most_common(1)[0][0] if any(filled) else 0
    for number, count in enumerate(filled):
        leading = count >= min(2, usual) and max(filled[:number], default=0) < max(usual, count)
        if (_names_columns if leading else _names_two_columns)(rows[number].cells):
            return number
    return None


def _headed(format_: str, all_rows: Iterable[Row]) -> tuple[Sheet, Iterator[Row]]:
    """Skips any title. With no known name in sight, the first full row is the header."""
    rows = (Row(row.line, [cell.strip() for cell in row.cells]) for row in all_rows)
    top = list(islice(rows, _TITLE_ROWS))
    filled = [sum(map(bool, row.cells)) for row in top]
    if not any(filled):
        raise LineError("is empty.")
    start = _header_row(top)
    if start is None:
        start = next(n for n, count in enumerate(filled) if count >= min(2, max(filled)))
    line, names = top[start]
    return Sheet(format_, names, [], line), _body(chain(top[start + 1 :], rows), names)


def _body(rows: Iterable[Row], names: list[str]) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise LineError(
                f"has {len(cells)} cells where the header has {len(names)}. "
                "Put quotes around a cell that holds the separator.",
                line,
            )
        if cells != names or len(names) == 1:  # files joined end to end repeat their header
            yield Row(line, (cells + [""] * len(names))[: len(names)])
