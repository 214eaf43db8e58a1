"""Tagged texts as JSON Lines, CoNLL columns and CSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TextIO

from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.texts import Text

FileFormat = Literal["jsonl", "conll", "csv"]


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


def write_docs(tagged: Iterable[tuple[Text, Doc]], format_: FileFormat, out: TextIO) -> None:
    """Writes each document as it comes. JSON Lines and CSV keep a table's other columns."""
    table, header = csv.writer(out, lineterminator="\n"), True
    for source, doc in tagged:
        if format_ == "jsonl":
            extra = {"line": source.line, "pair": source.pair, "row": source.row}
            out.write(json.dumps(doc.to_dict() | {k: v for k, v in extra.items() if v}) + "\n")
        elif format_ == "conll":
            if doc.label is not None:
                raise PlugTaggerError(
                    f"'{doc.task}' labels whole texts. Use jsonl or csv, not conll."
                )
            for sentence in doc.sentences:
                out.write("".join(f"{token.text}\t{token.label}\n" for token in sentence) + "\n")
        else:
            for row in rows_of(doc):
                own = {"line": source.line} | row
                own |= {f"source_{k}" if k in own else k: v for k, v in source.row.items()}
                if header:
                    table.writerow(map(as_spreadsheet_text, own))
                    header = False
                table.writerow(map(as_spreadsheet_text, own.values()))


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
