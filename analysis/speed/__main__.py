"""Runs the benchmark. Nothing else should be using the processor."""

import json
import random
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from analysis.speed import clients, race, scaling, training
from analysis.speed.measures import raw
from plugtagger import Tagger
from plugtagger.corpus import ReadOptions, read_corpus
from plugtagger.hardware import describe_hardware


def main(
    corpus: Annotated[Path, typer.Argument(help="CoNLL-2003's test file.")],
    only: Annotated[list[str] | None, typer.Option(help="A part's name, to skip the rest.")] = None,
    sentences: Annotated[int | None, typer.Option(min=700, help="Use a random sample.")] = None,
    rounds: int = 5,
) -> None:
    """Prints each part's results as a line of JSON."""
    labelled = read_corpus(corpus, ReadOptions(expected_labels=frozenset({"O", "B-PER"})))
    sample = random.Random(0).sample(labelled.sentences, len(labelled.sentences))[:sentences]
    texts, tagger = raw(sample), cache(Tagger.load)
    tasks = random.Random(0).choices(scaling.TASKS, k=300)
    parts: dict[str, Callable[[], Any]] = {
        "race": lambda: race.race(sample, rounds=rounds),
        "many_plugins": lambda: scaling.many_plugins(texts),
        "mixed_tasks": lambda: scaling.mixed_tasks(tagger(), texts),
        "ten_times": lambda: scaling.ten_times(tagger(), texts),
        "batch_dependence": lambda: {
            name: scaling.batch_dependence(tagger(precision=name), texts[:count])
            for name, count in (("int8", 500), ("float32", 150), ("bfloat16", 25), ("float16", 25))
        },
        "clients": lambda: clients.client_speed(tagger().tag_many(texts[:300], tasks), rounds=3),
        "training": lambda: training.training_speed(tagger().backbone, labelled, rounds=rounds),
        "help_seconds": scaling.help_seconds,
    }
    if unknown := set(only or ()) - set(parts):
        raise typer.BadParameter(f"There is no part {min(unknown)}. The parts: {', '.join(parts)}.")
    setting = {
        "hardware": describe_hardware(torch.device("cpu")),
        "sentences": len(sample),
        "rounds": rounds,
        **{name: version(name) for name in ("torch", "onnxruntime", "transformers", "peft")},
    }
    print(json.dumps({"setting": setting}), flush=True)
    for name in only or parts:
        print(json.dumps({name: parts[name]()}), flush=True)


if __name__ == "__main__":
    typer.run(main)
