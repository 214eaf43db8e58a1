"""From text to a `Doc`: words, windows, readings, labels and spans."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from plugtagger.backbone import Backbone
from plugtagger.document import Doc, Span, Token
from plugtagger.errors import PlugTaggerError
from plugtagger.inference import Reading, read
from plugtagger.labels import extents
from plugtagger.plugin import Plugin
from plugtagger.splitting import Offsets, split_text
from plugtagger.texts import Text
from plugtagger.vocabulary import Vocabulary, Window

STREAM_TEXTS = 256
STREAM_CHARACTERS = 20_000


@dataclass(frozen=True)
class Request:
    plugin: Plugin
    text: str
    sentences: list[list[Offsets]]  # empty for a sentence task
    pair: str | None = None

    @classmethod
    def of_text(cls, plugin: Plugin, text: str, pair: str | None = None) -> "Request":
        manifest = plugin.manifest
        if (pair is not None) != (manifest.task_type == "pair"):
            need = "needs a second text" if pair is None else "reads one text, not a pair"
            raise PlugTaggerError(
                f"The task '{plugin.name}' {need} (pair=…, --pair or --pair-column)."
            )
        sentences = [] if manifest.reads_texts else split_text(text, manifest.splitting)
        return cls(plugin, text, sentences, pair)

    @classmethod
    def of_words(cls, plugin: Plugin, words: Sequence[str]) -> "Request":
        if plugin.manifest.reads_texts:
            return cls.of_text(plugin, " ".join(words))
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        offsets = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
        return cls(plugin, " ".join(words), [offsets] if offsets else [])

    def windows(self, vocabulary: Vocabulary) -> list[list[Window]]:
        """The windows of each sentence, or of the whole text for a sentence task."""
        if template := self.plugin.manifest.template:
            return [vocabulary.prompts(template, self.text, self.pair)] if self.text.strip() else []
        restore = self.plugin.manifest.restore_case
        return [
            vocabulary.windows([self.text[start:end] for start, end in each], restore_case=restore)
            for each in self.sentences
        ]


def tag_requests(
    backbone: Backbone, requests: Sequence[Request], *, free: bool = False
) -> list[Doc]:
    """Tags them all in shared batches, whatever their tasks."""
    windows = [request.windows(backbone.vocabulary) for request in requests]
    pairs = list(zip(requests, windows, strict=True))
    readings = iter(
        read(backbone, [(r.plugin, each) for r, own in pairs for each in own], free=free)
    )
    return [
        build_doc(request, list(islice(readings, len(own))), backbone.vocabulary)
        for request, own in pairs
    ]


def tag_stream(
    backbone: Backbone, plugins: Sequence[Plugin], texts: Iterable[Text]
) -> Iterator[tuple[Text, list[Doc]]]:
    """Tags texts with every plugin as they come, some at a time, so that memory stays flat."""
    any_pair = any(plugin.manifest.task_type == "pair" for plugin in plugins)
    for chunk in _chunks(texts):
        requests = [
            Request.of_text(
                plugin,
                item.text,
                None if any_pair and plugin.manifest.task_type != "pair" else item.pair,
            )
            for item in chunk
            for plugin in plugins
        ]
        docs = iter(tag_requests(backbone, requests))
        yield from ((item, list(islice(docs, len(plugins)))) for item in chunk)


def _chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    chunk, size = [], 0
    for item in texts:
        chunk.append(item)
        size += len(item.text) + len(item.pair or "")
        if size >= STREAM_CHARACTERS or len(chunk) == STREAM_TEXTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def build_doc(request: Request, readings: Sequence[Reading], vocabulary: Vocabulary) -> Doc:
    plugin, text = request.plugin, request.text
    if plugin.manifest.reads_texts and readings:
        (verdict,) = _tokens(readings[0], text, [(0, len(text))], vocabulary)
        probabilities = readings[0].probabilities[0].tolist()
        return Doc(
            text,
            plugin.name,
            label=verdict.label,
            label_word=verdict.label_word,
            score=verdict.score,
            probabilities=dict(zip(plugin.manifest.labels, probabilities, strict=True)),
            free_prediction=verdict.free_prediction,
        )
    sentences = [
        _tokens(reading, text, offsets, vocabulary)
        for reading, offsets in zip(readings, request.sentences, strict=True)
    ]
    spans = []
    for tokens in sentences if plugin.manifest.task_type == "spans" else []:
        for first, last, type_ in extents([token.label for token in tokens]):
            start, end = tokens[first].start, tokens[last - 1].end
            score = min(token.score for token in tokens[first:last])
            spans.append(Span(text[start:end], start, end, type_, score))
    return Doc(text, plugin.name, sentences, spans)


def _tokens(
    reading: Reading, text: str, offsets: list[Offsets], vocabulary: Vocabulary
) -> list[Token]:
    manifest = reading.plugin.manifest
    spelling = {w.id: w.word for w in (*manifest.label_words.values(), manifest.stand_in) if w}
    tokens = []
    for index, ((start, end), label, score, chosen) in enumerate(
        zip(offsets, reading.labels, reading.scores, reading.chosen_ids, strict=True)
    ):
        label_word, free = spelling.get(chosen, text[start:end]), None
        if reading.free_ids is not None:
            free_id = int(reading.free_ids[index])
            free = label_word if free_id == chosen else vocabulary.spell(free_id)
        tokens.append(Token(text[start:end], start, end, label_word, label, score, free))
    return tokens
