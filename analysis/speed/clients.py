"""Simultaneous clients of the app's API, each of which checks every reply."""

import asyncio
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpx2

from analysis.speed.measures import spread
from plugtagger import Doc

TURN_SECONDS = 5


def client_speed(expected: Sequence[Doc], *, rounds: int) -> dict[str, Any]:
    """Sentences a second with 1 client and with 16, by turns. The clients share the cores."""
    with served() as (address, _):
        call_for(address, expected, clients=16, seconds=2)
        turns = [
            {n: call_for(address, expected, clients=n, seconds=TURN_SECONDS) for n in (1, 16)}
            for _ in range(rounds)
        ]
    speeds = {f"{n} at once": spread([turn[n][1] for turn in turns]) for n in (1, 16)}
    return speeds | {"replies": sum((t[n][0] for t in turns for n in (1, 16)), Counter())}


def call_for(
    address: str, expected: Sequence[Doc], *, clients: int, seconds: float
) -> tuple[Counter[str], float]:
    """Counts of "right", "wrong" and "failed" replies, and the replies a second."""
    outcomes: Counter[str] = Counter()
    chance = random.Random(0)

    async def keep_calling(client: httpx2.AsyncClient, end: float) -> None:
        async with client:
            while time.perf_counter() < end:
                outcomes[await _outcome(client, chance.choice(expected))] += 1

    async def everyone() -> float:
        each = [httpx2.AsyncClient(base_url=address, timeout=60) for _ in range(clients)]
        began = time.perf_counter()
        await asyncio.gather(*(keep_calling(client, began + seconds) for client in each))
        return time.perf_counter() - began

    spent = asyncio.run(everyone())
    return outcomes, outcomes.total() / spent


async def _outcome(client: httpx2.AsyncClient, doc: Doc) -> str:
    try:
        reply = await client.post("gradio_api/run/tag", json={"data": [doc.text, doc.task, None]})
        (got,) = reply.raise_for_status().json()["data"]
    except httpx2.HTTPError:
        return "failed"
    theirs = got["text"], got["task"], got.get("label"), [t["label"] for t in got["tokens"]]
    ours = doc.text, doc.task, doc.label, [token.label for token in doc.tokens]
    return "right" if theirs == ours else "wrong"


@contextmanager
def served(*flags: str) -> Iterator[tuple[str, int]]:
    """The app in a process of its own: its address and process id."""
    command = [sys.executable, "-m", "app.cli.main", "serve", "--host", "127.0.0.1", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline() if server.stdout else ""
            yield re.findall(r"http\S+", line)[0], server.pid
        finally:
            server.terminate()
