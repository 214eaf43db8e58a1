"""Runs windows through the backbone, each with its own plugin, and reads the LM head."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

import numpy as np
import torch
from numpy.typing import NDArray

from plugtagger.backbone import Backbone
from plugtagger.batching import Job
from plugtagger.plugin import Plugin
from plugtagger.vocabulary import Window


@dataclass(frozen=True)
class Reading:
    """The LM head's answer for one sentence: a row for each word, or one for a sentence task."""

    plugin: Plugin
    logits: NDArray[np.float32]  # (words, candidates)
    word_ids: NDArray[np.int64]  # (words,)
    free_ids: NDArray[np.int64] | None  # (words,): the free predictions

    @cached_property
    def probabilities(self) -> NDArray[np.float32]:
        """(words, labels). Labels that share a word each show that word's probability."""
        return np.exp(self._log_probabilities)

    @cached_property
    def path(self) -> NDArray[np.intp]:
        """Each word's label, as a place in the plugin's labels."""
        return self.plugin.decoder.decode(self._log_probabilities)

    @property
    def labels(self) -> list[str]:
        return [self.plugin.manifest.labels[index] for index in self.path]

    @property
    def scores(self) -> list[float]:
        return self.probabilities[np.arange(len(self.path)), self.path].tolist()

    @property
    def chosen_ids(self) -> list[int]:
        """The sub-word that decoding chose at each word."""
        label_map = self.plugin.label_map
        return [
            label_map.words.get(
                label, label_map.candidates[0] if id_ in label_map.candidates else id_
            )
            for label, id_ in zip(self.labels, self.word_ids.tolist(), strict=True)
        ]

    @cached_property
    def _log_probabilities(self) -> NDArray[np.float32]:
        scaled = self.logits / self.plugin.manifest.temperature
        normalised = scaled - np.logaddexp.reduce(scaled, axis=1, keepdims=True)
        return normalised[:, self.plugin.label_map.columns]


@torch.inference_mode()
def read(
    backbone: Backbone, requests: Sequence[tuple[Plugin, Sequence[Window]]], *, free: bool = False
) -> list[Reading]:
    """A reading for each request: a plugin, and the windows of one sentence or text."""
    plugins = [plugin for plugin, windows in requests for _ in windows]
    jobs = [Job(window, plugin.vectors) for plugin, windows in requests for window in windows]
    heads = {plugin: plugin.head(backbone) for plugin in set(plugins)}
    answers: list[tuple[NDArray, ...]] = [()] * len(jobs)
    for batch, features in backbone.run(jobs):
        word_ids, start = batch.word_ids, 0
        for plugin, group in groupby(batch.members, key=plugins.__getitem__):
            members = list(group)
            ends = np.cumsum([len(jobs[index].window.reads) for index in members])
            own = features[start : start + ends[-1]], word_ids[start : start + ends[-1]]
            parts = [heads[plugin].restricted_logits(*own), own[1]]
            if free:
                parts.append(heads[plugin].free_logits(*own).argmax(1))
            split = [np.split(part.cpu().numpy(), ends[:-1]) for part in parts]
            for index, answer in zip(members, zip(*split, strict=True), strict=True):
                answers[index] = answer
            start += ends[-1]
    ordered = iter(answers)
    return [_join(plugin, islice(ordered, len(windows))) for plugin, windows in requests]


def _join(plugin: Plugin, answers: Iterable[tuple[NDArray, ...]]) -> Reading:
    logits, word_ids, *free = (np.concatenate(part) for part in zip(*answers, strict=True))
    if plugin.manifest.reads_texts:  # the windows of a long text are averaged
        return Reading(
            plugin, logits.mean(0, keepdims=True), word_ids[:1], free[0][:1] if free else None
        )
    return Reading(plugin, logits, word_ids, free[0] if free else None)
