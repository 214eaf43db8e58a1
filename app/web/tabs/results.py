"""Recorded scores: the paper's, ours at full size, and ours on a reduced budget."""

from typing import Any

import gradio as gr
import numpy as np

from analysis.comparisons import figures, paper, shipped
from analysis.comparisons.methods import METHODS, SCRATCH_EPOCHS
from analysis.comparisons.study import Study
from app.web import markup, widgets
from app.web.widgets import Updates
from plugtagger.catalog import Catalog

TASKS = [("NER, CoNLL-2003", "ner"), ("Chunking, CoNLL-2000", "chunk")]


class ResultsTab:
    def __init__(self, opened: Any) -> None:
        self._catalog = Catalog()
        self._full, self._reduced = Study.recorded("full"), Study.recorded("reduced")
        widgets.lead(
            "How plugins on roberta-base (the coloured dots) compare with other ways to adapt it, "
            "in the paper and in our runs: higher is more accurate, and further left is smaller."
        )
        task = gr.Radio(TASKS, value="ner", label="Task", container=False, elem_id="results-task")
        panel = widgets.Panel("results")
        with panel.body:
            self._lay_out_full_size()
            self._lay_out_reduced()
            self._shipped = widgets.html(name="beside-paper")
        panel.on([opened, task.change], self._show, [task])

    def _lay_out_full_size(self) -> None:
        with gr.Row():
            with _source(
                "paper",
                "The paper's figures",
                "Not measured here. Its scores are after ten epochs. Most of the sizes are our "
                "estimates, from roberta-base's shape.",
            ):
                self._paper = widgets.plot("paper-scores")
            with _source(
                "full",
                "Ours, at full size",
                "The plugin in layers is the shipped one. Any other dot had a shorter run "
                f"(epochs: {self._full.budget.epochs:g}), so it is at a disadvantage.",
            ):
                self._ours = widgets.plot("full-scores")

    def _lay_out_reduced(self) -> None:
        budget = self._reduced.budget
        with _source(
            "reduced",
            "Ours, on a reduced budget",
            f"Every method trained on the same {budget.sentences:,} sentences for "
            f"{budget.epochs:g} epochs ({SCRATCH_EPOCHS * budget.epochs:g} from scratch), at the "
            f"best of three rates on NER, and is scored on {budget.test_sentences:,} test "
            "sentences. Compare these only with each other; a point or two may be chance.",
        ):
            with gr.Row():
                with gr.Column(min_width=300):
                    self._methods = widgets.plot("reduced-scores")
                with gr.Column(min_width=300):
                    self._runs = widgets.html(name="reduced-runs")
            with gr.Row():
                self._lengths = widgets.titled_plot(
                    "lengths",
                    "Plugin length",
                    "How many vectors a plugin in layers needs, as in the paper's Figure 4.",
                )
                self._variants = widgets.titled_plot(
                    "variants",
                    "Label words",
                    "MergeBI gives B and I one word. Offsets retune the words' output embeddings.",
                )

    def _show(self, task: str) -> Updates:
        plugins = self._catalog.shipped()
        theirs, ours = paper.points(task), shipped.full_size_points(plugins, self._full, task)
        scale = [*theirs["test_f1"], *ours["test_f1"]]
        every = self._reduced.table()
        runs = every[every["task"] == task]
        ranked = runs[runs["method"].isin(METHODS)].sort_values("test_f1", ascending=False)
        columns = {"test_f1": "test F1", "rate": "learning rate"}
        table = ranked[["method", "test_f1", "parameters", "rate"]].rename(columns=columns)
        table.loc[table["method"] == "classifier", "learning rate"] = None  # its rate is a penalty
        formats = {
            "method": lambda name: METHODS[name].title,
            "test F1": markup.percent,
            "learning rate": np.format_float_positional,
        }
        beside = shipped.beside_paper(plugins)
        return {
            self._paper: figures.size_figure(theirs, scale),
            self._ours: figures.size_figure(ours, scale),
            self._methods: figures.size_figure(runs),
            self._runs: markup.table(
                table, "comparisons", formats, whole=runs.drop(columns="seconds")
            ),
            self._lengths: figures.length_figure(runs),
            self._variants: figures.variant_figure(runs),
            self._shipped: markup.heading(
                "Every shipped plugin that the paper has a score for",
                "Not like for like. Ours are larger than the paper's, ner restores letter case, "
                "and chunk-conll03 and pos-penn started from other plugins. The paper chose its "
                "chunk checkpoint on the test set.",
            )
            + markup.table(beside, "shipped", dict.fromkeys(beside.columns[2:], markup.percent)),
        }


def _source(name: str, title: str, explanation: str) -> gr.Column:
    """A frame that keeps one source's figures apart from the others'."""
    with gr.Column(min_width=300, elem_id=f"from-{name}", elem_classes="source") as column:
        widgets.html(markup.heading(title, explanation))
    return column
