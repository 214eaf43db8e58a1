"""Recorded scores: the paper's, ours at full size, and ours on a reduced budget."""

from typing import Any

import gradio as gr
import numpy as np

from analysis.comparisons import figures, paper, shipped
from analysis.comparisons.methods import METHODS
from analysis.comparisons.study import Study
from app.web import markup, widgets
from app.web.widgets import Updates
from plugtagger.catalog import Catalog

TASKS = [("NER, CoNLL-2003", "ner"), ("Chunking, CoNLL-2000", "chunk")]


class ResultsTab:
    def __init__(self, opened: Any) -> None:
        self._catalog = Catalog()
        self._reduced = Study.recorded("reduced")
        budget = self._reduced.budget
        widgets.lead(
            "How plugins on roberta-base compare with fine-tuning and its lighter relatives, in "
            "the paper and in our runs."
        )
        task = gr.Radio(TASKS, value="ner", label="Task", container=False, elem_id="results-task")
        panel = widgets.Panel("results")
        with panel.body:
            with gr.Row():
                with _source(
                    "paper",
                    "The paper's figures",
                    "Not measured here. The scores are after ten epochs, and most of the sizes "
                    "are worked out from roberta-base's shape.",
                ):
                    self._paper = widgets.plot("paper-scores")
                with _source(
                    "full",
                    "Ours, at full size",
                    "The plugin in layers is the shipped one. Any other method had a shorter "
                    f"run, of {Study.recorded('full').budget.epochs:g} × the training set, so it "
                    "is at a disadvantage.",
                ):
                    self._full = widgets.plot("full-scores")
            with _source(
                "reduced",
                "Ours, on a reduced budget",
                f"Every method had the same {budget.sentences:,} sentences, and is scored on "
                f"{budget.test_sentences:,} from the test set, so compare these only with each "
                "other. Each is one run: a gap of a point or two may be chance.",
            ):
                with gr.Row():
                    with gr.Column(min_width=300):
                        self._methods = widgets.plot("reduced-scores")
                    with gr.Column(min_width=300):
                        self._runs = widgets.html(name="reduced-runs")
                with gr.Row():
                    self._lengths = widgets.titled_plot(
                        "lengths", "Plugin length", "As in the paper's Figure 4."
                    )
                    self._variants = widgets.titled_plot(
                        "variants",
                        "One change at a time",
                        "The default is DirectBI, with selected label words and offsets.",
                    )
            self._shipped = widgets.html(name="beside-paper")
        panel.on([opened, task.change], self._show, [task])

    def _show(self, task: str) -> Updates:
        theirs, ours = paper.points(task), shipped.full_size_points(self._catalog, task)
        scale = [*theirs["test_f1"], *ours["test_f1"]]
        every = self._reduced.table()
        runs = every[every["task"] == task]
        ranked = runs[runs["method"].isin(METHODS)].sort_values("test_f1", ascending=False)
        columns = {"test_f1": "test F1", "rate": "rate or penalty"}
        table = ranked[["method", "test_f1", "parameters", "rate"]].rename(columns=columns)
        formats = {
            "method": lambda name: METHODS[name].title,
            "test F1": markup.percent,
            "rate or penalty": np.format_float_positional,
        }
        beside = shipped.beside_paper(self._catalog).rename(
            columns={"paper_plugin": "the paper's plugin", "paper_fine_tuning": "its fine-tuning"}
        )
        return {
            self._paper: figures.size_figure(theirs, scale),
            self._full: figures.size_figure(ours, scale),
            self._methods: figures.size_figure(runs),
            self._runs: markup.table(table, "comparisons", formats, whole=every),
            self._lengths: figures.length_figure(runs),
            self._variants: figures.variant_figure(runs),
            self._shipped: markup.heading("The shipped plugins beside the paper")
            + markup.table(beside, "shipped", dict.fromkeys(beside.columns[3:], markup.percent)),
        }


def _source(name: str, title: str, explanation: str) -> gr.Column:
    """A frame that keeps one source's figures apart from the others'."""
    with gr.Column(min_width=300, elem_id=f"from-{name}", elem_classes="source") as column:
        widgets.html(markup.heading(title, explanation))
    return column
