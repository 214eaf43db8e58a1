"""Opens users' files, gzipped or not, within a size limit."""

import codecs
import gzip
import zlib
from pathlib import Path

from plugtagger.corpus.model import LineError

MAX_CORPUS_BYTES = 500_000_000


def suffix_of(path: Path) -> str:
    """The file's type: ".conllu" for "Train.CoNLLU.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int = MAX_CORPUS_BYTES) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LineError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    check_size(len(content), limit)
    return content


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LineError(
            f"holds more than the limit of {limit / 1e6:g} MB once unpacked. Split it into parts."
        )


def decode(content: bytes, encoding: str = "utf-8") -> str:
    """The text without its byte-order mark; line ends stay as they are."""
    advice = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."
    try:
        text = content.decode("utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)
    except LookupError as error:
        raise LineError(f"'{encoding}' is not a known encoding. {advice}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LineError(f"is not {encoding} text. {advice}", line) from error
    if "\0" in text:
        raise LineError(f"is not {encoding} text. {advice}")
    return text


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, keeps separators such as U+2028, which occur inside words."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
