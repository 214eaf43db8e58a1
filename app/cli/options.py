"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Task = Annotated[
    str, typer.Option("--task", "-t", help="A plugin's name, its folder, or its Hub id.")
]
Tasks = Annotated[
    list[str],
    typer.Option("--task", "-t", help="A plugin's name, folder or Hub id. Repeat it for several."),
]
Format = Literal["float32", "bfloat16", "float16", "int8"]
Precision = Annotated[
    Format | None,
    typer.Option("--precision", help="The number format. By default, the fastest on this machine."),
]
Backbone = Annotated[
    str | None,
    typer.Option(
        "--backbone",
        help="A Hub id or a folder. By default the task's own, or else FacebookAI/roberta-base.",
    ),
]
Plugins = Annotated[
    Path | None,
    typer.Option("--plugins", file_okay=False, help="A folder of plugins, instead of your own."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Column = Annotated[
    str | None, typer.Option("--column", help="The label's column: a name, or a number from 1.")
]
TextColumn = Annotated[
    str | None, typer.Option("--text-column", help="The column of a table that holds the text.")
]
PairColumn = Annotated[
    str | None, typer.Option("--pair-column", help="The column that holds a second text.")
]
Encoding = Annotated[str, typer.Option("--encoding", help="The encoding of a text file.")]
Split = Annotated[str, typer.Option("--split", help="The part of a data set that has several.")]
