"""Figures of a switch-time study, from its `requests` and `footprints` as DataFrames."""

from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from analysis import style

TITLES = {
    "plug-tagger": "Plug-Tagger",
    "prefix-classifier": "prefix + classifier",
    "adapter": "adapters",
    "lora": "LoRA (peft)",
    "fine-tuned": "model per task",
}
_COLOURS = dict(zip(TITLES, style.SERIES, strict=True))
_TIME_AXIS = {
    "type": "log",
    "tickvals": [10.0**power for power in range(-7, 3)],
    "ticktext": [
        "0.1 µs",
        "1 µs",
        "10 µs",
        "0.1 ms",
        "1 ms",
        "10 ms",
        "0.1 s",
        "1 s",
        "10 s",
        "100 s",
    ],
}


def cumulative_figure(
    requests: pd.DataFrame, *, resident: bool, inference: bool = False
) -> go.Figure:
    """Time spent so far over the stream, on a log scale, as in the paper's Figure 3."""
    chart = style.figure(
        380, x="requests", y="switching and inference" if inference else "time spent switching"
    )
    for name, rows in requests[requests["resident"] == resident].groupby("name", sort=False):
        seconds = rows["switch_seconds"] + inference * rows["infer_seconds"]
        _add_line(chart, str(name), rows["request"], seconds.cumsum(), "%{y:.3s}s")
    return chart.update_layout(yaxis=_TIME_AXIS)


def spread_figure(requests: pd.DataFrame) -> go.Figure:
    """Every single switch."""
    chart = style.figure(400, x="time for one switch")
    for resident, name, colour in (
        (False, "from disk", style.WARM),
        (True, "in memory", style.ACCENT),
    ):
        rows = requests[requests["resident"] == resident]
        chart.add_box(
            x=rows["switch_seconds"].tolist(),
            y=rows["name"].map(TITLES).tolist(),
            name=name,
            orientation="h",
            marker={"color": colour, "size": 4},
            line_width=1.5,
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            hoverinfo="skip",
        )
    return chart.update_layout(xaxis=_TIME_AXIS, yaxis={"autorange": "reversed"}, boxmode="group")


def footprint_figure(footprints: pd.DataFrame, where: Literal["memory", "disk"]) -> go.Figure:
    chart = style.figure(
        340, x="tasks", y=f"the tasks' weights {'on' if where == 'disk' else 'in'} {where}"
    )
    for name, rows in footprints.groupby("name", sort=False):
        _add_line(chart, str(name), rows["tasks"], rows[f"{where}_bytes"], "%{y:.3s}B")
    sizes = {
        "tickvals": [10**power for power in range(4, 11)],
        "ticktext": ["10 kB", "0.1 MB", "1 MB", "10 MB", "100 MB", "1 GB", "10 GB"],
    }
    return chart.update_layout(xaxis={"dtick": 1}, yaxis={"type": "log"} | sizes)


def _add_line(chart: go.Figure, name: str, x: pd.Series, y: pd.Series, hover: str) -> None:
    chart.add_scatter(
        x=x.tolist(),
        y=y.tolist(),
        name=TITLES[name],
        mode="lines+markers",
        marker_size=4,
        line={"color": _COLOURS[name], "width": 3 if name == "plug-tagger" else 1.5},
        hovertemplate=hover,
    )
