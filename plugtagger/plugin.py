"""A plugin: one task, as vectors and label words."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch

from plugtagger.backbone import Backbone
from plugtagger.decoding import Decoder
from plugtagger.errors import PlugTaggerError
from plugtagger.head import Head, LabelMap
from plugtagger.manifest import Manifest
from plugtagger.settings import MAX_PREFIX_LENGTH
from plugtagger.vectors import Vectors


@dataclass(frozen=True, eq=False)
class Plugin:
    name: str
    manifest: Manifest
    vectors: Vectors
    folder: Path | None = None
    size: int = 0
    """The bytes on disk that tagging needs."""

    @cached_property
    def label_map(self) -> LabelMap:
        words, stand_in = self.manifest.label_words, self.manifest.stand_in
        return LabelMap(
            {label: word.id for label, word in words.items()}, stand_in.id if stand_in else None
        )

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder.of(self.label_map, spans=self.manifest.task_type == "spans")

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for tensor in self.vectors.tensors().values())

    @property
    def prefix_length(self) -> int:
        return self.vectors.key_count + self.vectors.input_count

    def to(self, device: torch.device) -> "Plugin":
        return replace(self, vectors=self.vectors.to(device))

    def splitting_as(self, other: "Plugin") -> "Plugin":
        manifest = self.manifest.model_copy(update={"splitting": other.manifest.splitting})
        return replace(self, manifest=manifest)

    def head(self, backbone: Backbone) -> Head:
        return Head(backbone, self.label_map, self.vectors.offsets)

    def check_fits(self, backbone: Backbone) -> None:
        if self.manifest.fingerprint != backbone.fingerprint:
            raise PlugTaggerError(
                f"The plugin '{self.name}' was trained on other weights ({self.manifest.backbone}) "
                f"than those loaded ({backbone.name}). Use --backbone {self.manifest.backbone}."
            )
        prefix = (self.prefix_length, backbone.hidden_size)
        expected: dict[str, tuple[int, ...]]
        if self.manifest.kind == "layers":
            expected = dict.fromkeys(("keys", "values"), (len(backbone.layers), *prefix))
        else:
            expected = {"inputs": prefix}
        if self.vectors.offsets is not None:
            expected["offsets"] = (len(self.label_map.candidates), backbone.hidden_size)
        shapes = {name: tuple(tensor.shape) for name, tensor in self.vectors.tensors().items()}
        known = max(self.label_map.candidates) < len(backbone.word_embeddings)
        if shapes != expected or not known or self.prefix_length > MAX_PREFIX_LENGTH:
            raise PlugTaggerError(
                f"The plugin '{self.name}' is damaged: its vectors or label words do not fit "
                f"{backbone.name}. Download or train it again."
            )
