"""Gradient steps, from a batch to updated vectors."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

import torch
from torch import Tensor

from plugtagger.backbone import Backbone
from plugtagger.batching import Job, Row, build_batch, plan_batches
from plugtagger.errors import PlugTaggerError
from plugtagger.head import Head
from plugtagger.training.backward import SparseBackward
from plugtagger.training.dropout import with_dropout
from plugtagger.training.examples import LabelledWindows
from plugtagger.training.loss import stand_in_loss, word_losses
from plugtagger.training.optimizer import direction
from plugtagger.training.schedule import Rates
from plugtagger.training.state import State

RIVALS = 512
"""Words drawn at each step from the survey's predictions, and as many from the whole vocabulary."""
MIN_CHANCE = 0.25
STAND_IN_WEIGHT = 0.1
SCARCE_DROPOUT = 0.1


@dataclass(frozen=True)
class Half:
    """The result of half a batch."""

    gradients: tuple[Tensor, ...]
    members: list[int]
    losses: Tensor  # (members,): each window's summed loss
    weighted_loss: float
    weighted_reads: float


class Stepper:
    """Advances a state. Given the same state, it always takes the same steps."""

    def __init__(
        self, backbone: Backbone, examples: LabelledWindows, state: State, scarcity: float
    ) -> None:
        on_cpu = backbone.device.type == "cpu"
        self._backbone = backbone.with_projections(SparseBackward) if on_cpu else backbone
        self._examples = examples
        self._state = state
        self._settings = state.position.recipe.training
        given = self._settings.dropout
        self._dropout = SCARCE_DROPOUT * scarcity if given is None else given
        self._label_map = state.label_map
        self._predicted = torch.tensor(state.counts["id"].unique())
        vectors = state.vectors()
        self._jobs = [Job(window, vectors) for window in examples.windows]
        self._plan = self._plan_round()
        self.epoch_pieces = sum(map(len, self._jobs))
        for parameter in state.parameters.values():
            parameter.requires_grad_()

    def step(self, pool: ThreadPoolExecutor, rates: Rates) -> float:
        """One update. Returns the mean loss."""
        state, position = self._state, self._state.position
        while position.step_in_round == len(self._plan):
            self._next_round()
        halves = list(
            pool.map(partial(self._half, self._rivals()), self._plan[position.step_in_round])
        )
        loss = sum(half.weighted_loss for half in halves) / sum(h.weighted_reads for h in halves)
        if not loss < float("inf"):
            raise PlugTaggerError("Training diverged. Lower learning_rate in the recipe.")
        gradients = zip(*(half.gradients for half in halves), strict=True)
        summed = [torch.stack(parts).sum(0) for parts in gradients]
        list(pool.map(partial(self._update, rates=rates), state.parameters, summed))
        for half in halves:
            lengths = [len(self._jobs[index]) for index in half.members]
            state.losses[half.members] = half.losses / torch.tensor(lengths)
            position.pieces += sum(lengths)
            position.words += sum(self._examples.words[index] for index in half.members)
        position.step += 1
        position.step_in_round += 1
        return loss

    def _next_round(self) -> None:
        """From the second round on, a window that is already right comes up less often."""
        state = self._state
        difficulty = (state.losses / state.losses.mean().clamp(min=1e-12)).sqrt()
        state.chances = difficulty.clamp(MIN_CHANCE, 1)
        state.position.round += 1
        state.position.step_in_round = 0
        self._plan = self._plan_round()

    def _plan_round(self) -> list[list[list[Row]]]:
        """For each step of the round, the rows of its two halves."""
        generator = self._generator(-1 - self._state.position.round)
        order = torch.randperm(len(self._jobs), generator=generator)
        drawn = order[torch.rand(len(order), generator=generator) < self._state.chances[order]]
        halves = list(
            plan_batches(self._jobs, drawn.tolist(), size=self._settings.batch_pieces // 2)
        )
        return [[rows for rows in pair if rows] for pair in zip_longest(halves[::2], halves[1::2])]

    def _half(self, rivals: Tensor, rows: list[Row]) -> Half:
        state, device = self._state, self._backbone.device
        vectors = state.vectors()
        batch = replace(build_batch(self._jobs, rows, device), vectors=[vectors] * len(rows))
        head = Head(self._backbone, self._label_map, vectors.offsets)
        labels = self._examples.labels_of(batch)
        targets = torch.tensor(
            [self._label_map.column_of[label] for label in labels], device=device
        )
        reads = [len(self._examples.labels[index]) for index in batch.members]
        # Dividing by each window's chance keeps the gradient that of the whole corpus.
        weights = (
            (1 / state.chances[batch.members]).repeat_interleave(torch.tensor(reads)).to(device)
        )

        seed = self._seed(state.position.step * len(self._jobs) + batch.members[0])
        features = with_dropout(self._backbone, self._dropout, seed).forward(batch)
        losses = word_losses(head, features, batch.word_ids, targets, rivals)
        total = weighted = losses @ weights
        if self._label_map.has_outside and vectors.offsets is not None:
            extra = stand_in_loss(head, features, batch.word_ids, targets)
            total = total + STAND_IN_WEIGHT * len(targets) * extra
        return Half(
            gradients=torch.autograd.grad(total, list(state.parameters.values())),
            members=batch.members,
            losses=torch.stack([part.sum() for part in losses.detach().cpu().split(reads)]),
            weighted_loss=float(weighted.detach()),
            weighted_reads=float(weights.sum()),
        )

    @torch.no_grad()
    def _update(self, name: str, gradient: Tensor, rates: Rates) -> None:
        parameter = self._state.parameters[name]
        per_head = name in ("keys", "values")
        if per_head:  # (layers, heads, prefix, head size), as views
            parameter, gradient = (
                tensor.unflatten(2, (self._backbone.heads, -1)).transpose(1, 2)
                for tensor in (parameter, gradient)
            )
        moments = self._state.moments.setdefault(name, {})
        update = direction(gradient, moments, self._state.position.step + 1, rotate=per_head)
        parameter.sub_(update, alpha=rates.offsets if name == "offsets" else rates.vectors)

    def _rivals(self) -> Tensor:
        generator = self._generator(self._state.position.step)
        predicted = self._predicted[torch.randperm(len(self._predicted), generator=generator)]
        anything = torch.randint(
            len(self._backbone.word_embeddings), (RIVALS,), generator=generator
        )
        return torch.cat([predicted[:RIVALS], anything]).to(self._backbone.device)

    def _generator(self, number: int) -> torch.Generator:
        return torch.Generator().manual_seed(self._seed(number))

    def _seed(self, number: int) -> int:
        return (self._settings.seed * 1_000_003 + number) % 2**32


@contextmanager
def worker_pair() -> Iterator[ThreadPoolExecutor]:
    """Two threads with half the cores each. On small batches this beats one with them all."""
    threads, ready = torch.get_num_threads(), threading.Barrier(2)

    def halve(_: int) -> None:
        torch.get_num_threads()  # a thread's first call into torch resets its count
        ready.wait()
        torch.set_num_threads(max(1, threads // 2))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(halve, range(2)))
        torch.set_num_threads(threads)  # the count that threads started later will inherit
        yield pool
