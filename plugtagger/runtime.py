"""A backbone whose forward pass runs in ONNX Runtime, which has the fastest int8 kernels."""

from dataclasses import dataclass, fields

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Batch
from plugtagger.graph import Graph
from plugtagger.vectors import Vectors


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphBackbone(Backbone):
    """For tagging: it gives no gradients, and a trace comes from the float32 weights."""

    session: onnxruntime.InferenceSession

    @classmethod
    def of(cls, backbone: Backbone, graph: Graph) -> "GraphBackbone":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.enable_mem_pattern = False  # it would keep a plan for every shape
        # The graph is laid out by hand, and the runtime's fused norm is slower than its plain one.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(
            graph.serialized(), options, providers=["CPUExecutionProvider"]
        )
        shared = {field.name: getattr(backbone, field.name) for field in fields(Backbone)}
        return cls(**shared, session=session)

    def forward(self, batch: Batch, trace: list[LayerTrace] | None = None) -> Tensor:
        if trace is not None:
            return super().forward(batch, trace)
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
            "read": slots[batch.reads.numpy()],
            "mask": batch.mask.numpy(),
            "owners": np.array([plugins.index(each) for each in batch.vectors], dtype=np.int64),
        }
        for part in ("keys", "values"):
            for depth in range(len(self.layers)):
                inputs[f"{part}_{depth}"] = self._stacked(plugins, part, depth).numpy()
        return torch.from_numpy(self.session.run(None, inputs)[0])

    def _stacked(self, plugins: list[Vectors], part: str, depth: int) -> Tensor:
        """(plugins, heads, prefix, head size), padded to the longest prefix.

        A layer at a time is too little to wake torch's threads, which would go on spinning on
        the cores that the runtime needs.
        """
        longest, size = max(each.key_count for each in plugins), self.hidden_size // self.heads
        stacked = torch.empty(len(plugins), self.heads, longest, size)
        for own, vectors in zip(stacked, plugins, strict=True):
            own[:, vectors.key_count :] = 0
            if vectors.key_count:
                by_head = getattr(vectors, part)[depth].view(-1, self.heads, size)
                own[:, : vectors.key_count] = by_head.transpose(0, 1)
        return stacked
