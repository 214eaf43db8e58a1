"""`plugtagger plugins`, `label-words` and `push`: commands that need no model."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.terminal import print_json, print_table, warn


def plugins(*, as_json: options.AsJson = False, plugins: options.Plugins = None) -> None:
    """List the shipped plugins and your own."""
    from analysis.plugins import describe
    from plugtagger.catalog import Catalog

    found, problems = Catalog(plugins).scan()
    for problem in problems:
        warn(problem)
    entries = [describe(plugin) for plugin in found]
    if as_json:
        return print_json(entries)
    return print_table(
        ("name", "backbone", "labels>", "size>", "score>", "measured as"),
        (
            (
                entry["name"],
                entry["backbone"],
                len(entry["labels"]),
                f"{entry['size'] / 1000:.0f} kB",
                "" if entry["score"] is None else f"{100 * entry['score']:.2f}",
                entry["score_name"],
            )
            for entry in entries
        ),
    )


def label_words(
    *,
    task: options.Task,
    top: Annotated[int, typer.Option(min=1, help="Candidates to show for each label.")] = 10,
    as_json: options.AsJson = False,
    plugins: options.Plugins = None,
) -> None:
    """Show a task's label words, and the frequency table that they were chosen from."""
    from analysis.label_words import explore
    from plugtagger.catalog import Catalog

    plugin = Catalog(plugins).find(task)
    table = explore(plugin).top(top)
    words = {label: word.word for label, word in plugin.manifest.label_words.items()}
    if as_json:
        return print_json({"label_words": words, "frequencies": table.to_dict("records")})
    print_table(("label", "label word"), words.items())
    print()
    return print_table(
        ("label", "word", "count>", "in label>", "across labels>", "status"),
        (
            (label, word, count, f"{inside:.1%}", f"{across:.0%}", status)
            for label, word, count, inside, across, status in table.itertuples(index=False)
        ),
    )


def push(
    repository: Annotated[str, typer.Argument(help="Where to publish it: user/name.")],
    *,
    task: options.Task,
    private: Annotated[bool, typer.Option("--private", help="If the repository is new.")] = False,
    plugins: options.Plugins = None,
) -> None:
    """Publish a plugin on the Hugging Face Hub."""
    from plugtagger.catalog import Catalog
    from plugtagger.sharing import push_plugin

    print(push_plugin(Catalog(plugins).find(task), repository, private=private))
