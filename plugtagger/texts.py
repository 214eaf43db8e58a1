"""Reads the texts to tag: a line each from plain text, or a cell each from a table."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from io import TextIOWrapper
from pathlib import Path

from plugtagger.corpus import ReadOptions, choice, files, hub, sheets
from plugtagger.corpus.model import LineError
from plugtagger.corpus.records import JSON_SUFFIXES, as_sheet, parse_json

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES, ".parquet")


@dataclass(frozen=True)
class Text:
    text: str
    pair: str | None = None
    row: dict[str, str] = field(default_factory=dict)
    """The table's other columns."""
    line: int = field(default=1, compare=False)


def read_texts(
    path: Path | None, options: ReadOptions, *, pairs: bool = False, limit: int | None = None
) -> Iterator[Text]:
    """Reads standard input if there is no path. Plain text is streamed, unless it has a `limit`."""
    try:
        if path and (files.suffix_of(path) in TABLE_SUFFIXES or options.text_column):
            yield from _cells(
                _sheet(path, options, limit or files.MAX_CORPUS_BYTES), options, pairs
            )
        elif path and limit:
            text = files.decode(files.read_bytes(path, limit), options.encoding)
            yield from _filled(files.split_lines(text))
        else:
            yield from _filled(_lines(path, options.encoding))
    except LineError as error:
        raise error.within(path.name if path else "standard input") from error


def _filled(lines: Iterable[str]) -> Iterator[Text]:
    return (Text(line, line=number) for number, line in enumerate(lines, start=1) if line.strip())


def _lines(path: Path | None, encoding: str) -> Iterator[str]:
    with (
        files.reading(),
        files.decoding(encoding) as codec,
        files.open_bytes(path) if path else nullcontext(sys.stdin.buffer) as stream,
    ):
        for line in TextIOWrapper(stream, codec):
            files.check_text(line, encoding)
            yield line.removesuffix("\n")


def _sheet(path: Path, options: ReadOptions, limit: int) -> sheets.Sheet:
    suffix = files.suffix_of(path)
    if suffix == ".parquet":
        return as_sheet("parquet", hub.records_of(hub.load_dataset(path, "train", limit=limit)))
    content = files.read_bytes(path, limit)
    if suffix == ".xlsx":
        return sheets.parse_workbook(content, limit)
    text = files.decode(content, options.encoding)
    if suffix in JSON_SUFFIXES:
        return as_sheet(*parse_json(text))
    return sheets.parse_delimited(text)


def _cells(sheet: sheets.Sheet, options: ReadOptions, pairs: bool) -> Iterator[Text]:
    if sheet.may_lack_header and (options.text_column or "").isdigit():
        sheet = sheet.without_header()
    text = choice.text_column(sheet.names, options.text_column)
    pair = choice.pair_column(sheet.names, options.pair_column) if pairs else None
    kept = [index for index, name in enumerate(sheet.names) if name and index not in (text, pair)]
    for line, cells in sheet.rows:
        if any(cells):
            row = {sheet.names[index]: cells[index] for index in kept}
            yield Text(cells[text], None if pair is None else cells[pair], row, line)
