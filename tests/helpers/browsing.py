"""Fixtures for tests in a real Chromium, used as people use it."""

import os
import shutil
import threading
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

import xminesweeper
from xminesweeper.server import create_app

from .publishing import PublishedSite, ready

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# A page that names another host, as a published one does by default, must not reach it from a test.
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]

expect.set_options(timeout=15_000)  # the tests share the cores with each other


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_context().new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.context.close()
    assert errors == []


class Site:
    """A server in this process. `form` is its newest game's; each step waits `delay` seconds."""

    def __init__(self, source, transport=None, **options):
        self.source, self.transport, self.delay = source, transport, 0
        self.app = create_app(self._start, **options)
        self.server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.address = f"http://127.0.0.1:{self.server.port}/"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def _start(self):
        self.form = xminesweeper.load(self.source, seed=1, transport=self.transport)
        return self.form

    def _answer(self, environ, start_response):
        time.sleep(self.delay * (environ["REQUEST_METHOD"] == "POST"))
        return self.app(environ, start_response)


# For a test of what only a server does, such as to share a game between tabs.
only_served = pytest.mark.parametrize("kind", ["served"])


@pytest.fixture(params=["served", "published"])
def kind(request):
    return request.param


@pytest.fixture
def visit(page, kind, request, tmp_path_factory):
    """Opens a form in the page or in another. A test runs once for each kind of page."""
    with ExitStack() as stack:

        def serve(source, page=page, **options):
            site = Site(source, **options)
            stack.callback(site.server.shutdown)
            page.goto(site.address)
            return site

        def publish(source, page=page, **options):
            site = PublishedSite(source, tmp_path_factory.mktemp("page"), runtime, warm, **options)
            warm.finish()
            warm.lend(page.context)
            page.goto(site.address)
            if page.locator(".xf-needs-script").count():
                pytest.skip("a published page needs JavaScript")
            ready(page)
            return site

        if kind == "published":
            runtime, warm = map(request.getfixturevalue, ["runtime", "warm"])
            stack.callback(warm.finish)
        yield serve if kind == "served" else publish


def centre(target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(target, delay=80):
    """Where the target is when the button goes down, wherever it is by the time it comes up."""
    target.page.mouse.click(*centre(target), delay=delay)


def named(page, label):
    return page.get_by_role("button", name=label, exact=True)


def shows(page, text):
    """Wait until the output with the id "out" has some text."""
    expect(page.locator("#out")).to_have_text(text)


def cell(page, row, column):
    return page.locator(f'button[aria-label^="Row {row}, column {column}:"]')
