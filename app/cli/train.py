"""`plugtagger train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli import options
from app.cli.terminal import progress_bar, warn
from plugtagger.errors import PlugTaggerError

if TYPE_CHECKING:
    from plugtagger.training.trainer import Progress


def train(
    *,
    out: Annotated[Path, typer.Option(help="The plugin's folder, whose name becomes the task's.")],
    train: Annotated[str | None, typer.Option(help="A labelled file, folder or Hub id.")] = None,
    dev: Annotated[
        str | None, typer.Option(help="For choosing the checkpoint. By default, part of --train.")
    ] = None,
    recipe: Annotated[Path | None, typer.Option(help="A recipe.toml. Flags override it.")] = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="Read the recipe's files from here, not from the Hub.")
    ] = None,
    column: options.Column = None,
    text_column: options.TextColumn = None,
    pair_column: options.PairColumn = None,
    encoding: options.Encoding = "utf-8",
    language: Annotated[
        str | None, typer.Option(help="A code such as en or fr, for splitting typed text.")
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(help="Fit the whole schedule into this time.")
    ] = None,
    epochs: Annotated[float | None, typer.Option(help="By default, to suit the corpus.")] = None,
    kind: Annotated[
        Literal["layers", "embedding"] | None, typer.Option(help="Where the vectors go.")
    ] = None,
    warm_start: Annotated[
        str | None,
        typer.Option(help="Start from this plugin. By default, a shipped one if that helps."),
    ] = None,
    cold_start: Annotated[bool, typer.Option("--cold-start", help="Start from no plugin.")] = False,
    seed: Annotated[int | None, typer.Option(help="The same seed repeats a run.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a killed run.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a plugin.")] = False,
    backbone: options.Backbone = None,
    plugins: options.Plugins = None,
) -> None:
    """Select label words, then train a plugin."""
    if not (train or recipe):
        raise PlugTaggerError("Give a labelled file with --train, or a recipe with --recipe.")
    if warm_start and cold_start:
        raise PlugTaggerError("Give --warm-start or --cold-start, not both.")
    from plugtagger import storage
    from plugtagger.catalog import Catalog, shipped_folder
    from plugtagger.pretrained import load_backbone
    from plugtagger.recipe import Recipe, read_recipe
    from plugtagger.training.data import load_recipe_data
    from plugtagger.training.state import checkpoint_path
    from plugtagger.training.trainer import Trainer
    from plugtagger.training.warm_start import relatives

    changes: dict[str, Any] = {
        "backbone": backbone,
        "splitting": language and {"language": language},
        "corpus": {"text_column": text_column, "pair_column": pair_column},
        "training": {
            "max_minutes": max_minutes,
            "epochs": epochs,
            "kind": kind,
            "warm_start": warm_start,
            "seed": seed,
        },
    }
    chosen = read_recipe(recipe) if recipe else Recipe()
    if train:
        files = {"train": train, "dev": dev, "column": column, "encoding": encoding}
        chosen = chosen.with_own_files(files)
    elif dev or column or encoding != "utf-8":
        raise PlugTaggerError(
            "--dev, --column and --encoding go with --train. A recipe names its own."
        )
    chosen = chosen.changed(changes)
    if cold_start:
        settings = chosen.training.model_copy(update={"warm_start": None})
        chosen = chosen.model_copy(update={"training": settings})

    unfinished = checkpoint_path(out).exists()
    storage.check_replaceable(out)
    if (unfinished or storage.is_plugin(out)) and not (overwrite or (resume and unfinished)):
        what = (
            "an unfinished run: pass --resume to go on,"
            if unfinished
            else "a finished plugin: choose another --out,"
        )
        raise PlugTaggerError(f"{out} holds {what} or pass --overwrite to replace it.")
    theirs = out / storage.RECIPE
    if theirs.exists() and not (overwrite or resume) and read_recipe(theirs) != chosen.portable():
        raise PlugTaggerError(
            f"{theirs} would be replaced by this run's other settings. "
            "Choose another --out, or pass --overwrite."
        )
    data = load_recipe_data(chosen, data_dir)
    for note in data.notes:
        warn(note)
    start, catalog = chosen.training.warm_start, Catalog(plugins)
    warm = catalog.find(start) if start else None
    model = load_backbone(chosen.backbone)
    kin = [] if recipe or cold_start else relatives(catalog, model, data, chosen.training)
    with progress_bar() as update:
        trainer = Trainer(
            model, data, chosen.portable(), out, lambda p: update(p.stage, p.done, _note(p))
        )
        if resume and unfinished:
            plugin = trainer.resume()
        else:
            plugin = trainer.run(warm_start=warm, relatives=kin)
    shipped = shipped_folder() / plugin.name
    if storage.is_plugin(shipped) and catalog.find(plugin.name).folder == shipped != out.resolve():
        warn(f"The name '{plugin.name}' means a shipped plugin. Use --task {out.resolve()}.")
    manifest = plugin.manifest
    score = "" if manifest.score is None else f", {manifest.score_name} {100 * manifest.score:.2f}"
    if not start and (picked := manifest.recipe.training.warm_start):
        warn(f"It started from '{picked}', which measured better than --cold-start.")
    print(f"Saved {out}: {plugin.size / 1000:.0f} kB{score}.")


def _note(progress: "Progress") -> str:
    scores = [point.dev_score for point in progress.curve if point.dev_score is not None]
    loss = f"loss {progress.curve[-1].loss:.3f}" if progress.curve else ""
    return loss + (f", dev {100 * scores[-1]:.1f}" if scores else "")
