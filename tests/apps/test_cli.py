import csv
import io
import json
import subprocess
import sys

import pytest

from app.cli.main import main
from plugtagger import storage
from tests import toys


@pytest.fixture
def run(capsys, trained):
    def call(*arguments, code=0):
        own = ["--plugins", trained] if arguments[0] not in ("check", "switch-time") else []
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in (*arguments, *own)])
        out, err = capsys.readouterr()
        assert stopped.value.code == code, err
        return err if code else out

    return call


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "toy é.conll").write_text(toys.conll(toys.sentences(120, seed=5)), encoding="utf-8")
    return tmp_path / "toy é.conll"


def test_help_does_not_import_torch():
    program = (
        "import sys, app.cli.main; sys.exit('torch' in sys.modules or 'pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_tag_in_every_format(run):
    def tag(format_):
        return run("tag", "--task", "names", "Mark likes Oslo.", "--format", format_)

    doc = json.loads(tag("jsonl"))
    assert set(doc["tokens"][0]) == {"text", "start", "end", "label_word", "label", "score"}
    assert [(s["text"], s["start"], s["end"], s["label"]) for s in doc["spans"]] == [
        ("Mark", 0, 4, "PER"),
        ("Oslo", 11, 15, "LOC"),
    ]
    assert tag("conll") == "Mark\tB-PER\nlikes\tO\nOslo\tB-LOC\n.\tO\n\n"
    assert tag("csv").splitlines()[2].startswith("1,1,likes,5,10,likes,O,")
    assert tag("table").splitlines()[3].split()[:3] == ["likes", "likes", "O"]


def test_tag_reads_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Zoë left\r\n\r\nOslo".encode())))
    lines = run("tag", "-t", "names", "-f", "jsonl").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Zoë left", "Oslo"]


def test_several_tasks_in_one_pass(run):
    def tag(format_, *tasks):
        flags = [part for task in tasks for part in ("-t", task)]
        return run("tag", *flags, "Mark likes", "-f", format_).splitlines()

    assert tag("conll", "names", "shapes") == ["Mark\tB-PER\tUPPER", "likes\tO\tLOWER", ""]
    words, whole = map(json.loads, tag("jsonl", "names", "mood"))
    assert (words["spans"][0]["text"], whole["task"], whole["tokens"]) == ("Mark", "mood", [])
    rows = csv.DictReader(tag("csv", "names", "mood"))
    assert [row["task"] for row in rows] == ["names", "names", "mood"]


def test_tagging_into_a_file_shows_progress(trained, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("Mark left.\n" * 20)
    files = ["-i", str(tmp_path / "in.txt"), "-o", str(tmp_path / "out.csv")]
    with pytest.raises(SystemExit):
        main(["tag", "-t", str(trained / "names"), "-f", "csv", *files])
    assert "Tagging  50%  10 texts" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "code"), [(OSError(28, "No space left on device"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_ctrl_c_leaves_the_output_as_it_was(run, tmp_path, monkeypatch, fault, code):
    def write_some(tagged, format_, out):
        out.write("half")
        out.flush()
        raise fault

    monkeypatch.setattr("plugtagger.export.write_docs", write_some)
    (tmp_path / "out.csv").write_text("before")
    run("tag", "-t", "names", "Mark", "-f", "csv", "-o", tmp_path / "out.csv", code=code)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "before"}


def test_a_fault_midway_leaves_the_output_file_as_it_was(run, tmp_path, monkeypatch):
    content = b"Mark left Oslo today.\n" * 500 + b"\xff"  # piped, or counting would find it first
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    (tmp_path / "out.csv").write_text("before")
    error = run("tag", "-t", "names", "-f", "csv", "-o", tmp_path / "out.csv", code=1)
    assert "--encoding" in error
    assert {path.name: path.stat().st_size for path in tmp_path.glob("*out*")} == {"out.csv": 6}


def test_a_closed_pipe_ends_tag_quietly(trained, tmp_path):
    (tmp_path / "in.txt").write_text("Mark likes Oslo.\n" * 2000)
    command = ["tag", "-t", trained / "names", "-f", "jsonl", "-i", tmp_path / "in.txt"]
    with subprocess.Popen(
        [sys.executable, "-m", "app.cli.main", *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert b"Mark" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_killed_process_leaves_a_whole_plugin_and_resumes(run, backbone, labelled, tmp_path):
    command = ["train", "--train", labelled, "--backbone", backbone.name, "--epochs", "9"]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    program = [sys.executable, "-m", "app.cli.main", *command, "--out", killed]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if ", dev " in line)
        process.kill()
    assert storage.load_plugin(killed).manifest.run is None
    assert "--resume" in run(*command, "--out", killed, code=1)
    run(*command, "--out", killed, "--resume")
    run(*command, "--out", whole)
    assert (killed / storage.VECTORS).read_bytes() == (whole / storage.VECTORS).read_bytes()


def test_the_terminal_gets_text_as_text(run):
    out = run("tag", "--task", "mood", "[red]a[/red] :smile: \x1b[2J")
    assert r"[red]a[/red] :smile: \x1b[2J" in out


@pytest.mark.parametrize("format_", ["conll", "csv"])
def test_only_a_terminal_gets_control_characters_spelled_out(run, monkeypatch, format_):
    command = ("tag", "-t", "names", "a\x07b", "-f", format_)
    assert "a\x07b" in run(*command)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert r"a\x07b" in run(*command)


def test_half_an_emoji_is_written_as_a_question_mark(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Mark \\ud83d"}')
    assert "\n?\t" in run("tag", "-t", "names", "-i", tmp_path / "in.jsonl", "-f", "conll")


def test_a_recipe_of_the_users_is_not_lost(run, backbone, labelled, tmp_path):
    recipe = tmp_path / "own" / "recipe.toml"
    recipe.parent.mkdir()
    text = (
        f"# mine\nbackbone = '{backbone.name}'\ncorpus.files.train = "
        f"'{labelled.name}'\ntraining.epochs = 0.5"
    )
    recipe.write_text(text, encoding="utf-8")
    command = ("train", "--recipe", recipe, "--data-dir", tmp_path, "--out", recipe.parent)
    assert "would be replaced" in run(*command, "--seed", 1, code=1)
    run(*command)
    assert recipe.read_text(encoding="utf-8") == text


def test_plugins_and_label_words(run):
    (names,) = [entry for entry in json.loads(run("plugins", "--json")) if entry["name"] == "names"]
    assert names["labels"] == ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
    assert "held-out F1" in run("plugins")
    report = json.loads(run("label-words", "--task", "names", "--json"))
    chosen = {
        row["label"]: row["word"] for row in report["frequencies"] if row["status"] == "chosen"
    }
    assert chosen == report["label_words"]
    assert "across labels" in run("label-words", "--task", "names")


def test_check_and_evaluate(run, labelled):
    summary = json.loads(run("check", labelled, "--json"))
    assert [summary[key] for key in ("format", "scheme", "sentences", "spans")] == [
        "conll",
        "IOB2",
        120,
        {"LOC": 120, "PER": 120},
    ]
    scores = json.loads(run("evaluate", "--task", "names", "--input", labelled, "--json"))
    assert min(scores[key] for key in ("precision", "recall", "f1", "accuracy")) > 0.95
    assert scores["per_label"]["PER"]["support"] == 120
    assert "free prediction" in run("evaluate", "-t", "names", "-i", labelled, "--agreement")
    assert "IOB2" in run("check", labelled)


def test_train_then_repeat_from_the_saved_recipe(run, backbone, labelled, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    command = (
        "train",
        "--train",
        labelled,
        "--backbone",
        backbone.name,
        "--epochs",
        1,
        "--out",
        first,
    )
    assert "held-out F1" in run(*command)
    assert "--overwrite" in run(*command, code=1)
    assert str(tmp_path) not in (first / "recipe.toml").read_text(encoding="utf-8")
    run("train", "--recipe", first / "recipe.toml", "--data-dir", tmp_path, "--out", second)
    assert (first / "plugin.safetensors").read_bytes() == (
        second / "plugin.safetensors"
    ).read_bytes()


def test_switch_time(run, backbone):
    report = json.loads(run("switch-time", "--json", "--length", 2, "--backbone", backbone.name))
    assert list(report["methods"][0]) == [
        "name",
        "resident",
        "switch_seconds",
        "infer_seconds",
        "bytes_per_task",
    ]
    assert report["methods"][0]["name"] == "plug-tagger"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tag", "--task", "nope", "a"), "no task 'nope'"),
        (("tag", "--task", "names", "--input", "missing.txt"), "missing.txt: cannot be read"),
        (("tag", "--task", "mood", "a", "--format", "conll"), "labels whole texts"),
        (("check", "missing.conll"), "missing.conll: cannot be read"),
        (("train", "--out", "x"), "--train"),
        (("train", "--out", "x", "--train", "y", "--max-minutes", 0), "max_minutes"),
        (("train", "--out", "x", "--recipe", "LICENSE"), "not valid TOML"),
        (("train", "--out", "x", "--train", "y", "--cold-start", "--warm-start", "z"), "not both"),
        (("tag-files", "a", "-t", "names", "-t", "ner", "-o", "x"), "different backbones"),
        (("serve", "--auth", "ada"), "--auth takes"),
    ],
)
def test_a_mistake_gives_one_short_message(run, arguments, message):
    error = run(*arguments, code=1)
    assert message in error
    assert len(error.splitlines()) == 1
