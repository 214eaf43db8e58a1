"""The paper's figures, from its Tables 2 to 5. Nothing here was measured by us."""

import pandas as pd

COLUMNS = ("ner", "ace", "chunk-conll03", "chunk", "pos-penn", "wsj")
"""Its six corpora, under the names of the plugins for them."""
SCORES = {
    "fine-tuning": (91.45, 89.02, 91.41, 97.05, 95.64, 97.69),
    "classifier": (84.27, 77.37, 79.94, 83.13, 88.97, 94.94),
    "prompt": (86.58, 82.22, 84.47, 93.76, 93.84, 96.27),
    "bitfit": (89.44, 81.12, 88.46, 93.25, 92.65, 97.03),
    "adapters": (88.89, 88.03, 88.52, 94.63, 93.51, 97.51),
    "prefix": (90.98, 86.86, 89.53, 95.78, 94.59, 97.44),
    "embedding": (87.68, 82.33, 84.99, 94.15, 94.10, 97.15),
    "layers": (91.50, 87.71, 90.50, 96.41, 94.86, 97.60),
}

_HIDDEN, _LAYERS = 768, 12
_SIZES = {"ner": (5, 9), "chunk": (10, 22)}  # a plugin's length, and the labels


def score(task: str, method: str) -> float:
    return SCORES[method][COLUMNS.index(task)] / 100


def points(task: str) -> pd.DataFrame:
    """The paper counts only its adapters and plugins. The rest follow from roberta-base's shape.

    It gives no length for prompt tuning or the prefix, which are put at its plugins' lengths.
    """
    length, labels = _SIZES[task]
    classifier, prefix = (_HIDDEN + 1) * labels, 2 * _LAYERS * _HIDDEN * length
    parameters = {
        "fine-tuning": 124_055_040 + classifier,
        "classifier": classifier,
        "prompt": 5 * _HIDDEN + classifier,
        "bitfit": (11 * _LAYERS + 1) * _HIDDEN + classifier,
        "adapters": 119_880,
        "prefix": prefix + classifier,
        "embedding": 5 * _HIDDEN,
        "layers": prefix,
    }
    rows = [(method, count, score(task, method)) for method, count in parameters.items()]
    return pd.DataFrame(rows, columns=["method", "parameters", "test_f1"])
