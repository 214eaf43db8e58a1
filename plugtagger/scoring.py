"""Precision, recall and F1: over spans as conlleval counts them, or over plain labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from plugtagger.labels import extents


@dataclass(frozen=True)
class LabelScores:
    precision: float
    recall: float
    f1: float
    support: int

    @classmethod
    def of(cls, right: int, predicted: int, gold: int) -> "LabelScores":
        return cls(
            precision=right / (predicted or 1),
            recall=right / (gold or 1),
            f1=2 * right / (predicted + gold or 1),
            support=gold,
        )


@dataclass(frozen=True)
class Scores:
    """Fractions. The first three pool all labels; `macro_f1` gives each the same weight."""

    precision: float
    recall: float
    f1: float
    accuracy: float
    macro_f1: float
    per_label: dict[str, LabelScores]


def score(
    gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]], *, spans: bool
) -> Scores:
    """With `spans`, a span counts as right only if its type and both its ends are."""

    def units(rows: Sequence[Sequence[str]]) -> set[tuple[int, int, int, str]]:
        if spans:
            return {(n, *extent) for n, row in enumerate(rows) for extent in extents(row)}
        return {(n, i, i + 1, label) for n, row in enumerate(rows) for i, label in enumerate(row)}

    wanted, found = units(gold), units(predicted)
    right, made, due = (Counter(unit[-1] for unit in s) for s in (wanted & found, found, wanted))
    per_label = {
        name: LabelScores.of(right[name], made[name], due[name]) for name in sorted(made | due)
    }
    pooled = LabelScores.of(right.total(), made.total(), due.total())
    rows = zip(gold, predicted, strict=True)
    matches = [a == b for row in rows for a, b in zip(*row, strict=True)]
    return Scores(
        precision=pooled.precision,
        recall=pooled.recall,
        f1=pooled.f1,
        accuracy=sum(matches) / (len(matches) or 1),
        macro_f1=sum(scores.f1 for scores in per_label.values()) / (len(per_label) or 1),
        per_label=per_label,
    )
