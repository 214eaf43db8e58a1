"""Against a local stand-in for the Hub's three calls. Nothing here goes over a network."""

import shutil

import huggingface_hub
import pytest

from plugtagger import PlugTaggerError, storage
from plugtagger.sharing import push_plugin


@pytest.fixture
def hub(tmp_path, monkeypatch):
    def create_repo(repo_id, *, private, exist_ok):
        (tmp_path / "hub" / repo_id).mkdir(parents=True, exist_ok=exist_ok)
        return huggingface_hub.RepoUrl(f"https://huggingface.co/{repo_id}")

    def upload_folder(*, repo_id, folder_path, allow_patterns, commit_message):
        for name in allow_patterns:
            shutil.copy(f"{folder_path}/{name}", tmp_path / "hub" / repo_id)

    def snapshot_download(repo_id, *, allow_patterns):
        return (tmp_path / "hub" / repo_id).resolve(strict=True)

    for call in (create_repo, upload_folder, snapshot_download):
        monkeypatch.setattr(huggingface_hub, call.__name__, call)


def test_a_pushed_plugin_is_a_task(hub, plugin_copy, tagger):
    push_plugin(storage.load_plugin(plugin_copy), "ada/names", private=False)
    assert (
        tagger.tag("Mark likes Oslo .", "ada/names").spans
        == tagger.tag("Mark likes Oslo .", "names").spans
    )
    with pytest.raises(PlugTaggerError, match="could not be downloaded"):
        tagger.tag("Mark", "ada/other")
