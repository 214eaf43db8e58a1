"""Label-word selection: the second half of the paper's Algorithm 1 (lines 13 to 24).

The first half, counting, needs the backbone and is in `training/survey.py`. Its result is the
*counts* table that every plugin keeps: a row for each label and predicted word, with the columns
`label`, `word`, `id`, `whole` and `rank_1` to `rank_20`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from plugtagger.errors import PlugTaggerError
from plugtagger.labels import OUTSIDE, marks_spans, split_label
from plugtagger.settings import MAX_TOP_K, SelectionSettings

RANK_COLUMNS = [f"rank_{rank}" for rank in range(1, MAX_TOP_K + 1)]

CHOSEN = "chosen"
CANDIDATE = "candidate"
TAKEN = "taken by another label"
SHARED = "filtered: common elsewhere"
PIECE = "filtered: word piece"
LETTER = "filtered: single letter"


@dataclass(frozen=True)
class Selection:
    ids: dict[str, int]  # label to label word; O has none
    table: pd.DataFrame  # label, word, id, count, share_in_label, share_across_labels, status


def select_label_words(
    counts: pd.DataFrame, settings: SelectionSettings, given: Mapping[str, int] | None = None
) -> Selection:
    """Gives each label its most frequent word that passes the filter and is still free.

    Labels choose in order of size, largest first; ties go to the lower sub-word id. A label with
    no such word takes the free word that is most its own: whole words first, then by count times
    share. When even those run out, it takes the rarest free word in the table. The words in
    `given` are fixed beforehand.
    """
    labels = counts["label"].unique().tolist()
    spans = marks_spans(labels)
    groups = {label: group_of(label, settings) if spans else label for label in labels}
    table = _frequencies(counts.assign(label=counts["label"].map(groups)), settings)
    sizes = table.groupby("label")["count"].sum().sort_values(ascending=False, kind="stable")
    chosen = {groups[label]: id_ for label, id_ in (given or {}).items()}
    if len(set(chosen.values())) < len(chosen):
        raise PlugTaggerError("Two labels were given the same label word. Each needs its own.")
    passing = table[table["status"] == CANDIDATE].groupby("label")["id"].agg(list)
    for group in sizes.index.drop([*chosen, *[OUTSIDE] * spans], errors="ignore"):
        free = [id_ for id_ in passing.get(group, [])[: len(sizes)] if id_ not in chosen.values()]
        chosen[group] = free[0] if free else _fallback(group, table, chosen)

    own = table["id"] == table["label"].map(chosen)
    taken = table["id"].isin(chosen.values()) & (table["status"] == CANDIDATE)
    table["status"] = table["status"].mask(taken, TAKEN).mask(own, CHOSEN)
    return Selection({label: chosen[g] for label, g in groups.items() if g in chosen}, table)


def group_of(label: str, settings: SelectionSettings) -> str:
    """The name under which a BIO label chooses: itself (DirectBI) or its type (MergeBI)."""
    return split_label(label)[1] if settings.merge_bi else label


def _frequencies(counts: pd.DataFrame, settings: SelectionSettings) -> pd.DataFrame:
    """The paper's freq_c for every label, with the filter's verdict on each word (line 14)."""
    keys, totals = (
        ["label", "word", "id", "whole"],
        counts[RANK_COLUMNS[: settings.top_k]].sum(axis=1),
    )
    table = counts[keys].assign(count=totals)[totals > 0]
    if settings.merge_bi:
        table = table.groupby(keys, as_index=False)[["count"]].sum()
    count = table["count"]
    table = table.assign(
        share_in_label=count / count.groupby(table["label"]).transform("sum"),
        share_across_labels=count / count.groupby(table["id"]).transform("sum"),
        status=CANDIDATE,
    )
    letter = (table["word"].str.len() == 1) & table["word"].str.isalpha()
    table["status"] = (
        table["status"]
        .mask(table["share_across_labels"] < settings.min_share, SHARED)
        .mask(~table["whole"], PIECE)
        .mask(letter, LETTER)
    )
    ordered = table.sort_values(["label", "count", "id"], ascending=[True, False, True])
    return ordered.drop(columns="whole").reset_index(drop=True)


def _fallback(group: str, table: pd.DataFrame, chosen: dict[str, int]) -> int:
    free = table[(table["label"] == group) & ~table["id"].isin(chosen.values())]
    if len(free):
        ranked = free.assign(
            whole=free["status"] == SHARED,
            readable=free["word"].str.isalpha() & (free["word"].str.len() > 2),
            merit=free["count"] * free["share_across_labels"],
        )
        ranked["readable"] |= ranked["whole"]
        return int(
            ranked.sort_values(["whole", "readable", "merit"], ascending=False)["id"].iloc[0]
        )
    spare = table[~table["id"].isin(chosen.values())].groupby("id")["count"].sum()
    if spare.empty:
        raise PlugTaggerError("There are more labels than predicted words. Raise top_k.")
    return int(spare.idxmin())
