"""What a person does on the page."""

import re
from pathlib import Path

from playwright.sync_api import expect


class Visitor:
    def __init__(self, browser, address, *, width=1440, scheme="light"):
        self.faults = []
        self.page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        own = (address, "data:", "blob:")
        self.page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        self.page.goto(address)
        self.page.wait_for_selector("#result .pt-text")

    def sees(self, selector):
        return expect(self.page.locator(selector))

    def open(self, *tabs):
        for name in tabs:
            tab = self.page.get_by_role("tab", name=name, exact=True)
            if not tab.is_visible():
                self.page.locator(".overflow-menu > button").first.click()
                tab = self.page.locator(".overflow-dropdown").first.get_by_text(name, exact=True)
            tab.click()

    def press(self, name):
        self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}")).first.click()

    def type(self, name, text):
        self.page.locator(f"#{name} :is(textarea, input):not([type=range])").fill(text)

    def choose(self, name, option):
        self.page.locator(f"#{name} input").click()
        self.page.get_by_role("option", name=re.compile(rf"^{re.escape(option)}( ·|$)")).click()

    def upload(self, name, path):
        self.page.locator(f"#{name} input[type=file]").set_input_files(path)
        self.page.wait_for_selector(f"#{name} .file-preview")

    def download(self, selector):
        with self.page.expect_download() as started:
            self.page.locator(selector).first.click()
        return Path(started.value.path()).read_bytes()

    def tag(self, text, task):
        self.choose("tag-task", task)
        self.type("tag-text", text)
        self.sees("#tag-facts").to_contain_text(f"the {task} plugin")

    def sees_labels(self, labels):
        self.sees("#result .pt-column .pt-label").to_have_text(labels.split())
