import contextlib
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugtagger import PlugTaggerError
from plugtagger.corpus import ReadOptions, read_corpus

THREE_COLUMNS = b"EU NNP B-ORG\nrejects VBZ O\ncalls NNS O\nit PRP O\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", b"a O\nb O\nc\n", "a.conll, line 3: has 1 column where"),
        ("a.conll", b"My corpus\n\na B-X\nb O\n", "line 1: the label 'corpus' is neither"),
        ("a.conll", b"a B-X\nb 0\n", "line 2: the label '0'"),
        ("a.conll", b"a O\nZo\xeb O\n", "line 2: is not utf-8 text.*--encoding"),
        ("a.conll", "a O\n".encode("utf-16-le"), "is not utf-8 text"),
        ("a.conll", b"\n \n", "holds no labelled sentences"),
        ("a.conll", b"just\nwords\n", "no column of labels"),
        ("a.conll", THREE_COLUMNS, r"(?s)--column.*2: NNP, VBZ.*3: O, B-ORG"),
        ("a.conllu", b"# a\n1\ta\tb\n", "line 2: is not CoNLL-U"),
        ("a.conll.gz", b"plain", "cannot be read"),
        (
            "a.jsonl",
            b'{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a"], "tags": []}',
            "line 2: 'tokens' has 1",
        ),
        ("a.jsonl", b'{"tokens": ["a"], "tags": [3]}', "not numbers"),
        ("a.jsonl", b'{"text": "a", "label": "x"}\n{"text": ', "line 2: is not valid JSON"),
        ("a.jsonl", b'{"text": "a", "label": [[0, 9, "X"]]}', "line 1: the X span"),
        ("a.csv", b"word,tag\na,O\nb,\n", "line 3: the word 'b' has no label"),
        ("a.csv", b"text,label\na,b,c\n", "line 2: has 3 cells"),
        ("a.csv", b"sentence,tag\n1,O\n1,O\n", "'sentence' holds no text"),
        ("a.csv", b"word,pos,tag\na,DT,O\n", "several columns"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "b"\n\n{"text": "c"}', "line 2: is not valid JSON"),
        ("a.csv", b'text,label\nAl,"[{""start"": 0}]"', "line 2: 'label' holds spans"),
        ("a.csv", b"tokens,tags\n['Al' 'is'],['B-X' 'O']", "'tokens' holds lists"),
        ("a.xlsx", b"not a zip", "is not an xlsx workbook"),
        ("a.parquet", b"not parquet", "cannot be read as a data set"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PlugTaggerError, match=message) as caught:
        read_corpus(tmp_path / name)
    assert str(caught.value).startswith(name)


@pytest.mark.parametrize(
    "options", [ReadOptions("3"), ReadOptions(expected_labels=frozenset({"O", "I-ORG"}))]
)
def test_the_column_is_named_or_told_by_the_tasks_labels(tmp_path, options):
    (tmp_path / "a").write_bytes(THREE_COLUMNS)
    assert read_corpus(tmp_path / "a", options).sentences[0].labels == ("B-ORG", "O", "O", "O")


def test_the_limit_holds_once_unpacked(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a O\n" * 500_000))
    with pytest.raises(PlugTaggerError, match="limit of 1 MB"):
        read_corpus(tmp_path / "a.gz", limit=1_000_000)


PARTS = [
    "a",
    "O",
    "B-X",
    "1",
    "#",
    " ",
    "\t",
    "\n",
    "\r",
    ",",
    ";",
    '"',
    "word",
    "text",
    "label",
    "_\t" * 8,
]
JSON_PARTS = [
    '{"text":',
    '{"tokens":',
    '"a b"',
    ',"label":',
    ',"spans":',
    "[",
    "]",
    "}",
    "0",
    ",",
    "null",
]
contents = st.binary() | st.sampled_from([PARTS, JSON_PARTS]).flatmap(
    lambda parts: st.lists(st.sampled_from(parts), max_size=30).map(
        lambda chosen: "".join(chosen).encode()
    )
)


@pytest.mark.parametrize("suffix", ["conll", "conllu", "csv", "tsv", "jsonl", "xlsx", "gz"])
@given(content=contents)
def test_any_bytes_give_a_corpus_or_our_own_error(tmp_path_factory, suffix, content):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(content)
    with contextlib.suppress(PlugTaggerError):
        assert read_corpus(path).examples
