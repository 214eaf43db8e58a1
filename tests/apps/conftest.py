import shutil
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from app.web.page import launch
from app.web.site import Site
from plugtagger.catalog import Catalog
from tests.apps.visitor import Visitor

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        found = next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="package")
def serve():
    pages = []

    def start(site, **options):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        page, address = launch(site, host="127.0.0.1", port=port, **options)
        pages.append(page)
        return address

    yield start
    for page in pages:
        page.close(verbose=False)


@pytest.fixture(scope="package")
def site(backbone, trained, tmp_path_factory):
    folder = shutil.copytree(trained, tmp_path_factory.mktemp("site") / "plugins")
    return Site(backbone, Catalog(folder), trusted=True, fast=backbone)


@pytest.fixture(scope="package")
def address(serve, site):
    return serve(site)


@pytest.fixture
def visit(browser):
    """Opens a page in a browser of its own. It may raise no error and call no other host."""
    visitors = []

    def open_page(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.faults == []


@pytest.fixture
def visitor(visit, address):
    return visit(address)
