"""The ways to serve several tasks from one process.

The weights are random, since only their size matters to the timing. The four light methods have
about the paper's 100,000 parameters a task.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import peft
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from plugtagger import storage
from plugtagger.backbone import Backbone
from plugtagger.catalog import Catalog
from plugtagger.inference import read
from plugtagger.manifest import LabelWord, Manifest
from plugtagger.plugin import Plugin
from plugtagger.pretrained import quiet_transformers
from plugtagger.tagger import Tagger
from plugtagger.vectors import Vectors
from plugtagger.vocabulary import Window

LABELS = 9
PREFIX_LENGTH = 5
RANK = 3
"""The width of an adapter's bottleneck, and LoRA's rank."""
_WEIGHTS = "weights.safetensors"


class Method(ABC):
    """A switch from disk is `unload`, `load` and `activate`; one in memory is `activate` alone."""

    name: ClassVar[str]

    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone
        self.active: Any = None

    @abstractmethod
    def create(self, folder: Path) -> Path:
        """Writes one task's weights, and returns the folder that holds them."""

    @abstractmethod
    def load(self, folder: Path) -> Any:
        """Reads a task into memory."""

    @abstractmethod
    def infer(self, window: Window) -> Tensor:
        """The active task's scores for each word."""

    def activate(self, task: Any) -> None:
        self.active = task

    def unload(self) -> None:
        self.active = None

    def tensors(self, task: Any) -> Iterable[Tensor]:
        return task.parameters()

    def _ids(self, window: Window) -> Tensor:
        return torch.tensor([window.ids], device=self.backbone.device)

    def _tagger(self, source: str | Path | None = None) -> Any:
        with quiet_transformers():
            return transformers.AutoModelForTokenClassification.from_pretrained(
                source or self.backbone.name, num_labels=LABELS, local_files_only=True
            ).to(self.backbone.device)


class PlugTagger(Method):
    """The product's own loading and tagging, with the plugin vectors alone, as in the paper."""

    name = "plug-tagger"

    def create(self, folder: Path) -> Path:
        backbone = self.backbone
        words = {
            f"T{n}": LabelWord(word=backbone.vocabulary.spell(n + 10), id=n + 10)
            for n in range(LABELS)
        }
        manifest = Manifest(
            backbone=backbone.name,
            fingerprint=backbone.fingerprint,
            kind="layers",
            task_type="words",
            labels=tuple(words),
            label_words=words,
        )
        keys, values = torch.randn(2, len(backbone.layers), PREFIX_LENGTH, backbone.hidden_size)
        storage.write_essentials(Plugin(folder.name, manifest, Vectors(keys, values)), folder)
        return folder

    def load(self, folder: Path) -> tuple[Tagger, str]:
        tagger = Tagger(self.backbone, Catalog(folder.parent, self.backbone.device))
        tagger.plugin(folder.name)
        return tagger, folder.name

    def activate(self, task: tuple[Tagger, str]) -> None:
        """Looks the name up, checks the files and the fit, and widens the vectors to float32."""
        plugin = task[0].plugin(task[1])
        self.active = replace(plugin, vectors=plugin.vectors.to(torch.float32))

    def infer(self, window: Window) -> Tensor:
        return torch.from_numpy(read(self.backbone, [(self.active, [window])])[0].logits)

    def tensors(self, task: tuple[Tagger, str]) -> Iterable[Tensor]:
        return task[0].plugin(task[1]).vectors.tensors().values()


class _AddedModules(Method):
    """A method whose tasks are small modules around one shared transformers encoder."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone)
        self.encoder = self._tagger().base_model

    @abstractmethod
    def build(self) -> nn.ModuleDict:
        """A task's modules, apart from its classifier."""

    def create(self, folder: Path) -> Path:
        save_file(self._with_classifier().state_dict(), folder / _WEIGHTS)
        return folder

    def load(self, folder: Path) -> nn.Module:
        with torch.device("meta"):  # spares the random start that the file would overwrite
            task = self._with_classifier()
        task.load_state_dict(load_file(folder / _WEIGHTS, str(self.backbone.device)), assign=True)
        return task

    def _with_classifier(self) -> nn.Module:
        task = self.build()
        task["classifier"] = nn.Linear(self.backbone.hidden_size, LABELS)
        return task


