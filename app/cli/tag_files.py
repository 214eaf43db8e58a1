"""`plugtagger tag-files`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from app.cli import options
from plugtagger.errors import PlugTaggerError


def tag_files(
    files: Annotated[list[Path], typer.Argument(help="Plain text, a document a line; or tables.")],
    *,
    tasks: options.Tasks,
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="A new folder, for JSON Lines.")
    ],
    workers: Annotated[int, typer.Option(min=1, help="Each loads one backbone.")] = 2,
    cores: Annotated[int, typer.Option(min=1, help="For each worker.")] = 1,
    gpu: Annotated[bool, typer.Option("--gpu", help="Give each worker a GPU.")] = False,
    address: Annotated[
        str | None, typer.Option(help="A Ray cluster, or auto. By default, this machine.")
    ] = None,
    text_column: options.TextColumn = None,
    pair_column: options.PairColumn = None,
    encoding: options.Encoding = "utf-8",
    precision: options.Precision = None,
    backbone: options.Backbone = None,
    plugins: options.Plugins = None,
) -> None:
    """Tag files on several processes or machines, with Ray."""
    if find_spec("ray") is None:
        raise PlugTaggerError("This needs Ray. Install it with: pip install 'ray[data]'")
    if output.exists() and any(output.iterdir()):
        raise PlugTaggerError(f"{output} is not empty. Choose a new folder for --output.")
    from plugtagger import cluster
    from plugtagger.catalog import Catalog
    from plugtagger.corpus import ReadOptions
    from plugtagger.texts import read_texts

    chosen = list(map(Catalog(plugins).find, dict.fromkeys(tasks)))
    if len({plugin.manifest.fingerprint for plugin in chosen}) > 1:
        raise PlugTaggerError("These tasks are for different backbones. Give each its own run.")
    how = ReadOptions(text_column=text_column, pair_column=pair_column, encoding=encoding)
    for path in files:  # so that a bad file is refused before a cluster starts
        next(read_texts(path, how), None)
    name = backbone or chosen[0].manifest.backbone
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    work = cluster.Work(name, chosen, precision, cores, int(gpu))
    with cluster.connected(address, cores=workers * cores):
        cluster.tag_files(work, list(dict.fromkeys(files)), how, output, workers=workers)
