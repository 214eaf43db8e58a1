"""`python -m analysis.comparisons`."""

from pathlib import Path
from typing import Annotated

import typer

from analysis.comparisons.budget import FULL, REDUCED, Splits
from analysis.comparisons.methods import ABLATIONS, METHODS
from analysis.comparisons.search import complete
from analysis.comparisons.study import Study
from plugtagger.catalog import Catalog
from plugtagger.errors import PlugTaggerError
from plugtagger.pretrained import load_backbone
from plugtagger.settings import DEFAULT_BACKBONE

NAMES = [*METHODS, *ABLATIONS]


def main(
    out: Annotated[Path, typer.Option(help="The result file.")] = Path("comparisons.json"),
    data_dir: Annotated[Path | None, typer.Option(help="Read files, not the Hub.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Whole corpora, for 10 epochs.")] = False,
    sentences: Annotated[int | None, typer.Option(min=1, help="To train on.")] = None,
    epochs: Annotated[float | None, typer.Option(min=0.01)] = None,
    task: Annotated[list[str] | None, typer.Option(help="A plugin, for its corpus.")] = None,
    method: Annotated[list[str] | None, typer.Option(help=", ".join(NAMES))] = None,
    rate: Annotated[list[float] | None, typer.Option(min=1e-9, help="A rate to try.")] = None,
    backbone: str = DEFAULT_BACKBONE,
) -> None:
    """Trains every method and ablation on ner's and chunk's corpora. Repeat it to resume.

    --task, --method and --rate may each be given several times.
    """
    given = {name: n for name, n in (("sentences", sentences), ("epochs", epochs)) if n}
    budget = (FULL if full else REDUCED).model_copy(update=given)
    try:
        if unknown := set(method or ()) - set(NAMES):
            raise PlugTaggerError(f"There is no method '{min(unknown)}'. Use {', '.join(NAMES)}.")
        recipes = {name: Catalog().find(name).manifest.recipe for name in task or ("ner", "chunk")}
        study = Study.resumed(out, backbone, budget)
        study.save(out)
        for run in complete(
            study,
            load_backbone(backbone),
            lambda name: Splits.of(recipes[name], data_dir, budget),
            tasks=list(recipes),
            methods=method or NAMES,
            rates=rate or (),
        ):
            study.save(out)
            typer.echo(run.model_dump_json(exclude={"hardware", "precision"}), err=True)
    except (PlugTaggerError, OSError) as error:
        raise SystemExit(str(error)) from error
    typer.echo(study.table().drop(columns=["hardware", "precision"]).to_string(index=False))


if __name__ == "__main__":
    typer.run(main)
