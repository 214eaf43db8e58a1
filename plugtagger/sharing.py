"""Plugins on the Hugging Face Hub."""

import re
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub.errors import HFValidationError

from plugtagger import storage
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def download_plugin(repository: str) -> Path:
    """Fetches a plugin's files, and nothing else in the repository, into the Hub's cache."""
    try:
        return Path(
            huggingface_hub.snapshot_download(repository, allow_patterns=list(storage.FILES))
        )
    except (OSError, HFValidationError, httpx2.HTTPError) as error:
        raise PlugTaggerError(
            f"'{repository}' is not a task's name or a folder, and could not be downloaded from "
            "the Hugging Face Hub. Check the id and your connection; a private plugin needs "
            "`hf auth login`."
        ) from error


def push_plugin(plugin: Plugin, repository: str, *, private: bool) -> str:
    """Publishes a plugin's files in one commit. Returns the repository's address."""
    try:
        address = huggingface_hub.create_repo(repository, private=private, exist_ok=True)
        huggingface_hub.upload_folder(
            repo_id=address.repo_id,
            folder_path=str(plugin.folder),
            allow_patterns=list(storage.FILES),
            commit_message="Upload a Plug-Tagger plugin",
        )
    except (OSError, HFValidationError, httpx2.HTTPError) as error:
        raise PlugTaggerError(
            f"Could not publish to '{repository}'. Check the id and your connection, and log in "
            "with `hf auth login`, using a token that may write."
        ) from error
    return str(address)
