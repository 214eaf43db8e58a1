"""Lays windows out in rows, for attention. The matrix products skip the rows' padding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from plugtagger.vectors import Vectors
from plugtagger.vocabulary import Window

ROW_WIDTH = 64
"""Packed rows are a multiple of this wide. Attention costs the square of it."""
WIDTH_STEP = 8
PIECE_STEP = 4
"""Matrix products get a multiple of this many sub-words, since kernels cache work by shape."""


@dataclass(frozen=True)
class Job:
    """A window, and the plugin to read it with."""

    window: Window
    vectors: Vectors

    def __len__(self) -> int:
        return self.vectors.input_count + len(self.window.ids)


@dataclass
class Row:
    width: int
    members: list[int] = field(default_factory=list)  # indices of jobs that share one plugin


@dataclass(frozen=True)
class Batch:
    """Rows of windows. A window attends to itself and to its row's plugin, and to nothing else."""

    ids: Tensor  # (rows, width)
    positions: Tensor  # (rows, width), counted from each window's start
    segments: Tensor  # (rows, width): the job at each place, -1 for padding
    reads: Tensor  # (words,): places in the flattened rows, job after job
    members: list[int]  # the jobs, in the order of `reads`
    vectors: list[Vectors]  # one for each row

    @cached_property
    def filled(self) -> Tensor:
        """(pieces,): the places that hold text, and a few more. Only attention sees the rest."""
        padding = self.segments.flatten() < 0
        count = -(-int((~padding).sum()) // PIECE_STEP) * PIECE_STEP
        return padding.argsort(stable=True)[:count]

    @cached_property
    def slots(self) -> Tensor:
        """(rows * width,): each place's index in `filled`; 0 for padding."""
        indices = torch.arange(len(self.filled), device=self.ids.device)
        return indices.new_zeros(self.ids.numel()).index_copy_(0, self.filled, indices)

    @cached_property
    def read_pieces(self) -> Tensor:
        """(words,): `reads`, as indices in `filled`."""
        return self.slots[self.reads]

    @cached_property
    def mask(self) -> Tensor:
        """(rows, 1, width, prefix + width), to add to the attention scores."""
        counts = [vectors.key_count for vectors in self.vectors]
        own_plugin = self.ids.new_tensor(range(max(counts))) < self.ids.new_tensor(counts)[:, None]
        own_window = self.segments[:, :, None] == self.segments[:, None, :]
        allowed = torch.cat([own_plugin[:, None].expand(-1, self.ids.shape[1], -1), own_window], 2)
        return torch.where(allowed[:, None], 0.0, -torch.inf)

    @property
    def word_ids(self) -> Tensor:
        """The first sub-word of every word that is read."""
        return self.ids.flatten()[self.reads]


def plan_by_length(jobs: Sequence[Job], *, size: int) -> Iterator[list[Row]]:
    """For tagging: a row for each job, and batches of up to `size` places.

    A window always starts its row, and rows are whole vector registers wide. So attention adds
    its terms in the same order in any batch, and no last-bit difference tips an int8 rounding.
    """
    rank = {vectors: n for n, vectors in enumerate(dict.fromkeys(job.vectors for job in jobs))}
    order, start = sorted(range(len(jobs)), key=lambda index: -len(jobs[index])), 0
    while start < len(order):
        width = -(-len(jobs[order[start]]) // WIDTH_STEP) * WIDTH_STEP
        members = order[start : start + max(1, size // width)]
        members.sort(key=lambda index: rank[jobs[index].vectors])
        yield [Row(width, [index]) for index in members]
        start += len(members)


def plan_batches(jobs: Sequence[Job], order: Iterable[int], *, size: int) -> Iterator[list[Row]]:
    """For training: one plugin's jobs, packed side by side, about `size` sub-words a batch."""
    pending: dict[int, list[Row]] = defaultdict(list)
    for row in _best_fit(jobs, order):
        pending[row.width].append(row)
        if (len(pending[row.width]) + 1) * row.width > size:
            yield pending.pop(row.width)
    yield from pending.values()


def _best_fit(jobs: Sequence[Job], order: Iterable[int]) -> list[Row]:
    """Puts each job in the fullest row that has room for it."""
    rows = []
    open_rows: dict[int, list[Row]] = {}  # by the room that they have left
    for index in order:
        length = len(jobs[index])
        room = min((room for room in open_rows if room >= length), default=0)
        if room:
            row = open_rows[room].pop()
            if not open_rows[room]:
                del open_rows[room]
        else:
            room = -(-length // ROW_WIDTH) * ROW_WIDTH
            row = Row(room)
            rows.append(row)
        row.members.append(index)
        open_rows.setdefault(room - length, []).append(row)
    return rows


def build_batch(jobs: Sequence[Job], rows: Sequence[Row], device: torch.device) -> Batch:
    width = rows[0].width
    ids, positions = np.zeros((2, len(rows), width), dtype=np.int64)
    segments = np.full_like(ids, -1)
    reads: list[int] = []
    for number, row in enumerate(rows):
        start = 0
        for index in row.members:
            job = jobs[index]
            text_start, end = start + job.vectors.input_count, start + len(job)
            ids[number, text_start:end] = job.window.ids
            positions[number, start:end] = np.arange(len(job))
            segments[number, start:end] = index
            reads.extend(number * width + text_start + read for read in job.window.reads)
            start = end
    return Batch(
        ids=torch.as_tensor(ids, device=device),
        positions=torch.as_tensor(positions, device=device),
        segments=torch.as_tensor(segments, device=device),
        reads=torch.tensor(reads, device=device),
        members=[index for row in rows for index in row.members],
        vectors=[jobs[row.members[0]].vectors for row in rows],
    )
