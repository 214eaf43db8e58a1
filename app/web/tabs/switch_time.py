"""The switch-time lab."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
import pandas as pd

from analysis.switching import figures
from analysis.switching.stream import MAX_LENGTH, MAX_TASKS, random_stream
from analysis.switching.study import Study, format_seconds
from app.web import markup, widgets
from app.web.site import Site, switched_off
from app.web.widgets import Updates

REPORT_SECONDS = 0.5
_METHOD = (
    "A switch is all the work from naming the next task until its forward pass can start. Weights "
    "are untrained, since only their size matters here. The four light methods each have about the "
    "paper's 100,000 parameters; plugins are stored in float16 and the others in float32. Files "
    "come from the system's cache, so a cold disk is slower."
)
_PAIRINGS = (
    "Each rival's median switch as a multiple of Plug-Tagger's; under 1 the rival is faster. The "
    "first two columns compare like with like. The paper reloads the rivals but keeps the plugin "
    "vectors at hand: that is the third, and the last is the paper's own figure, from a GPU."
)


@dataclass
class Wish:
    """Gradio's own `cancels` cannot stop a handler mid-step, so the run asks this instead."""

    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True


class SwitchTimeTab:
    def __init__(self, site: Site, opened: Any) -> None:
        self._site = site
        widgets.lead(
            "What it costs to change task on every request: plugins against four other ways to "
            "serve many tasks."
        )
        with gr.Row():
            tasks = gr.Slider(
                2,
                MAX_TASKS,
                3,
                step=1,
                label="Tasks",
                elem_id="stream-tasks",
                min_width=240,
                buttons=[],
            )
            length = gr.Slider(
                2,
                MAX_LENGTH,
                20,
                step=1,
                label="Requests",
                elem_id="stream-length",
                min_width=240,
                buttons=[],
            )
            seed = gr.Number(0, label="Seed", precision=0)
        with gr.Accordion("Your own sentences", open=False):
            file = gr.File(label="A text file with a sentence a line", height=130)
        with gr.Row():
            run = gr.Button(
                "Run live",
                variant="primary",
                size="md",
                interactive=site.trusted,
                elem_classes="fit",
            )
            cancel = gr.Button("Cancel", size="md", interactive=site.trusted, elem_classes="fit")
        self._status = widgets.html(
            "" if site.trusted else markup.note(switched_off("Running live")), name="study-status"
        )
        panel = widgets.Panel("study")
        with panel.body:
            self._shown = gr.State()
            self._source = widgets.html(name="study-source")
            with gr.Row():
                self._from_disk = widgets.titled_plot(
                    "from-disk",
                    "Loaded from disk at each switch",
                    "Cumulative time, on a log scale.",
                )
                self._in_memory = widgets.titled_plot(
                    "in-memory", "Everything kept in memory", "What a careful engineer would do."
                )
            inference = gr.Checkbox(
                label="Count inference as well", container=False, elem_id="with-inference"
            )
            with gr.Row():
                self._spread = widgets.titled_plot("spread", "Every switch")
                with gr.Column(min_width=340):
                    self._medians = widgets.html(name="medians")
            self._ratios = widgets.html(name="ratios")
            with gr.Row():
                shared = "The light methods also need one shared backbone."
                self._memory = widgets.titled_plot("memory", "Memory", shared)
                self._disk = widgets.titled_plot("disk", "Disk", shared)
        panel.on([opened, inference.change], self._show, [self._shown, inference])
        wish = gr.State(Wish())
        panel.on(
            [run.click],
            self._run,
            [wish, tasks, length, seed, file, inference],
            also=[self._status],
            lane="benchmark",
            keep=True,
        )
        widgets.listen([cancel.click], Wish.cancel, [wish])

    def _run(
        self,
        wish: Wish,
        tasks: int,
        length: int,
        seed: int | None,
        file: str | None,
        inference: bool,
    ) -> Iterator[Updates]:
        self._site.check_trusted("Running live")
        wish.cancelled = False
        stream = random_stream(
            tasks=int(tasks), length=int(length), seed=seed or 0, file=Path(file) if file else None
        )
        study, reported = Study.empty(self._site.backbone, stream), time.monotonic()
        yield {self._status: markup.progress("Measuring", 0)}
        with closing(study.measure(self._site.backbone, stream)) as steps:
            for done in steps:
                if wish.cancelled:
                    yield {self._status: markup.note("Cancelled.")}
                    return
                if time.monotonic() - reported > REPORT_SECONDS:
                    yield {self._status: markup.progress("Measuring", done, f"{done:.0%}")}
                    reported = time.monotonic()
        yield self._show(study, inference) | {self._shown: study, self._status: ""}

    def _show(self, live: Study | None, inference: bool) -> Updates:
        study = live or Study.recorded()
        requests, footprints = pd.DataFrame(study.requests), pd.DataFrame(study.footprints)
        title = (
            f"{'Your run' if live else 'A recorded run'}: {study.length} requests among "
            f"{study.tasks} tasks"
        )
        names = {"name": figures.TITLES.__getitem__}
        medians = study.medians().rename(
            columns={
                "resident": "weights",
                "switch_seconds": "switch",
                "infer_seconds": "inference",
                "bytes_per_task": "a_task",
            }
        )
        formats = {
            "weights": lambda resident: "in memory" if resident else "from disk",
            "switch": format_seconds,
            "inference": format_seconds,
            "a_task": markup.megabytes,
        }
        ratios = study.ratios().rename(
            columns={"paper_pairing": "the paper's pairing", "paper_ratio": "the paper's figure"}
        )
        return {
            self._source: markup.heading(
                title, f"{study.backbone} in float32 on {study.hardware}. {_METHOD}"
            ),
            self._from_disk: figures.cumulative_figure(
                requests, resident=False, inference=inference
            ),
            self._in_memory: figures.cumulative_figure(
                requests, resident=True, inference=inference
            ),
            self._spread: figures.spread_figure(requests),
            self._medians: markup.heading("Medians")
            + markup.table(medians, "medians", names | formats, whole=study.medians())
            + markup.csv_link(requests, "requests", "Every request")
            + markup.csv_link(footprints, "footprints", "Memory and disk"),
            self._ratios: markup.heading("Ratios", _PAIRINGS)
            + markup.table(ratios, "ratios", dict.fromkeys(ratios, _times) | names),
            self._memory: figures.footprint_figure(footprints, "memory"),
            self._disk: figures.footprint_figure(footprints, "disk"),
        }


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"
