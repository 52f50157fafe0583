import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browser.pages import PLAIN_HOST
from tests.web.serving import PATIENCE

FLAGS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--no-proxy-server",
    # A name that is not localhost gives the page what it gets on a local network without HTTPS.
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        path = path or shutil.which(playwright.chromium.executable_path)
        if path:
            expect.set_options(timeout=1000 * PATIENCE)
            yield playwright.chromium.launch(executable_path=path, args=FLAGS)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is missing: install it, or run `playwright install chromium`.")


@pytest.fixture
def problems():
    """Console errors and requests to other hosts. A test fails if any is left at its end."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, site, problems):
    """Opens an address in a browser of its own, with reduced motion unless told otherwise."""
    contexts = []

    def note_request(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", PLAIN_HOST):
            problems.append(request.url)

    def open_page(address="", script=None, **options):
        usual = {"viewport": {"width": 1000, "height": 720}, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**usual | options))
        contexts[-1].set_default_timeout(1000 * PATIENCE)
        page = contexts[-1].new_page()
        page.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", note_request)
        if script:
            page.add_init_script(script)
        page.goto(address if "://" in address else site.url + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
