"""Puts the commands together, and turns a user's mistake into one short message."""

import io
import os
import sys

import typer

from app.cli import corpora, plugins, serve, switch_time, tag, tag_files, train
from app.cli.terminal import warn
from plugtagger.errors import PlugTaggerError

cli = typer.Typer(
    help="One frozen language model for every tagging task. A task is a plugin of under 1 MB.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    serve.serve,
    tag.tag,
    tag_files.tag_files,
    plugins.plugins,
    plugins.label_words,
    corpora.check,
    corpora.evaluate,
    train.train,
    plugins.push,
    switch_time.switch_time,
):
    cli.command()(command)


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # half an emoji must not end a long run
    try:
        cli(arguments, prog_name="plugtagger")
    except PlugTaggerError as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except OSError as error:  # a full disk, a folder that may not be written to
        warn(f"Error: {error.filename or 'cannot go on'}: {error.strerror or error}.")
        sys.exit(1)


if __name__ == "__main__":
    main()
