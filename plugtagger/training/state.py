"""Everything that a run needs to go on after being killed, and its checkpoint file."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import safetensors.torch
import torch
from pydantic import BaseModel
from torch import Tensor

from plugtagger import atomic, storage
from plugtagger.errors import PlugTaggerError
from plugtagger.head import LabelMap
from plugtagger.recipe import Recipe
from plugtagger.training.optimizer import Moments
from plugtagger.vectors import Vectors

CHECKPOINT_FORMAT = 3


class CurvePoint(BaseModel):
    epoch: float
    seconds: float
    loss: float
    dev_score: float | None = None


def curve_table(points: Iterable[CurvePoint]) -> pd.DataFrame:
    return pd.DataFrame([point.model_dump() for point in points], dtype=float)


class Position(BaseModel):
    """How far a run has come."""

    recipe: Recipe
    data_digest: str
    label_words: dict[str, int]
    stand_in: int | None
    step: int = 0
    round: int = 0
    step_in_round: int = 0
    pieces: int = 0
    words: int = 0
    seconds: float = 0
    """Since the start, with selection and evaluation."""
    step_seconds: float = 0
    done: float = 0
    """The share of the schedule that is behind."""
    best_score: float | None = None
    best_step: int = 0
    peak_memory_bytes: int = 0
    curve: list[CurvePoint] = []


@dataclass
class State:
    position: Position
    counts: pd.DataFrame
    parameters: dict[str, Tensor]  # named as in `Vectors`; the offsets are in `basis`
    basis: Tensor  # (hidden, hidden)
    losses: Tensor  # (windows,): each window's last loss for a sub-word
    chances: Tensor  # (windows,): each window's chance to be in this round
    moments: dict[str, Moments] = field(default_factory=dict)  # for each parameter
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def label_map(self) -> LabelMap:
        return LabelMap(self.position.label_words, self.position.stand_in)

    def vectors(self) -> Vectors:
        tensors = dict(self.parameters)
        if "offsets" in tensors:
            tensors["offsets"] = tensors["offsets"] @ self.basis.T
        return Vectors(**tensors)


def checkpoint_path(out: Path) -> Path:
    folder = out.resolve()
    return folder.with_name(f".{folder.name}.checkpoint")


def save_state(state: State, path: Path) -> None:
    tensors = {"basis": state.basis, "losses": state.losses, "chances": state.chances}
    groups = {"parameters": state.parameters, "best": state.best}
    groups |= {f"moments/{name}": moments for name, moments in state.moments.items()}
    tensors |= {f"{group}/{name}": t for group in groups for name, t in groups[group].items()}
    metadata = {
        "format": str(CHECKPOINT_FORMAT),
        "position": state.position.model_dump_json(),
        "counts": state.counts.to_csv(index=False),
    }
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic.replacing_file(path) as draft:
        draft.write_bytes(safetensors.torch.save(copies, metadata))


def load_state(path: Path, device: torch.device) -> State:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata()
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if int(metadata["format"]) > CHECKPOINT_FORMAT:
            raise PlugTaggerError(
                f"The checkpoint {path} is from a newer release. Upgrade Plug-Tagger."
            )
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, _, name = key.rpartition("/")
            groups[group][name] = tensor.to(device)
        position = json.loads(metadata["position"])
        if int(metadata["format"]) == 1:  # its runs had neither
            position["recipe"]["training"] |= {"swap_spans": False, "dropout": 0}
        if int(metadata["format"]) < 3:
            position["recipe"]["training"]["restore_case"] = False
        return State(
            position=Position.model_validate(position),
            counts=storage.parse_table(metadata["counts"].encode(), storage.COUNT_TYPES),
            basis=tensors["basis"].to(device),
            losses=tensors["losses"],
            chances=tensors["chances"],
            parameters=groups["parameters"],
            moments={name: groups[f"moments/{name}"] for name in groups["parameters"]},
            best=groups["best"],
        )
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise PlugTaggerError(
            f"The checkpoint {path} is damaged. Delete it and train again."
        ) from error
