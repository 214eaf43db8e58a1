"""Corpora that the `datasets` library reads: Hub ids, Parquet files, saved folders and objects."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from plugtagger.corpus.files import MAX_CORPUS_BYTES, check_size
from plugtagger.corpus.model import LineError
from plugtagger.corpus.records import Record

_SPLIT_NAMES = {"dev": ("validation", "dev"), "validation": ("validation", "dev")}


def load_dataset(
    source: str | Path,
    split: str,
    *,
    config: str | None = None,
    revision: str | None = None,
    limit: int = MAX_CORPUS_BYTES,
) -> Any:
    import datasets  # takes seconds, and most corpora do not need it
    from pyarrow import parquet

    path = Path(source)
    try:
        if path.is_file():
            layout = parquet.read_metadata(path)
            groups = map(layout.row_group, range(layout.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups), limit)
            with tempfile.TemporaryDirectory() as cache:  # or every upload would stay on disk
                return datasets.Dataset.from_parquet(
                    str(path), cache_dir=cache, keep_in_memory=True
                )
        if (path / "state.json").exists() or (path / "dataset_dict.json").exists():
            loaded = datasets.load_from_disk(str(path))
        else:
            loaded = datasets.load_dataset(str(source), config, revision=revision)
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        what = (
            "cannot be read as a data set" if path.exists() else "is not a file or a Hub data set"
        )
        raise LineError(f"{what} ({cause}).") from error
    return split_of(loaded, split)


def split_of(loaded: Any, split: str) -> Any:
    """A `Dataset` as it is, or that part of a `DatasetDict`."""
    import datasets

    if isinstance(loaded, datasets.Dataset):
        return loaded
    if not isinstance(loaded, datasets.DatasetDict):
        raise LineError(
            f"is a {type(loaded).__name__}, not a file's name or a datasets.Dataset. "
            "Dataset.from_pandas and Dataset.from_list make one."
        )
    for name in _SPLIT_NAMES.get(split, (split,)):
        if name in loaded:
            return loaded[name]
    raise LineError(f"has no '{split}' split. It has: {', '.join(map(str, loaded))}.")


def records_of(dataset: Any) -> list[Record]:
    return list(_named(dataset.to_list(), dataset.features))


def stream_parquet(path: Path) -> Iterator[Record]:
    import datasets
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            rows = (row for part in file.iter_batches(256) for row in part.to_pylist())
            yield from _named(rows, datasets.Features.from_arrow_schema(file.schema_arrow))
    except (OSError, ValueError) as error:
        raise LineError(f"cannot be read as Parquet ({str(error).splitlines()[0]}).") from error


def _named(rows: Iterable[dict[str, Any]], features: Any) -> Iterator[Record]:
    """Turns ClassLabel numbers into their names."""
    kinds = {name: getattr(kind, "feature", kind) for name, kind in features.items()}
    names = {name: kind.names for name, kind in kinds.items() if hasattr(kind, "names")}

    def named(value: Any, labels: list[str]) -> Any:
        if isinstance(value, list):
            return [named(item, labels) for item in value]
        return labels[value] if value is not None and value >= 0 else ""  # -1 means no label

    for number, row in enumerate(rows, start=1):
        yield number, row | {name: named(row[name], labels) for name, labels in names.items()}
