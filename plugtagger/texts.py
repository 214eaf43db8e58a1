"""Reads the texts to tag: a line each from plain text, or a cell each from a table."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from io import TextIOWrapper
from itertools import chain
from pathlib import Path

from plugtagger.corpus import ReadOptions, choice, files, hub, records, sheets
from plugtagger.corpus.model import LineError
from plugtagger.corpus.records import JSON_SUFFIXES
from plugtagger.corpus.sheets import Sheet
from plugtagger.corpus.word_rows import Row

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
    """Reads standard input if there is no path. Without a `limit`, all that can be is streamed."""
    try:
        if path and (files.suffix_of(path) in TABLE_SUFFIXES or options.text_column):
            yield from _cells(*_table(path, options, limit), options, pairs)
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
    count = 0
    with (
        files.reading(),
        files.decoding(encoding, lambda: count) as codec,
        files.open_bytes(path) if path else nullcontext(sys.stdin.buffer) as stream,
    ):
        for line in TextIOWrapper(stream, codec):
            files.check_text(line, encoding)
            count += 1
            yield line.removesuffix("\n")


def _table(path: Path, options: ReadOptions, limit: int | None) -> tuple[Sheet, Iterable[Row]]:
    """A table's header and rows. Streaming reads the file more than once, which a pipe forbids."""
    suffix, lines = files.suffix_of(path), partial(_lines, path, options.encoding)
    if limit is None and path.is_file():
        if suffix == ".parquet":
            return records.stream_records("parquet", partial(hub.stream_parquet, path))
        if suffix in JSON_SUFFIXES and _is_json_lines(lines()):
            return records.stream_records("jsonl", lambda: records.stream_json_lines(lines()))
        if suffix not in (".xlsx", *JSON_SUFFIXES):
            return sheets.stream_delimited(lines)
    sheet = _whole(path, options, limit or files.MAX_CORPUS_BYTES)
    return replace(sheet, rows=[]), sheet.rows


def _is_json_lines(lines: Iterable[str]) -> bool:
    """As against an array, or objects that run over several lines."""
    return all(line[0] == "{" and line[-1] == "}" for line in filter(None, map(str.strip, lines)))


def _whole(path: Path, options: ReadOptions, limit: int) -> Sheet:
    suffix = files.suffix_of(path)
    if suffix == ".parquet":
        dataset = hub.load_dataset(path, "train", limit=limit)
        return records.as_sheet("parquet", hub.records_of(dataset))
    content = files.read_bytes(path, limit)
    if suffix == ".xlsx":
        return sheets.parse_workbook(content, limit)
    text = files.decode(content, options.encoding)
    if suffix in JSON_SUFFIXES:
        return records.as_sheet(*records.parse_json(text))
    return sheets.parse_delimited(text)


def _cells(sheet: Sheet, rows: Iterable[Row], options: ReadOptions, pairs: bool) -> Iterator[Text]:
    if sheet.may_lack_header and (options.text_column or "").isdigit():
        sheet = sheet.without_header()
    wanted = options if pairs else replace(options, pair_column=None)
    text, pair = choice.text_columns(sheet.names, wanted)
    pair = pair if pairs else None
    kept: dict[str, int] = {}  # a column with no name of its own goes by its number
    for index, name in enumerate(sheet.names):
        if index not in (text, pair):
            kept[name if name and name not in kept else f"column {index + 1}"] = index
    for line, cells in chain(sheet.rows, rows):
        if any(cells):
            row = {name: cells[index] for name, index in kept.items()}
            yield Text(cells[text], None if pair is None else cells[pair], row, line)
