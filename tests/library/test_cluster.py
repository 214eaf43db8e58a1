import json
import os
import signal
import threading

import psutil
import pytest

from app.cli.main import main
from tests import toys


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


def rows(*paths):
    records = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    return sorted(
        (r["line"], r["task"], r["text"], r["row"], [token["label"] for token in r["tokens"]])
        for r in records
    )


def kill_a_worker_midway(folder, killed, finished):
    """Once there is some output, ends a worker that this test's own cluster started."""
    while not killed and not finished.wait(0.02):
        if any(folder.glob(".out.*.draft/*.jsonl")):
            busy = [p for p in psutil.Process().children(recursive=True) if is_tagging(p)]
            if busy:
                os.kill(busy[0].pid, signal.SIGKILL)
                killed.append(busy[0].pid)


def is_tagging(process):
    try:
        return "_Worker)).submit" in " ".join(process.cmdline())
    except psutil.Error:
        return False


def test_two_workers_one_killed_give_each_row_once(trained, tmp_path):
    lines = [f"{n},{' '.join(s.words)}\n" for n, s in enumerate(toys.sentences(8000))]
    (tmp_path / "in é.csv").write_text("id,text\n" + "".join(lines), encoding="utf-8")
    tasks = ("-t", trained / "names", "-t", trained / "shapes")
    local = tmp_path / "local.jsonl"
    assert run("tag", *tasks, "-i", tmp_path / "in é.csv", "-f", "jsonl", "-o", local) == 0

    killed, finished = [], threading.Event()
    threading.Thread(target=kill_a_worker_midway, args=(tmp_path, killed, finished)).start()
    try:
        assert run("tag-files", *tasks, tmp_path / "in é.csv", "-o", tmp_path / "out") == 0
    finally:
        finished.set()
    assert killed
    assert rows(*(tmp_path / "out").iterdir()) == rows(local)
    assert run("tag-files", *tasks, tmp_path / "in é.csv", "-o", tmp_path / "out") == 1
