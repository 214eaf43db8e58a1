"""Every plugin's card, scores, size and training curve; downloads and uploads."""

from collections import defaultdict
from html import escape
from typing import Any

import gradio as gr
import pandas as pd

from analysis import plugins
from app.web import markup, widgets
from app.web.site import MAX_UPLOAD_BYTES, Site, switched_off, uploaded
from app.web.widgets import Updates
from plugtagger import archive, highlight, storage
from plugtagger.card import describe_run
from plugtagger.plugin import Plugin

_SHARES = dict.fromkeys(
    ("precision", "recall", "f1", "accuracy", "macro_f1", "score"), markup.percent
)


class PluginsTab:
    def __init__(self, site: Site, tasks: widgets.Tasks, opened: Any) -> None:
        self._site = site
        widgets.lead(
            "Each task is a folder of plain data: vectors, label words, and the record of how "
            "it was trained."
        )
        self._list = widgets.html(name="plugin-list")
        task = tasks.dropdown("plugin-task", "Show the details of")
        panel = widgets.Panel("plugin")
        with panel.body:
            self._card = widgets.html(name="plugin-card")
            widgets.html(markup.heading("Training curve"))
            self._curve = widgets.plot("curve")
            self._curve_link = widgets.html()
        with gr.Accordion("Add a plugin", open=False):
            if not site.trusted:
                widgets.html(markup.note(switched_off("Adding plugins")))
            file = gr.File(
                label="A zip file, as downloaded from this tab",
                height=130,
                elem_id="plugin-file",
                visible=site.trusted,
            )
            name = gr.Textbox(
                label="Name",
                placeholder="the file's name",
                elem_id="plugin-name",
                visible=site.trusted,
            )
            add = gr.Button("Add", size="md", elem_classes="fit", visible=site.trusted)
            adding = widgets.Panel("adding", visible=False)
            with adding.body:
                self._status = widgets.html()
        self.added = gr.State()
        widgets.listen([opened, self.added.change], self._overview, outputs=[self._list])
        panel.on([opened, task.change], self._details, [task])
        adding.on([add.click], self._add, [file, name], also=[self.added], lane="files")

    def _overview(self) -> str:
        found, problems = self._site.catalog.scan()
        rows = [
            (
                p.name,
                p.manifest.recipe.about.title,
                len(p.manifest.labels),
                p.size,
                p.manifest.score,
                p.manifest.score_name,
            )
            for p in self._site.plugins()
        ]
        table = pd.DataFrame(
            rows, columns=["name", "task", "labels", "size", "score", "measured_as"]
        )
        elsewhere = defaultdict(list)
        for plugin in found:
            if plugin.manifest.fingerprint != self._site.backbone.fingerprint:
                elsewhere[plugin.manifest.backbone].append(plugin.name)
            elif refusal := self._site.refusal(plugin):
                problems.append(refusal)
        hints = (
            f"For another backbone: {', '.join(names)}. Start the app with --backbone {backbone}."
            for backbone, names in elsewhere.items()
        )
        return (
            markup.table(table, "plugins", _SHARES | {"size": markup.megabytes})
            + "".join(map(markup.note, hints))
            + "".join(map(markup.notice, problems))
        )

    def _details(self, task: str) -> Updates:
        plugin = self._site.plugin(task)
        curve = storage.load_curve(plugin)
        return {
            self._card: f'<div class="card">{_card(plugin)}</div>',
            self._curve: plugins.curve_figure(curve),
            self._curve_link: markup.csv_link(curve, "curve"),
        }

    def _add(self, file: str | None, name: str) -> Updates:
        self._site.check_trusted("Adding plugins")
        path = uploaded(file)
        folder = self._site.catalog.free_folder((name or "").strip() or path.stem)
        plugin = archive.unpack(path, folder, MAX_UPLOAD_BYTES)
        message = (
            f"Added '{plugin.name}'. "
            f"{self._site.refusal(plugin) or 'It is now in every task list.'}"
        )
        return {self._status: markup.notice(message, good=True), self.added: plugin.name}


def _card(plugin: Plugin) -> str:
    """Built from the manifest, as text. A plugin's own README could hold any markup."""
    manifest = plugin.manifest
    about, corpus = manifest.recipe.about, manifest.recipe.corpus
    facts = {
        "on disk": markup.megabytes(plugin.size),
        "parameters": f"{plugin.parameter_count:,}",
        f"vectors in {manifest.kind}": str(plugin.prefix_length),
        "labels": str(len(manifest.labels)),
    }
    words = "".join(
        f"<span>{highlight.chip(label)} {escape(word.word)}</span>"
        for label, word in manifest.label_words.items()
    )
    scores = markup.table(
        plugins.split_scores(plugin), "scores", _SHARES | {"calibration_error": "{:.3f}".format}
    )
    trained = (
        f"{corpus.name or 'An unnamed corpus'}.",
        corpus.credit,
        corpus.terms,
        describe_run(manifest),
    )
    return (
        markup.heading(about.title or plugin.name, about.description)
        + markup.facts(facts)
        + markup.download(f"Download {plugin.name}.zip", f"{plugin.name}.zip", archive.pack(plugin))
        + markup.heading("Label words")
        + f'<div class="pairs">{words}</div>'
        + (markup.heading("Scores") + scores if manifest.scores else "")
        + markup.heading("Trained on", " ".join(filter(None, trained)))
        + (markup.heading("Limits", about.limits) if about.limits else "")
    )
