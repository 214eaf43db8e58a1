"""Tags an uploaded file of plain text, or a table's text column."""

from dataclasses import dataclass

import gradio as gr

from analysis.findings import findings_table, found_in
from analysis.switching.stream import SENTENCES
from app.web import markup, widgets
from app.web.downloads import Downloads
from app.web.site import MAX_UPLOAD_BYTES, Site, check_file_words, uploaded
from app.web.widgets import Updates
from plugtagger import Doc, highlight
from plugtagger.errors import PlugTaggerError
from plugtagger.export import FileFormat, write_docs
from plugtagger.tagging import tag_stream
from plugtagger.texts import read_texts

PAGE_SIZE = 15
_EVERYTHING = "(everything)"
_FORMATS: dict[FileFormat, str] = {"csv": "CSV", "jsonl": "JSON Lines", "conll": "CoNLL"}


@dataclass(frozen=True)
class Tagged:
    docs: list[Doc]
    downloads: Downloads


class TagFileTab:
    def __init__(self, site: Site, tasks: widgets.Tasks) -> None:
        self._site = site
        widgets.lead(
            "Upload plain text (a document a line) or a table with a text column, then browse "
            "or download the result."
        )
        file, task, reading, run = widgets.file_form(
            tasks,
            "file",
            "Text, CSV, TSV, xlsx, JSON Lines or Parquet",
            "Tag the file",
            SENTENCES,
            labelled=False,
        )
        panel = widgets.Panel("tagged-file", visible=False)
        with panel.body:
            self._tagged = gr.State()
            self._counts = widgets.html(name="findings")
            self._downloads = widgets.html(name="file-downloads")
            with gr.Row():
                self._label = gr.Dropdown(
                    label="Show documents with",
                    elem_id="file-label",
                    filterable=False,
                    interactive=True,
                )
                self._page = gr.Number(1, label="Page", precision=0, elem_id="file-page")
            self._browser = widgets.html(name="documents")
        panel.on(
            [run.click, *reading.submits],
            self._tag,
            [file, task, *reading.values],
            lane="files",
            show_progress="minimal",
            show_progress_on=file,
        )
        panel.on(
            [self._label.input, self._page.change],
            self._browse,
            [self._tagged, self._label, self._page],
        )

    def _tag(self, file: str | None, task: str, *reading: str) -> Updates:
        plugin, path, report = self._site.plugin(task), uploaded(file), gr.Progress()
        options, pairs = widgets.ReadingControls.read(reading), plugin.manifest.task_type == "pair"
        texts = list(read_texts(path, options, pairs=pairs, limit=MAX_UPLOAD_BYTES))
        if not texts:
            raise PlugTaggerError(f"{path.name} holds no text.")
        check_file_words(sum(len(item.text.split()) or 1 for item in texts), "tag")
        results = []
        for result in tag_stream(self._site.fast, [plugin], texts):
            results.append(result)
            report(len(results) / len(texts))
        tagged, links = Tagged([docs[0] for _, docs in results], Downloads()), []
        for format_, caption in _FORMATS.items():
            if format_ != "conll" or not plugin.manifest.reads_texts:
                name = f"{path.stem[:80]}-{plugin.name}.{format_}"
                encoding = "utf-8-sig" if format_ == "csv" else "utf-8"
                out = tagged.downloads.add(name)
                with out.open("w", encoding=encoding, errors="replace", newline="") as stream:
                    write_docs(results, format_, stream)
                links.append(tagged.downloads.link(f"Download {caption}", name))
        found = findings_table(tagged.docs)
        facts = {
            "documents": len(texts),
            "words": sum(len(doc.tokens) for doc in tagged.docs),
            "found": int(found["count"].sum()),
        }
        return {
            self._tagged: tagged,
            self._counts: markup.facts(
                {name: f"{n:,}" for name, n in facts.items() if n or name == "found"}
            )
            + markup.table(found, "findings"),
            self._label: gr.update(choices=[_EVERYTHING, *found["label"]], value=_EVERYTHING),
            self._page: 1,
            self._downloads: "".join(links),
            **self._browse(tagged, _EVERYTHING, 1),
        }

    def _browse(self, tagged: Tagged, label: str, page: int | None) -> Updates:
        docs = [
            (number, doc)
            for number, doc in enumerate(tagged.docs, start=1)
            if label == _EVERYTHING or any(found == label for found, _ in found_in(doc))
        ]
        pages = max(1, -(-len(docs) // PAGE_SIZE))
        page = min(max(page or 1, 1), pages)
        entries = "".join(
            f'<div class="entry"><div class="sides">'
            f"{markup.note(str(number))}{highlight.highlights(doc)}</div></div>"
            for number, doc in docs[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        )
        return {self._browser: markup.note(f"Page {page} of {pages}") + entries}
