"""What the parts of the benchmark measure with."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median

from plugtagger.corpus import Sentence
from plugtagger.hardware import resident_bytes


def raw(sentences: Iterable[Sentence]) -> list[str]:
    return [" ".join(sentence.words) for sentence in sentences]


def seconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": median(values), "min": min(values), "max": max(values)}


class MemoryWatch:
    """The most resident memory that this process is seen to have, looking ten times a second."""

    def __init__(self) -> None:
        self.peak = 0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            self.peak = max(self.peak, resident_bytes())
            time.sleep(0.1)
