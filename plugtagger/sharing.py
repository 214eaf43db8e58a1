"""Plugins on the Hugging Face Hub."""

import re
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HFValidationError

from plugtagger import storage
from plugtagger.errors import PlugTaggerError

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def download_plugin(repository: str) -> Path:
    """Fetches a plugin's files, and nothing else in the repository, into the Hub's cache."""
    try:
        return Path(huggingface_hub.snapshot_download(repository, allow_patterns=list(storage.FILES)))
    except (OSError, HFValidationError) as error:
        raise PlugTaggerError(
            f"'{repository}' is not a task's name or a folder, and could not be downloaded from "
            "the Hugging Face Hub. Check the id and your connection; a private plugin needs "
            "`hf auth login`."
        ) from error
