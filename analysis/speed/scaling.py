"""Plug-Tagger against itself: more tasks, more plugins, more text, other batches."""

import multiprocessing
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from analysis.speed.measures import seconds, spread
from plugtagger import Tagger, storage
from plugtagger.hardware import resident_bytes
from plugtagger.precision import for_tagging
from plugtagger.tagging import tag_stream
from plugtagger.texts import Text

TASKS = ("ner", "chunk", "pos")


def mixed_tasks(tagger: Tagger, texts: Sequence[str]) -> dict[str, float]:
    """The throughput with a random task for each text, as a share of that with one task.

    Tasks split text differently, so on both sides every text gets every task once.
    """
    chance, ratios = random.Random(0), []
    for start in range(0, 400, 80):
        part = texts[start : start + 80]
        orders = [chance.sample(TASKS, len(TASKS)) for _ in part]
        single, mixed = 0.0, 0.0
        for task, tasks in zip(TASKS, zip(*orders, strict=True), strict=True):
            single += seconds(tagger.tag_many, part, task)
            mixed += seconds(tagger.tag_many, part, tasks)
        ratios.append(single / mixed)
    return spread(ratios)


def many_plugins(texts: Sequence[str]) -> dict[str, float]:
    """In a new process, where the plugins cannot hide in memory that other parts have freed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_many_plugins, texts, 1000).result()


def _many_plugins(texts: Sequence[str], count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        tagger, names = Tagger.load(plugins=folder), [f"copy-{n}" for n in range(count)]
        ner = tagger.plugin("ner")
        for name in names:
            Path(folder, name).mkdir()
            for file in (storage.MANIFEST, storage.VECTORS):
                shutil.copy(Path(ner.folder or "", file), Path(folder, name))

        def latency(tasks: list[str]) -> float:
            pairs = zip(texts[:60], random.Random(0).choices(tasks, k=60), strict=True)
            return 1000 * median(seconds(tagger.tag, *pair) for pair in pairs)

        before, memory = [latency(["ner"]) for _ in range(2)][-1], resident_bytes()
        size = sum(tagger.plugin(name).size for name in names)
        after = latency(names)
        return {
            "disk_bytes": size,
            "growth_bytes": resident_bytes() - memory,
            "latency_ms_with_one": before,
            "latency_ms_with_all": after,
        }


def ten_times(tagger: Tagger, texts: Sequence[str]) -> dict[str, Any]:
    """The time for ten times the text, and resident memory at each tenth of it as a stream."""
    small, memory = list(texts[:100]), list[int]()
    backbone = for_tagging(tagger.backbone)

    def one_document(lines: list[str]) -> None:
        tagger.tag("\n\n".join(lines), "ner")

    def stream(lines: list[str]) -> None:
        memory.clear()
        for number, _ in enumerate(tag_stream(backbone, [tagger.plugin("ner")], map(Text, lines))):
            if number % len(small) == 0:
                memory.append(resident_bytes())

    def ratio(call: Callable[[list[str]], None]) -> float:
        base = median(seconds(call, small) for _ in range(3))
        return seconds(call, small * 10) / base

    return {"one_document": ratio(one_document), "stream": ratio(stream), "stream_bytes": memory}


def batch_dependence(tagger: Tagger, texts: Sequence[str]) -> dict[str, float]:
    """Each text alone, against all of them in batches of mixed tasks."""
    tasks = random.Random(0).choices(TASKS, k=len(texts))
    pairs = [
        pair
        for doc in tagger.tag_many(texts, tasks)
        for pair in zip(doc.tokens, tagger.tag(doc.text, doc.task).tokens, strict=True)
    ]
    return {
        "words": len(pairs),
        "changed_labels": sum(a.label != b.label for a, b in pairs),
        "largest_score_change": max(abs(a.score - b.score) for a, b in pairs),
    }


def help_seconds() -> dict[str, float]:
    command = [sys.executable, "-m", "app.cli.main", "--help"]
    return spread([seconds(subprocess.check_output, command) for _ in range(7)])
