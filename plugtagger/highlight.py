"""A `Doc` as HTML, for notebooks and the app. Colours are translucent, to suit light and dark."""

import zlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import accumulate

from plugtagger.document import Doc, Span, Token
from plugtagger.labels import OUTSIDE, Extent, split_label

MAX_COLUMNS = 1000
"""Words shown as columns. Browsers slow down on more; the highlights always show the whole text."""

_HUES = {
    **{"PER": 275, "ORG": 205, "LOC": 35, "MISC": 150},
    **{"PERSON": 275, "ORGANIZATION": 205, "CORPORATION": 205, "LOCATION": 35, "PRODUCT": 350},
    **{"POSITIVE": 150, "NEGATIVE": 350, "TRUE": 150, "FALSE": 350, "YES": 150, "NO": 350},
    **{"NP": 205, "VP": 350, "PP": 45, "ADJP": 150, "ADVP": 275, "SBAR": 95, "PRT": 315},
    **{"NOUN": 205, "PROPN": 245, "PRON": 185, "VERB": 350, "AUX": 15, "ADJ": 140, "ADV": 280},
    **{"ADP": 40, "DET": 70, "NUM": 165, "CCONJ": 100, "SCONJ": 115, "PART": 315, "PUNCT": 55},
}


def hue(label: str) -> int:
    """A label's place on the colour wheel: the same everywhere, and for B- and I- alike."""
    name = split_label(label)[1]
    return _HUES.get(name.upper(), zlib.crc32(name.encode(errors="replace")) % 360)


def stylesheet() -> str:
    return files("plugtagger").joinpath("highlight.css").read_text(encoding="utf-8")


def render(doc: Doc) -> str:
    return f"<style>{stylesheet()}</style>{highlights(doc)}{columns(doc)}"


def highlights(doc: Doc) -> str:
    """The text as typed, with each span, or each word of a per-word task, marked and labelled."""
    if doc.label is not None:
        return marked_text(doc.text, [Span(doc.text, 0, len(doc.text), doc.label, doc.score or 0)])
    return marked_text(doc.text, doc.spans or [t for t in doc.tokens if t.label != OUTSIDE])


def marked_text(text: str, marks: Iterable[Span | Token]) -> str:
    parts, position = [], 0
    for mark in marks:
        parts += [
            escape(text[position : mark.start]),
            f'<mark style="--hue:{hue(mark.label)}">{escape(mark.text)}'
            f'<span class="pt-tag">{escape(mark.label)}</span></mark>',
        ]
        position = mark.end
    return f'<div class="pt-text" dir="auto">{"".join(parts)}{escape(text[position:])}</div>'


def marked_words(words: Sequence[str], marks: Iterable[Extent]) -> str:
    """A corpus's sentence, with its spans marked."""
    text, starts = " ".join(words), list(accumulate((len(word) + 1 for word in words), initial=0))
    edges = ((starts[first], starts[last] - 1, label) for first, last, label in marks)
    return marked_text(text, (Span(text[a:b], a, b, label, 1) for a, b, label in edges))


def chip(label: str) -> str:
    if label == OUTSIDE:
        return f'<span class="pt-label pt-outside">{OUTSIDE}</span>'
    return f'<span class="pt-label" style="--hue:{hue(label)}">{escape(label)}</span>'


def columns(doc: Doc) -> str:
    """Every word above its label word, label and confidence."""
    if doc.label is not None:
        return _verdict(doc)
    rows, room = [], MAX_COLUMNS
    for sentence in doc.sentences:
        if room > 0:
            rows.append(
                f'<div class="pt-sentence">{_KEY}{"".join(map(_column, sentence[:room]))}</div>'
            )
        room -= len(sentence)
    if any(map(_disagrees, doc.tokens[:MAX_COLUMNS])):
        rows.append(
            '<p class="pt-note">≠ marks a word where the top prediction over the whole vocabulary '
            "is not the label word that decoding chose.</p>"
        )
    if room < 0:
        rows.append(
            f'<p class="pt-note">The first {MAX_COLUMNS:,} of {len(doc.tokens):,} words.</p>'
        )
    return "".join(rows)


_KEY = (
    '<div class="pt-column pt-key"><span>word</span><span>label word</span>'
    "<span>label</span><span>confidence</span></div>"
)


def _column(token: Token) -> str:
    changed = "" if token.label == OUTSIDE else " pt-changed"
    return (
        f'<div class="pt-column"><span class="pt-word">{escape(token.text)}</span>'
        f'<span class="pt-label-word{changed}">{escape(token.label_word)}</span>'
        f'{chip(token.label)}<span class="pt-score">{token.score:.0%}</span>{_free(token)}</div>'
    )


def _verdict(doc: Doc) -> str:
    bars = "".join(
        f'{chip(label)}<span class="pt-bar" style="--hue:{hue(label)};width:{share:.1%}"></span>'
        f'<span class="pt-score">{share:.1%}</span>'
        for label, share in sorted(doc.probabilities.items(), key=lambda item: -item[1])
    )
    return (
        f'<p class="pt-verdict">Label word: <b>{escape(doc.label_word or "")}</b> {_free(doc)}</p>'
        f'<div class="pt-bars">{bars}</div>'
    )


def _disagrees(item: Token | Doc) -> bool:
    return item.free_prediction not in (None, item.label_word)


def _free(item: Token | Doc) -> str:
    word = escape(item.free_prediction or "")
    return f'<span class="pt-free">≠ {word}</span>' if _disagrees(item) else ""
