"""Pages that hold the engine, on a Pyodide from the folder that PYODIDE names."""

import base64
import os
import threading
import zlib
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from lxml import etree
from playwright.sync_api import Error, expect

import xminesweeper
from xminesweeper.api.saving import sign
from xminesweeper.publish import packing
from xminesweeper.publish.standalone import Start, standalone


class Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    """The address of a static server on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def pyodide():
    if not os.environ.get("PYODIDE"):
        pytest.skip("PYODIDE does not name a folder that has Pyodide, with lxml and regex")
    return os.environ["PYODIDE"]


@pytest.fixture(scope="session")
def runtime(pyodide):
    with hosting(pyodide) as address:
        yield address


def ready(page):
    """Wait until a published page takes input."""
    page.wait_for_selector("#xf-starting[role=alert], body:not([inert]) #xf-again", timeout=120_000)
    expect(page.locator("#xf-starting")).to_have_count(0)
    return page


def opened(saved, source):
    """A game from the browser's storage, on CPython. `source` is the file of its form."""
    game = etree.fromstring(zlib.decompress(base64.b64decode(saved)))
    game.find("form").set("absolute", str(Path(source).absolute()))
    return xminesweeper.resume(sign(game))


def kept(page, source):
    """The game that a reload of the page would go on with."""
    stored = page.evaluate("sessionStorage[`xminesweeper ${location.href}`]")
    return opened(stored.split()[1], xminesweeper.bundled_forms().get(source, source))


class WarmWorker:
    """The real worker, kept running for many pages, since Pyodide takes seconds to start.

    A page that is given it has its messages passed on. It serves only the last page to call on it.
    """

    _RELAY = """window.Worker = class {
      constructor() { window.worker = this; }
      postMessage(message) { toWorker(message); }
    }"""

    def __init__(self, browser, runtime):
        self.home, self.caller, self.delay = browser.new_page(), None, 0
        self.home.goto(runtime + "pyodide-lock.json")
        self.home.expose_function("toPage", self._to_page)
        with self.home.expect_worker() as started:
            self.home.evaluate(
                """source => {
                  window.worker = new Worker(URL.createObjectURL(new Blob([source])));
                  worker.onmessage = ({ data }) => toPage(data);
                }""",
                (packing.PACKAGE / "publish" / "worker.js").read_text("utf-8"),
            )
        self.worker, self.contexts = started.value, []
        self.worker.evaluate(
            """async ([runtime, code]) => {
              python = startPython(runtime);
              player = await startPlayer(code);
            }""",
            [runtime, base64.b64encode(packing.code(inspect=True)).decode()],
        )

    def lend(self, context):
        self.delay = 0
        if context not in self.contexts:
            self.contexts.append(context)
            context.expose_binding("toWorker", self._to_worker)
            context.add_init_script(self._RELAY)

    def _to_worker(self, source, message):
        self.caller = source["page"]
        self.home.evaluate(
            "([message, delay]) => { setTimeout(() => worker.postMessage(message), delay); }",
            [message | {"code": ""}, 1000 * self.delay * ("step" in message)],
        )

    def _to_page(self, message):
        with suppress(Error):  # the page has gone
            if self.caller:
                self.caller.evaluate("data => worker.onmessage({ data })", message)

    def finish(self):
        """Let a step that is under way end, or the next page would get its answer."""
        self.caller = None
        self.home.evaluate("for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id)")
        self.worker.evaluate("clearTimeout(timer); timer = null")


@pytest.fixture(scope="module")
def warm(browser, runtime):
    return WarmWorker(browser, runtime)


class PublishedSite:
    """What `Site` is to a test, for a page that holds the engine."""

    def __init__(self, source, folder, runtime, warm, inspect=False):
        if isinstance(source, bytes):
            (folder / "form.xhtml").write_bytes(source)
            source = folder / "form.xhtml"
        self.source, self.warm = xminesweeper.bundled_forms().get(source, source), warm
        page = standalone(xminesweeper.load(source, seed=1), Start(seed=1), inspect, runtime)
        (folder / "page.html").write_text(page.html, "utf-8")
        self.address = (folder / "page.html").as_uri()

    @property
    def form(self):
        return opened(self.warm.worker.evaluate("JSON.parse(player.save()).saved"), self.source)

    delay = property(fset=lambda self, seconds: setattr(self.warm, "delay", seconds))
