"""Tells a corpus's format and hands it to the right reader."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from plugtagger.corpus import files, hub, sheets
from plugtagger.corpus.conll import read_conll
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.corpus.records import JSON_SUFFIXES, parse_json, read_records
from plugtagger.corpus.tables import read_table
from plugtagger.corpus.treebank import is_conllu, read_conllu

_HUB_ID = re.compile(r"\w[\w.-]*/[\w-]+")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_corpus(
    source: str | Path | Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    *,
    split: str = "train",
    limit: int = files.MAX_CORPUS_BYTES,
) -> Corpus:
    """Reads a file, a saved data set's folder, a Hub id or a `datasets.Dataset`.

    `split` picks the part of a source that has several. `limit` is in bytes, once unpacked.
    """
    name, unit = "the data set", "row"
    try:
        if not isinstance(source, str | Path):
            corpus = read_records("dataset", hub.records_of(hub.split_of(source, split)), options)
        else:
            path = Path(source)
            name = path.name if path.exists() else str(source)
            remote = _HUB_ID.fullmatch(str(source)) and not path.parent.exists()
            if remote or path.is_dir() or (path.exists() and path.suffix.lower() == ".parquet"):
                dataset = hub.load_dataset(source, split, limit=limit)
                corpus = read_records("dataset", hub.records_of(dataset), options)
            elif files.suffix_of(path) == ".xlsx":
                workbook = sheets.parse_workbook(files.read_bytes(path, limit), limit)
                corpus = read_table(workbook, options)
            else:
                unit = "line"
                text = files.decode(files.read_bytes(path, limit), options.encoding)
                corpus = _read_text(text, files.suffix_of(path), options)
    except LineError as error:
        raise error.within(name, unit) from error
    return replace(corpus, name=name)


def _read_text(text: str, suffix: str, options: ReadOptions) -> Corpus:
    if suffix in JSON_SUFFIXES or _JSON_START.match(text):
        return read_records(*parse_json(text), options)
    lines = files.split_lines(text)
    if suffix == ".conllu" or is_conllu(lines):
        return read_conllu(lines, options)
    if suffix == ".csv" or sheets.has_header(lines) or _has_texts(lines, suffix):
        return read_table(sheets.parse_delimited(text), options)
    return read_conll(lines, options)


def _has_texts(lines: list[str], suffix: str) -> bool:
    """Whether most lines hold tabs and a cell of several words."""
    filled = [line for line in lines[:200] if line.strip()]
    tabbed = [line for line in filled if "\t" in line.strip()]
    texts = sum(any(cell.count(" ") > 1 for cell in line.split("\t")) for line in tabbed)
    return 2 * texts > len(tabbed if suffix == ".tsv" else filled)
