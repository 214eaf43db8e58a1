"""`ner` on text that is not 1996 news: `python -m analysis.robustness CONLL_FILE WEB_FILE`."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import torch
import transformers
import typer

from analysis.classifying import Labels
from plugtagger.catalog import Catalog
from plugtagger.corpus import ReadOptions, Sentence, read_corpus
from plugtagger.evaluation import evaluate, read_for
from plugtagger.labels import OUTSIDE, split_label
from plugtagger.precision import for_tagging
from plugtagger.pretrained import backbone_for, quiet_transformers
from plugtagger.scoring import score
from plugtagger.settings import TaggingPrecision

PEER = "dslim/bert-base-NER"
BATCH_SENTENCES = 16
CASES: dict[str, Callable[[str], str]] = {"lower case": str.lower, "upper case": str.upper}


def shared_f1(sentences: Sequence[Sentence], predicted: Sequence[Sequence[str]]) -> float:
    """Predictions of a type that the corpus does not mark, such as MISC, count as O."""
    marked = {split_label(label)[1] for sentence in sentences for label in sentence.labels}
    kept = [[x if split_label(x)[1] in marked else OUTSIDE for x in row] for row in predicted]
    return score([sentence.labels for sentence in sentences], kept, spans=True).f1


@torch.inference_mode()
def peer_predictions(name: str, sentences: Sequence[Sentence]) -> dict[str, list[list[str]]]:
    """A fine-tuned tagger's labels at each word's first sub-word, under two ways to decode."""
    with quiet_transformers():
        model = transformers.AutoModelForTokenClassification.from_pretrained(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    labels = Labels.of([model.config.label2id])
    columns = [model.config.label2id[label] for label in labels.names]
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].words))
    found = {}
    for start in range(0, len(order), BATCH_SENTENCES):
        members = order[start : start + BATCH_SENTENCES]
        words = [list(sentences[index].words) for index in members]
        batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        for row, logits in enumerate(model(**batch).logits[:, :, columns]):
            pieces = (batch.word_to_tokens(row, word) for word in range(len(words[row])))
            found[members[row]] = logits[[span.start if span else 0 for span in pieces]]
    rows = [found[index] for index in range(len(sentences))]
    return {
        "best label": [[labels.names[n] for n in row.argmax(1)] for row in rows],
        "Viterbi": [labels.decode(row) for row in rows],
    }


def main(
    news: Annotated[Path, typer.Argument(help="A split of CoNLL-2003.")],
    web: Annotated[Path, typer.Argument(help="A split of Universal NER's English EWT.")],
    task: str = "ner",
    sentences: Annotated[int | None, typer.Option(help="Score only so many of each.")] = None,
    precision: TaggingPrecision = "float32",
    peer: Annotated[str, typer.Option(help="A fine-tuned tagger, or '' for none.")] = PEER,
) -> None:
    """Prints a line of JSON for each score."""
    backbone, (plugin,) = backbone_for([Catalog().find(task)], None)
    backbone = for_tagging(backbone, precision)
    corpora = read_for(plugin, news, ReadOptions()), read_corpus(web, ReadOptions("3"))
    cased, pages = (
        random.Random(0).sample(corpus.sentences, len(corpus.sentences))[:sentences]
        for corpus in corpora
    )

    def report(text: str, model: str, f1: float) -> None:
        print(json.dumps({"text": text, "model": model, "f1": f1}), flush=True)

    for name, change in CASES.items():
        recased = [sentence.recased(change) for sentence in cased]
        report(name, task, evaluate(backbone, plugin, recased).headline)
    report("web", task, shared_f1(pages, evaluate(backbone, plugin, pages).predicted))
    for decoding, predicted in (peer_predictions(peer, pages) if peer else {}).items():
        report("web", f"{peer}, {decoding}", shared_f1(pages, predicted))


if __name__ == "__main__":
    typer.run(main)
