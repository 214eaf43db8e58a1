"""One pass of the bare backbone over the training set: Algorithm 1, lines 1 to 12."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from plugtagger.backbone import Backbone
from plugtagger.batching import Job
from plugtagger.corpus import Sentence
from plugtagger.selection import RANK_COLUMNS
from plugtagger.settings import MAX_TOP_K
from plugtagger.training.examples import Examples
from plugtagger.vectors import BARE

WORDS_KEPT_PER_LABEL = 200
MIN_WORDS_PER_LABEL = 50


@dataclass(frozen=True)
class Survey:
    counts: pd.DataFrame  # see `plugtagger.selection`
    features: Tensor  # (words, hidden)
    word_ids: Tensor  # (words,)
    labels: list[str]  # the gold label of each word


def sample_sentences(sentences: Sequence[Sentence], words: int, seed: int) -> list[Sentence]:
    """A random sample of about `words` words, topped up with sentences that hold rare labels."""
    sample = []
    seen: Counter[str] = Counter()
    for sentence in random.Random(seed).sample(sentences, len(sentences)):
        rare = any(seen[label] < MIN_WORDS_PER_LABEL for label in sentence.labels)
        if rare or seen.total() < words:
            sample.append(sentence)
            seen.update(sentence.labels)
    return sample


@torch.no_grad()
def survey(
    backbone: Backbone,
    sample: Sequence[Sentence],
    known_words: set[str],
    on_progress: Callable[[float], None],
) -> Survey:
    """Counts the backbone's top predictions under each label. The text is not masked."""
    examples = Examples.of(sample, backbone.vocabulary)
    jobs = [Job(window, BARE) for window in examples.windows]
    total = sum(len(sentence.words) for sentence in sample)
    features, word_ids, predictions, labels = [], [], [], []
    for batch in backbone.batches(jobs):
        features.append(backbone.forward(batch))
        predictions.append(backbone.output(features[-1]).topk(MAX_TOP_K).indices)
        word_ids.append(batch.word_ids)
        labels += examples.labels_of(batch)
        on_progress(len(labels) / total)
    counts = _count(labels, torch.cat(predictions).cpu().numpy())
    spelling = {id_: backbone.vocabulary.spell(id_) for id_ in counts["id"].unique().tolist()}
    counts.insert(1, "word", counts["id"].map(spelling))
    counts.insert(3, "whole", counts["word"].isin(known_words) & ~counts["word"].str.startswith("##"))
    return Survey(counts, torch.cat(features), torch.cat(word_ids), labels)


def _count(labels: list[str], predictions: np.ndarray) -> pd.DataFrame:  # (words, rank)
    """Keeps each label's top words, with their counts under every label so that shares are exact."""
    votes = pd.DataFrame(predictions, columns=RANK_COLUMNS).assign(label=labels)
    long = votes.melt("label", var_name="rank", value_name="id")
    counts = long.groupby(["label", "id", "rank"]).size().unstack(fill_value=0)[RANK_COLUMNS]  # type: ignore[call-overload]
    weighted = counts @ (1 / np.arange(1, MAX_TOP_K + 1))
    top = weighted.sort_values(ascending=False, kind="stable").groupby("label")
    kept = top.head(WORDS_KEPT_PER_LABEL).index.get_level_values("id")
    counts = counts.rename_axis(columns=None).reset_index()
    return counts[counts["id"].isin(kept)].reset_index(drop=True)
