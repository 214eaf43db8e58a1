"""The part of the Tag tab where wrong labels are put right and kept for training."""

import json
from dataclasses import dataclass, field, replace
from html import escape
from itertools import islice

import gradio as gr

from app.web import markup, widgets
from app.web.widgets import Updates
from plugtagger import Doc
from plugtagger.corpus import Example, LabelledText, Sentence
from plugtagger.labels import extents, to_bio
from plugtagger.manifest import TaskType
from plugtagger.plugin import Plugin

MAX_WORDS = 200
_READ_SELECTS = """(_, ...rest) => [JSON.stringify(
    [...document.querySelectorAll('#corrections select')].map(select => select.value)), ...rest]"""


@dataclass(frozen=True)
class Offer:
    """The tagged text, as examples with the labels that the plugin gave."""

    task: str
    task_type: TaskType
    labels: tuple[str, ...]
    examples: list[Example]


@dataclass
class Kept:
    """One visitor's corrected examples, by task and then by their words."""

    by_task: dict[str, dict[tuple[str, ...], Example]] = field(default_factory=dict)
    latest: str | None = None

    def as_jsonl(self) -> str:
        """The examples of the task that was corrected last."""
        records = (
            {"tokens": item.words, "tags": item.labels}
            if isinstance(item, Sentence)
            else {name: value for name, value in vars(item).items() if value is not None}
            for item in self.by_task.get(self.latest or "", {}).values()
        )
        return "".join(json.dumps(record) + "\n" for record in records)


class Corrections:
    def __init__(self) -> None:
        with gr.Accordion("Correct the labels", open=False):
            self._picker = widgets.html(name="corrections")
            keep = gr.Button("Keep these labels", size="md", elem_id="keep", elem_classes="fit")
            status = widgets.html(name="kept")
        self._offer, self.kept, chosen = gr.State(), gr.State(Kept()), gr.Textbox(visible=False)
        widgets.listen(
            [keep.click],
            _keep,
            [chosen, self._offer, self.kept],
            [status, self.kept],
            js=_READ_SELECTS,
        )

    def offer(self, plugin: Plugin, doc: Doc, pair: str | None) -> Updates:
        if not doc.text.strip() or len(doc.tokens) > MAX_WORDS:
            return {
                self._picker: markup.note(f"Correct 1 to {MAX_WORDS} words at a time."),
                self._offer: None,
            }
        examples: list[Example] = [
            Sentence(tuple(t.text for t in tokens), tuple(t.label for t in tokens))
            for tokens in doc.sentences
        ]
        shown = [(token.text, token.label) for token in doc.tokens]
        if doc.label is not None:
            examples, shown = [LabelledText(doc.text, doc.label, pair)], [("Label", doc.label)]
        labels = plugin.manifest.labels
        selects = "".join(
            f"<label>{escape(word)}<select>{markup.options(labels, label)}</select></label>"
            for word, label in shown
        )
        return {
            self._picker: markup.note(
                "Change what is wrong, then keep the sentence for the Train tab."
            )
            + f'<div class="picker">{selects}</div>',
            self._offer: Offer(plugin.name, plugin.manifest.task_type, labels, examples),
        }


def _keep(chosen: str, offer: Offer | None, kept: Kept) -> tuple[str, Kept]:
    labels = json.loads(chosen or "[]")
    if (
        not offer
        or len(labels) != sum(len(x.labels) for x in offer.examples)
        or not set(labels) <= set(offer.labels)
    ):
        return markup.notice("There is nothing to keep. Tag a sentence first."), kept
    remaining, own = iter(labels), kept.by_task.setdefault(offer.task, {})
    for example in offer.examples:
        row = list(islice(remaining, len(example.labels)))
        row = to_bio(extents(row), len(row)) if offer.task_type == "spans" else row
        own[example.words] = (
            Sentence(example.words, tuple(row))
            if isinstance(example, Sentence)
            else replace(example, label=row[0])
        )
    kept.latest = offer.task
    message = f"Kept for {offer.task}: {len(own)}. They last until you close or reload this page."
    link = markup.download(
        "Download them as a corpus", f"{offer.task}-kept.jsonl", kept.as_jsonl().encode()
    )
    return markup.notice(message, good=True) + link, kept
