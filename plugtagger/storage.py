"""A plugin's folder: safetensors, JSON and CSV, and never code."""

import io
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import safetensors.torch
import tomlkit
import torch
from pydantic import ValidationError

from plugtagger import atomic
from plugtagger.card import model_card
from plugtagger.corpus import files
from plugtagger.errors import PlugTaggerError
from plugtagger.manifest import FORMAT, Manifest
from plugtagger.plugin import Plugin
from plugtagger.recipe import Recipe, read_recipe
from plugtagger.selection import RANK_COLUMNS
from plugtagger.settings import explain
from plugtagger.vectors import Vectors

MANIFEST = "plugin.json"
VECTORS = "plugin.safetensors"
COUNTS = "counts.csv.gz"
CURVE = "curve.csv"
RECIPE = "recipe.toml"
CARD = "README.md"
FILES = (MANIFEST, VECTORS, COUNTS, CURVE, RECIPE, CARD)
MAX_FILE_BYTES = 50_000_000

COUNT_TYPES = {"label": "str", "word": "str", "id": "int64", "whole": "bool"} | dict.fromkeys(
    RANK_COLUMNS, "int64"
)
CURVE_TYPES = dict.fromkeys(("epoch", "seconds", "loss", "dev_score"), "float64")
_DIMENSIONS = {"keys": 3, "values": 3, "inputs": 2, "offsets": 2}


@dataclass(frozen=True)
class History:
    """What a plugin's folder holds beyond what tagging needs."""

    counts: pd.DataFrame
    curve: pd.DataFrame


def save_plugin(plugin: Plugin, history: History, folder: Path) -> None:
    check_replaceable(folder)
    recipe = _recipe_file(plugin.manifest.recipe, folder / RECIPE)
    with atomic.replacing_folder(folder.resolve()) as draft:
        write_essentials(plugin, draft)
        (draft / RECIPE).write_bytes(recipe)
        (draft / CARD).write_text(
            model_card(replace(plugin, size=_size_of(draft))), encoding="utf-8"
        )
        history.curve.round(5).to_csv(draft / CURVE, index=False)
        history.counts.to_csv(
            draft / COUNTS, index=False, compression={"method": "gzip", "mtime": 0}
        )


def _recipe_file(recipe: Recipe, existing: Path) -> bytes:
    """A file that already says the same is kept as it is, comments and all."""
    with suppress(PlugTaggerError):
        if read_recipe(existing) == recipe:
            return existing.read_bytes()
    return tomlkit.dumps(recipe.model_dump(mode="json", exclude_none=True)).encode()


def write_essentials(plugin: Plugin, folder: Path) -> None:
    """The two files that tagging needs."""
    tensors = {n: t.half().contiguous().cpu() for n, t in plugin.vectors.tensors().items()}
    (folder / VECTORS).write_bytes(safetensors.torch.save(tensors))
    (folder / MANIFEST).write_text(
        plugin.manifest.model_dump_json(indent=1) + "\n", encoding="utf-8"
    )


def check_replaceable(folder: Path) -> None:
    """Saving replaces the whole folder, so it may hold nothing but a plugin's files."""
    if folder.exists() and not folder.is_dir():
        raise PlugTaggerError(f"{folder} is a file. A plugin needs a folder of its own.")
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    foreign = names - set(FILES if MANIFEST in names else [RECIPE]) - {".DS_Store"}
    if foreign:
        raise PlugTaggerError(
            f"{folder} holds other files, such as {min(foreign)}. A plugin needs a folder of "
            f"its own."
        )


def is_plugin(folder: Path) -> bool:
    return (atomic.standing(folder) / MANIFEST).is_file()


def modified(folder: Path) -> int:
    """Changes whenever the plugin is saved."""
    return (atomic.standing(folder) / MANIFEST).stat().st_mtime_ns


def _size_of(folder: Path) -> int:
    return sum((folder / name).stat().st_size for name in (MANIFEST, VECTORS))


def load_plugin(folder: Path, name: str | None = None) -> Plugin:
    name, folder = name or folder.resolve().name, atomic.standing(folder)
    manifest = _load_manifest(folder, name)
    try:
        tensors = safetensors.torch.load(_read(folder, VECTORS, name))
    except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise _damaged(name, f"{VECTORS} cannot be read") from error
    for key, tensor in tensors.items():
        usable = tensor.dtype in (torch.float16, torch.bfloat16, torch.float32)
        if tensor.dim() != _DIMENSIONS.get(key) or not usable:
            raise _damaged(name, f"{VECTORS} holds an unexpected tensor, '{key}'")
        # In parts, since a copy of the whole would leave a hole in the heap beside every plugin.
        size = sum(float(part.float().abs().sum()) for part in tensor.flatten().split(8192))
        if not size < 1e9:  # false for NaN too
            raise _damaged(name, f"its {key} hold NaN or huge numbers")
    return Plugin(name, manifest, Vectors(**tensors), folder, _size_of(folder))


def load_counts(plugin: Plugin) -> pd.DataFrame:
    return _load_table(plugin, COUNTS, COUNT_TYPES)


def load_curve(plugin: Plugin) -> pd.DataFrame:
    return _load_table(plugin, CURVE, CURVE_TYPES)


def parse_table(content: bytes, types: dict[str, str]) -> pd.DataFrame:
    missing = {name: [""] for name, type_ in types.items() if type_ == "float64"}
    return pd.read_csv(
        io.BytesIO(content),
        usecols=list(types),
        dtype=types,
        keep_default_na=False,  # "NA" and "null" are words
        na_values=missing,
    )


def _load_table(plugin: Plugin, file: str, types: dict[str, str]) -> pd.DataFrame:
    if plugin.folder is None or not (plugin.folder / file).exists():
        raise PlugTaggerError(f"The plugin '{plugin.name}' came without its {file}.")
    try:
        return parse_table(_read(plugin.folder, file, plugin.name), types)
    except (ValueError, OverflowError) as error:
        raise _damaged(plugin.name, f"{file} cannot be read") from error


def _load_manifest(folder: Path, name: str) -> Manifest:
    try:
        fields = json.loads(_read(folder, MANIFEST, name))
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise PlugTaggerError(
                f"The plugin '{name}' is in format {version}, and this release reads up to "
                f"format {FORMAT}. Upgrade Plug-Tagger."
            )
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise _damaged(name, f"in {MANIFEST}, {explain(error)}") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(name, f"{MANIFEST} is not valid JSON") from error


def _read(folder: Path, file: str, name: str) -> bytes:
    try:
        return files.read_bytes(folder / file, MAX_FILE_BYTES)
    except PlugTaggerError as error:
        raise _damaged(name, f"{file} {str(error).partition('. ')[0].rstrip('.')}") from error


def _damaged(name: str, problem: str) -> PlugTaggerError:
    return PlugTaggerError(
        f"The plugin '{name}' is damaged: {problem}. Download or train it again."
    )
