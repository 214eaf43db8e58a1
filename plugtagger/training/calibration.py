"""Makes confidences mean what they say (temperature scaling; Guo et al., 2017)."""

from dataclasses import replace

import numpy as np

from plugtagger.evaluation import Evaluation

TEMPERATURES = np.geomspace(0.5, 8, 41).round(3)
MIN_ERRORS = 10
"""With fewer mistakes than this to learn from, the temperature stays at 1."""


def calibrated(evaluation: Evaluation) -> Evaluation:
    """The evaluation, with the temperature under which its gold labels are most likely."""
    plugin = evaluation.plugin
    columns = plugin.label_map.column_of
    gold = np.array([columns.get(label, -1) for row in evaluation.gold for label in row])
    logits = np.concatenate([reading.logits for reading in evaluation.readings])[gold >= 0]
    gold = gold[gold >= 0]
    if (logits.argmax(1) != gold).sum() < MIN_ERRORS:
        return evaluation
    margins = logits - logits[np.arange(len(gold)), gold][:, None]
    best = min(TEMPERATURES, key=lambda t: np.logaddexp.reduce(margins / t, axis=1).mean())
    manifest = plugin.manifest.model_copy(update={"temperature": float(best)})
    return evaluation.with_plugin(replace(plugin, manifest=manifest))
