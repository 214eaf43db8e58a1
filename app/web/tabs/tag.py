"""Type a sentence, pick a task, and see label words beside labels."""

import json
import time
from html import escape

import gradio as gr
import pandas as pd

from analysis.alignment import align
from app.web import markup, widgets
from app.web.site import Site
from app.web.tabs.corrections import Corrections
from app.web.widgets import Updates
from plugtagger import Doc, highlight
from plugtagger.errors import PlugTaggerError
from plugtagger.export import rows_of
from plugtagger.plugin import Plugin
from plugtagger.tagging import Request, tag_requests

EXAMPLES = (
    "United Nations official Ekeus heads for Baghdad.",
    "Olivia likes apple",
    "Mark my words.",
    "They can't book a table, but they can read a book.",
    "did angela merkel ever visit new zealand?",
    "The plot is thin, but I could not stop smiling.",
)
MAX_ALIGNED_CHARACTERS = 2000
MAX_JSON_CHARACTERS = 20_000


class TagTab:
    def __init__(self, site: Site, tasks: widgets.Tasks) -> None:
        self._site = site
        widgets.lead(
            "The model answers each word with a label word, and each label word stands for "
            "a label. "
            "A word with no label (O) is simply repeated."
        )
        self._input = source = widgets.TextInput(site, tasks, "tag", EXAMPLES[0], lines=2)
        gr.Examples(
            list(EXAMPLES),
            source.text,
            example_labels=list(EXAMPLES),
            api_visibility="private",
            elem_id="examples",
        )
        panel = widgets.Panel("tagged")
        with panel.body:
            self._result = widgets.html(name="result")
            self._facts = widgets.html(name="tag-facts")
            with gr.Accordion("All tasks at once", open=False) as every_task:
                self._aligned = widgets.html(name="aligned")
            self.corrections = Corrections()
            with gr.Accordion("Table and JSON", open=False):
                self._details = widgets.html(name="tag-details")
        panel.on(source.changes, self._tag, source.values, also=[source.pair])

        is_open = gr.State(False)
        widgets.listen([every_task.expand], lambda: True, outputs=[is_open])
        widgets.listen([every_task.collapse], lambda: False, outputs=[is_open])
        widgets.listen(
            [is_open.change, source.text.change],
            self._all_tasks,
            [is_open, source.text],
            [self._aligned],
        )
        self._open_tagged(panel)

    def _open_tagged(self, panel: widgets.Panel) -> None:
        """Fills the first view before anyone asks. The first call warms up; the second is timed."""
        try:
            first = [self._tag(EXAMPLES[0], "", self._input.task.value) for _ in range(2)][-1]
        except PlugTaggerError as error:
            panel.notice.value, panel.notice.visible = markup.notice(str(error)), True
            return
        self._input.pair.visible = first.pop(self._input.pair)["visible"]
        for component, value in first.items():
            component.value = value

    def _tag(self, text: str, pair: str, task: str) -> Updates:
        plugin, text, second = self._input.read(text, pair, task)
        hint = "Type a sentence, or pick an example."
        if second is not None and not (text.strip() and second.strip()):
            text, hint = "", "This task reads two texts. Fill in both boxes."
        began = time.perf_counter()
        (doc,) = tag_requests(self._site.fast, [Request.of_text(plugin, text, second)], free=True)
        seconds = time.perf_counter() - began
        shown = (
            highlight.highlights(doc) + highlight.columns(doc)
            if text.strip()
            else markup.note(hint)
        )
        return {
            self._result: f'<div class="card">{shown}</div>',
            self._facts: self._sizes(plugin, seconds),
            self._details: _details(doc),
            **self.corrections.offer(plugin, doc, second),
            **self._input.pair_box(plugin),
        }

    def _sizes(self, plugin: Plugin, seconds: float) -> str:
        backbone, manifest = self._site.backbone, plugin.manifest
        share = plugin.parameter_count / backbone.parameter_count
        facts = {
            "this call": f"{1000 * seconds:,.0f} ms",
            f"the {plugin.name} plugin": markup.megabytes(plugin.size),
            "the backbone, shared": markup.megabytes(4 * backbone.parameter_count),
            "of its parameters": f"{share:.2%}",
        }
        if manifest.score is not None:
            facts[manifest.score_name] = markup.percent(manifest.score)
        return markup.facts(facts)

    def _all_tasks(self, is_open: bool, text: str) -> str:
        if not is_open:
            return ""
        if not (text or "").strip() or len(text) > MAX_ALIGNED_CHARACTERS:
            limit = f"This view takes 1 to {MAX_ALIGNED_CHARACTERS:,} characters."
            return markup.note(f"{limit} For more, choose one task above.")
        plugins = [p for p in self._site.plugins() if p.manifest.task_type != "pair"]
        docs = tag_requests(self._site.fast, [Request.of_text(plugin, text) for plugin in plugins])
        return markup.note("Every plugin on the same text, in one mixed batch.") + _aligned(docs)


def _aligned(docs: list[Doc]) -> str:
    table = align(docs) if docs else pd.DataFrame({"word": []})
    rows = ["<th></th>" + "".join(f"<th>{escape(word)}</th>" for word in table["word"])]
    for doc in docs:
        if doc.label is None:
            labels, words = table[f"{doc.task} label"], table[f"{doc.task} label word"]
            starts = [index for index, label in enumerate(labels) if label]
            cells = [
                (b - a, labels[a], words[a])
                for a, b in zip(starts, [*starts[1:], len(table)], strict=True)
            ]
        else:
            cells = [(len(table), doc.label, doc.label_word)]
        rows.append(
            f"<th>{escape(doc.task)}</th>"
            + "".join(
                f'<td colspan="{n}"><i>{escape(word)}</i>{highlight.chip(label)}</td>'
                for n, label, word in cells
            )
        )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="aligned" tabindex="0"><table>{body}</table></div>'
        f"{markup.csv_link(table, 'all-tasks')}"
    )


def _details(doc: Doc) -> str:
    text = json.dumps(doc.to_dict(), ensure_ascii=False, indent=1)
    shown = text if len(text) <= MAX_JSON_CHARACTERS else text[:MAX_JSON_CHARACTERS] + "\n…"
    return (
        markup.table(pd.DataFrame(rows_of(doc)), "words", {"score": "{:.3f}".format})
        + markup.download("Download JSON", "doc.json", json.dumps(doc.to_dict()).encode())
        + f'<pre class="sheet">{escape(shown)}</pre>'
    )
