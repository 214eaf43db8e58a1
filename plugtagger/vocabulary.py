"""Words to sub-words and back."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tokenizers import Tokenizer

MAX_WORD_PIECES = 16
"""A word is read at its first sub-word, so the tail of a URL adds cost and nothing else."""
MAX_WORD_CHARACTERS = 200
WINDOW_PIECES = 254
CONTEXT_PIECES = 32
"""Sub-words that a window repeats from each of its neighbours, as context."""


@dataclass(frozen=True)
class Window:
    """A stretch of one sentence that fits the backbone."""

    ids: list[int]  # sub-words, with the opening and closing marks
    reads: list[int]  # where in `ids` each word that this window answers for begins


class Vocabulary:
    """A private copy of the backbone's tokenizer, with fixed settings so threads can share it."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a typed "<mask>" is plain text
        self._special = frozenset(tokenizer.all_special_ids)
        self._opening: int = tokenizer.cls_token_id
        self._closing: int = tokenizer.sep_token_id
        self._mask: int = tokenizer.mask_token_id
        self._unknown: int = tokenizer.unk_token_id
        self._pieces = lru_cache(maxsize=100_000)(self._encode)

    def pieces(self, word: str) -> tuple[int, ...]:
        """The word's sub-words; always at least one."""
        return self._pieces(word[:MAX_WORD_CHARACTERS])

    def _encode(self, word: str) -> tuple[int, ...]:
        return tuple(self._ids(" " + word)[:MAX_WORD_PIECES]) or (self._unknown,)

    def _ids(self, text: str) -> list[int]:
        text = text.encode(errors="replace").decode()  # lone surrogates are not UTF-8
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [self._unknown if id_ in self._special else id_ for id_ in ids]

    def whole_word(self, word: str) -> int | None:
        """The sub-word that is this whole word, if there is one."""
        pieces = self.pieces(word)
        return pieces[0] if len(pieces) == 1 and pieces[0] != self._unknown else None

    def spell(self, id_: int) -> str:
        """A sub-word as text. One that cannot begin a word has a leading "##"."""
        text = self._tokenizer.decode([id_], skip_special_tokens=False).strip()
        if id_ in self._special or text.startswith("##") or self.pieces(text) == (id_,):
            return text
        readable = text and text.isprintable() and "\ufffd" not in text
        return "##" + (text if readable else self._tokenizer.id_to_token(id_) or str(id_))

    def with_case(self, words: Sequence[str]) -> Sequence[str]:
        """A sentence that is all in one case, with each word in its likeliest case instead.

        The backbone knows "Japan" far better than the pieces of "japan" or "JAPAN".
        """
        text = "".join(words)
        if not (text.islower() or text.isupper()):
            return words
        return [min(w.lower(), w.capitalize(), w.upper(), key=self._rarity) for w in words]

    def _rarity(self, word: str) -> float:
        """Vocabularies list common sub-words first, so by Zipf's law an id gives a probability."""
        return sum(math.log(20 * (id_ + 100)) for id_ in self.pieces(word))

    def windows(self, words: Sequence[str], *, restore_case: bool = False) -> list[Window]:
        """Covers a sentence with overlapping windows that answer for each word exactly once."""
        words = self.with_case(words) if restore_case else words
        pieces = [self.pieces(word) for word in words]
        windows = []
        first = 0
        while first < len(pieces):
            start = _reach(pieces, first - 1, -1, CONTEXT_PIECES) + 1
            end = _reach(pieces, start, 1, WINDOW_PIECES)
            last = end if end == len(pieces) else _reach(pieces, end - 1, -1, CONTEXT_PIECES) + 1
            ids, reads = [self._opening], []
            for index in range(start, end):
                if first <= index < last:
                    reads.append(len(ids))
                ids.extend(pieces[index])
            windows.append(Window([*ids, self._closing], reads))
            first = last
        return windows

    def prompts(self, template: str, text: str, pair: str | None) -> list[Window]:
        """A sentence task's windows, each read at its mask. Long texts are shared out evenly."""
        parts = re.split(r" *(\{text\}|\{pair\}|\{mask\})", template)
        fixed = {part: self._ids(part) for part in parts[::2]} | {"{mask}": [self._mask]}
        given = {
            slot: [id_ for word in value.split() for id_ in self.pieces(word)]
            for slot, value in (("{text}", text), ("{pair}", pair or ""))
        }
        room = WINDOW_PIECES - sum(len(fixed.get(part, ())) for part in parts)
        shorter, longer = sorted(given, key=lambda slot: len(given[slot]))
        chunks = {shorter: _chunks(given[shorter], room // 2)}
        chunks[longer] = _chunks(given[longer], room - len(chunks[shorter][0]))
        windows = []
        for number in range(max(map(len, chunks.values()))):
            filled = fixed | {slot: each[number % len(each)] for slot, each in chunks.items()}
            ids = [self._opening, *(id_ for part in parts for id_ in filled[part]), self._closing]
            windows.append(Window(ids, [ids.index(self._mask)]))
        return windows


def _chunks(ids: list[int], room: int) -> list[list[int]]:
    size = math.ceil(len(ids) / math.ceil(len(ids) / room)) if ids else 1
    return [ids[start : start + size] for start in range(0, len(ids) or 1, size)]


def _reach(pieces: Sequence[Sequence[int]], index: int, step: int, room: int) -> int:
    """Walks from word `index` and returns the first word that no longer fits in `room`."""
    while 0 <= index < len(pieces) and (room := room - len(pieces[index])) >= 0:
        index += step
    return index
