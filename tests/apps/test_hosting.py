from dataclasses import replace
from pathlib import Path

import httpx2
import pytest

from app.web.page import is_loopback
from app.web.site import MAX_FILE_WORDS, MAX_UPLOAD_BYTES, check_file_words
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


def test_the_server_gives_nothing_away(address):
    config = httpx2.get(f"{address}config").json()
    assert config["analytics_enabled"] is False
    assert httpx2.get(f"{address}gradio_api/info").json()["named_endpoints"] == {}
    assert httpx2.get(f"{address}monitoring").status_code == 403
    assert httpx2.get(f"{address}gradio_api/file={Path('LICENSE').resolve()}").status_code == 403
    upload = httpx2.post(
        f"{address}gradio_api/upload", files={"files": bytes(MAX_UPLOAD_BYTES + 1)}
    )
    assert upload.status_code == 413


def test_a_login_is_asked_for(serve, site):
    address = serve(site, auth=("ada", "secret"))
    assert httpx2.get(f"{address}config").status_code == 401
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
