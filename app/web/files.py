"""Which files the server takes in and gives out."""

import json
import secrets
import tempfile
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web.site import MAX_UPLOAD_BYTES

_GRADIO_FILE_ROUTES = ("/gradio_api/file", "/gradio_api/proxy")
"""They would hand any visitor's upload, or a file from another host, to whoever names it."""


class Downloads:
    """Files for one visitor, at an address told to nobody else. They go when this object does."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._token = secrets.token_urlsafe()
        self.files: dict[str, Path] = {}
        _OFFERED[self._token] = self

    def add(self, name: str) -> Path:
        return self.files.setdefault(name, Path(self._folder.name, str(len(self.files))))

    def link(self, caption: str, name: str) -> str:
        address = f"download/{self._token}/{quote(name)}"
        return f'<a class="download" href="{address}" download>{escape(caption)}</a>'


_OFFERED: WeakValueDictionary[str, Downloads] = WeakValueDictionary()


def server_options() -> dict[str, Any]:
    """For the FastAPI app that Gradio makes."""
    return {
        "routes": [Route("/download/{token}/{name}", _download)],
        "middleware": [Middleware(_guarded)],
    }


def _download(request: Request) -> Response:
    offered, name = _OFFERED.get(request.path_params["token"]), request.path_params["name"]
    if offered is None or name not in offered.files:
        return PlainTextResponse("This download has expired. Tag the file again.", 404)
    return FileResponse(offered.files[name], filename=name)


def _guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        path, refusal = scope.get("path", ""), None
        if any(route in path for route in _GRADIO_FILE_ROUTES):
            refusal = _error("This server gives out only the files that it made.", 403)
        elif scope.get("method") == "POST" and path != "/gradio_api/upload":  # which has a limit
            body = await _body(Request(scope, receive))
            receive = _replaying(body, receive)
            if len(body) > MAX_UPLOAD_BYTES:
                limit = f"A request may hold {MAX_UPLOAD_BYTES / 1e6:g} MB."
                refusal = _error(f"{limit} For more, use the plugtagger command.", 413)
            elif _names_an_address(body):
                refusal = _error("Upload the file itself, not its address.", 400)
        await (refusal or app)(scope, receive, send)

    return guard


async def _body(request: Request) -> bytes:
    """Stops reading once past the limit."""
    body = bytearray()
    with suppress(ClientDisconnect):
        async for part in request.stream():
            body += part
            if len(body) > MAX_UPLOAD_BYTES:
                break
    return bytes(body)


def _names_an_address(body: bytes) -> bool:
    """Gradio downloads any file that a request describes by an address, whatever its size."""
    paths = []
    with suppress(ValueError, RecursionError):
        json.loads(body, object_hook=lambda fields: paths.append(str(fields.get("path"))))
    return any("://" in path for path in paths)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)
