"""Scores and error analysis on an uploaded labelled file."""

from pathlib import Path

import gradio as gr

from analysis import errors
from app.web import markup, widgets
from app.web.site import MAX_UPLOAD_BYTES, Site, check_file_words, uploaded
from app.web.widgets import Updates
from plugtagger import highlight
from plugtagger.corpus import count_words
from plugtagger.evaluation import Evaluation, evaluate, examples_for, read_for
from plugtagger.labels import Extent, extents

SAMPLE = Path(__file__).parents[1] / "samples" / "entities.conll"


class EvaluateTab:
    def __init__(self, site: Site, tasks: widgets.Tasks) -> None:
        self._site = site
        widgets.lead(
            "Upload a labelled file to see how well a task does on it, and where it goes wrong."
        )
        file, task, reading, run = widgets.file_form(
            tasks, "evaluate", "CoNLL, CoNLL-U, JSON, CSV, TSV, xlsx or Parquet", "Evaluate", SAMPLE
        )
        panel = widgets.Panel("evaluation", visible=False)
        with panel.body:
            self._facts = widgets.html(name="evaluation-facts")
            with gr.Row():
                with gr.Column(min_width=320):
                    self._scores = widgets.html(name="scores")
                self._kinds = widgets.titled_plot("kinds", "Kinds of error")
                self._reliability = widgets.titled_plot(
                    "reliability", "Can the confidences be trusted?"
                )
            widgets.html(
                markup.heading(
                    "Confusion matrix",
                    "Words, by gold and predicted type, shaded by the share of their row.",
                )
            )
            self._confusion = widgets.plot("confusion", wide=True)
            self._links = widgets.html()
            self._worst = widgets.html(name="worst")
        panel.on(
            [run.click, *reading.submits],
            self._evaluate,
            [file, task, *reading.values],
            lane="files",
            show_progress="minimal",
            show_progress_on=file,
        )

    def _evaluate(self, file: str | None, task: str, *reading: str) -> Updates:
        plugin = self._site.plugin(task)
        options = widgets.ReadingControls.read(reading)
        corpus = read_for(plugin, uploaded(file), options, limit=MAX_UPLOAD_BYTES)
        examples = examples_for(plugin, corpus)
        check_file_words(count_words(examples), "evaluate")
        result = evaluate(self._site.backbone, plugin, examples, on_progress=gr.Progress())
        scores, mistakes, confusion = (
            result.scores,
            errors.errors_table(result),
            errors.confusion_table(result),
        )
        shares = {
            "precision": scores.precision,
            "recall": scores.recall,
            "F1": scores.f1,
            "accuracy": scores.accuracy,
        }
        facts = {name: markup.percent(share) for name, share in shares.items()}
        facts |= {
            "calibration error": f"{result.calibration_error:.3f}",
            "sentences": f"{len(examples):,}",
        }
        worst = "".join(_compared(result, number) for number in errors.worst_sentences(mistakes))
        return {
            self._facts: "".join(map(markup.notice, corpus.notes)) + markup.facts(facts),
            self._scores: markup.heading("By label")
            + markup.table(
                errors.scores_table(result),
                "scores",
                dict.fromkeys(("precision", "recall", "f1"), markup.percent),
            ),
            self._kinds: errors.kinds_figure(mistakes),
            self._reliability: errors.reliability_figure(result.reliability),
            self._confusion: errors.confusion_figure(confusion),
            self._links: markup.csv_link(
                confusion.reset_index(names="(gold)"), "confusion", "Confusion matrix as CSV"
            )
            + markup.csv_link(mistakes, "errors", "Every error as CSV")
            + markup.csv_link(result.reliability, "reliability", "Reliability as CSV"),
            self._worst: markup.heading(
                "The worst sentences", "" if worst else "There are no errors."
            )
            + worst,
        }


def _compared(result: Evaluation, number: int) -> str:
    example, gold, predicted = (
        result.examples[number - 1],
        result.gold[number - 1],
        result.predicted[number - 1],
    )
    sides = []
    for name, labels in (("gold", gold), ("predicted", predicted)):
        if result.has_spans:
            marks = extents(labels)
        elif result.plugin.manifest.reads_texts:
            marks = [Extent(0, len(example.words), labels[0])]
        else:  # only the words that differ, or they would be lost among the rest
            marks = [
                Extent(i, i + 1, label) for i, label in enumerate(labels) if gold[i] != predicted[i]
            ]
        sides.append(markup.note(name) + highlight.marked_words(example.words, marks))
    return (
        f'<div class="entry">{markup.note(f"Sentence {number}")}<div class="sides">'
        f"{''.join(sides)}</div></div>"
    )
