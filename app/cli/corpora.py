"""`plugtagger check` and `evaluate`: commands that read a labelled corpus."""

from functools import partial
from typing import Annotated

import typer

from app.cli import options
from app.cli.terminal import print_json, print_table, progress_bar, warn

_SOURCE = "A labelled file, a saved data set's folder, or a Hub id."


def check(
    file: Annotated[str, typer.Argument(help=_SOURCE)],
    *,
    column: options.Column = None,
    text_column: options.TextColumn = None,
    pair_column: options.PairColumn = None,
    encoding: options.Encoding = "utf-8",
    split: options.Split = "train",
    as_json: options.AsJson = False,
) -> None:
    """Show how a corpus is read, without loading a model."""
    from plugtagger.corpus import ReadOptions, read_corpus

    corpus = read_corpus(file, ReadOptions(column, text_column, pair_column, encoding), split=split)
    summary = corpus.summary()
    if as_json:
        return print_json(summary)
    for note in corpus.notes:
        warn(note)
    facts = ("format", "scheme", "sentences", "tokens")
    print_table(facts, [[summary[name] for name in facts]])
    print()
    counted = "spans" if summary["spans"] else "labels"
    return print_table((counted, "count>"), summary[counted].items())


def evaluate(
    *,
    task: options.Task,
    input_: Annotated[str, typer.Option("--input", "-i", help=_SOURCE)],
    column: options.Column = None,
    text_column: options.TextColumn = None,
    pair_column: options.PairColumn = None,
    encoding: options.Encoding = "utf-8",
    split: options.Split = "test",
    agreement: Annotated[
        bool, typer.Option("--agreement", help="Also compare the free predictions (slower).")
    ] = False,
    as_json: options.AsJson = False,
    precision: Annotated[options.Format, typer.Option(help="The number format.")] = "float32",
    backbone: options.Backbone = None,
    plugins: options.Plugins = None,
) -> None:
    """Score a task on a labelled corpus."""
    from analysis.errors import scores_table
    from plugtagger import evaluation
    from plugtagger.catalog import Catalog
    from plugtagger.corpus import ReadOptions
    from plugtagger.precision import for_tagging
    from plugtagger.pretrained import backbone_for

    plugin = Catalog(plugins).find(task)
    how = ReadOptions(column, text_column, pair_column, encoding)
    corpus = evaluation.read_for(plugin, input_, how, split=split)
    for note in corpus.notes:
        warn(note)
    examples = evaluation.examples_for(plugin, corpus)
    model, (plugin,) = backbone_for([plugin], backbone)
    model = for_tagging(model, precision)
    with progress_bar() as update:
        report = partial(update, "Tagging")
        result = evaluation.evaluate(model, plugin, examples, free=agreement, on_progress=report)
    if as_json:
        return print_json(result.to_dict())
    print_table(
        ("label", "precision>", "recall>", "F1>", "support>"),
        (
            (label, *(f"{100 * value:.2f}" for value in values), support)
            for label, *values, support in scores_table(result).itertuples(index=False)
        ),
    )
    print(
        f"\naccuracy {100 * result.scores.accuracy:.2f}, macro-F1 "
        f"{100 * result.scores.macro_f1:.2f}, calibration error {result.calibration_error:.3f}"
    )
    for name, share in result.agreement or ():
        if share is not None:
            print(f"free prediction, {name.replace('_', ' ')}: {share:.2%}")
    return None
