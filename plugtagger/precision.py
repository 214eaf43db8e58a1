"""Read-only copies of a backbone in faster number formats."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from plugtagger.backbone import Backbone, Projection
from plugtagger.batching import Job
from plugtagger.errors import PlugTaggerError
from plugtagger.linear import Int8Linear, Linear, Precision
from plugtagger.vectors import BARE

_PROJECTIONS = ("query_key_value", "attention_output", "expand", "contract")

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


def with_precision(backbone: Backbone, precision: Precision) -> Backbone:
    """A float32 backbone with its layers' matrix products in another format."""
    if precision == "float32":
        return backbone
    if precision == "bfloat16":
        return _map_projections(backbone, Linear.to_bfloat16)
    if backbone.device.type != "cpu" or not torch.cpu.get_capabilities().get("avx2"):
        raise PlugTaggerError("int8 needs an x86 processor with AVX2. Use float32 or bfloat16.")
    samples = _sample_inputs(backbone)
    return _map_projections(backbone, lambda layer: Int8Linear(layer, torch.cat(samples[layer])))


def _sample_inputs(backbone: Backbone) -> dict[Linear, list[Tensor]]:
    samples: dict[Linear, list[Tensor]] = {}

    def recorded(layer: Linear) -> Projection:
        def project(inputs: Tensor) -> Tensor:
            samples.setdefault(layer, []).append(inputs[batch.reads])
            return layer(inputs)

        return project

    recorder = _map_projections(backbone, recorded)
    jobs = [Job(backbone.vocabulary.windows(text.split())[0], BARE) for text in _SAMPLE]
    for batch in backbone.batches(jobs):
        recorder.forward(batch)
    return samples


def _map_projections(backbone: Backbone, convert: Callable[[Linear], Projection]) -> Backbone:
    layers = (
        replace(layer, **{name: convert(getattr(layer, name)) for name in _PROJECTIONS})  # type: ignore[arg-type]
        for layer in backbone.layers
    )
    return replace(backbone, layers=tuple(layers))
