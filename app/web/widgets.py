"""Gradio parts that the tabs share."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.blocks import Block, BlockContext

from app.web import markup
from app.web.site import Site, check_typed
from plugtagger.corpus import ReadOptions
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin

Updates = dict[Any, Any]
"""What a handler returns: new values, by component."""

LANES = {"quick": 4, "files": 1, "benchmark": 1, "training": 2}
"""How many handlers of a kind run at once. Long jobs never hold up tagging."""


def lead(text: str) -> None:
    html(f'<p class="lead">{escape(text)}</p>')


def html(content: str = "", *, name: str | None = None) -> gr.HTML:
    return gr.HTML(content, elem_id=name, apply_default_css=False, js_on_load=None)


def plot(name: str, *, wide: bool = False) -> gr.Plot:
    """A `wide` figure scrolls sideways on a narrow screen instead of being squeezed."""
    return gr.Plot(show_label=False, container=False, elem_id=name, elem_classes=["wide"] * wide)


def titled_plot(name: str, title: str, explanation: str = "") -> gr.Plot:
    """A figure under its heading, as a column of a row."""
    with gr.Column(min_width=300):
        html(markup.heading(title, explanation))
        return plot(name)


class Panel:
    """Results that a handler fills. A user's mistake shows as a message in their place."""

    def __init__(self, name: str, *, visible: bool = True) -> None:
        self.notice = gr.HTML(elem_id=f"{name}-notice", visible=False, apply_default_css=False)
        self.body = gr.Column(elem_id=name, visible=visible)

    def on(
        self,
        triggers: Sequence[Any],
        handler: Callable[..., Updates | Iterator[Updates]],
        inputs: Sequence[Any] = (),
        *,
        also: Sequence[Any] = (),
        only: Sequence[Any] = (),
        lane: str = "quick",
        keep: bool = False,
        **options: Any,
    ) -> Any:
        """The handler may update the body (or `only` parts of it, which is quicker) and `also`.

        With `keep`, an error leaves the body in view.
        """

        def fine() -> Updates:
            return {self.notice: gr.update(visible=False), self.body: gr.update(visible=True)}

        def refused(error: PlugTaggerError | OSError) -> Updates:
            shown = {self.notice: gr.update(value=markup.notice(str(error)), visible=True)}
            return shown if keep else shown | {self.body: gr.update(visible=False)}

        def answer(*values: Any) -> Updates:
            try:
                return fine() | handler(*values)  # type: ignore[operator]
            except (PlugTaggerError, OSError) as error:
                return refused(error)

        def stream(*values: Any) -> Iterator[Updates]:
            try:
                yield from (fine() | updates for updates in handler(*values))
            except (PlugTaggerError, OSError) as error:
                yield refused(error)

        outputs = [self.notice, self.body, *(only or _components(self.body)), *also]
        chosen = stream if inspect.isgeneratorfunction(handler) else answer
        return listen(triggers, chosen, inputs, outputs, lane=lane, **options)


def listen(
    triggers: Sequence[Any],
    handler: Callable[..., Any] | None,
    inputs: Sequence[Any] = (),
    outputs: Sequence[Any] = (),
    *,
    lane: str = "quick",
    **options: Any,
) -> Any:
    defaults = {
        "trigger_mode": "always_last" if lane == "quick" else "once",
        "show_progress": "hidden",
    }
    return gr.on(
        triggers,
        handler,
        list(inputs),
        list(outputs),
        api_visibility="private",
        concurrency_id=lane,
        concurrency_limit=LANES[lane],
        **defaults | options,
    )


def _components(block: Block) -> Iterator[Block]:
    for child in block.children if isinstance(block, BlockContext) else ():
        if isinstance(child, gr.components.Component):
            yield child
        yield from _components(child)


