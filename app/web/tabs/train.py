"""From an uploaded corpus to a plugin in the task list."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice
from pathlib import Path

import gradio as gr

from analysis.plugins import curve_figure
from app.web import markup, widgets
from app.web.jobs import TrainingJob
from app.web.site import MAX_UPLOAD_BYTES, Site, switched_off, uploaded
from app.web.tabs.corrections import Kept
from app.web.widgets import Updates
from plugtagger import highlight, selection
from plugtagger.corpus import Corpus, Example, read_corpus
from plugtagger.errors import PlugTaggerError
from plugtagger.labels import Extent, extents
from plugtagger.recipe import Recipe
from plugtagger.training.data import TrainingData
from plugtagger.training.label_words import Candidates, choose_label_map, find_candidates
from plugtagger.training.state import curve_table
from plugtagger.training.warm_start import relatives

PREVIEW_EXAMPLES = 4
SAMPLE_WORDS = 5000
_BEST = "(best)"  # no task can have this name
_READ_WORDS = """(_, ...rest) => [JSON.stringify(Object.fromEntries(
    [...document.querySelectorAll('#candidates input')]
    .filter(box => box.value !== box.defaultValue)
    .map(box => [box.dataset.label, box.value]))), ...rest]"""


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    data: TrainingData
    candidates: Candidates


class TrainTab:
    def __init__(self, site: Site, tasks: widgets.Tasks, kept: gr.State) -> None:
        self._site = site
        self.saved = gr.State()
        widgets.lead(
            "Turn a few hundred labelled sentences into a task of your own. Tagging keeps "
            "working meanwhile."
        )
        if not site.trusted:
            widgets.html(markup.notice(switched_off("Training")))
            return
        file = gr.File(
            label="CoNLL, CoNLL-U, JSON, CSV, TSV, xlsx or Parquet",
            height=150,
            elem_id="train-file",
        )
        reading = widgets.ReadingControls("train")
        use_kept = gr.Button("Use the sentences kept on the Tag tab", size="sm", elem_classes="fit")
        corpus_panel = widgets.Panel("corpus", visible=False)
        with corpus_panel.body:
            self._prepared, words = gr.State(), gr.Textbox(visible=False)
            self._preview = widgets.html(name="preview")
            self._candidates = widgets.html(name="candidates")
            with gr.Row():
                self._name = gr.Textbox(label="Name of the task", elem_id="train-name")
                minutes = gr.Slider(
                    1, 120, 5, step=1, label="Minutes at most", min_width=240, buttons=[]
                )
                start = tasks.dropdown(
                    "train-start",
                    "Start from",
                    ("whatever measures best", _BEST),
                    ("nothing (a cold start)", ""),
                )
            with gr.Row():
                self._train = gr.Button(
                    "Train",
                    variant="primary",
                    size="md",
                    elem_classes="fit",
                    elem_id="start-training",
                )
                stop = gr.Button("Stop and keep the best", size="md", elem_classes="fit")
        run_panel = widgets.Panel("training", visible=False)
        with run_panel.body:
            self._job = gr.State()
            self._status = widgets.html(name="training-status")
            self._curve = widgets.plot("live-curve")
        corpus_panel.on(
            [file.upload, *reading.submits], self._from_file, [file, *reading.values], lane="files"
        )
        corpus_panel.on([use_kept.click], self._from_kept, [kept], lane="files")
        inputs = [words, self._prepared, self._name, minutes, start]
        run_panel.on(
            [self._train.click],
            self._run,
            inputs,
            also=[self.saved],
            lane="training",
            js=_READ_WORDS,
        )
        widgets.listen([stop.click], lambda job: job and job.stop(), [self._job])

    def _from_file(self, file: str | None, *reading: str) -> Iterator[Updates]:
        options = widgets.ReadingControls.read(reading)
        yield from self._prepare(read_corpus(uploaded(file), options, limit=MAX_UPLOAD_BYTES))

    def _from_kept(self, kept: Kept) -> Iterator[Updates]:
        if not kept.latest:
            raise PlugTaggerError("Nothing is kept yet. On the Tag tab, open 'Correct the labels'.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{kept.latest}-kept.jsonl")
            path.write_text(kept.as_jsonl(), encoding="utf-8")
            corpus = read_corpus(path)
        yield from self._prepare(corpus)

    def _prepare(self, corpus: Corpus) -> Iterator[Updates]:
        backbone = self._site.backbone
        changes = {
            "backbone": backbone.name,
            "corpus": {"name": corpus.name},
            "selection": {"sample_words": SAMPLE_WORDS},
        }
        recipe = Recipe().changed(changes)
        data = TrainingData.of(recipe, corpus)
        yield {
            self._preview: _preview(corpus),
            self._candidates: markup.note("Finding label words…"),
            self._train: gr.update(interactive=False),
            self._name: "-".join(re.findall(r"\w+", corpus.name.partition(".")[0]))[:64],
        }
        prepared = Prepared(
            recipe, data, find_candidates(self._site.fast, data, recipe, lambda done: None)
        )
        yield {
            self._prepared: prepared,
            self._candidates: self._word_boxes(prepared),
            self._train: gr.update(interactive=True),
        }

    def _word_boxes(self, prepared: Prepared) -> str:
        backbone, counts = self._site.backbone, prepared.candidates.counts
        chosen = choose_label_map(backbone, prepared.data, prepared.recipe, counts)
        table = selection.select_label_words(counts, prepared.recipe.selection).table
        table = table[table["status"].isin([selection.CANDIDATE, selection.SHARED])]
        boxes = "".join(
            f'<label>{highlight.chip(label)}<input data-label="{escape(label)}" '
            f'value="{escape(backbone.vocabulary.spell(chosen.words[label]))}">'
            + markup.note(", ".join(table[table["label"] == label]["word"].head(4)))
            + "</label>"
            for label in chosen.labels
            if label in chosen.words
        )
        advice = (
            "Selected from the bare model's predictions, with the runners-up below. Change any "
            "you like."
        )
        return f'{markup.heading("Label words", advice)}<div class="picker">{boxes}</div>'

    def _run(
        self, words: str, prepared: Prepared | None, name: str, minutes: float, start: str | None
    ) -> Iterator[Updates]:
        if prepared is None:
            raise PlugTaggerError("Upload a file first.")
        folder = self._site.catalog.free_folder((name or "").strip())
        site, settings = self._site, prepared.recipe.training
        kin = (
            relatives(site.catalog, site.backbone, prepared.data, settings)
            if start == _BEST
            else []
        )
        warm = site.plugin(start) if start and start != _BEST else None
        recipe = prepared.recipe.changed(
            {
                "selection": {"label_words": json.loads(words or "{}")},
                "training": {"max_minutes": minutes, "warm_start": warm and warm.name},
            }
        )
        yield {self._status: markup.progress("Getting ready", 0), self._curve: None}
        job = TrainingJob(
            self._site.backbone,
            prepared.data,
            recipe,
            folder,
            warm_start=warm,
            relatives=kin,
            candidates=prepared.candidates,
        )
        while not job.wait(1):
            yield self._progress(job) | {self._job: job}
        manifest = job.result().manifest
        score = (
            f" Its {manifest.score_name} is {markup.percent(manifest.score)}."
            if manifest.score is not None
            else ""
        )
        message = (
            f"Saved '{folder.name}'.{score} It is in every task list, and on the Plugins tab to "
            f"download."
        )
        yield self._progress(job) | {
            self._status: markup.notice(message, good=True),
            self.saved: folder.name,
        }

    def _progress(self, job: TrainingJob) -> Updates:
        left = job.seconds_left
        remark = "" if left is None else f"about {left // 60:.0f} min {left % 60:.0f} s left"
        return {
            self._status: markup.progress(job.progress.stage, job.progress.done, remark),
            self._curve: curve_figure(curve_table(job.curve)) if job.curve else None,
        }


def _preview(corpus: Corpus) -> str:
    summary = corpus.summary()
    facts = {name: f"{summary[name]:,}" for name in ("sentences", "tokens")} | {
        name: summary[name] for name in ("format", "scheme")
    }
    counts = "".join(
        f"<span>{highlight.chip(name)} {n:,}</span>"
        for name, n in islice((summary["spans"] or summary["labels"]).items(), 100)
    )
    shown = "".join(
        f'<div class="entry">{_marked(corpus, item)}</div>'
        for item in corpus.examples[:PREVIEW_EXAMPLES]
    )
    return (
        markup.heading(f"How {corpus.name} was read")
        + "".join(map(markup.notice, corpus.notes))
        + markup.facts(facts)
        + f'<div class="pairs">{counts}</div>{shown}'
    )


def _marked(corpus: Corpus, example: Example) -> str:
    if corpus.texts:
        marks = [Extent(0, len(example.words), example.labels[0])]
    elif corpus.scheme == "plain":
        marks = [Extent(index, index + 1, label) for index, label in enumerate(example.labels)]
    else:
        marks = extents(example.labels)
    return highlight.marked_words(example.words, marks)
