"""Read-only copies of a backbone in faster number formats."""

from typing import get_args

import torch
from torch import Tensor

from plugtagger.backbone import Backbone
from plugtagger.batching import Job
from plugtagger.errors import PlugTaggerError
from plugtagger.graph import Int8Graph
from plugtagger.linear import Int8Linear, Linear
from plugtagger.runtime import GraphBackbone
from plugtagger.settings import Precision, TaggingPrecision
from plugtagger.vectors import BARE

# Ordinary text of several kinds, on which the size of each channel is measured.
_SAMPLE = (
    "The central bank in Ottawa left its main rate at 4.25 percent on Wednesday , officials said .",
    "honestly i did n't think we 'd make the train , but it was late again lol",
    "RESULTS OF THE SECOND ROUND ( 18 HOLES ) : 71 68 70",
    "Could you send me the signed contract before Friday , or should I ask Maria ?",
    "Water expands when it freezes , which is why pipes often burst in winter .",
    "Brazil beat Italy 3-2 after a goalless final in Pasadena , California .",
    "Great food , friendly staff and very reasonable prices !",
    "She opened the old wooden door slowly and listened for a while .",
)


def training_precision(device: torch.device) -> Precision:
    """The quickest format to train in that the device has instructions for."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "bfloat16" if native else "float32"
    supports = torch.cpu.get_capabilities()
    if supports.get("amx_bf16"):  # without these matrix units, int8 beats native bfloat16
        return "bfloat16"
    return "int8" if supports.get("avx2") else "float32"


def tagging_precision(device: torch.device) -> TaggingPrecision:
    """The quickest format that the device has instructions for. Each keeps the scores."""
    if device.type == "cuda":
        return "float16"
    supports = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return "int8" if supports.get("avx2") or supports.get("dot") else "float32"


def for_tagging(backbone: Backbone, precision: TaggingPrecision | None = None) -> Backbone:
    """A copy that need not give gradients. By default, in the fastest format."""
    precision = precision or tagging_precision(backbone.device)
    if precision not in get_args(TaggingPrecision):
        raise PlugTaggerError(
            f"There is no precision '{precision}'. Use {', '.join(get_args(TaggingPrecision))}."
        )
    if precision != "int8":
        return with_precision(backbone, precision)
    if backbone.device.type != "cpu":
        raise PlugTaggerError("int8 runs on the processor. On a GPU, use float16 or float32.")
    return GraphBackbone.of(backbone, Int8Graph(backbone, _sample_inputs(backbone)))


def with_precision(backbone: Backbone, precision: TaggingPrecision) -> Backbone:
    """A float32 backbone with its layers' matrix products in another format."""
    if precision == "float32":
        return backbone
    if precision != "int8":
        return backbone.with_projections(lambda layer: layer.to(getattr(torch, precision)))
    if backbone.device.type != "cpu" or not torch.cpu.get_capabilities().get("avx2"):
        raise PlugTaggerError("int8 needs an x86 processor with AVX2. Use float32 or bfloat16.")
    samples = _sample_inputs(backbone)
    return backbone.with_projections(lambda layer: Int8Linear(layer, samples[layer.weight]))


def _sample_inputs(backbone: Backbone) -> dict[Tensor, Tensor]:
    """For each weight, what it is multiplied with at the sample's words: (words, inputs)."""
    jobs = [Job(backbone.vocabulary.windows(text.split())[0], BARE) for text in _SAMPLE]
    batch = next(backbone.batches(jobs))
    samples = {}

    class Recorder(Linear):
        def __call__(self, inputs: Tensor) -> Tensor:
            every_piece = len(inputs) == len(batch.filled)
            samples[self.weight] = inputs[batch.read_pieces] if every_piece else inputs
            return super().__call__(inputs)

    backbone.with_projections(lambda layer: Recorder(layer.weight, layer.bias)).forward(batch)
    return samples
