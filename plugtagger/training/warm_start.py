"""Whether to start from another plugin's vectors, and from whose."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.backbone import Backbone
from plugtagger.catalog import Catalog
from plugtagger.corpus import count_words
from plugtagger.errors import PlugTaggerError
from plugtagger.head import Head
from plugtagger.plugin import Plugin
from plugtagger.settings import TrainingSettings
from plugtagger.training import start
from plugtagger.training.data import TrainingData
from plugtagger.training.examples import LabelledWindows
from plugtagger.training.survey import Survey, survey
from plugtagger.vectors import BARE, Vectors

MARGIN = 0.85
"""A warm start is taken if it leaves at most this share of a cold one's loss."""
MIN_LABELS = 100
MAX_WORDS = 100_000
SAMPLE_WORDS = 3000


def relatives(
    catalog: Catalog, backbone: Backbone, data: TrainingData, settings: TrainingSettings
) -> list[Plugin]:
    """The shipped plugins of the same sort, if the corpus is small enough to gain from them."""
    if settings.prefix_length or count_words(data.train) > MAX_WORDS:
        return []
    wanted = (backbone.fingerprint, settings.kind, data.task_type)
    room = start.prefix_length(backbone, settings, len(data.labels))  # so as to stay under 1 MB
    return [
        plugin
        for plugin in catalog.shipped()
        if (plugin.manifest.fingerprint, plugin.manifest.kind, plugin.manifest.task_type) == wanted
        and plugin.prefix_length <= room
    ]


def best_start(head: Head, sample: LabelledWindows, plugins: Sequence[Plugin]) -> Plugin | None:
    """The plugin under which offsets, fitted on half of the sample, best predict the other half."""
    if sum(map(len, sample.labels)) < MIN_LABELS:
        return None

    def loss(vectors: Vectors) -> float:
        moved = vectors.to(head.backbone.device)
        return _unseen_loss(head, survey(head.backbone, sample, moved, lambda done: None))

    losses = {plugin: loss(plugin.vectors) for plugin in plugins}
    best = min(plugins, key=losses.__getitem__)
    return best if losses[best] < MARGIN * loss(BARE) else None


def warm_vectors(backbone: Backbone, plugin: Plugin, settings: TrainingSettings) -> Vectors:
    """Another plugin's vectors, without its offsets."""
    plugin.check_fits(backbone)
    if plugin.manifest.kind != settings.kind:
        raise PlugTaggerError(
            f"'{plugin.name}' is a plugin in {plugin.manifest.kind}, so it cannot start one in "
            f"{settings.kind}."
        )
    return replace(plugin.vectors, offsets=None).to(backbone.device).to(torch.float32)


def _unseen_loss(head: Head, seen: Survey) -> float:
    def part(keep: Tensor) -> Survey:
        labels = [label for label, kept in zip(seen.labels, keep.tolist(), strict=True) if kept]
        return Survey(seen.features[keep], seen.word_ids[keep], labels)

    alternate = torch.arange(len(seen.labels)) // 25 % 2 == 0  # in runs, as sentences are
    fitted, unseen, basis = part(alternate), part(~alternate), start.whitening(seen.features)
    offsets = start.first_offsets(head, fitted, basis, scarcity=0.4) @ basis.T
    logits = replace(head, offsets=offsets).restricted_logits(unseen.features, unseen.word_ids)
    targets = [head.label_map.column_of[label] for label in unseen.labels]
    return float(functional.cross_entropy(logits, torch.tensor(targets, device=logits.device)))
