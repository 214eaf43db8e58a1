"""The settings that decide how a plugin is trained."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

DEFAULT_BACKBONE = "FacebookAI/roberta-base"
MAX_TOP_K = 20
MAX_PREFIX_LENGTH = 128

Kind = Literal["layers", "embedding"]
Precision = Literal["float32", "bfloat16", "int8"]
TaggingPrecision = Literal["float32", "bfloat16", "float16", "int8"]
"""Gradients would underflow in float16, so it is for tagging alone."""


def _check_template(template: str) -> str:
    counts = [template.count(slot) for slot in ("{text}", "{mask}", "{pair}")]
    if counts[:2] != [1, 1] or counts[2] > 1 or len(template.encode()) > 200:
        raise ValueError("needs {text} and {mask} once each, in at most 200 characters")
    return template


Template = Annotated[str, AfterValidator(_check_template)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SelectionSettings(Settings):
    top_k: int = Field(default=10, ge=1, le=MAX_TOP_K)
    min_share: float = Field(default=0.3, ge=0, le=1)
    """A word is filtered unless this share of its count, over all labels, is under the label."""
    merge_bi: bool = False
    sample_words: int = Field(default=15_000, ge=1)
    """Words of the training set to count over, plus those needed to cover the rare labels."""
    label_words: dict[str, str] = Field(default_factory=dict)
    """Label words to use instead of the selected ones."""


class TrainingSettings(Settings):
    kind: Kind = "layers"
    prefix_length: int | None = Field(default=None, ge=1, le=MAX_PREFIX_LENGTH)
    """The paper's l_p. Unset: 24, or as many as fit in 1 MB."""
    offsets: bool = True
    """Whether to train the label words' output embeddings as well as the plugin vectors."""
    warm_start: str | None = None
    epochs: float | None = Field(default=None, gt=0)
    """Unset: more for a small corpus, fewer for a large one."""
    max_minutes: float | None = Field(default=None, gt=0)
    batch_pieces: int = Field(default=384, ge=128)
    learning_rate: float | None = Field(default=None, gt=0)
    """Unset: the longer the run, the lower."""
    offset_learning_rate: float | None = Field(default=None, gt=0)
    dropout: float | None = Field(default=None, ge=0, le=0.5)
    """Unset: none with labels in plenty, and up to 0.1 with few."""
    lower_case: float = Field(default=0, ge=0, le=1)
    """The share of the sentences that get a lower-cased copy."""
    upper_case: float = Field(default=0, ge=0, le=1)
    restore_case: bool | None = None
    """Respell sentences that are all in one case, now and when tagging. Unset: for span tasks."""
    swap_spans: bool = True
    """A small corpus gets copies in which each span is replaced by another of its type."""
    surface_forms: bool = False
    """Also train on multiword tokens as they are written: "du" as ADP+DET."""
    template: Template | None = None
    """For sentence tasks: where {text}, {pair} and {mask} go."""
    precision: Precision | None = None
    """Unset: the fastest that the processor supports."""
    seed: int = Field(default=0, ge=0, lt=2**31)


def explain(error: ValidationError) -> str:
    """The first fault that pydantic found, in one line."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
