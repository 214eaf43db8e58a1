"""A study's runs, and the file that holds them with their settings and hardware."""

from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, ValidationError

from analysis.comparisons.budget import Budget
from plugtagger import atomic
from plugtagger.errors import PlugTaggerError
from plugtagger.settings import explain


class Run(BaseModel):
    task: str
    method: str
    rate: float
    parameters: int
    seconds: float
    """With any set-up that later runs share, so no measure of a method's speed."""
    dev_f1: float | None
    """None if there was no other rate to choose."""
    test_f1: float | None
    """None if another rate had done better on dev."""
    hardware: str
    precision: str
    """Of the products with frozen weights. Weights that train are in float32."""


class Study(BaseModel):
    backbone: str
    budget: Budget
    runs: list[Run] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise PlugTaggerError(f"{path} holds no study: {explain(error)}.") from error

    @classmethod
    def recorded(cls, name: str) -> Self:
        """`reduced` or `full`."""
        return cls.read(Path(__file__).with_name(f"{name}.json"))

    @classmethod
    def resumed(cls, path: Path, backbone: str, budget: Budget) -> Self:
        study = cls.read(path) if path.exists() else cls(backbone=backbone, budget=budget)
        if (study.backbone, study.budget) != (backbone, budget):
            raise PlugTaggerError(
                f"{path} holds a study of {study.backbone} with {study.budget}. Repeat those "
                "settings to go on with it, or choose another --out."
            )
        return study

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic.replacing_file(path) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")

    def tried(self, task: str, method: str) -> list[Run]:
        return [run for run in self.runs if (run.task, run.method) == (task, method)]

    def best(self, task: str, method: str) -> Run | None:
        """The first of the runs that did best on dev."""
        return max(self.tried(task, method), key=lambda run: run.dev_f1 or 0, default=None)

    def table(self) -> pd.DataFrame:
        """Each method's best run on each task."""
        runs = (run for run in self.runs if run is self.best(run.task, run.method))
        return pd.DataFrame([run.model_dump() for run in runs], columns=list(Run.model_fields))
