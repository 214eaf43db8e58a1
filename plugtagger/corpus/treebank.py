"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import conllu
from conllu.exceptions import ParseException

from plugtagger.corpus import choice
from plugtagger.corpus.assembly import RawSentence, word_corpus
from plugtagger.corpus.model import Corpus, LineError, ReadOptions, Sentence

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_PARSERS = {"id": conllu.parser.DEFAULT_FIELD_PARSERS["id"]}  # the other fields stay text
_WORD_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){9}\s*")


def is_conllu(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return _WORD_LINE.fullmatch(first) is not None


def read_conllu(lines: Sequence[str], options: ReadOptions) -> Corpus:
    """The label is UPOS, unless the options name or expect another column."""
    blocks = list(_blocks(lines))
    field = FIELDS[choice.resolve(options.column, FIELDS)] if options.column else "upos"
    if options.expected_labels and not options.column:
        tokens = [token for block in blocks[:200] for _, token in block]
        field = max(
            ("upos", "xpos", "deprel"),
            key=lambda name: sum(token[name] in options.expected_labels for token in tokens),
        )
    corpus = word_corpus("conllu", (_sentence(block, field) for block in blocks))
    if set(corpus.label_counts) == {"_"}:
        raise LineError(f"its {field} column is empty. Choose another with --column.")
    return corpus


def _blocks(lines: Sequence[str]) -> Iterator[list[tuple[int, conllu.Token]]]:
    numbered = enumerate(map(str.strip, lines), start=1)
    for filled, block in groupby(numbered, key=lambda pair: bool(pair[1])):
        if filled:
            yield [(n, _token(n, line)) for n, line in block if not line.startswith("#")]


def _token(number: int, line: str) -> conllu.Token:
    try:
        token = conllu.parser.parse_line(line, FIELDS, _PARSERS)
    except (ParseException, ValueError):
        token = conllu.Token()
    if len(token) < len(FIELDS) or token["id"] is None:
        raise LineError(
            "is not CoNLL-U: a word's line has an index and nine more columns, separated by tabs, "
            "and any other line starts with '#'.",
            number,
        )
    return token


def _sentence(block: list[tuple[int, conllu.Token]], field: str) -> RawSentence:
    words = [(line, token) for line, token in block if isinstance(token["id"], int)]
    tags = {token["id"]: str(token[field]) for _, token in words}
    surface, covered = [], 0
    for _, token in block:
        match token["id"]:
            case int(index) if index > covered:
                surface.append((token["form"], tags[index]))
            case (start, "-", covered_to):
                covered = covered_to
                joined = "+".join(tag for index, tag in tags.items() if start <= index <= covered)
                surface.append((token["form"], joined))
    return RawSentence(
        words=[token["form"] for _, token in words],
        labels=[str(token[field]) for _, token in words],
        lines=[line for line, _ in words],
        surface=Sentence(*zip(*surface, strict=True)) if covered else None,
    )
