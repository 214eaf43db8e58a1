"""A corpus as records: from JSON, JSON Lines or a `datasets` table."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from plugtagger.corpus import choice
from plugtagger.corpus.annotations import NOTES, has_spans, read_annotations
from plugtagger.corpus.assembly import RawSentence, word_corpus
from plugtagger.corpus.files import split_lines
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.corpus.sheets import Sheet
from plugtagger.corpus.text_rows import read_text_rows
from plugtagger.corpus.word_rows import Row

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PRODIGY_LABELS = ("accept", "label")

Record = tuple[int, dict[str, Any]]  # with the line on which it starts


def parse_json(text: str) -> tuple[str, list[Record]]:
    """The format's name and the objects in a JSON array, or in a run of JSON objects."""
    text = "\n".join(split_lines(text))
    decoder, skip = json.JSONDecoder(), json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    position = skip(text).end()
    in_array = text.startswith("[", position)
    records, line, counted = [], 1, 0
    try:
        if in_array:
            json.loads(text)  # checks the commas and brackets, which the loop steps over
        position = skip(text, position + in_array).end()
        while position < len(text) and not (in_array and text[position] == "]"):
            line, counted = line + text.count("\n", counted, position), position
            value, position = decoder.raw_decode(text, position)
            if not isinstance(value, dict):
                raise LineError('is not an object such as {"tokens": […], "tags": […]}.', line)
            records.append((line, value))
            position = skip(text, position).end()
            position = skip(text, position + text.startswith(",", position)).end()
    except json.JSONDecodeError as error:
        # An unclosed line of JSON Lines is only noticed where the next one starts.
        unclosed = not in_array and error.colno == 1 and error.lineno > line
        at = text.count("\n", 0, len(text[: error.pos].rstrip())) + 1 if unclosed else error.lineno
        raise LineError(f"is not valid JSON: {error.msg}.", at) from error
    except (RecursionError, ValueError) as error:
        raise LineError("holds a value that is too large or too deeply nested.", line) from error
    return "json" if in_array else "jsonl", records


def read_records(format_: str, records: Sequence[Record], options: ReadOptions) -> Corpus:
    if not records:
        raise LineError("holds no records.")
    names = _field_names(records)
    words, first = choice.find_name(names, choice.WORD_NAMES), records[0][1]
    listed = words is not None and isinstance(first.get(names[words]), list)
    plain_lists = [v for v in first.values() if isinstance(v, list) and v and isinstance(v[0], str)]
    if not (listed and len(plain_lists) > 1) and any(has_spans(record) for _, record in records):
        return read_annotations(format_, records, options)
    if words is not None and listed:
        return _read_lists(format_, records, names, words, options)
    if _has_verdicts(records) and choice.fold(options.column or "") != "answer":
        return _read_accepted(format_, records, options)
    return read_text_rows(as_sheet(format_, records), options)


def _has_verdicts(records: Sequence[Record]) -> bool:
    """In Prodigy's exports, `answer` says whether the label beside it was accepted."""
    return all(
        record.get("answer") in ("accept", "reject", "ignore") and record.keys() & _PRODIGY_LABELS
        for _, record in records
    )


def _read_accepted(format_: str, records: Sequence[Record], options: ReadOptions) -> Corpus:
    kept = [(line, record) for line, record in records if record["answer"] == "accept"]
    column = options.column or next(key for key in _PRODIGY_LABELS if key in records[0][1])
    if not kept:
        raise LineError("holds no accepted records.")
    corpus = read_text_rows(as_sheet(format_, kept), replace(options, column=column))
    left_out = len(records) - len(kept)
    return corpus.noting(NOTES["rejected"].format(left_out)) if left_out else corpus


def as_sheet(format_: str, records: Sequence[Record]) -> Sheet:
    sheet, rows = stream_records(format_, lambda: records)
    return replace(sheet, rows=list(rows))


def stream_records(
    format_: str, records: Callable[[], Iterable[Record]]
) -> tuple[Sheet, Iterator[Row]]:
    """An empty sheet, and its rows one by one. A first pass gathers the fields' names."""
    names = _field_names(records())
    rows = (Row(line, [_cell(record.get(name)) for name in names]) for line, record in records())
    return Sheet(format_, names, []), rows


def stream_json_lines(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        try:
            yield from ((number, record) for _, record in parse_json(line)[1])
        except LineError as error:
            raise LineError(str(error), number) from error


def _read_lists(
    format_: str, records: Sequence[Record], names: list[str], words: int, options: ReadOptions
) -> Corpus:
    lists = {
        index: [_cell(value) for _, record in records[:500] for value in _list(record, name)]
        for index, name in enumerate(names)
        if index != words
        and name not in ("spans", "entities")
        and isinstance(records[0][1].get(name), list)
    }
    label = names[choice.label_column(names, lists, options)]
    sentences = []
    for line, record in records:
        tokens, tags = _list(record, names[words]), _list(record, label)
        if len(tokens) != len(tags) or names[words] not in record:
            raise LineError(
                f"'{names[words]}' has {len(tokens)} items and '{label}' has {len(tags)}. "
                "Each record needs both lists, with a label for every word.",
                line,
            )
        if not all(isinstance(tag, str) for tag in tags):
            raise LineError(f"'{label}' must hold names such as \"B-PER\", not numbers.", line)
        spelled = [_cell(token) or str(token or "") for token in tokens]
        sentences.append(RawSentence(spelled, [tag.strip() for tag in tags], [line] * len(tags)))
    return word_corpus(format_, sentences)


def _field_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for _, record in records for name in record))


def _list(record: dict[str, Any], name: str) -> list[Any]:
    value = record.get(name)
    return value if isinstance(value, list) else []


def _cell(value: Any) -> str:
    if isinstance(value, list) and len(value) <= 1:  # doccano wraps a text's label in a list
        return _cell(value[0]) if value else ""
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return json.dumps(value, default=str, ensure_ascii=False)