class PrefixClassifier(_AddedModules):
    name = "prefix-classifier"

    def build(self) -> nn.ModuleDict:
        size = 2 * len(self.backbone.layers) * self.backbone.hidden_size
        return nn.ModuleDict({"prefix": nn.Embedding(PREFIX_LENGTH, size)})

    def activate(self, task: Any) -> None:
        shape = (PREFIX_LENGTH, len(self.backbone.layers), 2, 1, self.backbone.heads, -1)
        cache = transformers.DynamicCache()
        for depth, pair in enumerate(task.prefix.weight.view(shape).permute(1, 2, 3, 4, 0, 5)):
            cache.update(pair[0], pair[1], depth)
        self.active = task, cache

    def infer(self, window: Window) -> Tensor:
        task, cache = self.active
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            states = self.encoder(self._ids(window), past_key_values=cache).last_hidden_state
        return task.classifier(states[0, window.reads])


class Adapters(_AddedModules):
    """Bottlenecks after each layer's attention and feed-forward parts (Houlsby et al., 2019)."""

    name = "adapter"

    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone)
        layers = self.encoder.encoder.layer
        places = [part.dense for layer in layers for part in (layer.attention.output, layer.output)]
        for number, place in enumerate(places):
            place.register_forward_hook(partial(self._adapt, str(number)))

    def build(self) -> nn.ModuleDict:
        hidden = self.backbone.hidden_size
        return nn.ModuleDict(
            {
                str(number): nn.Sequential(
                    nn.Linear(hidden, RANK), nn.GELU(), nn.Linear(RANK, hidden)
                )
                for number in range(2 * len(self.backbone.layers))
            }
        )

    def infer(self, window: Window) -> Tensor:
        return self.active.classifier(
            self.encoder(self._ids(window)).last_hidden_state[0, window.reads]
        )

    def _adapt(self, name: str, _module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
        return output + self.active[name](output)


class Lora(Method):
    """peft's own `load_adapter`, `set_adapter` and `delete_adapter`."""

    name = "lora"

    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone)
        config = peft.LoraConfig(task_type="TOKEN_CLS", r=RANK, target_modules=["query", "value"])
        self.model = peft.get_peft_model(self._tagger(), config).eval()

    def create(self, folder: Path) -> Path:
        self.model.save_pretrained(
            str(folder), selected_adapters=["default"], save_embedding_layers=False
        )
        (folder / "README.md").unlink(missing_ok=True)
        return folder

    def load(self, folder: Path) -> str:
        self.model.load_adapter(str(folder), adapter_name=folder.name)
        return folder.name

    def activate(self, task: str) -> None:
        self.model.set_adapter(task, inference_mode=True)
        self.active = task

    def unload(self) -> None:
        if self.active:
            with warnings.catch_warnings(action="ignore"):  # that the active adapter is deleted
                self.model.delete_adapter(self.active)
        self.active = None

    def infer(self, window: Window) -> Tensor:
        return self.model(input_ids=self._ids(window)).logits[0, window.reads]

    def tensors(self, task: str) -> Iterable[Tensor]:
        return [tensor for name, tensor in self.model.named_parameters() if f".{task}." in name]


class FineTuned(Method):
    """A whole model for each task. One copy on disk stands in for them all."""

    name = "fine-tuned"
    _folder: Path | None = None

    def create(self, folder: Path) -> Path:
        if self._folder is None:
            with quiet_transformers():
                self._tagger().save_pretrained(folder)
            self._folder = folder
        return self._folder

    def load(self, folder: Path) -> Any:
        return self._tagger(folder)

    def infer(self, window: Window) -> Tensor:
        return self.active(input_ids=self._ids(window)).logits[0, window.reads]


METHODS: tuple[type[Method], ...] = (PlugTagger, PrefixClassifier, Adapters, Lora, FineTuned)
