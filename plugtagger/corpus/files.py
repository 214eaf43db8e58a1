"""Opens users' files, gzipped or not, within a size limit."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from plugtagger.corpus.model import LineError

MAX_CORPUS_BYTES = 500_000_000
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."


def suffix_of(path: Path) -> str:
    """The file's type: ".conllu" for "Train.CoNLLU.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def read_bytes(path: Path, limit: int = MAX_CORPUS_BYTES) -> bytes:
    with reading(), open_bytes(path) as file:
        content = file.read(limit + 1)
    check_size(len(content), limit)
    return content


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LineError(
            f"holds more than the limit of {limit / 1e6:g} MB once unpacked. Split it into parts."
        )


def decode(content: bytes, encoding: str = "utf-8") -> str:
    """The text without its byte-order mark; line ends stay as they are."""
    with decoding(encoding) as codec:
        text = content.decode(codec)
    check_text(text, encoding)
    return text


def check_text(text: str, encoding: str) -> None:
    if "\0" in text:
        raise LineError(f"is not {encoding} text. {_ADVICE}")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, keeps separators such as U+2028, which occur inside words."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise LineError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def decoding(encoding: str, lines_before: Callable[[], int] = int) -> Iterator[str]:
    """Gives the codec's name. A stream tells how many lines came before the faulty stretch."""
    try:
        yield "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError as error:
        raise LineError(f"'{encoding}' is not a known encoding. {_ADVICE}") from error
    except UnicodeError as error:
        good = getattr(error, "object", b"")[: getattr(error, "start", 0)]
        line = lines_before() + good.count(b"\n") + 1
        raise LineError(f"is not {encoding} text. {_ADVICE}", line) from error