class Tasks:
    """Makes the task dropdowns, and keeps them up to date as plugins come and go."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._extras: dict[gr.Dropdown, list[tuple[str, str]]] = {}

    def dropdown(self, name: str, label: str = "Task", *extras: tuple[str, str]) -> gr.Dropdown:
        """`extras` come before the tasks, each as a caption and a value."""
        extra = list(extras)
        choices = extra + self._choices()
        dropdown = gr.Dropdown(
            choices, label=label, elem_id=name, filterable=False, interactive=True, min_width=240
        )
        self._extras[dropdown] = extra
        return dropdown

    def refresh_on(self, triggers: Sequence[Any]) -> None:
        listen(triggers, self._refreshed, outputs=list(self._extras))

    def _refreshed(self) -> list[Any]:
        choices = self._choices()
        return [gr.update(choices=extra + choices) for extra in self._extras.values()]

    def _choices(self) -> list[tuple[str, str]]:
        return [(_caption(plugin), plugin.name) for plugin in self._site.plugins()]


def _caption(plugin: Plugin) -> str:
    title = plugin.manifest.recipe.about.title
    return f"{plugin.name} · {title[:40]}" if title else plugin.name


class TextInput:
    """A text box and a task. A second box appears for a task that reads pairs."""

    def __init__(self, site: Site, tasks: Tasks, name: str, text: str, *, lines: int) -> None:
        self._site = site
        with gr.Row():
            with gr.Column(scale=3):
                self.text = gr.Textbox(
                    text,
                    label="Text",
                    lines=lines,
                    max_lines=8,
                    elem_id=f"{name}-text",
                    autoscroll=False,
                )
                self.pair = gr.Textbox(
                    label="Second text, such as a passage",
                    lines=2,
                    max_lines=8,
                    elem_id=f"{name}-pair",
                    visible=False,
                )
            with gr.Column(scale=1, min_width=240):
                self.task = tasks.dropdown(f"{name}-task")
        self.values = [self.text, self.pair, self.task]
        self.changes = [self.text.change, self.pair.change, self.task.change]

    def read(
        self, text: str | None, pair: str | None, task: str | None
    ) -> tuple[Plugin, str, str | None]:
        check_typed(text, pair)
        plugin = self._site.plugin(task)
        return plugin, text or "", (pair or "") if plugin.manifest.task_type == "pair" else None

    def pair_box(self, plugin: Plugin) -> Updates:
        return {self.pair: gr.update(visible=plugin.manifest.task_type == "pair")}


class ReadingControls:
    """The flags of `plugtagger check`, for the rare file that needs them."""

    def __init__(self, name: str, *, labelled: bool = True) -> None:
        with gr.Accordion("Columns and encoding", open=False), gr.Row():
            self.values = [
                gr.Textbox(
                    label=label,
                    placeholder=hint,
                    elem_id=f"{name}-{key}",
                    min_width=140,
                    visible=labelled or key != "column",
                )
                for key, label, hint in (
                    ("column", "Label column (--column)", "a name or a number"),
                    ("text-column", "Text column", "found by its name"),
                    ("pair-column", "Second text's column", "found by its name"),
                    ("encoding", "Encoding (--encoding)", "utf-8"),
                )
            ]
        self.submits = [box.submit for box in self.values]

    @staticmethod
    def read(values: Sequence[str | None]) -> ReadOptions:
        column, text, pair, encoding = ((value or "").strip() or None for value in values)
        return ReadOptions(column, text, pair, encoding or "utf-8")


def file_form(
    tasks: Tasks, name: str, formats: str, action: str, sample: Path, *, labelled: bool = True
) -> tuple[gr.File, gr.Dropdown, ReadingControls, gr.Button]:
    with gr.Row():
        file = gr.File(label=formats, height=150, scale=3, elem_id=f"{name}-upload")
        with gr.Column(min_width=240):
            task = tasks.dropdown(f"{name}-task")
            run = gr.Button(action, variant="primary", elem_id=f"{name}-run")
    gr.Examples(
        [str(sample)],
        file,
        label=f"Or try a {'model-labelled ' * labelled}sample",
        api_visibility="private",
    )
    return file, task, ReadingControls(name, labelled=labelled), run
