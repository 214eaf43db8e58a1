"""Reading texts to tag, and writing the results."""

import csv
import gzip
import io
import itertools
import tracemalloc
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugtagger import PlugTaggerError
from plugtagger.corpus import ReadOptions
from plugtagger.export import write_docs
from plugtagger.tagging import STREAM_TEXTS, tag_stream
from plugtagger.texts import Text, read_texts

TEXTS = ["Zoë, it seems, left", "NA"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffZoë, it seems, left\r\n\r\nNA"),
        ("a.txt.gz", "Zoë, it seems, left\nNA\n"),
        ("a.csv", 'id,text\n1,"Zoë, it seems, left"\n2,NA\n'),
        ("a.CSV", "My export;\n;\nID;Text\n1;Zoë, it seems, left\n;\n2;NA\n"),
        ("a.csv", "text\nZoë, it seems, left\nNA\n"),
        ("a.csv", 'text\n"Zoë, it seems, left"\nNA\n'),
        ("a.tsv", "text\tid\nZoë, it seems, left\t1\nNA\t2\n"),
        ("a.jsonl", '{"text": "Zoë, it seems, left"}\n\n{"text": "NA"}\n'),
    ],
)
@pytest.mark.parametrize("limit", [None, 1000])
def test_files_as_people_save_them(tmp_path, name, content, limit):
    (tmp_path / name).write_bytes(
        (gzip.compress if name.endswith("gz") else bytes)(content.encode())
    )
    assert [item.text for item in read_texts(tmp_path / name, ReadOptions(), limit=limit)] == TEXTS


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_binary_tables_keep_their_other_columns(tmp_path, name):
    frame = pd.DataFrame({"body": TEXTS, "id": ["1", "2"]})
    (frame.to_excel if name.endswith("xlsx") else frame.to_parquet)(tmp_path / name, index=False)
    with pytest.raises(PlugTaggerError, match=r"1 \(body\), 2 \(id\)"):
        list(read_texts(tmp_path / name, ReadOptions()))
    texts = read_texts(tmp_path / name, ReadOptions(text_column="body"))
    assert list(texts) == [Text(TEXTS[0], row={"id": "1"}), Text(TEXTS[1], row={"id": "2"})]


def test_no_row_is_mistaken_for_a_header(tmp_path):
    (tmp_path / "a.csv").write_text("Olivia left\n\nBob Ann came\n")
    with pytest.raises(PlugTaggerError, match="no header, by number"):
        list(read_texts(tmp_path / "a.csv", ReadOptions()))
    texts = read_texts(tmp_path / "a.csv", ReadOptions(text_column="1"))
    assert [(item.line, item.text) for item in texts] == [(1, "Olivia left"), (3, "Bob Ann came")]


def test_csv_holds_no_formulas(tagger):
    words, out = ["=1+1", "+a", "-b", "@c", "d"], io.StringIO()
    write_docs([(Text("", row={"=x": "=y"}), tagger.tag_words([words], "names"))], "csv", out)
    rows = list(csv.DictReader(io.StringIO(out.getvalue())))
    assert [row["text"] for row in rows] == ["'=1+1", "'+a", "'-b", "'@c", "d"]
    assert rows[0]["'=x"] == "'=y"


WRITERS = {
    "a.txt": lambda frame, path: path.write_text("\n".join(frame["text"])),
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_read_in_constant_memory(tmp_path, name):
    def peak(count):
        texts = [f"{number}, then " + "word " * 100 for number in range(count)]
        WRITERS[name](pd.DataFrame({"id": range(count), "text": texts}), tmp_path / name)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_texts(tmp_path / name, ReadOptions())) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports
    assert peak(6000) < 1.5 * peak(600)


def test_tagging_keeps_just_ahead_of_its_reader(backbone, catalog):
    endless = (Text("Mark left.", line=number) for number in itertools.count())
    source, _ = next(tag_stream(backbone, [catalog.named("names")], endless))
    assert (source.line, next(endless).line) == (0, STREAM_TEXTS)


def test_a_fault_deep_in_json_lines_has_its_line(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n' * 30 + '{"text": a}\n')
    with pytest.raises(PlugTaggerError, match=r"a\.jsonl, line 31: is not valid JSON"):
        list(read_texts(tmp_path / "a.jsonl", ReadOptions()))


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("line", [3, 9000])
def test_a_bad_byte_has_its_line(tmp_path, name, line):
    (tmp_path / name).write_bytes(b"text\n" * (line - 1) + b"caf\xe9\n")
    with pytest.raises(PlugTaggerError, match=f"{name}, line {line}: .*--encoding"):
        list(read_texts(tmp_path / name, ReadOptions()))


def test_no_column_or_row_is_lost_for_its_name(tmp_path):
    (tmp_path / "a.csv").write_text(",text,id,id\n0,Hi,1,2\n")
    (item,) = read_texts(tmp_path / "a.csv", ReadOptions())
    assert item.row == {"column 1": "0", "id": "1", "column 4": "2"}
    (tmp_path / "a.csv").write_text("text\ntext\n")
    assert list(read_texts(tmp_path / "a.csv", ReadOptions())) == [Text("text")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_packed_table_is_limited_by_its_unpacked_size(tmp_path, name):
    frame = pd.DataFrame({"text": [f"{number} " + "a" * 10_000 for number in range(30)]})
    (frame.to_excel if name.endswith("xlsx") else frame.to_parquet)(tmp_path / name, index=False)
    assert (tmp_path / name).stat().st_size < 100_000
    with pytest.raises(PlugTaggerError, match="once unpacked"):
        list(read_texts(tmp_path / name, ReadOptions(), limit=100_000))


SCRAPS = [
    b"text",
    b'"',
    b",",
    b"\t",
    b"\n",
    b"\r",
    b"{",
    b"}",
    b'"text":',
    b"[",
    b"1",
    b"\xff",
    b"\0",
]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".jsonl", ".parquet", ".xlsx", ".csv.gz"])
@given(st.lists(st.sampled_from(SCRAPS)).map(b"".join) | st.binary())
def test_any_bytes_give_texts_or_our_own_error(tmp_path_factory, suffix, content):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes(content)
    with suppress(PlugTaggerError):
        assert all(isinstance(item.text, str) for item in read_texts(path, ReadOptions()))


def test_csv_keeps_a_pairs_second_text(tagger):
    out, text = io.StringIO(), Text("Mark", "good good", {"id": "7"})
    write_docs([(text, [tagger.tag(text.text, "paired", pair=text.pair)])], "csv", out)
    (row,) = csv.DictReader(io.StringIO(out.getvalue()))
    assert (row["text"], row["pair"], row["id"]) == ("Mark", "good good", "7")
