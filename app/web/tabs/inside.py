"""What the backbone predicts at each word and layer, with the plugin and without."""

from typing import Any

import gradio as gr

from analysis import inside, style
from app.web import markup, widgets
from app.web.site import Site
from app.web.widgets import Updates
from plugtagger.labels import OUTSIDE


class InsideTab:
    def __init__(self, site: Site, tasks: widgets.Tasks, opened: Any) -> None:
        self._site = site
        widgets.lead(
            "Left alone, the model mostly repeats each word. See how the plugin turns that "
            "answer into a "
            "label word, layer by layer."
        )
        self._input = source = widgets.TextInput(
            site, tasks, "inside", "I met Olivia Green at Apple.", lines=1
        )
        panel = widgets.Panel("inside")
        with panel.body:
            self._view = gr.State()
            self._word = gr.Radio(label="Pick a word", elem_id="inside-word", interactive=True)
            with gr.Row():
                self._bars = [
                    widgets.titled_plot(
                        "without-plugin",
                        "Without the plugin",
                        "Top words of all; ## marks a word piece.",
                    ),
                    widgets.titled_plot(
                        "with-plugin",
                        "With the plugin",
                        "The same frozen model, with the vectors and offsets.",
                    ),
                    widgets.titled_plot(
                        "label-probabilities", "Labels", "Probability among the candidates alone."
                    ),
                ]
            self._word_link = widgets.html()
            widgets.html(
                markup.heading(
                    "Layer by layer",
                    "The LM head's top word if it were read at each depth, shaded by the "
                    "probability there of the final word. The head, and the plugin's offsets to "
                    "it, were trained on the last layer alone, so early layers can give odd words.",
                )
            )
            self._layers = widgets.plot("layers", wide=True)
            widgets.html(
                markup.heading(
                    "Attention to the plugin",
                    "The percentage of each word's attention that goes to the plugin, averaged "
                    "over heads.",
                )
            )
            self._attention = widgets.plot("attention", wide=True)
            self._layers_link = widgets.html()
        panel.on([opened, *source.changes], self._look, source.values, also=[source.pair])
        panel.on([self._word.input], self._pick, [self._view, self._word])

    def _look(self, text: str, pair: str, task: str) -> Updates:
        plugin, text, second = self._input.read(text, pair, task)
        view = inside.look_inside(self._site.backbone, plugin, text, second)
        first = next((n for n, t in enumerate(view.doc.tokens) if t.label != OUTSIDE), 0)
        return {
            self._view: view,
            self._word: gr.update(
                choices=[(word[:30], n) for n, word in enumerate(view.words)], value=first
            ),
            self._layers: inside.layers_figure(view.layers),
            self._attention: inside.attention_figure(view.layers),
            self._layers_link: markup.csv_link(view.layers, "layers"),
            **self._pick(view, first),
            **self._input.pair_box(plugin),
        }

    def _pick(self, view: inside.Inside, position: int) -> Updates:
        top = view.top_words[view.top_words["position"] == position]
        bare, plugged = top[~top["plugin"]], top[top["plugin"]]
        labels = view.labels[view.labels["position"] == position].nlargest(
            inside.TOP_WORDS, "probability"
        )
        figures = (
            inside.probability_figure(bare["word"], bare["probability"], style.MUTED),
            inside.probability_figure(plugged["word"], plugged["probability"]),
            inside.probability_figure(
                labels["label"] + " · " + labels["label_word"], labels["probability"], style.GOOD
            ),
        )
        links = markup.csv_link(view.top_words, "top-words", "Top words as CSV") + markup.csv_link(
            view.labels, "labels", "Labels as CSV"
        )
        return dict(zip(self._bars, figures, strict=True)) | {self._word_link: links}
