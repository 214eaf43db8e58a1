"""Tags files on many processes or machines, with Ray Data."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ray
import torch
from ray.data.datasource import BlockBasedFileDatasink

from plugtagger import atomic
from plugtagger.corpus import ReadOptions
from plugtagger.errors import PlugTaggerError
from plugtagger.export import as_record
from plugtagger.plugin import Plugin
from plugtagger.precision import for_tagging
from plugtagger.pretrained import backbone_for
from plugtagger.settings import TaggingPrecision
from plugtagger.tagging import tag_stream
from plugtagger.texts import Text, read_texts

BLOCK_TEXTS = 500
"""What a worker takes at a time, and so the most that is done again when it dies."""


@dataclass(frozen=True)
class Work:
    backbone: str
    plugins: Sequence[Plugin]
    precision: TaggingPrecision | None = None
    cores: int = 1
    gpus: int = 0


def tag_files(
    work: Work, paths: Sequence[Path], options: ReadOptions, out: Path, *, workers: int
) -> None:
    """Fills `out` with JSON Lines files, whole or not at all. Call it inside `connected`."""
    pairs = any(plugin.manifest.task_type == "pair" for plugin in work.plugins)
    files = [{"file": str(path), "path": str(path.resolve())} for path in paths]
    texts = ray.data.from_items(files).flat_map(partial(_read, options, pairs), num_cpus=0)
    tagged = texts.repartition(target_num_rows_per_block=BLOCK_TEXTS).map_batches(
        _Worker,
        fn_constructor_args=(work,),
        compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
        batch_size=None,
        num_cpus=work.cores,
        num_gpus=work.gpus,
    )
    with atomic.replacing_folder(out.resolve()) as draft:
        sink = _Lines(str(draft), file_format="jsonl")
        try:
            tagged.write_datasink(sink, ray_remote_args={"num_cpus": 0})
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1].rpartition("Error: ")[2]
            raise PlugTaggerError(f"A worker failed: {cause}") from error


@contextmanager
def connected(address: str | None, *, cores: int) -> Iterator[None]:
    """Joins the cluster at `address`, or runs one on this machine for as long as it is needed."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # One core beyond the workers' own lets the steps that only pass data along be scheduled.
    local = {"num_cpus": cores + 1, "include_dashboard": False}
    try:
        ray.init(address or "local", logging_level="error", **{} if address else local)
    except (ConnectionError, ValueError) as error:
        raise PlugTaggerError(f"There is no Ray cluster at '{address}'.") from error
    context = ray.data.DataContext.get_current()
    context.enable_operator_progress_bars = context.print_on_execution_start = False
    try:
        yield
    finally:
        ray.shutdown()


def _read(options: ReadOptions, pairs: bool, file: dict[str, str]) -> Iterator[dict[str, str]]:
    """Rows travel as JSON, since Arrow wants one schema and valid UTF-8."""
    for item in read_texts(Path(file["path"]), options, pairs=pairs):
        yield {"json": json.dumps([file["file"], vars(item)])}


class _Worker:
    def __init__(self, work: Work) -> None:
        torch.set_num_threads(work.cores)
        backbone, self._plugins = backbone_for(work.plugins, work.backbone)
        self._backbone = for_tagging(backbone, work.precision)

    def __call__(self, block: dict[str, Any]) -> dict[str, list[str]]:
        rows = [json.loads(row) for row in block["json"]]
        tagged = tag_stream(self._backbone, self._plugins, (Text(**item) for _, item in rows))
        return {
            "json": [
                json.dumps({"file": file} | as_record(source, doc))
                for (file, _), (source, docs) in zip(rows, tagged, strict=True)
                for doc in docs
            ]
        }


class _Lines(BlockBasedFileDatasink):
    def write_block_to_file(self, block: Any, file: Any) -> None:
        for row in block.iter_rows(public_row_format=True):
            file.write(row["json"].encode() + b"\n")
