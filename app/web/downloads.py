"""Files that the app made for one visitor."""

import secrets
import tempfile
from html import escape
from pathlib import Path
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route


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


def _download(request: Request) -> Response:
    offered, name = _OFFERED.get(request.path_params["token"]), request.path_params["name"]
    if offered is None or name not in offered.files:
        return PlainTextResponse("This download has expired. Tag the file again.", 404)
    return FileResponse(offered.files[name], filename=name)


ROUTE = Route("/download/{token}/{name}", _download)
