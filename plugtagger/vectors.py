"""The numbers in a plugin (paper, section 2.3)."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Vectors:
    """A plugin in layers has `keys` and `values`; one in embedding has `inputs`."""

    keys: Tensor | None = None  # (layers, prefix, hidden)
    values: Tensor | None = None  # (layers, prefix, hidden)
    inputs: Tensor | None = None  # (prefix, hidden)
    offsets: Tensor | None = None  # (candidates, hidden), added to the label words' output rows

    @property
    def key_count(self) -> int:
        return 0 if self.keys is None else self.keys.shape[1]

    @property
    def input_count(self) -> int:
        return 0 if self.inputs is None else len(self.inputs)

    def tensors(self) -> dict[str, Tensor]:
        named = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: tensor for name, tensor in named.items() if tensor is not None}

    def to(self, target: torch.device | torch.dtype) -> "Vectors":
        return Vectors(**{name: tensor.to(target) for name, tensor in self.tensors().items()})


BARE = Vectors()
"""No plugin: the backbone as it was pretrained."""
