"""Ways to get entities out of raw sentences."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import transformers

from plugtagger import Tagger
from plugtagger.labels import extents
from plugtagger.pretrained import quiet_transformers
from plugtagger.settings import TaggingPrecision

PEER = "dslim/bert-base-NER"
BATCH_SIZES = (2, 4, 8, 16, 32, 64)

Entity = tuple[int, int, str]
"""Character offsets and a type."""


class Contender(ABC):
    batch_size: int | None = None

    @abstractmethod
    def tag(self, texts: Sequence[str]) -> list[list[Entity]]: ...

    def timed(self, texts: Sequence[str]) -> tuple[float, list[list[Entity]]]:
        began = time.perf_counter()
        found = self.tag(texts)
        return time.perf_counter() - began, found

    def tune(self, texts: Sequence[str]) -> int | None:
        """Warms up, and settles on the fastest batch size if there is one to choose."""
        self.tag(texts[:8])
        return self.batch_size


class Ours(Contender):
    def __init__(self, precision: TaggingPrecision) -> None:
        self._tagger = Tagger.load(device="cpu", precision=precision)

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        docs = self._tagger.tag_many(texts, "ner")
        return [[(span.start, span.end, span.label) for span in doc.spans] for doc in docs]


class Peer(Contender):
    """Gets its sentences sorted by their sub-words, so that it pads as little as it can."""

    batch_size: int = 8

    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)

    @abstractmethod
    def _tag_sorted(self, texts: list[str]) -> list[list[Entity]]: ...

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        lengths = list(map(len, self._tokenizer(list(texts)).input_ids))
        order = sorted(range(len(texts)), key=lengths.__getitem__)
        found = dict(zip(order, self._tag_sorted([texts[i] for i in order]), strict=True))
        return [found[index] for index in range(len(texts))]

    def tune(self, texts: Sequence[str]) -> int:
        super().tune(texts)
        seconds = {}
        for size in BATCH_SIZES:
            self.batch_size = size
            seconds[size] = self.timed(texts)[0]
            if seconds[size] > 1.05 * min(seconds.values()):
                break  # padding only grows from here
        self.batch_size = min(seconds, key=seconds.__getitem__)
        return self.batch_size


class Pipeline(Peer):
    def __init__(self) -> None:
        super().__init__()
        with quiet_transformers():
            self._pipeline = transformers.pipeline(
                "token-classification", PEER, aggregation_strategy="first", device="cpu"
            )

    def _tag_sorted(self, texts: list[str]) -> list[list[Entity]]:
        results = self._pipeline(texts, batch_size=self.batch_size)
        return [[(e["start"], e["end"], e["entity_group"]) for e in found] for found in results]


class Onnx(Peer):
    def __init__(self, model: Path) -> None:
        super().__init__()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._labels = transformers.AutoConfig.from_pretrained(PEER).id2label

    def _tag_sorted(self, texts: list[str]) -> list[list[Entity]]:
        found: list[list[Entity]] = []
        for start in range(0, len(texts), self.batch_size):
            part = texts[start : start + self.batch_size]
            batch = self._tokenizer(part, padding=True, return_tensors="np")
            (logits,) = self._session.run(None, dict(batch))
            found += map(self._entities, batch.encodings, logits.argmax(2).tolist())
        return found

    def _entities(self, encoding: Any, best: list[int]) -> list[Entity]:
        """Each word has the label of its first sub-word."""
        starts, ends, labels = dict[int, int](), dict[int, int](), dict[int, str]()
        for word, (start, end), label in zip(
            encoding.word_ids, encoding.offsets, best, strict=True
        ):
            if word is not None:
                starts.setdefault(word, start)
                labels.setdefault(word, self._labels[label])
                ends[word] = end
        return [(starts[a], ends[b - 1], type_) for a, b, type_ in extents(list(labels.values()))]
