"""One look for every figure, on a transparent background that suits light and dark pages."""

from collections.abc import Iterable
from html import escape

import pandas as pd
import plotly.graph_objects as go

ACCENT = "#6366f1"
WARM = "#e08a00"
GOOD = "#0d9f84"
MUTED = "#9aa1ad"
SERIES = (ACCENT, GOOD, WARM, "#e0569b", "#7b8494")
HEAT = ((0, "rgba(99, 102, 241, 0.05)"), (1, "rgba(99, 102, 241, 0.75)"))

_TEXT = "#737b89"
_AXIS = {
    "gridcolor": "rgba(128, 128, 128, 0.18)",
    "zeroline": False,
    "automargin": True,
    "ticklabelstandoff": 4,
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Source Sans Pro, system-ui, sans-serif", "size": 14, "color": _TEXT},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "colorway": SERIES,
        "margin": {"l": 8, "r": 12, "t": 28, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "modebar": {
            "bgcolor": "rgba(0, 0, 0, 0)",
            "color": MUTED,
            "activecolor": ACCENT,
            "remove": ["lasso", "select"],
        },
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def figure(height: int, *, x: str = "", y: str = "") -> go.Figure:
    titles = {
        axis: {"title": {"text": text, "standoff": 10, "font": {"size": 14}}}
        for axis, text in (("xaxis", x), ("yaxis", y))
    }
    return go.Figure(layout={"template": _TEMPLATE, "height": height, **titles})


def literal(text: str, limit: int = 28) -> str:
    """Users' text for a figure, where Plotly would otherwise read tags and formulas in it."""
    short = text if len(text) <= limit else text[: limit - 1] + "…"
    return escape(short, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def named_axis(names: Iterable[str], *, reverse: bool = False) -> dict[str, object]:
    """An axis whose places 0, 1, 2… carry these names, which may repeat or look like numbers."""
    ticks = [literal(name) for name in names]
    ends = [-0.5, len(ticks) - 0.5]
    return {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "range": ends[::-1] if reverse else ends,
        "showgrid": False,
        "ticks": "",
    }


def heatmap(
    values: pd.DataFrame,
    text: pd.DataFrame,
    *,
    hover: str,
    x: str = "",
    y: str = "",
) -> go.Figure:
    """A grid with `text` in its cells, shaded by `values` from 0 to 1."""
    chart = figure(90 + 26 * len(values), x=x, y=y)
    chart.add_heatmap(
        z=values.to_numpy().tolist(),
        text=text.map(lambda cell: literal(cell, 12)).to_numpy().tolist(),
        hovertext=[
            [f"{literal(str(row))} · {literal(str(column))}" for column in values.columns]
            for row in values.index
        ],
        texttemplate="%{text}",
        textfont={"size": 12, "color": _TEXT},
        hovertemplate=f"%{{hovertext}}<br>{hover}<extra></extra>",
        colorscale=HEAT,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    return chart.update_layout(
        xaxis=named_axis(map(str, values.columns)) | {"side": "top"},
        yaxis=named_axis(map(str, values.index), reverse=True),
    )
