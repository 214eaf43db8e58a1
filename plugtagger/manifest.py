"""`plugin.json`: everything about a plugin except its vectors."""

from typing import Literal, Self

from pydantic import Field, model_validator

from plugtagger.labels import OUTSIDE, marks_spans, sort_labels, split_label
from plugtagger.recipe import Recipe
from plugtagger.settings import Kind, Precision, Settings, Template
from plugtagger.splitting import Splitting

FORMAT = 3
"""Formats 1 and 2 only lack keys, and so read as they are."""
MAX_LABELS = 300

TaskType = Literal["spans", "words", "text", "pair"]
"""What gets a label: spans (BIO), every word, a whole text, or a pair of texts."""


class LabelWord(Settings):
    word: str
    id: int = Field(ge=0)


class Agreement(Settings):
    """How often the free prediction maps to the label that decoding chose."""

    all_words: float
    labelled_words: float
    """Among the words that either prediction does not call O."""
    outside_itself: float | None = None
    """How often, at a word labelled O, the free prediction is the word itself."""


class Measured(Settings):
    """Scores on one split, in float32."""

    sentences: int
    precision: float
    recall: float
    f1: float
    accuracy: float
    macro_f1: float
    calibration_error: float
    agreement: Agreement | None = None


class Run(Settings):
    """What the training steps took."""

    hardware: str
    precision: Precision
    epochs: float
    minutes: float
    words_per_second: float
    peak_memory_bytes: int


class Manifest(Settings):
    format: Literal[1, 2, 3] = 3
    backbone: str
    fingerprint: str
    kind: Kind
    task_type: TaskType
    labels: tuple[str, ...] = Field(min_length=1, max_length=MAX_LABELS)
    label_words: dict[str, LabelWord]
    stand_in: LabelWord | None = None
    splitting: Splitting = Splitting()
    restore_case: bool = False
    template: Template | None = None
    temperature: float = Field(default=1.0, ge=0.01, le=100)
    recipe: Recipe = Recipe()
    scores: dict[str, Measured] = Field(default_factory=dict)
    """By split: the one chosen on ("dev" or "held-out"), then any that was only scored."""
    run: Run | None = None

    @property
    def reads_texts(self) -> bool:
        return self.task_type in ("text", "pair")

    @property
    def metric(self) -> Literal["f1", "accuracy"]:
        return "f1" if self.task_type == "spans" else "accuracy"

    @property
    def score(self) -> float | None:
        """The headline figure: on the test split if there was one."""
        return getattr([*self.scores.values()][-1], self.metric) if self.scores else None

    @property
    def score_name(self) -> str:
        return f"{[*self.scores][-1]} {self.metric.replace('f1', 'F1')}" if self.scores else ""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        spans = self.task_type == "spans"
        if list(self.labels) != sort_labels([*self.label_words, *[OUTSIDE] * spans]):
            raise ValueError("the labels and the label words do not match")
        if spans != (self.stand_in is not None) or (spans and OUTSIDE in self.label_words):
            raise ValueError("a span task, and no other, has a stand-in word for O")
        if self.stand_in and self.stand_in.id in {word.id for word in self.label_words.values()}:
            raise ValueError("the stand-in is also a label word")
        marks = {split_label(label)[0] for label in self.label_words}
        if spans and not (marks_spans(self.labels) and marks <= {"B", "I"}):
            raise ValueError("a span task's labels must be BIO")
        if self.reads_texts != (self.template is not None):
            raise ValueError("a sentence task, and no other, has a template")
        if (self.task_type == "pair") != ("{pair}" in (self.template or "")):
            raise ValueError("the template must hold {pair} for pairs of texts, and only then")
        return self
