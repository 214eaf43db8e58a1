"""Files that look like something that they are not."""

import json

import pytest

from plugtagger.corpus import ReadOptions, read_corpus

SKIPPED = {"data": {"text": "Bob left"}, "annotations": [{"was_cancelled": True, "result": []}]}
SPAN = {"value": {"start": 0, "end": 3, "labels": ["X"]}}
LABELLED = {"data": {"text": "Ann"}, "annotations": [{"result": [SPAN]}]}
BY_NAME, BY_NUMBER = ReadOptions(text_column="message"), ReadOptions("2", text_column="1")


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("a.txt", "The\tO\nsentence\tO\nJo\tB-X", None, "The sentence Jo/O O B-X"),
        ("a.csv", "message,intent\nhi,hello\nwhy,question", BY_NAME, "hi/hello|why/question"),
        ("a.csv", "message,intent\nhi,x\nho,x", BY_NUMBER, "hi/x|ho/x"),
        ("a.csv", "hi,x\nho,x", BY_NUMBER, "hi/x|ho/x"),
        ("a.tsv", 'text\tlabel\n"a\tx\nb\ty\nc"\ty\n', None, '"a/x|b/y|c"/y'),
        ("a.tsv", 'text\tlabel\n"a\nb"\tx\n', None, "a b/x"),
        ("a.csv", "text,label,words\na b,x,2\nc,y,1", None, "a b/x|c/y"),
        ("a.csv", "text,label,passage\na,x,\nc,y,", None, "a/x|c/y"),
        ("a.csv", "doc_id,sentence_id,word,label\n1,1,a,B-X\n2,1,b,O", None, "a/B-X|b/O"),
        ("a.json", json.dumps([SKIPPED, LABELLED]), None, "Ann/B-X"),
        ("a.jsonl", '{"tokens": ["a"], "ner": ["B-X"], "entities": [{"n": 1}]}', None, "a/B-X"),
    ],
)
def test_every_row_is_read_for_what_it_is(tmp_path, name, content, options, expected):
    (tmp_path / name).write_text(content)
    examples = read_corpus(tmp_path / name, options or ReadOptions()).examples
    assert "|".join(f"{' '.join(x.words)}/{' '.join(x.labels)}" for x in examples) == expected
