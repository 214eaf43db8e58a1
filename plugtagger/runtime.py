"""A backbone whose forward pass runs in ONNX Runtime, which has the fastest int8 kernels."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Batch, Job
from plugtagger.graph import Graph
from plugtagger.vectors import Vectors

THREAD_PIECES = (64, 224)
"""The fewest and the most places in a batch that has one thread."""


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphBackbone(Backbone):
    """For tagging: it gives no gradients, and a trace comes from the float32 weights."""

    threads: int
    shared: onnxruntime.InferenceSession
    """Puts every thread on one batch, which answers a short text soonest."""
    single: onnxruntime.InferenceSession
    """Uses the caller's thread alone. A batch for each thread gets through many texts soonest."""

    @classmethod
    def of(cls, backbone: Backbone, graph: Graph) -> "GraphBackbone":
        model, threads = graph.serialized(), torch.get_num_threads()
        sessions = {count: _session(model, count) for count in {1, threads}}
        parts = {field.name: getattr(backbone, field.name) for field in fields(Backbone)}
        return cls(**parts, threads=threads, shared=sessions[threads], single=sessions[1])

    def forward(self, batch: Batch, trace: list[LayerTrace] | None = None) -> Tensor:
        if trace is not None:
            return super().forward(batch, trace)
        return _features(self.shared, self._inputs(batch))

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[Batch, Tensor]]:
        share = sum(map(len, jobs)) // self.threads
        if share < THREAD_PIECES[0]:
            yield from super().run(jobs)
            return
        under_way: deque[tuple[Batch, Future[Tensor]]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            for batch in self.batches(jobs, int(np.clip(share // 2, *THREAD_PIECES))):
                under_way.append((batch, pool.submit(_features, self.single, self._inputs(batch))))
                if len(under_way) > 2 * self.threads:
                    done, features = under_way.popleft()
                    yield done, features.result()
            yield from ((batch, features.result()) for batch, features in under_way)

    def _inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        plugins = list(dict.fromkeys(batch.vectors))
        (rows, width), heads = batch.ids.shape, np.arange(self.heads)
        slots = batch.slots.numpy()
        to_queries = 3 * self.heads * slots.reshape(rows, 1, width) + heads[:, None]
        row, column = np.divmod(batch.filled.numpy()[:, None], width)
        inputs = {
            "embedded": self.embed(batch).numpy(),
            "to_queries": to_queries,
            "to_keys": to_queries + self.heads,
            "to_values": to_queries + 2 * self.heads,
            "to_pieces": (row * self.heads + heads) * width + column,
            "read": batch.read_pieces.numpy(),
            "mask": batch.mask.numpy(),
            "owners": np.array([plugins.index(each) for each in batch.vectors], dtype=np.int64),
        }
        longest = max(each.key_count for each in plugins)
        shape = (
            2,
            len(self.layers),
            len(plugins),
            self.heads,
            longest,
            self.hidden_size // self.heads,
        )
        stacked = np.zeros(shape, np.float32)
        for index, each in enumerate(plugins):
            if each.key_count:
                stacked[:, :, index, :, : each.key_count] = _by_head(each, self.heads)
        for part, layers in zip(("keys", "values"), stacked, strict=True):
            inputs |= {f"{part}_{depth}": layer for depth, layer in enumerate(layers)}
        return inputs


@lru_cache(maxsize=16)
def _by_head(vectors: Vectors, heads: int) -> np.ndarray:
    """(2, layers, heads, prefix, head size): the keys and values in float32.

    A layer at a time is too little to wake torch's threads, which would then go on spinning.
    """
    tensors = vectors.tensors()
    layers = [layer.float().numpy() for part in ("keys", "values") for layer in tensors[part]]
    return np.reshape(layers, (2, len(layers) // 2, vectors.key_count, heads, -1)).swapaxes(2, 3)


def _session(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan for every shape
    # The graph is laid out by hand, and the runtime's fused norm is slower than its plain one.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _features(session: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray]) -> Tensor:
    return torch.from_numpy(session.run(None, inputs)[0])
