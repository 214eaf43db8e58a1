"""Results on standard output; progress and warnings on standard error."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

Item = TypeVar("Item")

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out the control characters with which a text could steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def results_stream() -> TextIO:
    """Standard output. A file or a pipe gets the text exactly, and a terminal gets it printable."""
    return _Printable() if sys.stdout.isatty() else sys.stdout


class _Printable(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stdout.write(printable(text))


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A column whose name ends in ">" is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        justify = "right" if name.endswith(">") else "left"
        table.add_column(Text(printable(name.rstrip(">"))), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Gives `update(stage, done, note)`. Away from a terminal it prints a line each tenth."""
    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task, shown = bar.add_task("", total=1, note="", visible=False), ("", 0)

    def update(stage: str, done: float, note: str = "") -> None:
        nonlocal shown
        if stage != shown[0]:
            bar.reset(task, description=stage, visible=True)
        bar.update(task, completed=done, note=note)
        if not console.is_terminal and (stage, int(10 * done)) != shown:
            warn(f"{stage} {done:4.0%}  {note}".rstrip())
        shown = stage, int(10 * done)

    with bar:
        yield update


def with_progress(
    items: Iterable[Item], total: int | None, stage: str, unit: str
) -> Iterator[Item]:
    """Passes the items on. With no total, it can only count them."""
    with progress_bar() as update:
        for count, item in enumerate(items, start=1):
            update(stage, count / total if total else 0, f"{count:,} {unit}")
            yield item
