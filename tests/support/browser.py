"""Open a page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def opened(path):
    """Fails on any console message, error or request, and on overflow at a phone's width."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("LINKSTACK_ALL_TESTS"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=chromium).new_page(offline=True), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        page.goto(path.as_uri())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
        assert events == []


def visible_text(path):
    """A report has images that load, and no script."""
    with opened(path) as page:
        assert page.evaluate("document.images.length > 0 && [...document.images].every(image => image.naturalWidth)")
        assert page.locator("script").count() == 0
        return page.inner_text("body")
