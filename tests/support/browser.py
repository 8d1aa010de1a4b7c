"""Open a page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path and not os.environ.get("LINKSTACK_ALL_TESTS"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(path):
    """Fails on any console message, error or request, and on overflow at a phone's width."""
    with chromium() as browser:
        page, events = browser.new_page(offline=True), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        page.goto(path.as_uri())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
        assert events == []


def assert_accessible(page):
    """Narrow and dark, and then wide and light: nothing overflows, and axe finds no serious fault."""
    for width, scheme in ((360, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        faults = Axe().run(page).response["violations"]
        serious = [each for each in faults if each["impact"] in ("serious", "critical")]
        assert not serious, [
            (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in serious
        ]


def visible_text(path):
    """A report has images that load, and no script."""
    with opened(path) as page:
        assert page.evaluate("document.images.length > 0 && [...document.images].every(image => image.naturalWidth)")
        assert page.locator("script").count() == 0
        return page.inner_text("body")
