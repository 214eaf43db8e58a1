"""A look inside the backbone while it tags a sentence."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go
import torch
from torch import Tensor

from analysis import style
from plugtagger.backbone import Backbone, LayerTrace
from plugtagger.batching import Job
from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.inference import read
from plugtagger.plugin import Plugin
from plugtagger.tagging import Request, build_doc
from plugtagger.vectors import BARE
from plugtagger.vocabulary import Window

MAX_WORDS = 60
TOP_WORDS = 10


@dataclass(frozen=True)
class Inside:
    """Each table has a `position` column, which counts `words` from 0."""

    doc: Doc
    words: list[str]
    top_words: pd.DataFrame
    """position, plugin (with it or without), word, probability."""
    labels: pd.DataFrame
    """position, label, label_word, probability among the candidates."""
    layers: pd.DataFrame
    """position, word, layer, prediction (the LM head's top word, were it read at that depth),
    probability (there, of the last layer's top word), attention (the share paid to the plugin)."""


@torch.inference_mode()
def look_inside(backbone: Backbone, plugin: Plugin, text: str, pair: str | None = None) -> Inside:
    request = Request.of_text(plugin, text, pair)
    sentences = request.windows(backbone.vocabulary)
    windows = [window for sentence in sentences for window in sentence]
    words = [text[start:end] for sentence in request.sentences for start, end in sentence]
    if plugin.manifest.reads_texts:
        words = ["(mask)"] * len(windows)
    if not 0 < len(words) <= MAX_WORDS:
        raise PlugTaggerError(
            f"Type 1 to {MAX_WORDS} words to look inside. The Tag tab takes more."
        )

    readings = read(backbone, [(plugin, sentence) for sentence in sentences], free=True)
    depths, attention, bare = (
        torch.cat(parts)
        for parts in zip(*(_trace(backbone, plugin, w) for w in windows), strict=True)
    )
    spell, manifest = backbone.vocabulary.spell, plugin.manifest
    tops = [
        (position, with_plugin, spell(id_), probability)
        for with_plugin, top in (
            (True, depths[:, -1].topk(TOP_WORDS)),
            (False, bare.topk(TOP_WORDS)),
        )
        for position in range(len(words))
        for id_, probability in zip(
            top.indices[position].tolist(), top.values[position].tolist(), strict=True
        )
    ]
    predictions = depths.argmax(2).tolist()
    layers = [
        (
            position,
            word,
            depth + 1,
            spell(id_),
            float(depths[position, depth, ids[-1]]),
            float(attention[position, depth]),
        )
        for position, (word, ids) in enumerate(zip(words, predictions, strict=True))
        for depth, id_ in enumerate(ids)
    ]
    names = {label: word.word for label, word in manifest.label_words.items()}
    labels = [
        (position, label, names.get(label, "(itself)"), float(probability))
        for position, row in enumerate(row for reading in readings for row in reading.probabilities)
        for label, probability in zip(manifest.labels, row, strict=True)
    ]
    return Inside(
        doc=build_doc(request, readings, backbone.vocabulary),
        words=words,
        top_words=pd.DataFrame(tops, columns=["position", "plugin", "word", "probability"]),
        labels=pd.DataFrame(labels, columns=["position", "label", "label_word", "probability"]),
        layers=pd.DataFrame(
            layers, columns=["position", "word", "layer", "prediction", "probability", "attention"]
        ),
    )


def _trace(backbone: Backbone, plugin: Plugin, window: Window) -> tuple[Tensor, Tensor, Tensor]:
    """Probabilities (words, layers, vocabulary), attention (words, layers), bare probabilities."""
    trace: list[LayerTrace] = []
    batch = next(backbone.batches([Job(window, plugin.vectors)]))
    backbone.forward(batch, trace)
    states = torch.stack([layer.output for layer in trace], dim=1)
    word_ids = batch.word_ids.repeat_interleave(len(trace))
    logits = plugin.head(backbone).free_logits(
        backbone.head_features(states.flatten(0, 1)), word_ids
    )
    attention = []
    for layer in trace:  # the plugin comes first among the keys, whichever its kind
        scores = layer.queries @ layer.keys.mT / layer.queries.shape[-1] ** 0.5 + layer.mask
        attention.append(
            scores.softmax(3)[0, :, batch.reads, : plugin.prefix_length].sum(2).mean(0)
        )
    bare = backbone.output(backbone.forward(next(backbone.batches([Job(window, BARE)]))))
    return (
        logits.softmax(1).unflatten(0, states.shape[:2]),
        torch.stack(attention, 1),
        bare.softmax(1),
    )


def probability_figure(
    names: pd.Series, probabilities: pd.Series, colour: str = style.ACCENT
) -> go.Figure:
    chart = style.figure(60 + 24 * TOP_WORDS)
    chart.add_bar(
        x=probabilities.tolist(),
        orientation="h",
        marker_color=colour,
        text=[f"{value:.1%}" if value >= 0.001 else "&lt;0.1%" for value in probabilities],
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{x:.3g}<extra></extra>",
    )
    x_axis = {"range": [0, 1.3], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
    return chart.update_layout(xaxis=x_axis, yaxis=style.named_axis(names, reverse=True))


def layers_figure(layers: pd.DataFrame) -> go.Figure:
    shades, words = _grid(layers, "probability"), _grid(layers, "prediction")
    shades.insert(0, "input", 0.0)
    words.insert(0, "input", words.index)
    hover = "%{text}<br>probability of the final word: %{z:.1%}"
    return style.heatmap(shades, words, hover=hover, x="layer")


def attention_figure(layers: pd.DataFrame) -> go.Figure:
    shares = _grid(layers, "attention")
    text = shares.map(lambda share: f"{100 * share:.0f}")
    return style.heatmap(shares, text, hover="%{z:.1%} of its attention", x="layer")


def _grid(layers: pd.DataFrame, column: str) -> pd.DataFrame:
    return layers.pivot(index=["position", "word"], columns="layer", values=column).droplevel(0)
