import base64
import gzip
import re
from dataclasses import replace
from pathlib import Path

import httpx2
import pandas as pd
import pytest

from app.cli.main import main
from app.web import markup
from app.web.downloads import Downloads
from app.web.page import build_page, is_loopback
from app.web.site import MAX_FILE_WORDS, MAX_QUEUED, MAX_UPLOAD_BYTES, check_file_words
from plugtagger import PlugTaggerError


def test_only_loopback_is_trusted():
    assert all(map(is_loopback, ("127.0.0.1", "localhost", "[::1]")))
    assert not any(map(is_loopback, ("0.0.0.0", "::", "", "localhost.example")))


def test_a_task_is_a_name_and_never_a_path(site):
    with pytest.raises(PlugTaggerError, match="no task"):
        site.plugin(str(site.catalog.folder / "names"))


def test_a_file_past_the_limit_is_sent_to_the_command_line():
    with pytest.raises(PlugTaggerError, match=r"300,000.*plugtagger tag"):
        check_file_words(MAX_FILE_WORDS + 1, "tag")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("tabs", "form", "notice"),
    [
        (("Files", "Tag a file"), "file", "tagged-file"),
        (("Files", "Evaluate"), "evaluate", "evaluation"),
    ],
)
def test_a_file_past_a_limit_is_refused(visit, address, tmp_path, tabs, form, notice):
    (tmp_path / "long.conll").write_text(("Mark B-PER\n" * 100 + "\n") * (MAX_FILE_WORDS // 99))
    (tmp_path / "packed.conll.gz").write_bytes(gzip.compress(b"a" * (MAX_UPLOAD_BYTES + 1)))
    for name, message in (("long.conll", "takes 300,000"), ("packed.conll.gz", "20 MB once")):
        visitor = visit(address)
        visitor.open(*tabs)
        visitor.upload(f"{form}-upload", tmp_path / name)
        visitor.choose(f"{form}-task", "names")
        visitor.page.click(f"#{form}-run")
        visitor.sees(f"#{notice}-notice").to_contain_text(message)


@pytest.mark.browser
def test_other_limits_of_the_page(visitor, tmp_path):
    visitor.tag("Mark left. " * 200, "names")
    visitor.press("All tasks at once")
    visitor.sees("#aligned").to_contain_text("1 to 2,000 characters")
    (tmp_path / "packed.conll.gz").write_bytes(gzip.compress(b"a" * (MAX_UPLOAD_BYTES + 1)))
    visitor.open("Train")
    visitor.upload("train-file", tmp_path / "packed.conll.gz")
    visitor.sees("#corpus-notice").to_contain_text("20 MB once")


def test_the_pages_csv_links_hold_no_formulas():
    link = markup.csv_link(pd.DataFrame({"=a": ["@b"]}), "table")
    content = base64.b64decode(re.findall('base64,([^"]+)', link)[0]).decode("utf-8-sig")
    assert content.split() == ["'=a", "'@b"]


def test_the_server_gives_nothing_away(address):
    config = httpx2.get(f"{address}config").json()
    assert config["analytics_enabled"] is False
    assert httpx2.get(f"{address}gradio_api/info").json()["named_endpoints"].keys() == {
        "/tag",
        "/tasks",
    }
    assert httpx2.get(f"{address}monitoring").status_code == 403
    assert httpx2.get(f"{address}gradio_api/file={Path('LICENSE').resolve()}").status_code == 403
    upload = httpx2.post(
        f"{address}gradio_api/upload", files={"files": bytes(MAX_UPLOAD_BYTES + 1)}
    )
    assert upload.status_code == 413


def test_an_upload_is_not_served_back(address):
    (path,) = httpx2.post(f"{address}gradio_api/upload", files={"files": b"mine"}).json()
    assert Path(path).read_bytes() == b"mine"
    assert httpx2.get(f"{address}gradio_api/file={path}").status_code == 403


def test_a_file_is_never_fetched_from_an_address(address):
    file = {"path": f"{address}config", "meta": {"_type": "gradio.FileData"}}
    reply = httpx2.post(f"{address}gradio_api/run/tag", json={"data": [file, "names", None]})
    assert (reply.status_code, "not its address" in reply.text) == (400, True)


def test_a_download_lasts_as_long_as_the_visitors_result(address):
    downloads = Downloads()
    downloads.add("é #1.csv").write_text("mine")
    link = address + re.findall('href="([^"]+)"', downloads.link("Get", "é #1.csv"))[0]
    assert httpx2.get(link).text == "mine"
    assert httpx2.get(link.replace("download/", "download/x")).status_code == 404
    del downloads
    assert httpx2.get(link).status_code == 404


@pytest.mark.parametrize(
    ("host", "flags", "trusted"),
    [("127.0.0.1", [], True), ("0.0.0.0", [], False), ("0.0.0.0", ["--trust-visitors"], True)],
)
def test_the_address_decides_on_trust(backbone, monkeypatch, host, flags, trusted):
    def stop_before_listening(site, *, auth, **_):
        raise SystemExit((site.trusted, auth))

    monkeypatch.setattr("app.web.page.launch", stop_before_listening)
    with pytest.raises(SystemExit) as stopped:
        main(["serve", "--host", host, "--backbone", backbone.name, "--auth", "a:b:c", *flags])
    assert stopped.value.code == (trusted, ("a", "b:c"))


def test_a_public_server_refuses_what_the_page_hides(serve, site):
    """A request can name a handler whose button is hidden."""
    address = serve(replace(site, trusted=False))
    config = httpx2.get(f"{address}config").json()
    captions = {each["id"]: each["props"].get("value") for each in config["components"]}
    assert "Train" not in captions.values()
    for caption in ("Add", "Run live"):
        (call,) = [
            each
            for each in config["dependencies"]
            if each["backend_fn"] and [captions.get(id_) for id_, _ in each["targets"]] == [caption]
        ]
        data = [captions[id_] for id_ in call["inputs"]]
        request = {"data": data, "fn_index": call["id"], "session_hash": caption}
        httpx2.post(f"{address}gradio_api/queue/join", json=request).raise_for_status()
        events = httpx2.get(f"{address}gradio_api/queue/data", params={"session_hash": caption})
        assert "is off on a public address" in events.text


def test_the_pages_queue_has_a_limit(site):
    assert build_page(site)._queue.max_size == MAX_QUEUED


def test_a_login_is_asked_for(serve, site):
    address = serve(site, auth=("ada", "secret"))
    assert httpx2.get(f"{address}config").status_code == 401
    assert httpx2.post(f"{address}gradio_api/run/tasks", json={"data": []}).status_code == 401
    assert httpx2.post(f"{address}login", data={"username": "ada", "password": "secret"}).is_success


@pytest.mark.browser
def test_a_public_page_neither_trains_nor_benchmarks(serve, site, visit):
    public = replace(site, trusted=False)
    visitor = visit(serve(public))
    visitor.open("Train")
    visitor.sees("text=Training is off").to_be_visible()
    visitor.open("Switch time")
    visitor.sees("button:text('Run live')").to_be_disabled()
    with pytest.raises(PlugTaggerError, match="--trust-visitors"):
        public.check_trusted("Running live")
