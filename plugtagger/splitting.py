"""Raw text to sentences of words, as character offsets. spaCy's rules do the splitting."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from pydantic import Field

from plugtagger.errors import PlugTaggerError
from plugtagger.settings import Settings

Offsets = tuple[int, int]

MAX_SPLIT_CHARACTERS = 200
"""A longer run without a space stays one word: the rules take quadratic time on it."""
WRAPPED_LINE_CHARACTERS = 50
"""A line this long may have been wrapped, so its end alone does not close a sentence."""

_RUN = re.compile(r"[^\s\u200b\ufeff]+|[\u200b\ufeff]+")
_LINE_END = re.compile("\r\n|[\n\r\f\v\x85\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOCK = threading.Lock()  # spaCy's tokenizer keeps state


class Splitting(Settings):
    """How a plugin's corpus was split into words. Typed text is split the same way."""

    language: str = Field(default="en", pattern=r"^[a-z]{2,3}$")
    split_hyphens: bool = True
    """Whether "well-known" is three words, as in UD English, or one, as in CoNLL-2003."""


def split_text(text: str, splitting: Splitting) -> list[list[Offsets]]:
    """Every character but white space ends up in exactly one word."""
    sentences: list[list[Offsets]] = []
    for block in _blocks(text):
        words = [
            (run.start() + start, run.start() + end)
            for run in block
            for start, end in _split_run(run[0], splitting)
        ]
        sentences += _sentences(text, words)
    return sentences


def _blocks(text: str) -> Iterator[list[re.Match[str]]]:
    """Runs of visible characters, grouped between the line ends that surely close a sentence."""
    block: list[re.Match[str]] = []
    line_start = 0
    for run in _RUN.finditer(text):
        line_ends = len(_LINE_END.findall(text, block[-1].end(), run.start())) if block else 0
        if line_ends:
            wrapped = block[-1].end() - line_start >= WRAPPED_LINE_CHARACTERS or run[0][0].islower()
            if line_ends > 1 or not wrapped:
                yield block
                block = []
            line_start = run.start()
        block.append(run)
    if block:
        yield block


def _split_run(run: str, splitting: Splitting) -> tuple[Offsets, ...]:
    whole = len(run) > MAX_SPLIT_CHARACTERS or _is_plain_english(run, splitting)
    return ((0, len(run)),) if whole else _apply_rules(run, splitting)


def _is_plain_english(run: str, splitting: Splitting) -> bool:
    """Most runs are: no rule splits letters alone, apart from listed words such as "cannot"."""
    letters = splitting.language == "en" and run.isascii() and run.isalpha()
    return letters and run not in _language(splitting).tokenizer.rules


@lru_cache(maxsize=100_000)
def _apply_rules(run: str, splitting: Splitting) -> tuple[Offsets, ...]:
    with _LOCK:
        language = _language(splitting)
        with language.memory_zone():  # or spaCy would remember every word it has seen
            starts = [token.idx for token in language.tokenizer(_SURROGATE.sub("?", run))]
    starts = [start for start in starts if start == 0 or not _continues(run, start)]
    return tuple(zip(starts, [*starts[1:], len(run)], strict=True))


def _continues(run: str, index: int) -> bool:
    """Whether a character is drawn as one with the last, as in accents, flags and joined emoji."""
    character = run[index]
    flags = re.search("[\U0001f1e6-\U0001f1ff]+$", run[: index + 1])
    return (
        unicodedata.category(character).startswith("M")
        or "\u200d" in run[index - 1 : index + 1]
        or "\U0001f3fb" <= character <= "\U0001f3ff"
        or (flags is not None and len(flags[0]) % 2 == 0)
    )


def _sentences(text: str, words: list[Offsets]) -> Iterator[list[Offsets]]:
    """Ends a sentence at the first space after a stop and its closing quotes or brackets."""
    start, stopped = 0, False
    for index, (begin, end) in enumerate(words):
        word = text[begin:end]
        closes = unicodedata.category(word[0]) in ("Pe", "Pf")
        if stopped and begin > words[index - 1][1] and not closes and word not in _stops():
            yield words[start:index]
            start, stopped = index, False
        if word[0] in _stops() and word[-1] in _stops() and not word.startswith(".."):
            stopped = True
        elif not closes and word not in "\"'":
            stopped = False
    yield words[start:]


@cache
def _stops() -> frozenset[str]:
    from spacy.pipeline import Sentencizer

    return frozenset(Sentencizer.default_punct_chars)


@cache
def _language(splitting: Splitting) -> Any:
    import spacy  # takes seconds, and callers who bring their own words do not need it

    try:
        language = spacy.blank(splitting.language)
    except ImportError as error:
        raise PlugTaggerError(
            f"There are no word-splitting rules for the language '{splitting.language}'. "
            "Use one of spaCy's language codes, such as en or fr, or xx for general rules."
        ) from error
    if not splitting.split_hyphens:
        rules = [rule for rule in language.Defaults.infixes or [] if not _splits_at_hyphen(rule)]
        language.tokenizer.infix_finditer = spacy.util.compile_infix_regex(rules).finditer
    return language


def _splits_at_hyphen(rule: str) -> bool:
    return bool(re.search(rule, "well-known") or re.search(rule, "1996-08"))
