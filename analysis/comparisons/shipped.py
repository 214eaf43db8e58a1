"""The shipped plugins' recorded scores, in the terms of the comparisons."""

import pandas as pd

from analysis.comparisons import paper
from analysis.comparisons.study import Study
from plugtagger.catalog import Catalog


def beside_paper(catalog: Catalog) -> pd.DataFrame:
    rows = (
        {
            "task": plugin.name,
            "corpus": plugin.manifest.recipe.corpus.name,
            "measure": plugin.manifest.score_name,
            "ours": plugin.manifest.score,
            "paper_plugin": paper.score(plugin.name, "layers"),
            "paper_fine_tuning": paper.score(plugin.name, "fine-tuning"),
        }
        for plugin in map(catalog.named, ("ner", "chunk", "chunk-conll03", "pos-penn"))
    )
    return pd.DataFrame(rows)


def full_size_points(catalog: Catalog, task: str) -> pd.DataFrame:
    """The task's shipped plugin, and the recorded runs on its whole corpus."""
    plugin, runs = catalog.named(task), Study.recorded("full").table()
    own = {"method": "layers", "parameters": plugin.parameter_count}
    rows = [
        own | {"test_f1": plugin.manifest.score},
        *runs[runs["task"] == task].to_dict("records"),
    ]
    return pd.DataFrame(rows, columns=[*own, "test_f1"])
