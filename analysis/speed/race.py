"""Every contender on the same sentences, taking turns. Each has a process of its own."""

import multiprocessing
import tempfile
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any

from analysis.speed.contenders import Contender, Entity, Onnx, Ours, Pipeline
from analysis.speed.export import export_peer
from analysis.speed.measures import MemoryWatch, raw, spread
from plugtagger.corpus import Sentence, count_words
from plugtagger.hardware import has_bfloat16
from plugtagger.labels import Extent, to_bio
from plugtagger.scoring import score
from plugtagger.settings import TaggingPrecision

TUNING_SENTENCES = 96
LATENCY_WORDS = 15
LATENCY_CALLS = 30

_own: dict[str, Any] = {}
"""In a contender's process: the contender, and the watch on its memory."""


def race(sentences: Sequence[Sentence], *, rounds: int) -> dict[str, dict[str, Any]]:
    """Each round has its own share of the sentences. Latency is timed on some of them again."""
    shares = [sentences[number::rounds] for number in range(rounds)]
    singles = raw([s for s in sentences if len(s.words) == LATENCY_WORDS][:LATENCY_CALLS])
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        pools = {
            name: stack.enter_context(ProcessPoolExecutor(1, spawn, _start, (make,)))
            for name, make in _entrants(Path(folder)).items()
        }

        def turn(method: str, texts: list[str]) -> dict[str, Any]:
            return {name: p.submit(_call, method, texts).result() for name, p in pools.items()}

        batch_sizes = turn("tune", raw(shares[0][:TUNING_SENTENCES]))
        turns = [turn("timed", raw(share)) for share in shares]
        calls = [turn("timed", [text]) for text in singles]
        peaks = {name: pool.submit(_peak).result() for name, pool in pools.items()}

    ordered = [sentence for share in shares for sentence in share]
    return {
        name: {
            "batch_size": batch_sizes[name],
            "words_per_second": spread(
                [count_words(s) / t[name][0] for s, t in zip(shares, turns, strict=True)]
            ),
            "our_lead": median(t[name][0] / t["plug-tagger int8"][0] for t in turns),
            "latency_ms": spread([1000 * call[name][0] for call in calls]),
            "f1": f1(ordered, [found for t in turns for found in t[name][1]]),
            "peak_bytes": peaks[name],
        }
        for name in pools
    }


def f1(sentences: Sequence[Sentence], found: Sequence[Sequence[Entity]]) -> float:
    """An entity covers the corpus's words that begin inside it, however it split the text."""
    predicted = []
    for sentence, entities in zip(sentences, found, strict=True):
        starts = list(accumulate((len(word) + 1 for word in sentence.words[:-1]), initial=0))
        spans = [Extent(bisect_left(starts, a), bisect_left(starts, b), t) for a, b, t in entities]
        predicted.append(to_bio([s for s in spans if s.start < s.end], len(starts)))
    return score([sentence.labels for sentence in sentences], predicted, spans=True).f1


def _entrants(folder: Path) -> dict[str, Callable[[], Contender]]:
    formats: tuple[TaggingPrecision, ...] = (
        ("int8", "bfloat16", "float32") if has_bfloat16() else ("int8", "float32")
    )
    return {
        **{f"plug-tagger {name}": partial(Ours, name) for name in formats},
        "pipeline": Pipeline,
        **{f"onnx {name}": partial(Onnx, file) for name, file in export_peer(folder).items()},
    }


def _start(make: Callable[[], Contender]) -> None:
    _own["watch"] = MemoryWatch()
    _own["contender"] = make()


def _call(method: str, texts: list[str]) -> Any:
    result = getattr(_own["contender"], method)(texts)
    time.sleep(0.1)  # until its threads stop spinning, and leave the cores to the next
    return result


def _peak() -> int:
    return _own["watch"].peak
