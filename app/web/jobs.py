"""A training run in the background. It goes on if the visitor closes the page."""

import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from plugtagger.backbone import Backbone
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData
from plugtagger.training.state import CurvePoint
from plugtagger.training.trainer import Progress, Trainer

_ONE_AT_A_TIME = threading.Lock()


class TrainingJob:
    def __init__(
        self, backbone: Backbone, data: TrainingData, recipe: Recipe, out: Path, **start: Any
    ) -> None:
        """`start` holds the arguments of `Trainer.run`."""
        self.progress = Progress("Getting ready", 0)
        self.curve: tuple[CurvePoint, ...] = ()
        self._stage_began = time.monotonic()
        self._outcome: Future[Plugin] = Future()
        self._trainer = Trainer(backbone, data, recipe, out, self._note)
        if not _ONE_AT_A_TIME.acquire(blocking=False):
            raise PlugTaggerError(
                "Another plugin is being trained. Try again when it has finished."
            )
        threading.Thread(target=self._run, kwargs=start, daemon=True).start()

    @property
    def seconds_left(self) -> float | None:
        """For the current stage."""
        done = self.progress.done
        return (time.monotonic() - self._stage_began) * (1 - done) / done if done > 0.02 else None

    def stop(self) -> None:
        self._trainer.stop.set()

    def wait(self, seconds: float) -> bool:
        return bool(wait([self._outcome], seconds).done)

    def result(self) -> Plugin:
        return self._outcome.result()

    def _run(self, **start: Any) -> None:
        try:
            self._outcome.set_result(self._trainer.run(**start))
        except Exception as error:  # raised again by `result`, in the visitor's request
            self._outcome.set_exception(error)
        finally:
            _ONE_AT_A_TIME.release()

    def _note(self, progress: Progress) -> None:
        if progress.stage != self.progress.stage:
            self._stage_began = time.monotonic()
        self.progress, self.curve = progress, progress.curve or self.curve
