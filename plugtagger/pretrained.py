"""Turns a transformers checkpoint into a backbone."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from plugtagger.backbone import Backbone, Layer, Norm
from plugtagger.errors import PlugTaggerError
from plugtagger.linear import Linear
from plugtagger.plugin import Plugin
from plugtagger.vocabulary import Vocabulary

ARCHITECTURES = ("roberta", "xlm-roberta", "bert")


def load_backbone(name: str, *, device: str | None = None) -> Backbone:
    """Loads a Hub id or a folder, onto CUDA when there is one."""
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        # The cache comes first, so that a start neither needs the network nor waits for it.
        with quiet_transformers():
            model, tokenizer = _from_pretrained(name, local_files_only=True)
    except (OSError, ValueError):
        try:
            model, tokenizer = _from_pretrained(name, local_files_only=False)
        except (OSError, ValueError) as error:
            raise PlugTaggerError(
                f"Could not load the backbone '{name}': it is not a model folder or in the cache, "
                "and downloading it failed. Check the name and your connection to huggingface.co "
                "and try again, or pass a folder that holds the model to --backbone."
            ) from error
    return _convert(name, model.requires_grad_(False).to(device), tokenizer)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hides the progress bar and the report of unused weights that every load would print."""
    from transformers.utils import logging

    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(_hidden_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _hidden_bar(factory: Any, args: Any, kwargs: Any) -> Any:
    return factory(*args, **kwargs | {"disable": True})


def backbone_for(plugins: Sequence[Plugin], name: str | None) -> tuple[Backbone, list[Plugin]]:
    """The named backbone or else the first plugin's own, with the plugins on the same device."""
    backbone = load_backbone(name or plugins[0].manifest.backbone)
    for plugin in plugins:
        plugin.check_fits(backbone)
    return backbone, [plugin.to(backbone.device) for plugin in plugins]


def _from_pretrained(name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    import transformers  # takes seconds, which a mistyped command should not wait for

    config = transformers.AutoConfig.from_pretrained(name, local_files_only=local_files_only)
    if config.model_type not in ARCHITECTURES or config.hidden_act != "gelu":
        raise PlugTaggerError(
            f"The backbone '{name}' is a {config.model_type} model. Supported architectures: "
            f"{', '.join(ARCHITECTURES)}, with the GELU activation."
        )
    model, report = transformers.AutoModelForMaskedLM.from_pretrained(
        name, dtype=torch.float32, local_files_only=local_files_only, output_loading_info=True
    )
    if report["missing_keys"]:
        raise PlugTaggerError(
            f"The backbone '{name}' has no LM head, so it cannot predict label words. "
            "Use the pretrained masked language model, not a fine-tuned copy."
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError(f"{name} has no tokenizer files")  # transformers makes up an empty one
    return model, tokenizer


def _convert(name: str, model: Any, tokenizer: Any) -> Backbone:
    embeddings = model.base_model.embeddings
    if model.config.model_type == "bert":
        first_position, head = 0, model.cls.predictions
        head_dense, head_norm = head.transform.dense, head.transform.LayerNorm
    else:
        first_position, head = model.config.pad_token_id + 1, model.lm_head
        head_dense, head_norm = head.dense, head.layer_norm
    blocks = model.base_model.encoder.layer
    return Backbone(
        name=name,
        fingerprint=_fingerprint(
            [embeddings.word_embeddings.weight, head_dense.weight]
            + [block.output.dense.weight for block in blocks]
            + [block.attention.self.query.weight for block in blocks]
            + [block.attention.self.value.bias for block in blocks]
        ),
        parameter_count=model.num_parameters(),
        vocabulary=Vocabulary(tokenizer),
        heads=model.config.num_attention_heads,
        word_embeddings=embeddings.word_embeddings.weight,
        position_embeddings=embeddings.position_embeddings.weight[first_position:]
        + embeddings.token_type_embeddings.weight[0],
        embedding_norm=_norm(embeddings.LayerNorm),
        layers=tuple(_layer(block) for block in blocks),
        head_dense=_linear(head_dense),
        head_norm=_norm(head_norm),
        output=_linear(head.decoder),
    )


def _layer(block: Any) -> Layer:
    parts = block.attention.self.query, block.attention.self.key, block.attention.self.value
    return Layer(
        query_key_value=Linear(
            torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
        ),
        attention_output=_linear(block.attention.output.dense),
        attention_norm=_norm(block.attention.output.LayerNorm),
        expand=_linear(block.intermediate.dense),
        contract=_linear(block.output.dense),
        output_norm=_norm(block.output.LayerNorm),
    )


def _linear(module: nn.Linear) -> Linear:
    return Linear(module.weight, module.bias)


def _norm(module: nn.LayerNorm) -> Norm:
    return Norm(module.weight, module.bias, module.eps)


def _fingerprint(tensors: Iterable[Tensor]) -> str:
    """Hashes a sample of the weights. Plugins store the result, so the recipe must not change."""
    digest = hashlib.sha256()
    for tensor in tensors:
        sample = tensor.flatten()[:: max(1, tensor.numel() // 1021)]
        digest.update(sample.cpu().numpy().astype("<f4").tobytes())
    return digest.hexdigest()[:16]
