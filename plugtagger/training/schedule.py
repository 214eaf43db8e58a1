"""How long a run is, and its learning rate along the way."""

import math
from dataclasses import dataclass

from plugtagger.settings import TrainingSettings
from plugtagger.training.state import Position


@dataclass(frozen=True)
class Rates:
    vectors: float
    offsets: float


SHORT_RUN_STEPS = 200
SHORT_RUN_RATES = Rates(vectors=0.1, offsets=0.005)
WARM_UP_STEPS = 10
EVALUATION_SHARE = 0.03
"""Of the run's time, about this much goes to comparing checkpoints."""


@dataclass(frozen=True)
class Schedule:
    pieces: float
    """The sub-words to train on. An epoch is as many as the training set holds."""
    seconds: float
    evaluations: int
    final_words: int
    """The words that are scored after the last step, for which time must be left."""
    scarcity: float

    @classmethod
    def of(
        cls,
        settings: TrainingSettings,
        *,
        epoch_pieces: int,
        scarcity: float,
        quick_dev_words: int,
        dev_words: int,
    ) -> "Schedule":
        epochs = settings.epochs or min(30, max(3, 800 / math.sqrt(epoch_pieces)))
        pieces = epochs * epoch_pieces
        affordable = (
            3 if settings.max_minutes else EVALUATION_SHARE * pieces / (quick_dev_words + 1)
        )
        return cls(
            pieces=pieces,
            seconds=60 * (settings.max_minutes or math.inf),
            evaluations=int(min(10, max(3, affordable))),
            final_words=dev_words + quick_dev_words,
            scarcity=scarcity,
        )

    def done(self, position: Position, step_seconds: float) -> float:
        """The share of the run that is behind: by sub-words or, if further, by time."""
        reserve = self.final_words * position.step_seconds / max(position.words, 1)
        left = self.seconds - position.seconds - reserve
        by_time = position.done + (1 - position.done) * step_seconds / max(left, step_seconds)
        return min(1.0, max(position.pieces / self.pieces, by_time))

    def rates(self, position: Position) -> Rates:
        """A short warm-up, then a straight line down to zero.

        Gradient noise walks the vectors a distance that grows with the root of the number of
        steps, so the default rates fall with that root.
        """
        settings = position.recipe.training
        steps = position.step / position.done if position.done else SHORT_RUN_STEPS
        length = min(1, math.sqrt(SHORT_RUN_STEPS / steps))
        offsets = SHORT_RUN_RATES.offsets * 0.1**self.scarcity
        shape = min(1, (position.step + 1) / WARM_UP_STEPS) * (1 - position.done)
        return Rates(
            vectors=shape * (settings.learning_rate or length * SHORT_RUN_RATES.vectors),
            offsets=shape * (settings.offset_learning_rate or length * offsets),
        )
