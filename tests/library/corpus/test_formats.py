"""The same corpus, written in every format and scheme, reads to the same sentences."""

import csv
import gzip
import io
import json
from itertools import accumulate

import datasets
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugtagger.corpus import LabelledText, ReadOptions, Sentence, read_corpus
from plugtagger.labels import extents, to_bio
from tests import toys

WORDS = ["NA", "null", "Zoë", "7", "likes", "Oslo", "#", '"', ",", ";"]
LABELS = ["O", "B-LOC", "I-LOC", "B-creative-work", "I-creative-work"]
FIRST = Sentence(("New", "York", "is", "big"), ("B-LOC", "I-LOC", "O", "O"))


def sentence(pairs):
    words, labels = zip(*pairs, strict=True)
    return Sentence(words, tuple(to_bio(extents(labels), len(labels))))


pairs = st.tuples(st.sampled_from(WORDS), st.sampled_from(LABELS))
corpora = st.lists(st.lists(pairs, min_size=1, max_size=5).map(sentence), max_size=4).map(
    lambda rest: (FIRST, *rest)
)


def numbered(sentence):
    return enumerate(zip(sentence.words, sentence.labels, strict=True), start=1)


def columns(line, *, head="", gap="\n"):
    return lambda corpus: gap.join(
        head
        + "".join(
            line.format(n=n, word=word, label=label) + "\n" for n, (word, label) in numbered(s)
        )
        for s in corpus
    )


def word_rows(corpus):
    return [["Sentence #", "Word", "Tag"]] + [
        [f"Sentence: {index}" * (n == 1), word, label]
        for index, s in enumerate(corpus)
        for n, (word, label) in numbered(s)
    ]


def delimited(separator, title=()):
    def write(corpus):
        out = io.StringIO()
        csv.writer(out, delimiter=separator).writerows([*title, *word_rows(corpus)])
        return out.getvalue()

    return write


def spans(s):
    starts = list(accumulate((len(word) + 1 for word in s.words), initial=0))
    return [(starts[a], starts[b] - 1, type_) for a, b, type_ in extents(s.labels)]


def lines(record):
    return lambda corpus: "\n".join(json.dumps(record(s, " ".join(s.words))) for s in corpus)


def label_studio(s):
    values = [{"start": a, "end": b, "labels": [type_]} for a, b, type_ in spans(s)]
    result = [{"type": "labels", "value": value} for value in values]
    return {"data": {"text": " ".join(s.words)}, "annotations": [{"result": result}]}


