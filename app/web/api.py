"""The JSON API: `tag` and `tasks`."""

import json
import secrets
from contextlib import suppress
from typing import Any

import gradio as gr

from app.web.site import MAX_QUEUED, Site, check_typed
from plugtagger.errors import PlugTaggerError
from plugtagger.queueing import SharedBatches

ROUTES = ("/gradio_api/run/tag", "/gradio_api/run/tasks")
_SESSION = secrets.token_hex()


def in_shared_session(body: bytes) -> bytes:
    """Gradio copies the whole page for a call with no session, which takes longer than tagging.

    The API keeps no state, so its calls can all have the same one.
    """
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return json.dumps({"data": json.loads(body)["data"], "session_hash": _SESSION}).encode()
    return body


def add_api(site: Site) -> None:
    """Its calls skip Gradio's queue, so one POST gets the answer. `SharedBatches` queues them."""
    batches = SharedBatches(site.fast, limit=MAX_QUEUED)

    def tag(text: str, task: str, pair: str | None = None) -> dict[str, Any]:
        """Tags a text with the named task. `pair` is the second text of a task that reads two."""
        try:
            if not all(
                isinstance(each, str) for each in (text, task, "" if pair is None else pair)
            ):
                raise PlugTaggerError('Send strings, as in {"data": ["Some text.", "ner", null]}.')
            check_typed(text, pair)
            text = text.encode(errors="replace").decode()  # half an emoji cannot be sent back
            return batches.tag(site.plugin(task), text, pair).to_dict()
        except PlugTaggerError as error:
            raise gr.Error(
                str(error).encode(errors="replace").decode(), print_exception=False
            ) from error

    def tasks() -> list[dict[str, Any]]:
        """The tasks that this server has, each with its type and labels."""
        return [
            {"name": p.name, "type": p.manifest.task_type, "labels": list(p.manifest.labels)}
            for p in site.plugins()
        ]

    for call in (tag, tasks):
        gr.api(call, api_name=call.__name__, queue=False, concurrency_limit=None)
