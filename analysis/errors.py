"""Error analysis: where a plugin goes wrong on a labelled corpus, and how."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd
import plotly.graph_objects as go

from analysis import style
from plugtagger.evaluation import Evaluation
from plugtagger.labels import OUTSIDE, Extent, extents, sort_labels, split_label

KINDS = ("missed", "spurious", "wrong type", "wrong boundary")


def scores_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each label, then one for them all."""
    scores = evaluation.scores
    rows = [(name, s.precision, s.recall, s.f1, s.support) for name, s in scores.per_label.items()]
    rows.append(("(all)", scores.precision, scores.recall, scores.f1, sum(row[-1] for row in rows)))
    return pd.DataFrame(rows, columns=["label", "precision", "recall", "f1", "support"])


def confusion_table(evaluation: Evaluation) -> pd.DataFrame:
    """Words, by gold type (rows) and predicted type (columns)."""
    pairs = Counter(
        tuple(split_label(label)[1] if evaluation.has_spans else label for label in pair)
        for rows in zip(evaluation.gold, evaluation.predicted, strict=True)
        for pair in zip(*rows, strict=True)
    )
    names = sort_labels(name for pair in pairs for name in pair)
    counts = [[pairs[gold, predicted] for predicted in names] for gold in names]
    return pd.DataFrame(counts, index=pd.Index(names, name="gold"), columns=names)


def errors_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each error. `sentence` counts from 1."""
    rows = []
    for index, example in enumerate(evaluation.examples):
        gold, predicted = evaluation.gold[index], evaluation.predicted[index]
        if evaluation.has_spans:
            found = span_errors(extents(gold), extents(predicted))
        else:
            pairs = enumerate(zip(gold, predicted, strict=True))
            found = (
                ("wrong type", Extent(i, i + 1, a), Extent(i, i + 1, b))
                for i, (a, b) in pairs
                if a != b
            )
        for kind, *sides in found:
            cells: list[object] = [index + 1, kind]
            for side in sides:
                words = example.words[side.start : side.end] if side else ()
                whole = evaluation.plugin.manifest.reads_texts
                cells += [
                    " ".join(example.words if whole else words),
                    side.type if side else OUTSIDE,
                ]
            rows.append(cells)
    return pd.DataFrame(
        rows, columns=["sentence", "kind", "gold_text", "gold", "predicted_text", "predicted"]
    )


def span_errors(
    gold: Sequence[Extent], predicted: Sequence[Extent]
) -> Iterator[tuple[str, Extent | None, Extent | None]]:
    """Each gold span that was not found gives one error, as does each prediction that touches none.

    A span with the right ends has the wrong type; one that is only touched has the wrong boundary.
    """
    found_at = {word: span for span in predicted for word in range(span.start, span.end)}
    touched = set()
    for span in gold:
        near = list(
            dict.fromkeys(found_at[w] for w in range(span.start, span.end) if w in found_at)
        )
        touched.update(near)
        if not near:
            yield "missed", span, None
        elif near[0] != span:
            yield "wrong type" if near[0][:2] == span[:2] else "wrong boundary", span, near[0]
    yield from (("spurious", None, span) for span in predicted if span not in touched)


def worst_sentences(errors: pd.DataFrame, count: int = 10) -> list[int]:
    """The numbers of the sentences with the most errors."""
    return [number for number, _ in Counter(errors["sentence"].tolist()).most_common(count)]


def confusion_figure(confusion: pd.DataFrame) -> go.Figure:
    shares = confusion.div(confusion.sum(axis=1).clip(lower=1), axis=0)
    text = confusion.map(lambda count: str(count or ""))
    return style.heatmap(shares, text, hover="%{z:.1%} of the gold row", x="predicted", y="gold")


def kinds_figure(errors: pd.DataFrame) -> go.Figure:
    counts = Counter(errors["kind"])
    chart = style.figure(320, y="errors")
    chart.add_bar(
        x=[kind.replace(" ", "<br>") for kind in KINDS],
        y=[counts[kind] for kind in KINDS],
        texttemplate="%{y}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return chart.update_yaxes(rangemode="nonnegative", showticklabels=False, showgrid=False)


def reliability_figure(reliability: pd.DataFrame) -> go.Figure:
    chart = style.figure(320, x="confidence", y="share that is right")
    chart.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", name="perfect", line={"color": style.MUTED, "dash": "dot"}
    )
    chart.add_scatter(
        x=reliability["confidence"].tolist(),
        y=reliability["accuracy"].tolist(),
        customdata=reliability["count"].tolist(),
        marker={
            "size": (6 + 14 * (reliability["count"] / reliability["count"].max()) ** 0.5).tolist()
        },
        marker_color=style.ACCENT,
        mode="markers",
        name="measured",
        hovertemplate="%{y:.0%} right of %{customdata}<extra></extra>",
    )
    axis = {"range": [-0.03, 1.05], "tickformat": ".0%"}
    return chart.update_layout(xaxis=axis, yaxis=axis)
