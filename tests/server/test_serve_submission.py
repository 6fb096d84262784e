"""Submissions under `serve`: files that they write, slow servers, and responses."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.serving import Visitor, serving
from helpers.support import source
from werkzeug.serving import make_server

import xminesweeper
from xminesweeper import Response
from xminesweeper.server import create_app
from xminesweeper.server.watch import Watch

SAVING = """<html xmlns="http://www.w3.org/1999/xhtml" xmlns:ev="http://www.w3.org/2001/xml-events">
<head><model xmlns="http://www.w3.org/2002/xforms"><instance src="my list.xml"/>
<submission id="s" resource="my list.xml" method="put" replace="none"/>{}</model></head>
<body><group xmlns="http://www.w3.org/2002/xforms"><input ref="a" label="A"/><submit label="Save"/>
</group></body></html>"""
AT_ONCE = '<send ev:event="xforms-ready" submission="s"/>'


@pytest.mark.parametrize("more", ["", AT_ONCE])
def test_saving_is_no_edit(tmp_path, more):
    (form := tmp_path / "form.xhtml").write_text(SAVING.format(more))
    (data := tmp_path / "my list.xml").write_text("<d><a/></d>")
    with serving(form, "--allow", data) as address:
        first, second = Visitor(address), Visitor(address)
        first.post("Save", A="milk")
        second.post(A="tea")
        assert "milk" in data.read_text() and 'value="tea"' in second.text
        assert "started again" not in first.text + second.text
        assert 'value="milk"' in Visitor(address).text
        data.write_text("<d><a>by hand</a></d>")
        first.open()
        assert "started again" in first.text and "by hand" in first.text


def test_nothing_is_sent_until_a_visitor_comes(tmp_path):
    (form := tmp_path / "form.xhtml").write_text(SAVING.format(AT_ONCE))
    (data := tmp_path / "my list.xml").write_text(typed := "<d ><a ></a ></d >")
    with serving(form, "--allow", data) as address:
        assert data.read_text() == typed
        Visitor(address)
        assert data.read_text().endswith("<d><a/></d>")


def test_a_change_waits_only_for_the_work_that_may_have_made_it(tmp_path):
    (data := tmp_path / "data.xml").write_text("")
    watch = Watch([data], list)
    version = watch.version()
    with watch.writing() as written:
        data.write_text("saved")
        assert watch.version() == version
        written.append(data)
    assert watch.version() == version
    with watch.writing():
        data.write_text("edited by hand")
        assert watch.version() == version
    with watch.writing():
        assert watch.version() != version


def test_a_slow_server_holds_up_only_its_own_visitors(tmp_path):
    arrived, release = threading.Semaphore(0), threading.Event()

    def slow(environ, start_response):
        arrived.release()
        release.wait(60)
        start_response("503 Busy", [])
        return []

    server = make_server("127.0.0.1", 0, slow, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    origin = f"http://127.0.0.1:{server.port}"
    model = f'<submission resource="{origin}/" method="get" replace="none"/>'
    view = '<input ref="a" label="A"/><submit label="Send"/>'
    (form := tmp_path / "form.xhtml").write_bytes(source("<a/>", model, view))
    with serving(form, "--allow", origin) as address, ThreadPoolExecutor(12) as pool:
        try:
            visitors = [Visitor(address) for _ in range(12)]
            posts = [pool.submit(visitor.post, "Send") for visitor in visitors]
            assert all(arrived.acquire(timeout=20) for _ in posts)
            assert Visitor(address).post(A="free") == 200
            assert not any(post.done() for post in posts)
        finally:
            release.set()
            server.shutdown()
        assert all(post.result() == 200 for post in posts)
        assert all("503" in visitor.text for visitor in visitors)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("text/html; charset=latin-1", "text/html; charset=latin-1"),
        ('text/html; charset="é\n"', "text/html"),
        ("image/svg+xml", "image/svg+xml"),
        ("application/xml", "text/plain; charset=utf-8"),
        ("text/javascript", "text/plain; charset=utf-8"),
        ("application/pdf", "application/octet-stream"),
    ],
)
def test_a_response_is_sandboxed_and_shown_only_to_its_visitor(given, sent):
    form = source("", '<submission id="s" resource="x" method="get"/>' + AT_ONCE)
    response = Response(200, {"Content-Type": given, "Refresh": "0"}, b"<a/>")
    app = create_app(lambda: xminesweeper.load(form, transport=lambda _: response))
    shown = app.test_client().get("/", follow_redirects=True)
    assert (shown.data, shown.content_type) == (b"<a/>", sent)
    assert shown.headers["Content-Security-Policy"].startswith("sandbox allow-downloads;")
    assert shown.headers["X-Content-Type-Options"] == "nosniff" and "Refresh" not in shown.headers
    assert app.test_client().get("/response").status_code == 303
