"""`plugtagger tag`."""

import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import options
from app.cli.terminal import print_table, results_stream, with_progress
from plugtagger.errors import PlugTaggerError

if TYPE_CHECKING:
    from plugtagger import Doc


def tag(
    text: Annotated[str | None, typer.Argument(help="Or use --input, or standard input.")] = None,
    *,
    tasks: options.Tasks,
    input_: Annotated[
        Path | None,
        typer.Option("--input", "-i", help="Plain text, a document a line; or a table."),
    ] = None,
    format_: Annotated[
        Literal["table", "jsonl", "conll", "csv"], typer.Option("--format", "-f")
    ] = "table",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Replaced only once all is tagged."),
    ] = None,
    pair: Annotated[str | None, typer.Option(help="TEXT's second text, for a pair task.")] = None,
    text_column: options.TextColumn = None,
    pair_column: options.PairColumn = None,
    encoding: options.Encoding = "utf-8",
    precision: options.Precision = None,
    backbone: options.Backbone = None,
    plugins: options.Plugins = None,
) -> None:
    """Tag text."""
    if (text is not None and input_) or (text is None and not input_ and sys.stdin.isatty()):
        raise PlugTaggerError("Give a text, or a file with --input, or pipe text in: one of them.")
    if (pair is not None and text is None) or ((text_column or pair_column) and not input_):
        raise PlugTaggerError(
            "--pair goes with TEXT; --text-column and --pair-column with --input."
        )
    if output and (format_ == "table" or not output.parent.is_dir()):
        raise PlugTaggerError(
            "--output needs an existing folder, and --format jsonl, conll or csv."
        )
    from plugtagger.atomic import replacing_file
    from plugtagger.catalog import Catalog
    from plugtagger.corpus import ReadOptions
    from plugtagger.export import write_docs
    from plugtagger.precision import for_tagging
    from plugtagger.pretrained import backbone_for
    from plugtagger.tagging import tag_stream
    from plugtagger.texts import Text, read_texts

    chosen = list(map(Catalog(plugins).find, dict.fromkeys(tasks)))
    if format_ == "conll":  # its columns need the same words
        chosen = [plugin.splitting_as(chosen[0]) for plugin in chosen]
    how = ReadOptions(text_column=text_column, pair_column=pair_column, encoding=encoding)
    path = None if input_ == Path("-") else input_
    pairs = any(plugin.manifest.task_type == "pair" for plugin in chosen)
    texts = read_texts(path, how, pairs=pairs) if text is None else iter([Text(text, pair)])
    first = list(islice(texts, 1))  # so that a bad file is refused before the model loads
    model, chosen = backbone_for(chosen, backbone)
    tagged = tag_stream(for_tagging(model, precision), chosen, chain(first, texts))
    # Results that are printed to the terminal are their own sign of progress.
    if text is None and (output or (sys.stderr.isatty() and not sys.stdout.isatty())):
        total = sum(1 for _ in read_texts(path, how)) if path and path.is_file() else None
        tagged = with_progress(tagged, total, "Tagging", "texts")
    if format_ == "table":
        _print_docs((doc for _, docs in tagged for doc in docs), named=len(chosen) > 1)
    elif output:
        with (
            replacing_file(output) as draft,
            draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            write_docs(tagged, format_, file)
    else:
        write_docs(tagged, format_, results_stream())


def _print_docs(docs: Iterable["Doc"], *, named: bool) -> None:
    for number, doc in enumerate(docs):
        rows = [(t.text, t.label_word, t.label, f"{t.score:.3f}") for t in doc.tokens]
        if doc.label is not None:
            rows = [(doc.text, doc.label_word or "", doc.label, f"{doc.score:.3f}")]
        print(end="\n" * bool(number))
        label = f"{doc.task} label" if named else "label"
        print_table(("text" if doc.label else "word", "label word", label, "score>"), rows)
