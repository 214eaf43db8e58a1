"""How far the default settings get on a small sample: `python -m analysis.little_data`."""

import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from analysis.linear_probe import Encoded, probe_f1
from plugtagger import Tagger
from plugtagger.corpus import ReadOptions, Sentence, read_corpus
from plugtagger.evaluation import evaluate
from plugtagger.labels import extents
from plugtagger.precision import for_tagging, training_precision, with_precision

DEV_SENTENCES = 300
"""The linear classifier's settings are chosen on these. The plugin sees none of them."""


def with_examples(sentences: Sequence[Sentence], count: int, seed: int) -> list[Sentence]:
    """Random sentences that hold `count` spans of each type, and no more."""
    chosen, seen = [], Counter[str]()
    for sentence in random.Random(seed).sample(sentences, len(sentences)):
        own = Counter(span.type for span in extents(sentence.labels))
        if own and max((seen + own).values()) <= count:
            chosen.append(sentence)
            seen += own
    return chosen


def main(
    folder: Annotated[Path, typer.Argument(help="Holds train.conll, dev.conll and test.conll.")],
    column: str | None = None,
    sentences: Annotated[list[int] | None, typer.Option(help="A sample of this size.")] = None,
    per_type: Annotated[list[int] | None, typer.Option(help="One with so many spans.")] = None,
    seed: Annotated[list[int] | None, typer.Option(help="For drawing the sample.")] = None,
    max_minutes: float | None = None,
    scored: Annotated[int | None, typer.Option(help="Score only so many test sentences.")] = None,
    lower: Annotated[bool, typer.Option(help="Put all the text in lower case.")] = False,
    warm: Annotated[bool, typer.Option(help="Allow the default warm start.")] = False,
    baseline: Annotated[bool, typer.Option(help="Also fit the linear classifier.")] = True,
) -> None:
    """Prints a line of JSON for each sample and seed. Options that take a number may repeat."""
    train, dev, test = (
        read_corpus(folder / f"{split}.conll", ReadOptions(column)).sentences
        for split in ("train", "dev", "test")
    )
    test = tuple(random.Random(0).sample(test, len(test))[:scored])
    if lower:
        train, dev, test = (
            tuple(s.recased(str.lower) for s in part) for part in (train, dev, test)
        )
    tagger = Tagger.load(precision="float32")
    fast = for_tagging(tagger.backbone)
    encoder = with_precision(tagger.backbone, training_precision(tagger.backbone.device))
    encode = partial(Encoded.of, encoder, restore_case=True)  # as the plugin does
    held = (random.Random(0).sample(dev, DEV_SENTENCES), test) if baseline else ()
    encoded = [encode(part) for part in held]
    samples = [
        ({"per_type": size, "seed": each}, with_examples(train, size, each))
        for size in per_type or ()
        for each in seed or [0]
    ] + [
        ({"seed": each}, random.Random(each).sample(train, size))
        for size in sentences or ()
        for each in seed or [0]
    ]
    for name, sample in samples:
        with tempfile.TemporaryDirectory() as work:
            file, began = Path(work, "sample.jsonl"), time.monotonic()
            rows = (json.dumps({"tokens": s.words, "tags": s.labels}) for s in sample)
            file.write_text("\n".join(rows), encoding="utf-8")
            task = tagger.train(file, Path(work, "out"), max_minutes=max_minutes, warm_start=warm)
            minutes, plugin = (time.monotonic() - began) / 60, tagger.plugin(task)
        result = {
            "sentences": len(sample),
            "minutes": round(minutes, 1),
            "warm_start": plugin.manifest.recipe.training.warm_start,
            "f1": evaluate(fast, plugin, test).headline,
            "linear_f1": probe_f1(encode(sample), *encoded) if baseline else None,
        }
        print(json.dumps(name | result), flush=True)


if __name__ == "__main__":
    typer.run(main)
