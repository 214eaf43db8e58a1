"""What is compared, and the learning rates that each method tries, the likeliest first."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Method:
    title: str
    rates: tuple[float, ...]


METHODS = {
    "layers": Method("plugin in layers", (0.1, 0.05, 0.2)),
    "embedding": Method("plugin in embedding", (0.03, 0.01, 0.1)),
    "fine-tuning": Method("full fine-tuning", (1e-4, 5e-5, 2e-4)),
    "classifier": Method("classifier only", (1e-2, 1e-3, 1e-1)),  # penalties of a convex fit
    "prompt": Method("prompt tuning", (0.03, 0.01, 0.1)),
    "bitfit": Method("BitFit", (4e-3, 2e-3, 8e-3)),
    "adapters": Method("adapters", (4e-3, 2e-3, 8e-3)),
    "prefix": Method("prefix + classifier", (0.1, 0.05, 0.2)),
    "lora": Method("LoRA", (4e-3, 2e-3, 8e-3)),
    "bilstm": Method("BiLSTM, from scratch", (0.01, 0.004, 0.025)),
    "transformer": Method("Transformer, from scratch", (0.004, 0.0015, 0.01)),
}

SCRATCH_EPOCHS = 8
"""Models with no pretraining get so many times the epochs, which still take them less time."""

LENGTHS = (1, 5, 10)
ABLATIONS: dict[str, dict[str, Any]] = {
    **{f"length-{length}": {"training": {"prefix_length": length}} for length in LENGTHS},
    "merge-bi": {"selection": {"merge_bi": True}},
    "random-words": {},  # they are drawn once the labels are known
    "no-offsets": {"training": {"offsets": False}},
    "random-words-no-offsets": {"training": {"offsets": False}},
}
"""Changes to the recipe of the plugin in layers, whose learning rate they keep."""
