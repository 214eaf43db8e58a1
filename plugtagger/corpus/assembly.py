"""The last step of every reader: checks the labels and brings them to one scheme."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from plugtagger.corpus.model import Corpus, LabelledText, LineError, Sentence
from plugtagger.labels import OUTSIDE, detect_scheme, extents, marks_spans, split_label, to_bio

_OTHER_MARKS = (r"(?P<mark>[BIESLU])_(?P<type>.+)", r"(?P<type>.+)[-_](?P<mark>[BIESLU])")


@dataclass(frozen=True)
class RawSentence:
    words: Sequence[str]
    labels: Sequence[str]
    lines: Sequence[int]  # where each word stands in the file
    surface: Sentence | None = None


def word_corpus(format_: str, raw: Iterable[RawSentence], notes: Sequence[str] = ()) -> Corpus:
    kept = [sentence for sentence in raw if sentence.words]
    if not kept:
        raise LineError("holds no labelled sentences.")
    for sentence in kept:
        for word, label, line in zip(sentence.words, sentence.labels, sentence.lines, strict=True):
            if not word:
                raise LineError(f"the label '{label}' has no word.", line)
            if not label:
                raise LineError(f"the word '{word}' has no label.", line)
    kept = _with_marks_first(kept)
    renamed = _as_marked(kept)
    rows = [[renamed.get(label, label) for label in sentence.labels] for sentence in kept]
    scheme = detect_scheme(rows)
    if scheme != "plain":
        rows = [to_bio(extents(row), len(row)) for row in rows]
    sentences = tuple(
        Sentence(tuple(sentence.words), tuple(row), sentence.surface)
        for sentence, row in zip(kept, rows, strict=True)
    )
    return Corpus("", format_, scheme, sentences=sentences, notes=tuple(notes))


def text_corpus(format_: str, raw: Sequence[tuple[int, LabelledText]]) -> Corpus:
    if not raw:
        raise LineError("holds no labelled texts.")
    for line, item in raw:
        if not item.text or not item.label:
            raise LineError(f"the {'label' if item.text else 'text'} is missing.", line)
    spelling = _usual_spellings(Counter(item.label for _, item in raw))
    texts = (LabelledText(item.text, spelling[item.label.casefold()], item.pair) for _, item in raw)
    return Corpus("", format_, texts=tuple(texts))


def _with_marks_first(sentences: list[RawSentence]) -> list[RawSentence]:
    """Writes B_PER or PER-B as B-PER, in a corpus that has O and marks all its spans that way."""
    labels = {label for sentence in sentences for label in sentence.labels}
    for pattern in _OTHER_MARKS if OUTSIDE in labels and not marks_spans(labels) else ():
        matches = {label: re.fullmatch(pattern, label) for label in labels - {OUTSIDE}}
        names = {label: f"{m['mark']}-{m['type']}" for label, m in matches.items() if m}
        if len(names) == len(matches):
            return [replace(s, labels=[names.get(x, x) for x in s.labels]) for s in sentences]
    return sentences


def _as_marked(sentences: Sequence[RawSentence]) -> dict[str, str]:
    """Spells span labels one way: "b-per" beside B-PER, or a bare PER among many Os as I-PER."""
    counts = Counter(label for sentence in sentences for label in sentence.labels)
    inside = Counter({label: n for label, n in counts.items() if label.upper() != OUTSIDE})
    marked = sum(n for label, n in inside.items() if split_label(label)[0])
    bare = not marked and counts.most_common(1)[0][0].upper() == OUTSIDE
    opened = any(split_label(label)[0] in ("B", "I") for label in inside)
    if not (bare or opened or marked == inside.total()):
        return {}
    types: Counter[str] = Counter()
    for label, count in inside.items():
        mark, type_ = split_label(label)
        if not (mark or bare):
            line = next(s.lines[s.labels.index(label)] for s in sentences if label in s.labels)
            raise LineError(
                f"the label '{label}' is neither O nor marked like the others (B-…, I-…). "
                "Correct it or, if the line is a title, remove it.",
                line,
            )
        types[type_] += count
    spelling = _usual_spellings(types)
    parts = {label: split_label(label) for label in inside}
    return {"o": OUTSIDE} | {
        label: f"{mark or 'I'}-{spelling[type_.casefold()]}"
        for label, (mark, type_) in parts.items()
    }


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    return {name.casefold(): name for name, _ in reversed(counts.most_common())}
