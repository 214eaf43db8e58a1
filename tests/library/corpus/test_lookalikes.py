"""Files that look like something that they are not."""

import json

import openpyxl
import pytest

from plugtagger.corpus import ReadOptions, read_corpus

SKIPPED = {"data": {"text": "Bob left"}, "annotations": [{"was_cancelled": True, "result": []}]}
SPAN = {"value": {"start": 0, "end": 3, "labels": ["X"]}}
LABELLED = {"data": {"text": "Ann"}, "annotations": [{"result": [SPAN]}]}
BY_NAME, BY_NUMBER = ReadOptions(text_column="message"), ReadOptions("2", text_column="1")
BY_TERM = ReadOptions(text_column="term")
ANN = {"start": 0, "end": 3, "text": "Ann", "labels": ["X"]}


def lines(*records):
    return "\n".join(map(json.dumps, records))


VERDICTS = lines(
    {"text": "a", "label": "x", "answer": "accept"}, {"text": "b", "label": "x", "answer": "reject"}
)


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
        ("a.txt", "a\ta\tX\nwords\tword\tY\nb\tb\tX", ReadOptions("3"), "a words b/X Y X"),
        ("a.txt", "text\ttext\tY\nb\tb\tX", ReadOptions("3"), "text b/Y X"),
        ("a.txt", "Al -X- _ B-X\nis -X- _ O", None, "Al is/B-X O"),
        ("a.txt", "a B_X\nb I_X\nc O", None, "a b c/B-X I-X O"),
        ("a.txt", "a X-B\nb X-I\nc O", None, "a b c/B-X I-X O"),
        ("a.txt", "a N-S\nb V-S", None, "a b/N-S V-S"),
        ("a.txt", "a b c\tx\nd e f\tx", BY_NUMBER, "a b c/x|d e f/x"),
        ("a.csv", "why,question\nhow,question", BY_NUMBER, "why/question|how/question"),
        ("a.csv", "text,spam\na,spam\nb,ham", BY_NUMBER, "a/spam|b/ham"),
        ("a.csv", "Al,B-X\nis,O", BY_NUMBER, "Al is/B-X O"),
        ("a.csv", "sent_id,term,tag\n1,a,N\n1,b,V\n2,c,N", BY_TERM, "a b/N V|c/N"),
        ("a.csv", "sent_id,term,tag\n1,a,N\n2,b,V", BY_TERM, "a/N|b/V"),
        ("a.csv", "text,tag\na,B-X\nb,O", None, "a b/B-X O"),
        ("a.csv", "sentence_idx,word,tag\n0,a,N\n0,b,V\n1,c,N", None, "a b/N V|c/N"),
        ("a.csv", "id,word,tag\n1,a,N\n1,b,V\n2,c,N", None, "a b/N V|c/N"),
        ("a.csv", "id,word,tag\n1,a,N\n2,b,V\n1,c,N", None, "a b/N V|c/N"),
        ("a.csv", "id,word,tag\n1,a,N\n2,b,V\n3,c,N", None, "a b c/N V N"),
        ("a.csv", "text,passage,label\na,p,x\nb,,y\nc,q,x", None, "a p/x|b/y|c q/x"),
        ("a.csv", "question,sentence,label\nq,s,x", ReadOptions(pair_column="sentence"), "q s/x"),
        ("a.json", lines({"text": "Ann is", "ner": [ANN]}), None, "Ann is/B-X O"),
        ("a.json", lines({"Text": "Ann is", "Label": [[0, 3, "X"]]}), None, "Ann is/B-X O"),
        ("a.jsonl", VERDICTS, None, "a/x"),
        ("a.jsonl", VERDICTS, ReadOptions("answer"), "a/accept|b/reject"),
        ("a.jsonl", lines({"text": "a", "accept": ["x"], "answer": "accept"}), None, "a/x"),
    ],
)
def test_every_row_is_read_for_what_it_is(tmp_path, name, content, options, expected):
    (tmp_path / name).write_text(content)
    examples = read_corpus(tmp_path / name, options or ReadOptions()).examples
    assert "|".join(f"{' '.join(x.words)}/{' '.join(x.labels)}" for x in examples) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "note"),
    [
        ("a.csv", "text,passage,label\na,p,x\nb,,y\nc,q,x", None, "no second text: 1, from line 3"),
        ("a.csv", "question,context,answer\nq,a b c,x", None, "'context' holds text too"),
        ("a.csv", "text,mood,class\n" + "a,p,x\nb,q,y\n" * 2, None, "'class', not 'mood'"),
        ("a.csv", "a,rare\nb,x\nc,x", BY_NUMBER, "Line 1 was taken as the header"),
        ("a.csv", "n,word,tag\n" + "1,a,O\n" * 201, None, "201 words were read as one sentence"),
        ("a.json", lines({"text": "Oh Ann", "label": [ANN]}), None, "not at their offsets: 1"),
        ("a.jsonl", VERDICTS, None, "not yet annotated: 1"),
    ],
)
def test_a_doubtful_reading_is_reported(tmp_path, name, content, options, note):
    (tmp_path / name).write_text(content)
    assert note in " ".join(read_corpus(tmp_path / name, options or ReadOptions()).notes)


def test_a_workbooks_cells_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("unused")["C3"].number_format = "0.00"
    for row in [["word", "tag"], ["#N/A", "X"], [3.0, "Y"], [], [2.5, "Y"], ["#REF!", "X"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    read = read_corpus(tmp_path / "a.xlsx").sentences
    assert [list(sentence.words) for sentence in read] == [["#N/A", "3"], ["2.5", "#REF!"]]
