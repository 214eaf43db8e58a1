"""Lets the requests of many threads share batches, whatever their tasks."""

import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from plugtagger.backbone import Backbone
from plugtagger.document import Doc
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin
from plugtagger.tagging import Request, tag_requests

SHARED_CHARACTERS = 4000
"""The most text in one turn. A longer request fills batches by itself, and has its own queue."""
PAUSE_SECONDS = 0.003


class SharedBatches:
    """Each turn takes what came in during the last. A lone caller never waits for company."""

    def __init__(self, backbone: Backbone, *, limit: int) -> None:
        self._backbone, self._limit = backbone, limit
        self._places = threading.BoundedSemaphore(limit)
        self._waiting: deque[tuple[Request, Future[Doc]]] = deque()
        self._last_count = 0
        self._short, self._long = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def tag(self, plugin: Plugin, text: str, pair: str | None = None) -> Doc:
        if not self._places.acquire(blocking=False):
            raise PlugTaggerError(f"{self._limit} requests are waiting, the limit. Try again soon.")
        try:
            request = Request.of_text(plugin, text, pair)
            if _size(request) > SHARED_CHARACTERS:
                return self._long.submit(tag_requests, self._backbone, [request]).result()[0]
            reply: Future[Doc] = Future()
            self._waiting.append((request, reply))
            self._short.submit(self._take_turn)
            return reply.result()
        finally:
            self._places.release()

    def _take_turn(self) -> None:
        if not self._waiting:
            return
        if len(self._waiting) < self._last_count / 2:  # the last turn's callers are on their way
            time.sleep(PAUSE_SECONDS * self._last_count)
        taken, size = [], 0
        while self._waiting and size < SHARED_CHARACTERS:
            taken.append(self._waiting.popleft())
            size += _size(taken[-1][0])
        self._last_count = len(taken)
        try:
            docs = tag_requests(self._backbone, [request for request, _ in taken])
        except Exception as error:  # raised again in each caller, who would otherwise wait for ever
            for _, reply in taken:
                reply.set_exception(error)
        else:
            for (_, reply), doc in zip(taken, docs, strict=True):
                reply.set_result(doc)


def _size(request: Request) -> int:
    return len(request.text) + len(request.pair or "")
