"""The label-word explorer."""

from html import escape
from typing import Any

import gradio as gr

from analysis import label_words
from app.web import markup, widgets
from app.web.site import Site
from app.web.widgets import Updates
from plugtagger import highlight, selection
from plugtagger.labels import OUTSIDE, split_label
from plugtagger.settings import MAX_TOP_K

CHART_WORDS = 18
TABLE_WORDS = 40
_FORMATS = {
    "share_in_label": "{:.1%}".format,
    "share_across_labels": "{:.0%}".format,
    "status": lambda status: (
        markup.Html('<span class="chosen">chosen</span>') if status == selection.CHOSEN else status
    ),
}


class LabelWordsTab:
    def __init__(self, site: Site, tasks: widgets.Tasks, opened: Any) -> None:
        self._site = site
        widgets.lead(
            "Before training, the bare model reads a sample of the corpus, and each label "
            "takes the "
            "word predicted most often under it that is not just as common under the others."
        )
        with gr.Row():
            task = tasks.dropdown("words-task")
            self._label = gr.Dropdown(
                label="Label",
                elem_id="words-label",
                filterable=False,
                interactive=True,
                min_width=120,
            )
            self._top_k = gr.Slider(
                1,
                MAX_TOP_K,
                step=1,
                label="Top-k",
                info="Predictions counted at each word",
                elem_id="top-k",
                min_width=220,
                buttons=[],
            )
            self._share = gr.Slider(
                0,
                1,
                step=0.05,
                label="Filter",
                info="Least share a label must hold",
                elem_id="min-share",
                min_width=220,
                buttons=[],
            )
            self._scheme = gr.Radio(
                [("DirectBI", False), ("MergeBI", True)],
                label="B and I",
                elem_id="merge-bi",
                min_width=240,
            )
        panel = widgets.Panel("explorer")
        with panel.body:
            self._shown = gr.State()
            self._summary = widgets.html(name="words-summary")
            reset = gr.Button(
                "Back to the trained settings", size="sm", elem_classes="fit", visible=False
            )
            with gr.Row():
                self._chart = widgets.titled_plot("frequencies", "Most frequent predictions")
                with gr.Column(min_width=340):
                    self._table = widgets.html(name="frequency-table")
            widgets.html(
                markup.heading(
                    "Labels by word",
                    "The percentage of each chosen word's count that falls under each label.",
                )
            )
            self._heatmap = widgets.plot("shares", wide=True)
            self._heatmap_link = widgets.html()
            word = gr.Textbox("London", label="Which labels predict a word?", elem_id="word-search")
            self._found = widgets.html(name="word-found")
        self._reset = reset
        controls = [self._label, self._top_k, self._share, self._scheme]
        values = [task, word, *controls]
        changes = [self._label.input, self._top_k.change, self._share.change, self._scheme.input]
        changes.append(word.change)
        tables = [self._shown, self._summary, reset, self._table, self._found]
        figures = [self._chart, self._heatmap, self._heatmap_link]
        # Tables answer first and figures follow, as a browser is slow to draw them. Both skip
        # the queue, whose polling would take longer than the work, and Gradio's check of the
        # label, which may still be the last task's.
        direct: dict[str, Any] = {"queue": False, "preprocess": False}
        panel.on(
            [opened, task.change, reset.click],
            self._as_trained,
            [task, word],
            only=tables,
            also=controls,
        )
        panel.on(changes, self._show, values, only=tables, also=[self._label], **direct)
        panel.on(
            [self._summary.change, self._table.change],
            self._draw,
            [self._shown],
            only=figures,
            queue=False,
        )

    def _as_trained(self, task: str, word: str) -> Updates:
        manifest = self._site.plugin(task).manifest
        used = manifest.recipe.selection
        return self._show(task, word, "B-PER", used.top_k, used.min_share, used.merge_bi) | {
            self._top_k: used.top_k,
            self._share: used.min_share,
            self._scheme: gr.update(value=used.merge_bi, interactive=manifest.task_type == "spans"),
        }

    def _show(
        self, task: str, word: str, label: str, top_k: int, share: float, merge: bool
    ) -> Updates:
        plugin = self._site.plugin(task)
        view = label_words.explore(plugin, top_k=top_k, min_share=share, merge_bi=merge)
        used = plugin.manifest.recipe.selection
        what_if = (top_k, share, merge) != (used.top_k, used.min_share, used.merge_bi)
        label = _nearest(view, label)
        found = view.search(word or "")
        return {
            self._label: gr.update(choices=view.labels, value=label),
            self._shown: (view, label),
            self._summary: _summary(view, what_if=what_if),
            self._reset: gr.update(visible=what_if),
            self._table: markup.heading(
                f"Frequency table of {label}", "O takes no label word." * (label == OUTSIDE)
            )
            + markup.table(
                view.top(TABLE_WORDS, label).drop(columns="label"),
                "frequencies",
                _FORMATS,
                whole=view.frequencies[view.frequencies["label"] == label],
            ),
            self._found: markup.table(found, "word", _FORMATS)
            if len(found)
            else markup.note("That word is not among any label's frequent predictions."),
        }

    def _draw(self, shown: tuple[label_words.Exploration, str] | None) -> Updates:
        """Draws what the tables show, which the controls may not have caught up with."""
        if shown is None:
            return {}
        view, label = shown
        shares = view.shares()
        return {
            self._chart: label_words.frequency_figure(view.top(CHART_WORDS, label)),
            self._heatmap: label_words.shares_figure(shares),
            self._heatmap_link: markup.csv_link(
                shares.reset_index(names="(label)"), "labels-by-word"
            ),
        }


def _nearest(view: label_words.Exploration, label: str | None) -> str:
    """The label, its counterpart under DirectBI or MergeBI, or else the largest."""
    near = (str(label), split_label(label or "")[1], f"B-{label}", view.largest_label)
    return next(name for name in near if name in view.labels)


def _summary(view: label_words.Exploration, *, what_if: bool) -> str:
    pairs = "".join(
        f"<span>{highlight.chip(label)} "
        + (
            f"<b>{escape(trained)}</b>"
            if trained == selected
            else f"{escape(trained)} → <b><i>{escape(selected)}</i></b>"
        )
        + "</span>"
        for label, trained, selected in view.words.itertuples(index=False)
    )
    if what_if:
        top = markup.notice(
            f"What if: these settings would change {len(view.changed)} of the "
            f"{len(view.words)} label "
            "words (trained → what-if). The plugin still uses the words that it was trained with."
        )
    else:
        top = markup.heading("The label words that this plugin was trained with")
    return f'{top}<div class="pairs">{pairs}</div>'
