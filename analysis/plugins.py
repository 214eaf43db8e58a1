"""Facts about plugins: sizes, scores and training curves."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from analysis import style
from plugtagger.plugin import Plugin


def describe(plugin: Plugin) -> dict[str, Any]:
    """An entry of `plugtagger plugins --json`. The size is in bytes and the score a fraction."""
    manifest = plugin.manifest
    return {
        "name": plugin.name,
        "backbone": manifest.backbone,
        "kind": manifest.kind,
        "task_type": manifest.task_type,
        "labels": list(manifest.labels),
        "size": plugin.size,
        "parameters": plugin.parameter_count,
        "score": manifest.score,
        "score_name": manifest.score_name,
    }


def split_scores(plugin: Plugin) -> pd.DataFrame:
    scores = plugin.manifest.scores.items()
    return pd.DataFrame(
        [{"split": split} | s.model_dump(exclude={"agreement"}) for split, s in scores]
    )


def curve_figure(curve: pd.DataFrame) -> go.Figure:
    """Loss and dev score over a run, from a plugin's curve."""
    chart = style.figure(320, x="epochs", y="training loss")
    scored = curve.dropna(subset="dev_score")
    chart.add_scatter(
        x=curve["epoch"].tolist(), y=curve["loss"].tolist(), name="loss", mode="lines"
    )
    chart.add_scatter(
        x=scored["epoch"].tolist(),
        y=scored["dev_score"].tolist(),
        name="score on a sample of dev",
        mode="lines+markers",
        yaxis="y2",
    )
    right = {
        "range": [min([*scored["dev_score"], 1]) - 0.03, 1],
        "overlaying": "y",
        "side": "right",
        "tickformat": ".0%",
        "showgrid": False,
        "automargin": True,
    }
    return chart.update_layout(yaxis={"rangemode": "tozero"}, yaxis2=right)
