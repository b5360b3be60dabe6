import re
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.site import serving
from tests.support.programs import require

_PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


@pytest.fixture
def open_page(world, browser):
    """Opens `afterword ui`. Whatever a test does there, nothing stored may run or be fetched."""
    faults, first = [], None

    def start(cwd=None, **options):
        """A further page visits the same command, with the first one's cookie."""
        nonlocal first
        if first:
            address, options["storage_state"] = first.url, first.context.storage_state()
        else:
            address = stack.enter_context(serving(world, cwd))
        base = f"http://{urlsplit(address).netloc}"
        page = stack.enter_context(browser.new_context(base_url=base, **options)).new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda m: re.search("Security Policy", m.text) and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith((base, "data:")) or faults.append(r.url))
        page.goto(base if first else address)
        first = first or page
        return page

    with ExitStack() as stack:
        yield start
    assert not faults
