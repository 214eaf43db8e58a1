"""The frozen language model and its one forward pass (paper, equations 2 to 4)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.batching import Batch, Job, build_batch, plan_by_length
from plugtagger.linear import Linear, Projection
from plugtagger.vocabulary import Vocabulary

BATCH_PIECES = {"cpu": 640, "cuda": 16_384}
"""Sub-words in a batch. On a CPU, larger batches fall out of the cache and get slower."""


@dataclass(frozen=True, eq=False)
class Norm:
    weight: Tensor
    bias: Tensor
    epsilon: float

    def __call__(self, states: Tensor) -> Tensor:
        return functional.layer_norm(
            states, self.weight.shape, self.weight, self.bias, self.epsilon
        )


@dataclass(frozen=True, eq=False)
class Layer:
    query_key_value: Projection
    attention_output: Projection
    attention_norm: Norm
    expand: Projection
    contract: Projection
    output_norm: Norm


@dataclass(frozen=True, eq=False)
class LayerTrace:
    """What one layer saw and made. `keys` and `values` start with the plugin's."""

    queries: Tensor  # (rows, heads, width, head size)
    keys: Tensor  # (rows, heads, prefix + width, head size)
    values: Tensor  # (rows, heads, prefix + width, head size)
    mask: Tensor  # (rows, 1, width, prefix + width), added to the attention scores
    output: Tensor  # (words, hidden)


@dataclass(frozen=True, eq=False, kw_only=True)
class Backbone:
    """Read-only weights. A plugin arrives with each batch and leaves nothing behind."""

    name: str
    fingerprint: str
    parameter_count: int
    vocabulary: Vocabulary
    heads: int
    word_embeddings: Tensor  # (vocabulary, hidden)
    position_embeddings: Tensor  # (positions, hidden), from the first position in use
    embedding_norm: Norm
    layers: tuple[Layer, ...]
    head_dense: Linear
    head_norm: Norm
    output: Linear  # the LM head's output layer: a row for each sub-word

    @property
    def device(self) -> torch.device:
        return self.word_embeddings.device

    @property
    def hidden_size(self) -> int:
        return self.word_embeddings.shape[1]

    def forward(self, batch: Batch, trace: list[LayerTrace] | None = None) -> Tensor:
        """The LM head's features at each word of the batch: (words, hidden)."""
        rows, width = batch.ids.shape
        states = self.embedding_norm(self.embed(batch))  # (pieces, hidden)
        (plugin_keys, plugin_values), mask = self._prefix(batch), batch.mask
        for depth, layer in enumerate(self.layers):
            projected = layer.query_key_value(states).index_select(0, batch.slots)
            projected = projected.view(rows, width, 3, self.heads, -1)
            queries, keys, values = (part.transpose(1, 2) for part in projected.unbind(2))
            keys = torch.cat([plugin_keys[depth], keys], dim=2)  # equation 4
            values = torch.cat([plugin_values[depth], values], dim=2)
            attended = functional.scaled_dot_product_attention(queries, keys, values, mask)
            places = batch.filled
            if layer is self.layers[-1]:  # from here on, only the words that are read matter
                places, states = batch.reads, states[batch.read_pieces]
            attended = attended.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, places)
            states = layer.attention_norm(layer.attention_output(attended).add_(states))
            expanded = functional.gelu(layer.expand(states))
            states = layer.output_norm(layer.contract(expanded).add_(states))
            if trace is not None:
                words = states if places is batch.reads else states[batch.read_pieces]
                trace.append(LayerTrace(queries, keys, values, mask, words))
        return self.head_features(states)

    def head_features(self, states: Tensor) -> Tensor:
        """The LM head up to its output layer."""
        return self.head_norm(functional.gelu(self.head_dense(states)))

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Batch, Tensor]]:
        """The jobs in batches, each with its features."""
        return ((batch, self.forward(batch)) for batch in self.batches(jobs))

    def batches(self, jobs: Sequence[Job], size: int | None = None) -> Iterator[Batch]:
        """Every job once."""
        for rows in plan_by_length(jobs, size=size or BATCH_PIECES[self.device.type]):
            yield build_batch(jobs, rows, self.device)

    def with_projections(self, convert: Callable[[Any], Projection]) -> "Backbone":
        """A second view of the same model, whose layers multiply by `convert(projection)`."""
        layers = (
            replace(
                layer,
                query_key_value=convert(layer.query_key_value),
                attention_output=convert(layer.attention_output),
                expand=convert(layer.expand),
                contract=convert(layer.contract),
            )
            for layer in self.layers
        )
        return replace(self, layers=tuple(layers))

    def embed(self, batch: Batch) -> Tensor:
        """(pieces, hidden), before the first norm."""
        embedded = functional.embedding(batch.ids.flatten()[batch.filled], self.word_embeddings)
        for row, vectors in enumerate(batch.vectors):
            if vectors.inputs is not None:  # equation 2
                own = (batch.positions[row] < len(vectors.inputs)) & (batch.segments[row] >= 0)
                pieces = batch.slots.view_as(batch.ids)[row, own]
                embedded[pieces] = vectors.inputs[batch.positions[row, own]].float()
        positions = batch.positions.flatten()[batch.filled]
        return embedded + functional.embedding(positions, self.position_embeddings)

    def _prefix(self, batch: Batch) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
        """Each layer's plugin keys and values: (rows, heads, prefix, head size)."""
        rows = len(batch.ids)
        plugins = list(dict.fromkeys(batch.vectors))
        longest = max(vectors.key_count for vectors in plugins)
        empty = self.word_embeddings.new_zeros(len(self.layers), 0, self.hidden_size)

        def by_layer(parts: list[Tensor | None]) -> list[Tensor]:
            present = (empty if part is None else part.float() for part in parts)
            padded = [functional.pad(part, (0, 0, 0, longest - part.shape[1])) for part in present]
            stacked = torch.stack(padded, dim=1).unflatten(3, (self.heads, -1)).transpose(2, 3)
            if len(plugins) == 1:
                return [layer.expand(rows, -1, -1, -1) for layer in stacked]
            return list(stacked[:, [plugins.index(vectors) for vectors in batch.vectors]])

        return (
            by_layer([vectors.keys for vectors in plugins]),
            by_layer([vectors.values for vectors in plugins]),
        )
