"""Tagged texts as JSON Lines, CoNLL columns and CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TextIO

from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.texts import Text

FileFormat = Literal["jsonl", "conll", "csv"]
Tagged = Iterable[tuple[Text, Sequence[Doc]]]
"""Each text with what each task made of it."""


def as_spreadsheet_text(value: Any) -> Any:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r")
    )
    return f"'{value}" if risky else value


def rows_of(doc: Doc) -> Iterator[dict[str, Any]]:
    """A row for each word, or one for the text under a sentence task."""
    if not doc.sentences:
        yield _row(1, doc.text, 0, len(doc.text), doc.label_word, doc.label, doc.score)
    for number, sentence in enumerate(doc.sentences, start=1):
        for t in sentence:
            yield _row(number, t.text, t.start, t.end, t.label_word, t.label, t.score)


def as_record(source: Text, doc: Doc) -> dict[str, Any]:
    """What a line of JSON Lines holds."""
    extra = {"line": source.line, "pair": source.pair, "row": source.row}
    return doc.to_dict() | {name: value for name, value in extra.items() if value}


def write_docs(tagged: Tagged, format_: FileFormat, out: TextIO) -> None:
    """Writes each document as it comes. JSON Lines and CSV keep a table's other columns."""
    {"jsonl": _write_json_lines, "conll": _write_conll, "csv": _write_csv}[format_](tagged, out)


def _write_json_lines(tagged: Tagged, out: TextIO) -> None:
    for source, docs in tagged:
        out.writelines(json.dumps(as_record(source, doc)) + "\n" for doc in docs)


def _write_conll(tagged: Tagged, out: TextIO) -> None:
    """A column of labels for each task, all of which must have split the text alike."""
    for _, docs in tagged:
        if whole := [doc.task for doc in docs if doc.label is not None]:
            raise PlugTaggerError(f"'{whole[0]}' labels whole texts. Use jsonl or csv, not conll.")
        for sentences in zip(*(doc.sentences for doc in docs), strict=True):
            for tokens in zip(*sentences, strict=True):
                out.write("\t".join([tokens[0].text, *(token.label for token in tokens)]) + "\n")
            out.write("\n")


def _write_csv(tagged: Tagged, out: TextIO) -> None:
    table = csv.writer(out, lineterminator="\n")
    for number, row in enumerate(_csv_rows(tagged)):
        if not number:
            table.writerow(map(as_spreadsheet_text, row))
        table.writerow(map(as_spreadsheet_text, row.values()))


def _csv_rows(tagged: Tagged) -> Iterator[dict[str, Any]]:
    for source, docs in tagged:
        pair = {} if source.pair is None else {"pair": source.pair}
        for doc in docs:
            place = {"line": source.line} | ({"task": doc.task} if len(docs) > 1 else {})
            for row in rows_of(doc):
                own = place | row
                taken = own | pair
                others = {f"source_{k}" if k in taken else k: v for k, v in source.row.items()}
                yield own | others | pair


def _row(
    sentence: int,
    text: str,
    start: int,
    end: int,
    word: str | None,
    label: str | None,
    score: float | None,
) -> dict[str, Any]:
    place = {"sentence": sentence, "text": text, "start": start, "end": end}
    return place | {"label_word": word, "label": label, "score": score and round(score, 4)}
