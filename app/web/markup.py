"""Small pieces of HTML. Every function here escapes the text that it is given."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

from plugtagger.export import as_spreadsheet_text

MAX_ROWS = 200
"""Rows of a table that are drawn. Its download holds them all."""


class Html(str):
    """Markup, to be put in a table's cell as it is."""


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.2f} MB" if size < 1e7 else f"{size / 1e6:.0f} MB"


def heading(title: str, explanation: str = "") -> str:
    return f'<h3 class="heading">{escape(title)}</h3>' + (note(explanation) if explanation else "")


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def notice(text: str, *, good: bool = False) -> str:
    return (
        f'<p class="notice{" good" * good}" role="{"status" if good else "alert"}">'
        f"{escape(text)}</p>"
    )


def progress(stage: str, done: float, remark: str = "") -> str:
    return (
        f'<p class="working"><span>{escape(stage)}</span><progress value="{done:.3f}"></progress>'
        f"<span>{escape(remark)}</span></p>"
    )


def facts(items: Mapping[str, str]) -> str:
    """Large figures, each over its name."""
    cells = (
        f"<div><dd>{escape(value)}</dd><dt>{escape(name)}</dt></div>"
        for name, value in items.items()
    )
    return f'<dl class="facts">{"".join(cells)}</dl>'


def options(values: Iterable[str], selected: str | None = None) -> str:
    return "".join(
        f'<option value="{escape(value)}"{" selected" * (value == selected)}>'
        f"{escape(value)}</option>"
        for value in values
    )


def download(text: str, file_name: str, content: bytes) -> str:
    """The content travels in the link itself, so the server keeps and serves no file."""
    address = f"data:application/octet-stream;base64,{b64encode(content).decode()}"
    return f'<a class="download" download="{escape(file_name)}" href="{address}">{escape(text)}</a>'


def csv_link(frame: pd.DataFrame, name: str, text: str = "Download CSV") -> str:
    safe = frame.map(as_spreadsheet_text).rename(columns=as_spreadsheet_text)
    return download(text, f"{name}.csv", safe.to_csv(index=False).encode("utf-8-sig", "replace"))


def table(
    frame: pd.DataFrame,
    name: str,
    formats: Mapping[str, Callable[[Any], str]] | None = None,
    *,
    whole: pd.DataFrame | None = None,
) -> str:
    """The frame with a link to its CSV, or to that of the `whole` that it is a part of."""
    numeric = [' class="number"' * (dtype.kind in "iuf") for dtype in frame.dtypes]
    shown = [(formats or {}).get(column, _plain) for column in frame.columns]
    head = "".join(
        f"<th{kind}>{escape(_title(column))}</th>"
        for column, kind in zip(frame.columns, numeric, strict=True)
    )
    body = "".join(
        "<tr>"
        + "".join(
            f"<td{kind}>{'' if pd.isna(value) else _cell(show(value))}</td>"
            for value, show, kind in zip(row, shown, numeric, strict=True)
        )
        + "</tr>"
        for row in frame.head(MAX_ROWS).itertuples(index=False)
    )
    more = note(f"The first {MAX_ROWS} of {len(frame):,} rows.") if len(frame) > MAX_ROWS else ""
    return (
        f'<div class="sheet" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>'
        f"{body}</tbody>"
        f"</table></div>{more}{csv_link(frame if whole is None else whole, name)}"
    )


def _title(column: str) -> str:
    return {"f1": "F1", "macro_f1": "macro-F1"}.get(column, column.replace("_", " "))


def _plain(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _cell(text: str) -> str:
    return text if isinstance(text, Html) else escape(text)
