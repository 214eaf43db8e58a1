"""Everything that decides how a plugin is trained. A recipe is these settings and a corpus."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_TOP_K = 20


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SelectionSettings(Settings):
    top_k: int = Field(default=10, ge=1, le=MAX_TOP_K)
    min_share: float = Field(default=0.3, ge=0, le=1)
    """A word is filtered unless this share of its count, over all labels, is under the label."""
    merge_bi: bool = False
    sample_words: int = Field(default=20_000, ge=1)
    """Words of the training set to count over, plus those needed to cover the rare labels."""
