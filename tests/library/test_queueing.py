import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugtagger import PlugTaggerError, queueing
from plugtagger.tagging import tag_requests


def test_waiting_requests_share_a_turn_and_the_next_is_refused(backbone, catalog, monkeypatch):
    turns, started, go = [], threading.Event(), threading.Event()

    def held_back(model, requests):
        turns.append({request.plugin.name for request in requests})
        started.set()
        go.wait()
        return tag_requests(model, requests)

    monkeypatch.setattr(queueing, "tag_requests", held_back)
    batches, tasks = (
        queueing.SharedBatches(backbone, limit=4),
        ("merged", "names", "shapes", "mood"),
    )
    requests = [(catalog.named(task), f"Mark {task}") for task in tasks]
    with ThreadPoolExecutor(4) as pool:
        try:
            first = pool.submit(batches.tag, *requests[0])
            started.wait()
            rest = pool.map(lambda request: batches.tag(*request), requests[1:])
            while len(batches._waiting) < 3:
                time.sleep(0.01)
            with pytest.raises(PlugTaggerError, match="4 requests are waiting"):
                batches.tag(*requests[0])
        finally:
            go.set()
    assert [doc.text for doc in (first.result(), *rest)] == [f"Mark {task}" for task in tasks]
    assert turns[:2] == [{"merged"}, {"names", "shapes", "mood"}]


def test_a_fault_reaches_the_caller_and_frees_its_place(backbone, catalog, monkeypatch):
    batches, request = (
        queueing.SharedBatches(backbone, limit=1),
        (catalog.named("names"), "Mark"),
    )
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(queueing, "tag_requests", lambda *_: 1 / 0)
        batches.tag(*request)
    assert batches.tag(*request).text == "Mark"
