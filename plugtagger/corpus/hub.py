"""Corpora that the `datasets` library reads: Hub ids, Parquet files, saved folders and objects."""

import tempfile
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
    if not isinstance(loaded, datasets.DatasetDict):
        return loaded
    for name in _SPLIT_NAMES.get(split, (split,)):
        if name in loaded:
            return loaded[name]
    raise LineError(f"has no '{split}' split. It has: {', '.join(map(str, loaded))}.")


def records_of(dataset: Any) -> list[Record]:
    """The rows of a `datasets.Dataset`, with its ClassLabel numbers turned into their names."""
    features = {name: getattr(kind, "feature", kind) for name, kind in dataset.features.items()}
    names = {name: kind.names for name, kind in features.items() if hasattr(kind, "names")}

    def named(value: Any, labels: list[str]) -> Any:
        if isinstance(value, list):
            return [named(item, labels) for item in value]
        return labels[value] if value is not None and value >= 0 else ""  # -1 means no label

    return [
        (number, row | {name: named(row[name], labels) for name, labels in names.items()})
        for number, row in enumerate(dataset.to_list(), start=1)
    ]
