"""Figures of a study's `table()`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analysis import style
from analysis.comparisons.methods import LENGTHS, METHODS
from plugtagger.training.start import PREFIX_LENGTH

PLUGINS = ("layers", "embedding")
VARIANTS = {
    "layers": "the default",
    "merge-bi": "MergeBI",
    "random-words": "random label words",
    "no-offsets": "no offsets",
    "random-words-no-offsets": "random words, no offsets",
}
_SIZE_AXIS = {
    "type": "log",
    "range": [3.3, 8.4],
    "tickvals": [10**4, 10**6, 10**8],
    "ticktext": ["10k", "1M", "100M"],
    "tickangle": 0,
}
_HEIGHT, _LINE = 360, 19


def size_figure(points: pd.DataFrame, scale: Sequence[float] = ()) -> go.Figure:
    """Score against parameters. Names stand in the margin, since the points often touch.

    The axis also holds the scores in `scale`, so that two figures can share one.
    """
    points = points[points["method"].isin(METHODS)].sort_values("test_f1", ascending=False)
    scores = 100 * points["test_f1"].to_numpy()
    held = [*scores, *(100 * score for score in scale)]
    bottom, room = min(held), max(np.ptp(held), 4)
    ends = [bottom - 0.08 * room, bottom + 1.1 * room]
    places = _spread(scores, gap=(ends[1] - ends[0]) * _LINE / (_HEIGHT - 80), floor=bottom)
    chart = style.figure(_HEIGHT, x="parameters for each task", y="test F1")
    for row, score, place in zip(points.to_dict("records"), scores, places, strict=True):
        title, ours = METHODS[row["method"]].title, row["method"] in PLUGINS
        colour = style.ACCENT if ours else style.MUTED
        chart.add_scatter(
            x=[row["parameters"], 10**8.4],
            y=[score, place],
            mode="lines+markers",
            marker={"size": [11 if ours else 9, 0], "color": colour, "opacity": 1, "line_width": 0},
            line={"color": colour, "width": 1, "dash": "dot"},
            hovertemplate=f"{title}: {score:.2f}, {row['parameters']:,} parameters<extra></extra>",
        )
        chart.add_annotation(
            text=f"<b>{score:.2f}</b> {title}",
            font={"size": 12} | ({"color": style.ACCENT} if ours else {}),
            xref="paper",
            x=1,
            y=place,
            xanchor="left",
            showarrow=False,
        )
    return chart.update_layout(
        xaxis=_SIZE_AXIS, yaxis={"range": ends}, showlegend=False, margin={"r": 178, "t": 12}
    )


def _spread(scores: np.ndarray, *, gap: float, floor: float) -> np.ndarray:
    """Heights near the falling `scores`, at least `gap` apart, and as a rule not under `floor`."""
    steps = gap * np.arange(len(scores))
    return np.maximum(np.minimum.accumulate(scores + steps) - steps, floor + steps[::-1])


def length_figure(runs: pd.DataFrame) -> go.Figure:
    """As the paper's Figure 4, for one task."""
    lengths = {f"length-{length}": length for length in LENGTHS} | {"layers": PREFIX_LENGTH}
    scores = 100 * runs.set_index("method")["test_f1"].reindex(list(lengths)).dropna()
    chart = style.figure(280, x="vectors in each layer", y="test F1")
    chart.add_scatter(
        x=[lengths[name] for name in scores.index],
        y=scores.tolist(),
        mode="lines+markers+text",
        texttemplate="%{y:.1f}",
        textposition=["bottom center"] + ["top center"] * len(LENGTHS),  # the line climbs from 1
        hoverinfo="skip",
    )
    ends = [scores.min() - 3, scores.max() + 3]
    return chart.update_layout(xaxis={"tickvals": list(lengths.values())}, yaxis={"range": ends})


def variant_figure(runs: pd.DataFrame) -> go.Figure:
    """One change at a time; MergeBI is the paper's Figure 5."""
    scores = 100 * runs.set_index("method")["test_f1"].reindex(list(VARIANTS)).dropna()
    chart = style.figure(280, x="test F1")
    chart.add_bar(
        x=scores.tolist(),
        y=list(range(len(scores))),
        orientation="h",
        marker_color=[style.ACCENT if name == "layers" else style.MUTED for name in scores.index],
        texttemplate="%{x:.1f}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    names = style.named_axis((VARIANTS[name] for name in scores.index), reverse=True)
    return chart.update_layout(xaxis={"range": [0, 105]}, yaxis=names, bargap=0.45)
