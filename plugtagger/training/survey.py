"""One pass of the backbone over a sample of the training set: Algorithm 1, lines 1 to 12."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from plugtagger.backbone import Backbone
from plugtagger.batching import Job
from plugtagger.selection import RANK_COLUMNS
from plugtagger.settings import MAX_TOP_K
from plugtagger.training.examples import LabelledWindows
from plugtagger.vectors import Vectors

WORDS_KEPT_PER_LABEL = 200
_WORDS_PER_PRODUCT = 512


@dataclass(frozen=True)
class Survey:
    """What the LM head sees at each word of the sample. The text is not masked."""

    features: Tensor  # (words, hidden)
    word_ids: Tensor  # (words,)
    labels: list[str]


@torch.no_grad()
def survey(
    backbone: Backbone,
    sample: LabelledWindows,
    vectors: Vectors,
    on_progress: Callable[[float], None],
) -> Survey:
    total = sum(map(len, sample.labels))
    features, word_ids, labels = [], [], []
    for batch, own in backbone.run([Job(window, vectors) for window in sample.windows]):
        features.append(own)
        word_ids.append(batch.word_ids)
        labels += sample.labels_of(batch)
        on_progress(len(labels) / total)
    return Survey(torch.cat(features), torch.cat(word_ids), labels)


def count_predictions(
    backbone: Backbone, seen: Survey, is_word: Callable[[str], bool]
) -> pd.DataFrame:
    """The counts table of `plugtagger.selection`: the top predictions under each label, by rank."""
    parts = seen.features.split(_WORDS_PER_PRODUCT)
    top = torch.cat([backbone.output(part).topk(MAX_TOP_K).indices for part in parts])
    counts = _count(seen.labels, top.cpu().numpy())
    spelling = {id_: backbone.vocabulary.spell(id_) for id_ in counts["id"].unique().tolist()}
    whole = {
        id_: backbone.vocabulary.whole_word(word) == id_ and is_word(word)
        for id_, word in spelling.items()
    }
    counts.insert(1, "word", counts["id"].map(spelling))
    counts.insert(3, "whole", counts["id"].map(whole))
    return counts


def _count(labels: list[str], predictions: np.ndarray) -> pd.DataFrame:  # (words, rank)
    """Keeps each label's top words, counted under every label so that shares are exact."""
    votes = pd.DataFrame(predictions, columns=RANK_COLUMNS).assign(label=labels)
    long = votes.melt("label", var_name="rank", value_name="id")
    counts = long.groupby(["label", "id", "rank"]).size().unstack(fill_value=0)[RANK_COLUMNS]
    weighted = counts @ (1 / np.arange(1, MAX_TOP_K + 1))
    top = weighted.sort_values(ascending=False, kind="stable").groupby("label")
    kept = top.head(WORDS_KEPT_PER_LABEL).index.get_level_values("id")
    counts = counts.rename_axis(columns=None).reset_index()
    return counts[counts["id"].isin(kept)].reset_index(drop=True)