WRITERS = {
    "tabs.conll": columns("{word}\t{label}", gap="\t\n"),
    "spaces.txt": columns("{word}  {label} ", head="-DOCSTART- O\n\n", gap=" \n"),
    "label-first.txt": columns("{label} {word}"),
    "indexed.iob2": columns("{n}\t{word}\t{label}\t-", head="# text = a b\n"),
    "comments.conll": columns("{word} {label}", head="# newdoc\n# sent_id = 3\n"),
    "windows.conll": lambda c: "\ufeff" + toys.conll(c).strip().replace("\n", "\r\n"),
    "header.tsv": lambda c: "Token\tLabel\n" + toys.conll(c),
    "tree.conllu": columns("{n}\t{word}\t_\t{label}\t_\t_\t0\tdep\t_\t_", head="# text = a\n"),
    "comma.csv": delimited(","),
    "titled.csv": delimited(";", [["My corpus", "", ""], ["", "", ""]]),
    "extra.tsv": lambda c: "\n".join("\t".join([*row, "note"]) for row in word_rows(c)),
    "quoted.tsv": delimited("\t"),
    "unquoted.tsv": lambda c: "\n".join("\t".join(row) for row in word_rows(c)),
    "lists.jsonl": lines(lambda s, _: {"id": 1, "tokens": s.words, "ner_tags": s.labels}),
    "lists.json": lambda c: json.dumps([{"Words": s.words, "Tags": s.labels} for s in c], indent=1),
    "doccano.jsonl": lines(lambda s, text: {"text": text, "label": spans(s)}),
    "prodigy.jsonl": lines(
        lambda s, text: {
            "text": text,
            "answer": "accept",
            "spans": [{"start": a, "end": b, "label": t} for a, b, t in spans(s)],
        }
    ),
    "studio.json": lambda c: json.dumps([label_studio(s) for s in c]),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(corpus=corpora)
def test_text_formats(tmp_path_factory, name, corpus):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(WRITERS[name](corpus).encode())
    assert read_corpus(path).sentences == corpus


@settings(max_examples=5)
@given(corpus=corpora)
def test_binary_formats(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("binary")
    features = datasets.Features(
        tokens=datasets.List(datasets.Value("string")),
        ner_tags=datasets.List(datasets.ClassLabel(names=LABELS)),
    )
    rows = [{"tokens": s.words, "ner_tags": [LABELS.index(x) for x in s.labels]} for s in corpus]
    dataset = datasets.Dataset.from_list(rows, features=features)
    dataset.to_parquet(folder / "a.parquet")
    datasets.DatasetDict(train=dataset).save_to_disk(folder / "saved")
    pd.DataFrame(word_rows(corpus)).to_excel(folder / "a.xlsx", header=False, index=False)
    (folder / "a.conll.gz").write_bytes(gzip.compress(toys.conll(corpus).encode()))
    for source in (dataset, *folder.iterdir()):
        assert read_corpus(source).sentences == corpus


def in_scheme(s, scheme):
    labels, last = list(s.labels), None
    for start, end, type_ in extents(s.labels):
        if scheme == "IOB1" and last != (start, type_):
            labels[start] = f"I-{type_}"
        elif scheme != "IOB1":
            single, closing = ("S", "E") if scheme == "BIOES" else ("U", "L")
            labels[end - 1] = f"{single if end - start == 1 else closing}-{type_}"
        last = (end, type_)
    return Sentence(s.words, tuple(labels))


@given(corpus=corpora, scheme=st.sampled_from(["IOB1", "BIOES", "BILOU"]))
def test_labels_survive_every_scheme(tmp_path_factory, corpus, scheme):
    path = tmp_path_factory.getbasetemp() / "scheme.conll"
    path.write_text(toys.conll(in_scheme(s, scheme) for s in corpus), encoding="utf-8")
    assert read_corpus(path).sentences == corpus


@pytest.mark.parametrize(
    ("labels", "scheme", "expected"),
    [
        ("I-X I-X B-X O I-X", "IOB1", "B-X I-X B-X O B-X"),
        ("I-X I-X O O I-Y", "IO", "B-X I-X O O B-Y"),
        ("X X O O O", "IO", "B-X I-X O O O"),
        ("b-x I-X o B-X O", "IOB2", "B-X I-X O B-X O"),
        ("B-X E-X S-X O O", "BIOES", "B-X I-X B-X O O"),
        ("NOUN VERB NOUN O X", "plain", "NOUN VERB NOUN O X"),
    ],
)
def test_the_scheme_is_named(tmp_path, labels, scheme, expected):
    (tmp_path / "a").write_text(toys.conll([Sentence(tuple("abcde"), labels.split())]))
    corpus = read_corpus(tmp_path / "a")
    assert (corpus.scheme, " ".join(corpus.sentences[0].labels)) == (scheme, expected)


def test_multiword_tokens_and_empty_nodes(tmp_path):
    rows = [
        ("1-2", "du", "_"),
        ("1", "de", "ADP"),
        ("2", "le", "DET"),
        ("2.1", "x", "X"),
        ("3", "6 000", "NUM"),
    ]
    (tmp_path / "a").write_text("".join(f"{n}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for n, w, t in rows))
    (read,) = read_corpus(tmp_path / "a").sentences
    assert read == Sentence(("de", "le", "6 000"), ("ADP", "DET", "NUM"))
    assert read.surface == Sentence(("du", "6 000"), ("ADP+DET", "NUM"))


def test_spans_that_cut_words_or_overlap_are_reported(tmp_path):
    record = {
        "text": "antiNATO New York",
        "label": [[4, 8, "ORG"], [8, 17, "big city"], [13, 17, "X"]],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    corpus = read_corpus(tmp_path / "a.jsonl")
    assert corpus.sentences == (
        Sentence(("anti", "NATO", "New", "York"), ("O", "B-ORG", "B-big city", "I-big city")),
    )
    assert [note.split(": ")[1][0] for note in corpus.notes] == ["1", "1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'sentence\tlabel\n"Hi" he said\tgood\nNA\tbad\n'),
        ("a.csv", 'Label;Text\ngood;"""Hi"" he said"\n;\nbad;NA\n'),
        (
            "a.jsonl",
            '{"text": "\\"Hi\\" he said", "label": ["good"]}\n{"text": "NA", "label": "bad"}',
        ),
    ],
)
def test_labelled_texts(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_corpus(tmp_path / name).texts == (
        LabelledText('"Hi" he said', "good"),
        LabelledText("NA", "bad"),
    )


def test_pairs_and_named_encodings(tmp_path):
    (tmp_path / "a.csv").write_text("question,passage,answer\nIs it?,Zoë says so,yes", "cp1252")
    corpus = read_corpus(tmp_path / "a.csv", ReadOptions(encoding="cp1252"))
    assert corpus.texts == (LabelledText("Is it?", "yes", "Zoë says so"),)
