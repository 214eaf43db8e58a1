"""Ten minutes of 16 API clients with mixed tasks, while a plugin trains on the Train tab.

`python -m tests.apps.soak CORPUS`: a CoNLL file with one label column, of 100,000 words or more.
"""

import random
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import psutil
from playwright.sync_api import expect, sync_playwright

from analysis.speed.clients import call_for, served
from analysis.speed.measures import raw
from plugtagger import Tagger
from plugtagger.corpus import read_corpus
from tests.apps.visitor import Visitor

MINUTES = 10


def start_training(visitor, corpus):
    visitor.open("Train")
    visitor.upload("train-file", corpus)
    visitor.page.wait_for_selector("#candidates input")
    visitor.page.get_by_label("number input for Minutes").fill("60")
    visitor.type("train-name", "soak")
    visitor.page.click("#start-training")
    visitor.sees("#training-status").to_contain_text("Training")


def main(corpus):
    expect.set_options(timeout=300_000)
    tagger, chance = Tagger.load(), random.Random(0)
    tasks = [name for name in tagger.tasks if tagger.plugin(name).manifest.task_type != "pair"]
    texts = raw(chance.sample(read_corpus(corpus).sentences, 500))
    expected = tagger.tag_many(texts, chance.choices(tasks, k=len(texts)))
    print("tasks:", *tasks)
    with (
        tempfile.TemporaryDirectory() as plugins,
        served("--plugins", plugins) as (address, process),
        sync_playwright() as playwright,
        ThreadPoolExecutor(1) as apart,  # Playwright has this thread's event loop
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visitor = Visitor(browser, address)
        start_training(visitor, corpus)
        for minute in range(1, MINUTES + 1):
            replies, rate = apart.submit(
                call_for, address, expected, clients=16, seconds=60
            ).result()
            memory = psutil.Process(process).memory_info().rss / 1e6
            status = " ".join(visitor.page.inner_text("#training-status").split())
            print(minute, dict(replies), f"{rate:.1f}/s, {memory:.0f} MB, {status}", flush=True)
        visitor.press("Stop and keep")
        visitor.sees("#training-status").to_contain_text("Saved 'soak'")
        print(visitor.page.inner_text("#training-status"), "Page errors:", visitor.faults)


if __name__ == "__main__":
    main(sys.argv[1])
