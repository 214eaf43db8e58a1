"""A training run: label words, steps, best-on-dev, checkpoints and final scores."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import torch

from plugtagger import storage
from plugtagger.backbone import Backbone
from plugtagger.corpus import count_words
from plugtagger.errors import PlugTaggerError
from plugtagger.evaluation import evaluate
from plugtagger.hardware import describe_hardware, resident_bytes
from plugtagger.head import Head, LabelMap
from plugtagger.manifest import LabelWord, Manifest, Run
from plugtagger.plugin import Plugin
from plugtagger.precision import training_precision, with_precision
from plugtagger.recipe import Recipe
from plugtagger.settings import TrainingSettings
from plugtagger.training import start
from plugtagger.training.calibration import calibrated
from plugtagger.training.data import TrainingData, restores_case, sample
from plugtagger.training.examples import LabelledWindows
from plugtagger.training.label_words import Candidates, choose_label_map, find_candidates
from plugtagger.training.schedule import Schedule
from plugtagger.training.state import (
    CurvePoint,
    Position,
    State,
    checkpoint_path,
    curve_table,
    load_state,
    save_state,
)
from plugtagger.training.steps import Stepper, worker_pair
from plugtagger.training.survey import survey
from plugtagger.training.warm_start import SAMPLE_WORDS, best_start, warm_vectors
from plugtagger.vectors import Vectors

CHECKPOINT_SECONDS = 60
CURVE_POINTS = 100
QUICK_DEV_WORDS = 5000
"""During training, checkpoints are compared on this much of the dev set."""
DEV_WORDS_PER_MINUTE = 1500
"""Under a time limit, the final dev score uses this much of the dev set."""
RESTRAINT = {"layers": 1, "embedding": 0.4}
"""How far few labels hold the offsets back. A plugin in embedding is too weak to do their work."""


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    curve: tuple[CurvePoint, ...] = ()
    words: int = 0
    step_seconds: float = 0


class Trainer:
    """Trains one plugin into the folder `out`, which always holds the best so far, whole."""

    def __init__(
        self,
        backbone: Backbone,
        data: TrainingData,
        recipe: Recipe,
        out: Path,
        on_progress: Callable[[Progress], object] = lambda progress: None,
    ) -> None:
        storage.check_replaceable(out)
        self._started = time.monotonic()
        self._precision = recipe.training.precision or training_precision(backbone.device)
        self._reference = backbone
        self._data, self._recipe, self._out, self._report = data, recipe, out, on_progress
        self._scarcity = data.scarcity(backbone.hidden_size) * RESTRAINT[recipe.training.kind]
        minutes, seed = recipe.training.max_minutes, recipe.training.seed
        self._dev = sample(data.dev, minutes * DEV_WORDS_PER_MINUTE, seed) if minutes else data.dev
        self._quick_dev = sample(self._dev, QUICK_DEV_WORDS, seed)
        self.stop = threading.Event()
        """Set it to end the run early, with the best plugin so far."""

    @cached_property
    def _fast(self) -> Backbone:
        return with_precision(self._reference, self._precision)

    @cached_property
    def _examples(self) -> LabelledWindows:
        return self._data.windows(self._data.train, self._reference.vocabulary)

    def run(
        self,
        *,
        warm_start: Plugin | None = None,
        relatives: Sequence[Plugin] = (),
        candidates: Candidates | None = None,
    ) -> Plugin:
        """Trains from the start. Pass `candidates` if they have been found already.

        With no `warm_start`, one of the `relatives` becomes that if it measures better than none.
        """
        candidates = candidates or find_candidates(
            self._fast, self._data, self._recipe, self._stage("Selecting label words")
        )
        label_map = choose_label_map(self._reference, self._data, self._recipe, candidates.counts)
        if relatives and not warm_start:
            warm_start = self._best_start(label_map, relatives)
        return self._train(self._first_state(candidates, label_map, warm_start))

    def resume(self) -> Plugin:
        path = checkpoint_path(self._out)
        if not path.exists():
            raise PlugTaggerError(f"There is no unfinished run in {self._out} to resume.")
        state = load_state(path, self._reference.device)
        theirs = state.position.recipe
        self._take_up(theirs.training)
        if state.position.data_digest != self._data.digest or (
            (theirs.backbone, theirs.training) != (self._recipe.backbone, self._recipe.training)
        ):
            raise PlugTaggerError(
                f"The unfinished run in {self._out} has another corpus or other settings. "
                "Repeat its command with --resume, or start again with --overwrite."
            )
        self._started -= state.position.seconds
        return self._train(state)

    def _take_up(self, theirs: TrainingSettings) -> None:
        """Settings that a run chose itself, or that its format fixed, need not be repeated."""
        given = self._recipe.training.model_dump(exclude_defaults=True)
        kept = {"warm_start", "swap_spans", "dropout", "restore_case"}
        taken = theirs.model_dump(include=kept - set(given))
        self._recipe = self._recipe.changed({"training": taken})
        if not self._recipe.training.swap_spans:
            self._data = self._data.without_swaps()
        restore = restores_case(self._recipe.training, self._data.task_type)
        self._data = replace(self._data, restore_case=restore)

    def _best_start(self, label_map: LabelMap, relatives: Sequence[Plugin]) -> Plugin | None:
        self._report(Progress("Trying warm starts", 0))
        examples = sample(self._data.train, SAMPLE_WORDS, self._recipe.training.seed)
        windows = self._data.windows(examples, self._fast.vocabulary)
        best = best_start(Head(self._fast, label_map, None), windows, relatives)
        self._recipe = self._recipe.changed({"training": {"warm_start": best and best.name}})
        return best

    def _first_state(
        self, candidates: Candidates, label_map: LabelMap, warm_start: Plugin | None
    ) -> State:
        backbone, settings = self._reference, self._recipe.training
        seen = candidates.survey
        if warm_start:
            vectors = warm_vectors(backbone, warm_start, settings)
        else:
            length = start.prefix_length(backbone, settings, len(label_map.candidates))
            vectors = start.first_vectors(backbone, candidates.sample.windows, length, settings)
        if warm_start or settings.kind == "embedding":  # either changes what the head sees
            seen = survey(self._fast, candidates.sample, vectors, self._stage("Warming up"))
        parameters = {
            name: tensor.contiguous().clone() for name, tensor in vectors.tensors().items()
        }
        basis = start.whitening(seen.features)
        if settings.offsets:
            parameters["offsets"] = start.first_offsets(
                Head(backbone, label_map, None), seen, basis, self._scarcity
            )
        position = Position(
            recipe=self._recipe,
            data_digest=self._data.digest,
            label_words=dict(label_map.words),
            stand_in=label_map.stand_in,
        )
        count = len(self._examples.windows)
        return State(
            position, candidates.counts, parameters, basis, torch.ones(count), torch.ones(count)
        )

    def _train(self, state: State) -> Plugin:
        position = state.position
        stepper = Stepper(self._fast, self._examples, state, self._scarcity)
        schedule = Schedule.of(
            self._recipe.training,
            epoch_pieces=stepper.epoch_pieces,
            scarcity=self._scarcity,
            quick_dev_words=count_words(self._quick_dev),
            dev_words=count_words(self._dev),
        )
        losses, saved = [], -math.inf
        with worker_pair() as pool:
            while position.done < 1:
                before, began = position.done, time.monotonic()
                losses.append(stepper.step(pool, schedule.rates(position)))
                self._advance(position, schedule, time.monotonic() - began)
                due = _passes(before, position.done, marks=schedule.evaluations)
                if due or _passes(before, position.done, marks=CURVE_POINTS):
                    epoch = position.pieces / stepper.epoch_pieces
                    self._record(state, epoch, fmean(losses), score=due)
                    losses.clear()
                if due or position.seconds - saved > CHECKPOINT_SECONDS:
                    save_state(state, checkpoint_path(self._out))
                    saved = position.seconds
                so_far = tuple(position.curve), position.words, position.step_seconds
                self._report(Progress("Training", position.done, *so_far))
        return self._finish(state)

    def _advance(self, position: Position, schedule: Schedule, step_seconds: float) -> None:
        position.step_seconds += step_seconds
        position.seconds = time.monotonic() - self._started
        position.peak_memory_bytes = max(position.peak_memory_bytes, resident_bytes())
        position.done = 1 if self.stop.is_set() else schedule.done(position, step_seconds)

    def _record(self, state: State, epoch: float, loss: float, *, score: bool) -> None:
        """Adds a point to the curve. With `score`, also saves the best plugin so far."""
        dev_score = self._keep_best(state) if score else None
        point = CurvePoint(
            epoch=epoch, seconds=state.position.seconds, loss=loss, dev_score=dev_score
        )
        state.position.curve.append(point)
        if score:
            self._save(state, self._plugin(state, Vectors(**state.best)))

    def _keep_best(self, state: State) -> float | None:
        """Scores the current vectors. A later score gives way only to one that is clearly higher.

        On a few held-out sentences, the highest score is mostly luck, and later vectors are better.
        """
        position, plugin = state.position, self._plugin(state, state.vectors())
        result = evaluate(self._fast, plugin, self._quick_dev) if self._dev else None
        highest = position.best_score or 0
        if result is None or result.headline + result.standard_error >= highest:
            position.best_step, state.best = position.step, plugin.vectors.tensors()
        if result is None:
            return None
        position.best_score = max(highest, result.headline)
        return result.headline

    def _finish(self, state: State) -> Plugin:
        """Settles best against last on the whole dev set, calibrates, and scores in float32."""
        position, data = state.position, self._data
        plugin, scores = self._plugin(state, Vectors(**state.best)), {}
        if position.best_step != position.step and len(self._dev) > len(self._quick_dev):
            report = self._stage("Comparing checkpoints")
            plugin = max(
                (self._plugin(state, state.vectors()), plugin),
                key=lambda p: evaluate(self._fast, p, self._dev, on_progress=report).headline,
            )
        if self._dev:
            report = self._stage(f"Scoring on {data.dev_name}")
            dev = calibrated(
                evaluate(self._reference, plugin, self._dev, free=True, on_progress=report)
            )
            plugin, scores[data.dev_name] = dev.plugin, dev.measured()
        if data.test:
            report = self._stage(f"Scoring on {data.test_name}")
            scores[data.test_name] = evaluate(
                self._reference, plugin, data.test, on_progress=report
            ).measured()
        run = Run(
            hardware=describe_hardware(self._reference.device),
            precision=self._precision,
            epochs=round(position.curve[-1].epoch, 2),
            minutes=round(position.step_seconds / 60, 2),
            words_per_second=round(position.words / position.step_seconds, 1),
            peak_memory_bytes=position.peak_memory_bytes,
        )
        manifest = plugin.manifest.model_copy(update={"scores": scores, "run": run})
        self._save(state, replace(plugin, manifest=manifest))
        checkpoint_path(self._out).unlink(missing_ok=True)
        return storage.load_plugin(self._out)

    def _plugin(self, state: State, vectors: Vectors) -> Plugin:
        """The plugin as it would be stored, in float16."""
        label_map, backbone = state.label_map, self._reference

        def spelled(id_: int) -> LabelWord:
            return LabelWord(word=backbone.vocabulary.spell(id_), id=id_)

        manifest = Manifest(
            backbone=backbone.name,
            fingerprint=backbone.fingerprint,
            kind=self._recipe.training.kind,
            task_type=self._data.task_type,
            labels=tuple(label_map.labels),
            label_words={
                x: spelled(label_map.words[x]) for x in label_map.labels if x in label_map.words
            },
            stand_in=None if label_map.stand_in is None else spelled(label_map.stand_in),
            splitting=self._data.splitting,
            restore_case=self._data.restore_case,
            template=self._data.template,
            recipe=self._recipe,
        )
        tensors = {name: tensor.detach().half() for name, tensor in vectors.tensors().items()}
        return Plugin(self._out.resolve().name, manifest, Vectors(**tensors))

    def _save(self, state: State, plugin: Plugin) -> None:
        history = storage.History(state.counts, curve_table(state.position.curve))
        storage.save_plugin(plugin, history, self._out)

    def _stage(self, name: str) -> Callable[[float], None]:
        def report(done: float) -> None:
            self._report(Progress(name, done))

        return report


def _passes(before: float, after: float, *, marks: int) -> bool:
    """Whether a step reached one of so many evenly spaced marks, the last of which is the end."""
    return int(after * marks) > int(before * marks)
