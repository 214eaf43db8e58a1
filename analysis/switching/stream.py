"""A seeded random stream of requests, each for another task than the one before."""

import random
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from plugtagger.corpus import ReadOptions
from plugtagger.errors import PlugTaggerError
from plugtagger.splitting import Splitting, split_text
from plugtagger.texts import read_texts

MAX_TASKS = 8
"""Keeping a fine-tuned model for each task in memory takes 500 MB a task."""
MAX_LENGTH = 200
MAX_FILE_BYTES = 20_000_000
SENTENCES = Path(__file__).with_name("sentences.txt")


@dataclass(frozen=True)
class Stream:
    tasks: int
    seed: int
    requests: list[tuple[int, list[str]]]  # a task's number, and a sentence's words


def random_stream(
    *, tasks: int = 3, length: int = 20, seed: int = 0, file: Path | None = None
) -> Stream:
    if not (2 <= tasks <= MAX_TASKS and 1 <= length <= MAX_LENGTH):
        raise PlugTaggerError(
            f"A stream has 2 to {MAX_TASKS} tasks and 1 to {MAX_LENGTH} requests."
        )
    texts = islice(
        read_texts(file or SENTENCES, ReadOptions(), limit=MAX_FILE_BYTES), 5 * MAX_LENGTH
    )
    sentences = [
        [item.text[start:end] for start, end in sentence]
        for item in texts
        for sentence in split_text(item.text[:2000], Splitting())
    ]
    if not sentences:
        raise PlugTaggerError(f"{(file or SENTENCES).name} holds no sentences.")
    chance, task, requests = random.Random(seed), 0, []
    for _ in range(length):
        task = (task + chance.randrange(1, tasks)) % tasks
        requests.append((task, chance.choice(sentences)))
    return Stream(tasks, seed, requests)
