"""A plugin's README, written from its manifest."""

import re
from collections.abc import Iterable, Sequence

import yaml

from plugtagger.manifest import Manifest
from plugtagger.plugin import Plugin


def model_card(plugin: Plugin) -> str:
    manifest = plugin.manifest
    about, corpus = manifest.recipe.about, manifest.recipe.corpus
    front = {
        "library_name": "plugtagger",
        "base_model": manifest.backbone,
        "language": manifest.splitting.language,
        "pipeline_tag": "text-classification" if manifest.reads_texts else "token-classification",
    }
    start = manifest.recipe.training.warm_start or ""
    text, second, *_ = (*about.examples, "…", "…")
    pair = f", pair={second!r}" if manifest.task_type == "pair" else ""
    words = [(label, word.word) for label, word in manifest.label_words.items()]
    if manifest.stand_in:
        words.insert(0, ("O", f"the word itself, or {manifest.stand_in.word}"))
    sections = [
        f"---\n{yaml.safe_dump(front)}---",
        f"# {_plain(about.title or plugin.name)}",
        _plain(about.description),
        f"A Plug-Tagger plugin in {manifest.kind} of length {plugin.prefix_length} for the frozen "
        f"{_plain(manifest.backbone)}: {plugin.parameter_count:,} numbers, "
        f"{plugin.size / 1000:.0f} kB.",
        f"```python\nfrom plugtagger import Tagger\n\nTagger.load({manifest.backbone!r})"
        f".tag({text!r}{pair}, task={plugin.name!r})\n```",
        *_scores(manifest),
        "## Label words",
        _table(("label", "label word"), words),
        "## Training",
        f"Trained on {_plain(corpus.name or 'an unnamed corpus')} with the settings in "
        f"`recipe.toml`{start and f', starting from the plugin {_plain(start)}'}.",
        _plain(corpus.credit),
        _plain(corpus.terms and f"Terms: {corpus.terms}"),
        _plain(describe_run(manifest)),
        "## Limits",
        _plain(about.limits or "Expect lower scores on text unlike the training corpus."),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _scores(manifest: Manifest) -> list[str]:
    if not manifest.scores:
        cause = (
            "the corpus was too small to hold any out" if manifest.run else "training is unfinished"
        )
        return [f"There are no scores: {cause}."]
    header = ("split", "sentences", "precision", "recall", "F1", "macro-F1", "accuracy")
    rows = []
    for split, s in manifest.scores.items():
        shares = (s.precision, s.recall, s.f1, s.macro_f1, s.accuracy)
        rows.append((split, f"{s.sentences:,}", *(f"{100 * share:.2f}" for share in shares)))
    return ["## Scores", "In float32, sentence by sentence.", _table(header, rows)]


def describe_run(manifest: Manifest) -> str:
    run = manifest.run
    if run is None:
        return ""
    return (
        f"{run.epochs:.1f} epochs in {run.precision} took {run.minutes:.0f} minutes on "
        f"{run.hardware}: {run.words_per_second:.0f} words a second, in "
        f"{run.peak_memory_bytes / 1e9:.1f} GB."
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|#&])", r"\\\1", " ".join(text.split()))
