"""`plugtagger switch-time`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import options
from app.cli.terminal import print_json, print_table, progress_bar


def switch_time(
    *,
    tasks: Annotated[int, typer.Option(help="How many tasks the stream draws from.")] = 3,
    length: Annotated[int, typer.Option(help="Requests in the stream; each is a switch.")] = 20,
    seed: Annotated[int, typer.Option(help="The same seed gives the same stream.")] = 0,
    input_: Annotated[
        Path | None, typer.Option("--input", "-i", help="Your own sentences, one a line.")
    ] = None,
    as_json: options.AsJson = False,
    backbone: options.Backbone = None,
) -> None:
    """Time switching between tasks: plugins against adapters, LoRA and whole models."""
    from analysis.switching.stream import random_stream
    from analysis.switching.study import Study, format_seconds
    from plugtagger.pretrained import load_backbone
    from plugtagger.settings import DEFAULT_BACKBONE

    stream = random_stream(tasks=tasks, length=length, seed=seed, file=input_)
    model = load_backbone(backbone or DEFAULT_BACKBONE)
    study = Study.empty(model, stream)
    with progress_bar() as update:
        for done in study.measure(model, stream):
            update("Measuring", done)
    if as_json:
        return print_json(study.to_dict())
    print(f"Medians of {length} switches among {tasks} tasks, on {study.hardware}.\n")
    return print_table(
        ("method", "weights", "switch>", "inference>", "bytes a task>"),
        (
            (
                row["name"],
                "in memory" if row["resident"] else "from disk",
                format_seconds(row["switch_seconds"]),
                format_seconds(row["infer_seconds"]),
                f"{row['bytes_per_task']:,}",
            )
            for row in study.to_dict()["methods"]
        ),
    )
