"""Sees each request before Gradio does, and refuses some that it would honour."""

import json
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web import api
from app.web.site import MAX_UPLOAD_BYTES

_GRADIO_FILE_ROUTES = ("/gradio_api/file", "/gradio_api/proxy")
"""They would hand any visitor's upload, or a file from another host, to whoever names it."""


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        path, refusal = scope.get("path", ""), None
        if any(route in path for route in _GRADIO_FILE_ROUTES):
            refusal = _error("This server gives out only the files that it made.", 403)
        elif scope.get("method") == "POST" and path != "/gradio_api/upload":  # which has a limit
            body = await _body(Request(scope, receive))
            if len(body) > MAX_UPLOAD_BYTES:
                limit = f"A request may hold {MAX_UPLOAD_BYTES / 1e6:g} MB."
                refusal = _error(f"{limit} For more, use the plugtagger command.", 413)
            elif _names_an_address(body):
                refusal = _error("Upload the file itself, not its address.", 400)
            elif path in api.ROUTES:
                body = api.in_shared_session(body)
            receive = _replaying(body, receive)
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
