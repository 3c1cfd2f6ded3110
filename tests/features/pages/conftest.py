import os
import shutil
from contextlib import ExitStack

import pytest

import annolab
from tests.labels import PANEL_ROWS, write
from tests.serving import serving


@pytest.fixture
def panel(run):
    """The worked example in the default store: o3 to o6 are split."""
    run("ingest", write("panel.csv", PANEL_ROWS), "--round", "r1")


@pytest.fixture
def serve():
    """Serve the default store on a free loopback port, and return the link."""
    with ExitStack() as running:

        def serve(media=None, token=True):
            project = running.enter_context(annolab.open())
            return running.enter_context(serving(project, media, token))

        yield serve


@pytest.fixture(scope="module")
def browser():
    """Chromium, or the Firefox whose path is in `ANNOLAB_TEST_FIREFOX`."""
    firefox = os.environ.get("ANNOLAB_TEST_FIREFOX")
    found = firefox or shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        stop = pytest.fail if os.environ.get("ANNOLAB_TEST_NO_SKIPS") else pytest.skip
        stop("Chromium is not installed: there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if firefox:
            offline = {"network.dns.disabled": True}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=offline
            )
            return
        # No name resolves, so nothing can leave this machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=found, args=[rules, "--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab that records its `requests`, and fails the test on a script error."""
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(10_000)
        page.requests, errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
