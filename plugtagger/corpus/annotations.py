"""Texts labelled by character offsets, as doccano, Label Studio and Prodigy export them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from plugtagger.corpus.assembly import RawSentence, word_corpus
from plugtagger.corpus.model import Corpus, LineError, ReadOptions
from plugtagger.labels import OUTSIDE, Extent, to_bio
from plugtagger.splitting import Splitting, split_text

_SPAN_KEYS = ("spans", "entities", "label", "labels")
NOTES = {
    "cut": "Spans that start or end inside a word: {}. Those words were split at the span's edge.",
    "overlap": "Spans that overlap a longer or an earlier one: {}. They were left out.",
    "blank": "Spans that hold no word: {}. They were left out.",
    "moved": "Spans whose own text is not at their offsets: {}. The offsets were followed.",
    "rejected": "Records marked as rejected, ignored or not yet annotated: {}. They were left out.",
}


def has_spans(record: dict[str, Any]) -> bool:
    items = _span_items(record)
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict | list)


def _span_items(record: dict[str, Any]) -> Any:
    """Under a usual key or, in Label Studio's short form, under a name that the user chose."""
    fields = {key.casefold(): value for key, value in record.items() if value}
    usual = [fields[key] for key in (*_SPAN_KEYS, "annotations") if key in fields]
    lists = [value for value in fields.values() if isinstance(value, list)]
    chosen = [v for v in lists if isinstance(v[0], dict) and {"start", "labels"} <= v[0].keys()]
    nested = [v for v in usual if isinstance(v, list) and isinstance(v[0], dict | list)]
    return next(iter(nested + chosen + usual), [])


def read_annotations(
    format_: str, records: Sequence[tuple[int, dict[str, Any]]], options: ReadOptions
) -> Corpus:
    tally: Counter[str] = Counter()
    sentences: list[RawSentence] = []
    for line, record in records:
        if _was_rejected(record):
            tally["rejected"] += 1
            continue
        try:
            text = _text(record, options)
            spans, words = list(_spans(record, text, tally)), _given_words(record, text)
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            problem = "needs a 'text', and spans that each have a start, an end and a label."
            raise LineError(problem, line) from error
        for start, end, type_ in spans:
            if not 0 <= start <= end <= len(text):
                problem = f"the {type_} span {start}–{end} is outside its {len(text)} characters."
                raise LineError(problem, line)
        groups = words or split_text(text, Splitting(language=options.language))
        sentences += _label_words(text, groups, _disjoint(text, spans, tally), line, tally)
    if all(label == OUTSIDE for sentence in sentences for label in sentence.labels):
        raise LineError("holds no labelled spans. Export labels of whole texts as CSV instead.")
    notes = [note.format(tally[key]) for key, note in NOTES.items() if tally[key]]
    return word_corpus(format_, sentences, notes)


def _was_rejected(record: dict[str, Any]) -> bool:
    attempts = record.get("annotations")
    skipped = isinstance(attempts, list) and all(
        isinstance(a, dict) and a.get("was_cancelled") for a in attempts
    )
    return record.get("answer") in ("reject", "ignore") or ("data" in record and skipped)


def _text(record: dict[str, Any], options: ReadOptions) -> str:
    data = record.get("data")
    fields = data if isinstance(data, dict) else record
    wanted = options.text_column or "text"
    alike = (value for key, value in fields.items() if key.casefold() == wanted.casefold())
    text = fields.get(wanted, next(alike, data))
    if not isinstance(text, str):
        raise TypeError(text)
    return text


def _spans(record: dict[str, Any], text: str, tally: Counter[str]) -> Iterator[Extent]:
    items = _span_items(record)
    if items and isinstance(items[0], dict) and "result" in items[0]:  # Label Studio, in full
        done = [annotation for annotation in items if not annotation.get("was_cancelled")] or items
        items = [
            part["value"] for part in done[-1]["result"] if part.get("type", "labels") == "labels"
        ]
    for item in items:
        if isinstance(item, list):
            start, end, type_ = item
        else:
            start = item.get("start", item.get("start_offset"))
            end = item.get("end", item.get("end_offset"))
            type_ = item["label"] if "label" in item else item["labels"][0]
        if not str(type_).strip():
            raise ValueError(type_)
        span = Extent(int(str(start)), int(str(end)), str(type_).strip())
        if isinstance(item, dict) and isinstance(item.get("text"), str):
            tally["moved"] += item["text"].split() != text[span.start : span.end].split()
        yield span


def _given_words(record: dict[str, Any], text: str) -> list[list[tuple[int, int]]]:
    """Prodigy exports the words that were shown to the person who labelled the text."""
    tokens = [token for token in record.get("tokens") or [] if isinstance(token, dict)]
    words = sorted((int(str(token["start"])), int(str(token["end"]))) for token in tokens)
    words = [(start, end) for start, end in words if start >= 0 and text[start:end].strip()]
    return [words] if words else []


def _disjoint(text: str, spans: list[Extent], tally: Counter[str]) -> list[Extent]:
    """Trims each span's blank edges; of spans that overlap, keeps the longest."""
    kept, used = [], bytearray(len(text))
    for start, end, type_ in sorted(set(spans), key=lambda span: (span.start - span.end, span)):
        covered = text[start:end]
        start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
        if start >= end or any(used[start:end]):
            tally["blank" if start >= end else "overlap"] += 1
        else:
            used[start:end] = b"\1" * (end - start)
            kept.append(Extent(start, end, type_))
    return kept


def _label_words(
    text: str,
    groups: list[list[tuple[int, int]]],
    spans: list[Extent],
    line: int,
    tally: Counter[str],
) -> Iterator[RawSentence]:
    edges = sorted({edge for span in spans for edge in span[:2]})
    words: list[tuple[int, int]] = []
    breaks, cuts = [], set()
    for group in groups:
        breaks.append(len(words))
        for start, end in group:
            inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            cuts.update(inner)
            words += pairwise([start, *inner, end])
    tally["cut"] += sum(span.start in cuts or span.end in cuts for span in spans)
    starts = [start for start, _ in words]
    located = [
        Extent(bisect_left(starts, s.start), bisect_left(starts, s.end), s.type) for s in spans
    ]
    tally["blank"] += sum(span.start == span.end for span in located)
    labels = to_bio((span for span in located if span.start < span.end), len(words))
    whole = [index for index in breaks if not labels[index].startswith("I-")]  # never inside a span
    for first, last in pairwise([*whole, len(words)]):
        spelled = [text[start:end] for start, end in words[first:last]]
        yield RawSentence(spelled, labels[first:last], [line] * len(spelled))
