"""The shipped plugins' recorded scores, in the terms of the comparisons."""

from collections.abc import Sequence

import pandas as pd

from analysis.comparisons import paper
from analysis.comparisons.study import Study
from plugtagger.plugin import Plugin


def beside_paper(plugins: Sequence[Plugin]) -> pd.DataFrame:
    """Those of the plugins whose corpus the paper has."""
    rows = (
        (
            plugin.name,
            plugin.manifest.score_name,
            plugin.manifest.score,
            paper.score(plugin.name, "layers"),
            paper.score(plugin.name, "fine-tuning"),
        )
        for plugin in plugins
        if plugin.name in paper.COLUMNS
    )
    return pd.DataFrame(
        rows, columns=["task", "measure", "ours", "the paper's plugin", "the paper's fine-tuning"]
    )


def full_size_points(plugins: Sequence[Plugin], study: Study, task: str) -> pd.DataFrame:
    """The task's own plugin, and the study's runs of the other methods."""
    columns, runs = ["method", "parameters", "test_f1"], study.table()
    own = [("layers", p.parameter_count, p.manifest.score) for p in plugins if p.name == task]
    others = runs.loc[(runs["task"] == task) & (runs["method"] != "layers"), columns]
    return pd.DataFrame([*own, *others.itertuples(index=False)], columns=columns)
