"""Finds the columns that hold the words, the text and the label."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from plugtagger.corpus.model import LineError, ReadOptions

WORD_NAMES = ("word", "words", "token", "tokens", "form")
TEXT_NAMES = ("text", "sentence", "question", "sentence1", "premise", "tweet", "review", "content")
PAIR_NAMES = ("pair", "textpair", "passage", "sentence2", "hypothesis")
SENTENCE_NAMES = tuple(
    name + end
    for name in ("sentence", "sent")
    for end in ("", "id", "no", "number", "num", "nr", "idx", "index")
)
LABEL_NAMES = ("label", "labels", "tag", "tags", "class", "category", "answer", "target")
TAG_NAMES = (
    *LABEL_NAMES,
    *("ner", "entity", "pos", "upos", "xpos", "chunk"),
    *(name + end for name in ("ner", "pos", "chunk") for end in ("tag", "tags")),
)
DOCUMENT_NAMES = ("doc", "docid", "document", "documentid")
INDEX_NAMES = ("id", "idx", "index", "tokenid", "wordid", "start", "end", *DOCUMENT_NAMES)


def fold(name: str) -> str:
    """ "Sentence #", "sentence" and "SENTENCE_" are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_name(names: Sequence[str], known: Sequence[str]) -> int | None:
    """The column with the earliest of the known names."""
    folded = [fold(name) for name in names]
    return next((folded.index(name) for name in known if name in folded), None)


def resolve(wanted: str, names: Sequence[str]) -> int:
    """The column that the user named or numbered."""
    if wanted.isascii() and wanted.isdigit() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    found = find_name(names, [fold(wanted)]) if fold(wanted) else None
    if found is None:
        listing = ", ".join(_title(index, names) for index in range(len(names)))
        raise LineError(f"has no column '{wanted}'. Its columns are {listing}.")
    return found


def text_columns(names: Sequence[str], options: ReadOptions) -> tuple[int, int | None]:
    """The text's column, and that of a second text if there is one."""
    text, pair = (
        resolve(wanted, names) if wanted else None
        for wanted in (options.text_column, options.pair_column)
    )
    free = ["" if index in (text, pair) else name for index, name in enumerate(names)]
    text = find_name(free, TEXT_NAMES) if text is None else text
    if text is None:
        listing = ", ".join(_title(index, names) for index in range(len(names)))
        raise LineError(
            "has no column called 'text' or 'word'. Give the text's column by name or, if the "
            f"file has no header, by number (--text-column): {listing}."
        )
    return text, find_name(free, PAIR_NAMES) if pair is None else pair


def label_column(
    names: Sequence[str], candidates: Mapping[int, Collection[str]], options: ReadOptions
) -> int:
    """Picks among `candidates`, each a column with its values, or asks the user to."""
    if options.column:
        return resolve(options.column, names)
    if not candidates:
        raise LineError("has no column of labels. Each word or text needs its label beside it.")
    counts = {index: Counter(values) for index, values in candidates.items()}
    expected = {_core(label) for label in options.expected_labels}
    fit = {
        index: sum(n for value, n in seen.items() if _core(value) in expected) / (seen.total() or 1)
        for index, seen in counts.items()
    }
    best = [index for index in counts if fit[index] == max(fit.values())]
    if len(best) == 1 and (len(counts) == 1 or fit[best[0]] > 0.5):
        return best[0]
    named = [index for index in counts if fold(names[index]) in TAG_NAMES]
    if len(named) == 1:
        return named[0]
    listing = "".join(
        f"\n  {_title(index, names)}: " + ", ".join(value[:20] for value, _ in seen.most_common(5))
        for index, seen in counts.items()
    )
    raise LineError(f"several columns could be the label. Choose one with --column:{listing}")


def _core(label: str) -> str:
    return re.sub(r"^[biesul]-", "", label.casefold())


def _title(index: int, names: Sequence[str]) -> str:
    return f"{index + 1} ({names[index][:30]})" if names[index] else str(index + 1)
