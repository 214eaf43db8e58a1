"""The label-word explorer: reruns selection from the counts that a plugin keeps."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd
import plotly.graph_objects as go

from analysis import style
from plugtagger import selection, storage
from plugtagger.labels import OUTSIDE, sort_labels
from plugtagger.plugin import Plugin

COLUMNS = ["label", "word", "count", "share_in_label", "share_across_labels", "status"]

_GROUPS = {
    selection.CHOSEN: ("chosen", style.ACCENT),
    selection.CANDIDATE: ("candidate", "rgba(99, 102, 241, 0.4)"),
    selection.TAKEN: ("taken", style.GOOD),
    selection.SHARED: ("common elsewhere", style.WARM),
    selection.PIECE: ("piece or letter", style.MUTED),
    selection.LETTER: ("piece or letter", style.MUTED),
}


@dataclass(frozen=True)
class Exploration:
    frequencies: pd.DataFrame
    """A row for each label and word, most frequent first, with `COLUMNS`."""
    words: pd.DataFrame
    """For each label: the word that the plugin was `trained` with, and the one `selected` here."""

    @property
    def labels(self) -> list[str]:
        return sort_labels(self.frequencies["label"].unique())

    @property
    def largest_label(self) -> str:
        sizes = self.frequencies.groupby("label")["count"].sum()
        return str(sizes.drop(OUTSIDE, errors="ignore").idxmax())

    @property
    def changed(self) -> pd.DataFrame:
        return self.words[self.words["trained"] != self.words["selected"]]

    def top(self, count: int, label: str | None = None) -> pd.DataFrame:
        """Each label's most frequent words, and its chosen word however far down that is."""
        table = self.frequencies
        table = table if label is None else table[table["label"] == label]
        shown = (table.groupby("label").cumcount() < count) | (table["status"] == selection.CHOSEN)
        return table[shown].reset_index(drop=True)

    def search(self, word: str) -> pd.DataFrame:
        """The labels under which a word is predicted, in any letter case."""
        table = self.frequencies
        found = table[table["word"].str.casefold() == word.strip().casefold()]
        return found.sort_values("count", ascending=False, kind="stable").reset_index(drop=True)

    def shares(self) -> pd.DataFrame:
        """Labels by chosen words: how each word's count is spread over the labels."""
        table = self.frequencies
        chosen = table[table["status"] == selection.CHOSEN].set_index("label")["word"]
        words = [chosen[label] for label in self.labels if label in chosen]
        grid = table[table["word"].isin(words)].pivot_table("share_across_labels", "label", "word")
        return grid.reindex(index=self.labels, columns=words).fillna(0)


@lru_cache(maxsize=32)
def explore(
    plugin: Plugin,
    *,
    top_k: int | None = None,
    min_share: float | None = None,
    merge_bi: bool | None = None,
) -> Exploration:
    """Settings that are left out are those that the plugin was trained with."""
    manifest = plugin.manifest
    wanted = {"top_k": top_k, "min_share": min_share, "merge_bi": merge_bi}
    settings = manifest.recipe.changed({"selection": wanted}).selection
    trained = manifest.label_words
    given = {label: trained[label].id for label in settings.label_words if label in trained}
    counts = _counts(plugin)
    result = selection.select_label_words(counts, settings, given)
    chosen = counts[counts["id"].isin(result.ids.values())]
    spelling = dict(zip(chosen["id"], chosen["word"], strict=True))
    spelling |= {word.id: word.word for word in trained.values()}
    words = [
        (label, word.word, spelling.get(result.ids.get(label), ""))
        for label, word in trained.items()
    ]
    return Exploration(
        result.table[COLUMNS], pd.DataFrame(words, columns=["label", "trained", "selected"])
    )


_counts = lru_cache(maxsize=16)(storage.load_counts)


def frequency_figure(table: pd.DataFrame) -> go.Figure:
    """One label's rows of the frequency table, as bars coloured by status."""
    chart = style.figure(120 + 24 * len(table), x="times among the top predictions")
    table = table.reset_index(drop=True)
    for name, colour in dict.fromkeys(_GROUPS.values()):
        rows = table[table["status"].map(lambda status: _GROUPS[status][0]) == name]
        if len(rows):
            chart.add_bar(
                x=rows["count"].tolist(),
                y=rows.index.tolist(),
                customdata=rows[["share_across_labels", "status"]].to_numpy().tolist(),
                hovertemplate=(
                    "%{x} times, %{customdata[0]:.0%} of its count<br>%{customdata[1]}<extra>"
                    "</extra>"
                ),
                name=name,
                marker_color=colour,
                orientation="h",
                width=0.72,
            )
    axis = style.named_axis(table["word"], reverse=True)
    return chart.update_layout(yaxis=axis, barmode="overlay", showlegend=True)


def shares_figure(shares: pd.DataFrame) -> go.Figure:
    text = shares.map(lambda share: f"{100 * share:.0f}" if share >= 0.005 else "")
    return style.heatmap(shares, text, hover="%{z:.0%} of the word's count")
