"""Takes the manual's pictures: python -m tests.apps.screenshots [FOLDER WIDTH light|dark]."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from app.web.page import launch
from app.web.site import Site
from app.web.tabs.evaluate import SAMPLE
from tests.apps.visitor import Visitor


def views(visitor):
    """Sets each view up, then yields its name and something that shows it is ready."""
    yield "tag", "#result mark"
    visitor.press("All tasks at once")
    yield "all-tasks", "#aligned table"
    visitor.press("All tasks at once")
    visitor.tag("The plot is thin, but I could not stop smiling.", "sentiment")
    yield "sentence-task", "#result .pt-bars"
    for tab, name, ready in (
        ("Look inside", "inside", "attention"),
        ("Label words", "label-words", "shares"),
        ("Switch time", "switch-time", "disk"),
        ("Results", "results", "variants"),
        ("Plugins", "plugins", "curve"),
    ):
        visitor.open(tab)
        yield name, f"#{ready} .main-svg"
    for tab, name, form, sample, ready in (
        ("Tag a file", "tag-file", "file", "sentences.txt", "#documents .entry"),
        ("Evaluate", "evaluate", "evaluate", SAMPLE.name, "#confusion .main-svg"),
    ):
        visitor.open("Files", tab)
        visitor.press(sample)
        visitor.page.wait_for_selector(f"#{form}-upload .file-preview")
        visitor.page.click(f"#{form}-run")
        yield name, ready
    visitor.open("Train")
    visitor.upload("train-file", SAMPLE)
    yield "train", "#candidates input"


def main(folder="docs/images", width="1280", scheme="light"):
    with tempfile.TemporaryDirectory() as plugins, sync_playwright() as playwright:
        site = Site.load(None, Path(plugins), None, trusted=True)
        _, address = launch(site, host="127.0.0.1", port=None)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visitor = Visitor(browser, address, width=int(width), scheme=scheme)
        visitor.page.set_viewport_size({"width": int(width), "height": 600})
        for name, ready in views(visitor):
            visitor.page.wait_for_selector(ready)
            visitor.page.mouse.move(0, 0)
            visitor.page.wait_for_timeout(1000)
            visitor.page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
