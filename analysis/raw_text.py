"""Scores word splitting and tagging together, on the `# text` lines of a CoNLL-U file.

python -m analysis.raw_text en_ewt-ud-test.conllu --task pos
"""

from collections.abc import Iterator
from pathlib import Path

import conllu
import typer

from plugtagger import Tagger
from plugtagger.scoring import LabelScores


def score_raw_text(tagger: Tagger, task: str, path: Path) -> dict[str, float]:
    """F1 over (start, end) for the splitting alone, and over (start, end, tag)."""
    sentences = conllu.parse(path.read_text(encoding="utf-8"))
    docs = tagger.tag_many([sentence.metadata["text"] for sentence in sentences], task)
    gold = [(n, *word) for n, sentence in enumerate(sentences) for word in _located(sentence)]
    found = [(n, t.start, t.end, t.label) for n, doc in enumerate(docs) for t in doc.tokens]

    def f1(fields: int) -> float:
        right = {word[:fields] for word in gold} & {word[:fields] for word in found}
        return LabelScores.of(len(right), len(found), len(gold)).f1

    return {"words": f1(3), "words and tags": f1(4)}


def _located(sentence: conllu.TokenList) -> Iterator[tuple[int, int, str]]:
    """A word that is not written as such ("de" in "du") gets offsets that nothing can match."""
    text, position = sentence.metadata["text"], 0
    for token in sentence:
        if isinstance(token["id"], int):
            start = text.find(token["form"], position)
            position = position if start < 0 else start + len(token["form"])
            yield start, position, token["upos"]


def main(file: Path, task: str = "pos") -> None:
    for name, f1 in score_raw_text(Tagger.load(), task, file).items():
        print(f"F1 over {name}: {100 * f1:.2f}")


if __name__ == "__main__":
    typer.run(main)
