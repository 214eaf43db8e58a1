"""Runs a stream through every method, with its weights from disk and in memory."""

import json
import tempfile
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import torch

from analysis.switching.stream import Stream
from plugtagger.backbone import Backbone
from plugtagger.hardware import describe_hardware
from plugtagger.vocabulary import Window

if TYPE_CHECKING:
    from analysis.switching.methods import Method

OURS = "plug-tagger"
PAPER_RATIOS = {"prefix-classifier": 2.0, "adapter": 20.0}
"""Section 3.5, on a GTX 1080 Ti: the rival reloaded, against plugin vectors kept at hand."""
RECORDED = Path(__file__).with_name("recorded.json")


@dataclass
class Study:
    hardware: str
    backbone: str
    tasks: int
    length: int
    seed: int
    requests: list[dict[str, Any]] = field(default_factory=list)
    """name, resident, request, switch_seconds, infer_seconds."""
    footprints: list[dict[str, Any]] = field(default_factory=list)
    """name, tasks, and the memory_bytes and disk_bytes of that many tasks' own weights."""

    @classmethod
    def empty(cls, backbone: Backbone, stream: Stream) -> "Study":
        hardware = describe_hardware(backbone.device)
        return cls(hardware, backbone.name, stream.tasks, len(stream.requests), stream.seed)

    @classmethod
    def recorded(cls) -> "Study":
        """The run that ships with the project: `plugtagger switch-time --json`, saved."""
        fields = json.loads(RECORDED.read_text(encoding="utf-8"))
        return cls(**{name: value for name, value in fields.items() if name != "methods"})

    def measure(self, backbone: Backbone, stream: Stream) -> Generator[float, None, None]:
        """Fills the study, yielding the share done after each request. Close it to cancel."""
        from analysis.switching.methods import METHODS  # peft takes seconds to import

        requests = [
            (task, backbone.vocabulary.windows(words)[0]) for task, words in stream.requests
        ]
        for kind in METHODS:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
                for _ in self._measure_method(kind(backbone), Path(root), requests):
                    yield len(self.requests) / (2 * len(METHODS) * len(requests))

    def _measure_method(
        self, method: "Method", root: Path, requests: list[tuple[int, Window]]
    ) -> Iterator[None]:
        folders = []
        for number in range(self.tasks):
            (root / f"task{number}").mkdir()
            folders.append(method.create(root / f"task{number}"))
        loaded: list[Any] = []
        for resident in (False, True):
            if resident:
                method.unload()
                loaded = [method.load(folder) for folder in folders]
            # Untimed first: every task once, so that none pays for a cold start.
            warm_up = [(task, requests[0][1]) for task in reversed(range(self.tasks))]
            for number, (task, window) in enumerate(warm_up + requests, start=1 - len(warm_up)):
                began = _now()
                if not resident:
                    method.unload()
                method.activate(loaded[task] if resident else method.load(folders[task]))
                switched = _now()
                with torch.inference_mode():
                    method.infer(window).argmax(1).tolist()
                times = {"switch_seconds": switched - began, "infer_seconds": _now() - switched}
                if number > 0:
                    self.requests.append(
                        {"name": method.name, "resident": resident, "request": number} | times
                    )
                yield
        memory = disk = 0
        for count, (task, folder) in enumerate(zip(loaded, folders, strict=True), start=1):
            memory += sum(tensor.nbytes for tensor in method.tensors(task))
            disk += sum(file.stat().st_size for file in folder.iterdir())
            self.footprints.append(
                {"name": method.name, "tasks": count, "memory_bytes": memory, "disk_bytes": disk}
            )

    def medians(self) -> pd.DataFrame:
        """name, resident, switch_seconds, infer_seconds, bytes_per_task (on disk)."""
        timings = pd.DataFrame(self.requests).groupby(
            ["name", "resident"], sort=False, as_index=False
        )
        table = timings[["switch_seconds", "infer_seconds"]].median()
        disk = pd.DataFrame(self.footprints).groupby("name")["disk_bytes"]
        return table.assign(
            bytes_per_task=table["name"].map(disk.agg(lambda sizes: int(sizes.iloc[0])))
        )

    def ratios(self) -> pd.DataFrame:
        """Each rival's median switch as a multiple of ours, in three pairings, and the paper's."""
        switch = self.medians().set_index(["name", "resident"])["switch_seconds"].to_dict()
        rivals = dict.fromkeys(row["name"] for row in self.requests if row["name"] != OURS)
        return pd.DataFrame(
            {
                "name": name,
                "both_from_disk": switch[name, False] / switch[OURS, False],
                "both_in_memory": switch[name, True] / switch[OURS, True],
                "paper_pairing": switch[name, False] / switch[OURS, True],
                "paper_ratio": PAPER_RATIOS.get(name),
            }
            for name in rivals
        )

    def to_dict(self) -> dict[str, Any]:
        return {"methods": self.medians().to_dict("records")} | vars(self)


def format_seconds(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def _now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()
