"""Where training starts: a plugin that already does most of the task."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Job
from plugtagger.head import Head
from plugtagger.settings import TrainingSettings
from plugtagger.training.survey import Survey
from plugtagger.vectors import BARE, Vectors
from plugtagger.vocabulary import Window

PREFIX_LENGTH = 24
VECTOR_BYTES = 980_000
"""What the 1 MB of a plugin leaves for its float16 vectors."""


def prefix_length(backbone: Backbone, settings: TrainingSettings, candidates: int) -> int:
    per_place = 2 * len(backbone.layers) if settings.kind == "layers" else 1
    room = (VECTOR_BYTES - 200 * candidates) // (2 * backbone.hidden_size) - candidates
    return settings.prefix_length or max(1, min(PREFIX_LENGTH, room // per_place))


@torch.no_grad()
def first_vectors(
    backbone: Backbone, windows: Sequence[Window], length: int, settings: TrainingSettings
) -> Vectors:
    """A plugin that gets attention from every word, and yet changes next to nothing.

    Idle attention heads rest on the opening mark. So the plugin starts as copies of that mark's
    key and value, each nudged towards a real word so that they can grow apart.
    """
    batch = next(backbone.batches([Job(window, BARE) for window in windows[:24]]))
    places = (batch.positions > 0).flatten().nonzero()[:, 0]
    generator = torch.Generator().manual_seed(settings.seed)
    order = torch.randperm(len(places), generator=generator).repeat(length)[:length]
    if settings.kind == "embedding":
        return Vectors(inputs=backbone.word_embeddings[batch.ids.flatten()[places[order]]])
    trace: list[LayerTrace] = []
    backbone.forward(batch, trace)
    queries, keys, values = (  # each (layers, places, heads, head size)
        torch.stack([getattr(layer, name).transpose(1, 2).flatten(0, 1) for layer in trace])
        for name in ("queries", "keys", "values")
    )

    def near_opening(real: Tensor, nudge: float) -> Tensor:
        return real[:, :1] + nudge * (
            real[:, places[order]] - real[:, places].mean(1, keepdim=True)
        )

    # Lowers each copy's score by log(length), so that together they weigh as much as the mark.
    query = queries[:, places].mean(1, keepdim=True)
    step = query / query.square().sum(-1, keepdim=True) * math.sqrt(query.shape[-1])
    return Vectors(
        keys=(near_opening(keys, 0.3) - math.log(length) * step).flatten(2),
        values=near_opening(values, 0.1).flatten(2),
    )


def whitening(features: Tensor) -> Tensor:
    """(hidden, hidden). Offsets are learned in this basis, where no direction dwarfs the rest."""
    variances, directions = torch.linalg.eigh(features.T @ features / len(features))
    floor = torch.maximum(variances.median(), variances.mean() / 4)
    return (directions / (variances + floor).sqrt()).contiguous()  # as a checkpoint gives it back


def first_offsets(head: Head, seen: Survey, basis: Tensor, scarcity: float) -> Tensor:
    """The offsets, in `basis`, that fit the survey best. A convex problem, solved in seconds."""
    columns = head.label_map.column_of
    targets = torch.tensor([columns[label] for label in seen.labels], device=basis.device)
    bare, features = head.restricted_logits(seen.features, seen.word_ids), seen.features @ basis
    applies = torch.ones_like(bare)
    if head.label_map.has_outside:
        applies[:, 0] = head.clashes(seen.word_ids)
    penalty = 1e-4 * 1000**scarcity
    offsets = basis.new_zeros(bare.shape[1], len(basis), requires_grad=True)
    optimizer = torch.optim.LBFGS([offsets], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(bare + applies * (features @ offsets.T), targets)
        value = value + penalty * offsets.square().sum()
        value.backward()
        return value.detach()

    optimizer.step(loss)
    return offsets.detach()
