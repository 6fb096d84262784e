"""The default transport: files, replies, and HTTP against servers started here on loopback."""

import gzip
import os
import re
import shutil
import socket
import ssl
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import trustme
from helpers.serving import Visitor
from helpers.serving import serving as serving_form
from helpers.support import source

import xminesweeper
from xminesweeper import FormError, Limits, Request
from xminesweeper.api.steps import parse, parse_script
from xminesweeper.check import check
from xminesweeper.network.transport import Gateway, Origin
from xminesweeper.xforms.submission.protocol import Headers, Refused, resolve

MANUAL = Path(__file__).parents[2] / "docs"
REPORT = """<message event="xforms-submit-done">done</message>
<message event="xforms-submit-error" value="concat(event('error-type'), ' ', event('response-status-code'))"/>"""
FAILED = ["resource-error NaN"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "forms").mkdir()
    monkeypatch.chdir(tmp_path / "forms")


def make(method, address, inside="", **options):
    model = f'<submission resource="{address}" method="{method}" replace="instance">{inside}{REPORT}</submission>'
    Path("form.xhtml").write_bytes(source("<a>1</a>", model, '<submit label="Send"/>'))
    return xminesweeper.load("form.xhtml", **options)


def sent(*args, **options):
    form = make(*args, **options)
    form.control("Send").activate()
    return form


# Files


def test_nothing_is_written_without_leave():
    form = sent("put", "my list.xml")
    assert (form.messages, os.listdir()) == (FAILED, ["form.xhtml"])
    assert form.notices[0].endswith("may not write my list.xml; let it with --allow 'my list.xml'")
    form.undo()
    assert len(form.notices) == 1


@pytest.mark.parametrize(
    ("address", "allow"),
    [("a b", "a b"), ("file:a.xml", "."), ("../a.xml", "../a.xml"), ("out/new/é.xml", "out/")],
)
def test_writing_reading_and_deleting(address, allow):
    path = Path(address.removeprefix("file:"))
    assert sent("put", address, allow=[allow]).messages == ["done"]
    path.write_bytes(path.read_bytes().replace(b">1<", b">2<"))
    assert sent("get", address, allow=[allow]).string("a") == "2"
    assert sent("delete", address).messages == FAILED and path.exists()
    assert sent("delete", address, allow=[allow]).messages == ["done"] and not path.exists()
    assert "there is no file" in sent("get", address, allow=[allow]).notices[0]


@pytest.mark.parametrize(
    "address", ["../x.xml", "%2e%2e/x.xml", "link.xml", "up/x.xml", "../forms2/x.xml"]
)
@pytest.mark.parametrize("method", ["get", "put", "delete"])
def test_no_way_out_of_a_folder(method, address):
    Path("../forms2").mkdir()
    outside = [Path("../x.xml"), Path("../forms2/x.xml")]
    for path in outside:
        path.write_text("<secret/>")
    Path("link.xml").symlink_to("../x.xml")
    Path("up").symlink_to("..")
    form = sent(method, address, allow=".")
    assert form.messages == FAILED and "--allow" in form.notices[0]
    assert [path.read_text() for path in outside] == ["<secret/>"] * 2


@pytest.mark.parametrize("method", ["put", "delete"])
@pytest.mark.parametrize("address", ["form.xhtml", "alias", "./form.xhtml"])
def test_never_the_form_itself(method, address):
    Path("alias").symlink_to("form.xhtml")
    assert "the form itself" in sent(method, address, allow=[".", "form.xhtml"]).notices[0]
    assert b"<submission" in Path("form.xhtml").read_bytes()


@pytest.mark.parametrize(
    ("method", "address"),
    [
        ("get", "pipe"),
        ("put", "pipe"),
        ("put", "sub"),
        ("put", "a%00"),
        ("post", "x"),
        ("put", "x" * 300),
    ],
)
def test_what_is_no_file(method, address):
    os.mkfifo("pipe")
    os.mkdir("sub")
    assert sent(method, address, allow=["."]).messages == FAILED


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    Path("x.xml").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in sent("put", "x.xml", allow=["."]).notices[0]
    assert (Path("x.xml").read_text(), len(os.listdir())) == ("old", 2)


@pytest.mark.parametrize(
    "target", ["", "*", "ftp://shop.invalid", "https://shop.invalid/api", "http://", 3]
)
def test_what_cannot_be_allowed(target):
    with pytest.raises(FormError, match="cannot allow"):
        make("get", "x", allow=[target])


def test_an_offline_gateway_only_reads(server):
    Path("x.xml").write_text("<a/>")
    gateway = Gateway(Path("form").absolute(), Limits(), pytest.fail, [".", server.origin])
    gateway.go_offline()
    url = Path("x.xml").absolute().as_uri()
    assert gateway(Request("GET", url, Headers())).body == b"<a/>"
    for method, address in ("PUT", url), ("DELETE", url), ("GET", server.origin):
        with pytest.raises(Refused, match="nothing is sent"):
            gateway(Request(method, address, Headers()))
    assert not server.seen


def test_explore_and_check_send_nothing(server):
    form = make("put", server.origin + "/ok", allow=[server.origin])
    xminesweeper.explore(form)
    assert (
        check(
            source(
                "",
                f'<submission resource="{server.origin}" method="put"/><send event="xforms-ready"/>',
            )
        )
        == []
    )
    assert (server.seen, form.requests) == ([], [])
    form.copy().control("Send").activate()
    assert (len(server.seen), form.requests) == (1, [])


@pytest.mark.parametrize("method", ["get", "put", "delete"])
@pytest.mark.parametrize("address", ["C#.xml", "C? 1.xml", "C?", "C#"])
def test_a_files_address_is_not_cut_short(method, address):
    Path("C").write_text("<other/>")
    form = sent(method, address, allow=["."])
    assert "encode-for-uri()" in form.notices[0] and Path("C").read_text() == "<other/>"
    assert sent("put", f"{{encode-for-uri('{address}')}}", allow=["."]).messages == ["done"]
    assert Path(address).is_file()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
@pytest.mark.parametrize("permitted", [True, False])
def test_a_replaced_file_keeps_its_owners(monkeypatch, permitted):
    def refuse(*args):
        raise PermissionError

    (path := Path("x.xml")).write_text("<old/>")
    os.chown(path, 1234, 5678)
    path.chmod(0o664)
    if not permitted:
        monkeypatch.setattr(os, "chown", refuse)
    assert sent("put", "x.xml", allow=["."]).messages == ["done"]
    status = path.stat()
    expected = (1234, 5678, 0o664) if permitted else (0, os.getegid(), 0o644)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == expected


@pytest.mark.parametrize(("text", "written"), [("é", False), ("e", True)])
def test_a_file_that_could_not_be_read_again_is_not_written(text, written):
    model = '<submission resource="x.xml" method="put" encoding="ISO-8859-1" omit-xml-declaration="true"/>'
    form = xminesweeper.load(source(text, model, '<submit label="Send"/>'), allow=["."])
    form.control("Send").activate()
    assert (Path("x.xml").exists(), not form.notices) == (written, written)


# A file that others write too

SHARED = """<submission id="Load" resource="x.xml" method="get" replace="instance"/>
<submission id="Peek" resource="x.xml" method="get" replace="none"/>
<submission id="Save" resource="x.xml" method="put" replace="none"/>
<submission id="Drop" resource="x.xml" method="delete" replace="none"/>"""
BUTTONS = "".join(
    f'<submit submission="{id}" label="{id}"/>' for id in "Load Peek Save Drop".split()
)
FIRST, THEIRS = "<d><a>first</a></d>", "<d><a>other</a></d>"


def store(text):
    Path("x.xml").unlink(missing_ok=True) if text is None else Path("x.xml").write_text(text)


def stored():
    return Path("x.xml").read_text() if Path("x.xml").exists() else None


def sharing(model="", **options):
    Path("form.xhtml").write_bytes(source("<a>mine</a>", SHARED + model, BUTTONS))
    return xminesweeper.load("form.xhtml", allow=["x.xml"], **options)


def pressed(form, *labels):
    """The new notices."""
    count = len(form.notices)
    for label in labels:
        form.control(label).activate()
    return " ".join(form.notices[count:])


@pytest.mark.parametrize("button", ["Save", "Drop"])
@pytest.mark.parametrize(("before", "after"), [(FIRST, THEIRS), (None, THEIRS), (FIRST, None)])
@pytest.mark.parametrize(
    "go_on",
    [
        lambda form: form,
        lambda form: form.copy(),
        lambda form: xminesweeper.resume(form.saved_game(), allow=["x.xml"]),
    ],
    ids=["same", "copy", "resumed"],
)
def test_what_another_did_to_a_file_is_kept(button, before, after, go_on):
    store(before)
    pressed(form := sharing(), "Load")
    store(after)
    form = go_on(form)
    assert "x.xml has changed" in pressed(form, button) and stored() == after
    pressed(form, "Load")
    assert not pressed(form, "Save", "Save", "Drop", "Save")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ('<instance id="o" src="x.xml"/>', {}),
        ("", {"instance": "x.xml"}),
        ("""<bind ref="a" calculate="unparsed-text('x.xml')"/>""", {}),
    ],
)
def test_any_reading_of_a_file_counts(model, options):
    store(FIRST)
    first, second = sharing(model, **options), sharing(model, **options)
    twin, game = first.copy(), first.saved_game()
    assert not pressed(first, "Save")
    for form in second, twin, xminesweeper.resume(game, allow=["x.xml"]):
        assert "has changed" in pressed(form, "Save")


def test_a_game_moves_with_its_files(monkeypatch):
    store(FIRST)
    pressed(form := sharing(), "Load")
    form.save("game.xml")
    shutil.copytree(".", "../moved")
    monkeypatch.chdir("../moved")
    store(THEIRS)
    assert "has changed" in pressed(xminesweeper.resume("game.xml", allow=["x.xml"]), "Save")


def test_a_load_that_fails_or_is_undone_does_not_count():
    store("<d>A slip & a long list</d>")
    form = sharing()
    assert "has not been loaded" in pressed(form, "Load", "Save")
    store(FIRST)
    pressed(form, "Load")
    store(THEIRS)
    pressed(form, "Load")
    form.undo()
    assert "has changed" in pressed(form.copy(), "Save") and stored() == THEIRS
    form.redo()
    assert not pressed(form, "Save")
    form.undo()
    form.undo()
    assert not pressed(form, "Save") and "first" in stored()


def test_a_form_can_overwrite_on_purpose():
    store(FIRST)
    form = sharing()
    assert not pressed(form, "Save")
    store(THEIRS)
    assert not pressed(form, "Peek", "Save") and "mine" in stored()


@pytest.mark.parametrize("apart", [False, True], ids=["threads", "as if processes"])
def test_of_those_who_save_at_once_one_succeeds(monkeypatch, apart):
    store(FIRST)
    forms = [sharing('<send event="xforms-ready" submission="Load"/>') for _ in range(4)]
    for number, form in enumerate(forms):
        form.set("a", number)
    if apart:
        monkeypatch.setattr("xminesweeper.network.transport._WRITING", nullcontext())
    monkeypatch.setattr(os, "fsync", lambda descriptor: threading.Event().wait(0.05))
    with ThreadPoolExecutor(4) as pool:
        notices = list(pool.map(pressed, forms, ["Save"] * 4))
    assert notices.count("") == 1 and f">{notices.index('')}<" in stored()


def test_no_file_at_the_start_is_no_news_if_the_form_hears_of_it():
    start = '<send event="xforms-ready" submission="Load"/>'
    assert "there is no file" in sharing(start).notices[0]
    form = sharing(start + '<message event="xforms-submit-error">none yet</message>')
    assert (form.notices, form.messages) == ([], ["none yet"])
    assert "there is no file" in pressed(form, "Load")


# Passwords


@pytest.mark.parametrize(
    "password", ["hunter2", "hunter/2", "hunter#2", "?hunter", "a@hunter", "hunter 2", "hunter" * 9]
)
@pytest.mark.parametrize("scheme", ["http:", "ftp:"])
@pytest.mark.parametrize("replies", [[], [("", 500, None)]])
def test_a_password_in_an_address_is_never_shown(password, scheme, replies):
    address = f"{scheme}//ann:{password}@127.0.0.1:1/x"
    form = sent("put", address, replies=replies, trace=True)
    shown = [form.trace, *form.exchanges]
    with suppress(FormError):
        form.undo()
    with pytest.raises(FormError) as unread:
        xminesweeper.load(source("", f'<instance id="o" src="{address}"/>'), replies=replies)
    with pytest.raises(FormError) as disallowed:
        make("put", "x", allow=[address])
    shown += [*form.notices, unread.value, disallowed.value]
    assert form.notices and "hunter" not in " ".join(map(str, shown))


def test_nor_is_one_that_is_written_in_an_expression():
    address = "'http://ann:hunter2@127.0.0.1:1/'"
    view = f'<setvalue event="xforms-ready" ref="b" value="{address}"/>'
    form = xminesweeper.load(
        source("<a/><b/>", f'<bind ref="a" calculate="{address}"/>{view}'), trace=True
    )
    with pytest.raises(FormError) as unread:
        form.evaluate(f"unparsed-text({address})")
    for shown in map(str, (form.trace, form.explain("a"), unread.value)):
        assert "***@" in shown and "hunter" not in shown


@pytest.mark.parametrize(
    "text",
    [
        "//c[@x]",
        "//my:c[@x] | //@y",
        "concat('http://h:', @port)",
        "http://h:80/@ann, by a@b",
        "http://[::1]/@a",
    ],
)
def test_what_is_no_password_is_shown(text):
    assert str(FormError(text)) == text


# Replies


def test_the_latest_reply_that_fits_answers():
    Path("two.xml").write_text("<d><a>2</a></d>")
    form = make("put", "my list.xml", allow=["."])
    for line in "reply my list := 500", "reply .xml := 200 two.xml", "reply other := 404":
        parse(line).take(form)
        form.control("Send").activate()
    assert (form.messages, form.string("a")) == (["resource-error 500", "done", "done"], "2")
    assert str(form.exchanges[1]).endswith("→ 200 OK (15 bytes)")
    assert not Path("my list.xml").exists()


@pytest.mark.parametrize(
    "line", ["reply x", "reply x := ok", "reply x := 999", "reply x := 200 none"]
)
def test_a_bad_reply(line):
    with pytest.raises(FormError):
        parse(line).take(make("get", "x"))


def test_the_manuals_list():
    shutil.copy(MANUAL / "submission/todo.xhtml", ".")
    script = MANUAL / "submission/todo.steps"
    form = xminesweeper.load(
        "todo.xhtml", replies=[("todo.xml", 200, script.with_name("two-tasks.xml"))]
    )
    page = (MANUAL / "submission.md").read_text("utf-8")
    assert script.read_text() in page and check("todo.xhtml") == []
    shown = re.findall("```xml\n(.*?)```", page, re.S)[0]
    assert " ".join(shown.split()) in " ".join(Path("todo.xhtml").read_text().split())
    for step in parse_script(script.read_bytes(), str(script)):
        step.take(form)
    assert not Path("todo.xml").exists()
    form = xminesweeper.load("todo.xhtml", allow=["todo.xml"])
    for line in "enter Task := Buy milk", "press Add", "press Save":
        parse(line).take(form)
    form = xminesweeper.load("todo.xhtml")
    assert form.string("task") == "Buy milk"
    exec(re.findall("```python\n(.*?)```", page, re.S)[0], {})


# HTTP


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, self.headers, body))
        route = self.server.routes[self.path.partition("?")[0]]
        with suppress(OSError):
            for piece in route() if callable(route) else [route]:
                self.wfile.write(piece)
        self.server.finished.set()

    do_GET = do_POST = do_PUT = answer


def reply(status, body=b"", *headers):
    lines = [f"HTTP/1.0 {status}", "Content-Type: application/xml", *headers, "", ""]
    return "\r\n".join(lines).encode() + body


def serving(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.origin = f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.routes = {"/ok": reply("200 OK", b"<d><a>2</a></d>")}
        server.seen, server.finished = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


server = pytest.fixture(serving, name="server")
other = pytest.fixture(serving, name="other")


def answered(server, route, method="post", inside="", also=(), **options):
    server.routes["/x"] = route
    return sent(method, server.origin + "/x", inside, allow=[server.origin, *also], **options)


def test_success(server):
    form = answered(server, server.routes["/ok"], inside='<header name="X" value="€&#10;Y: 1"/>')
    assert (form.messages, form.string("a"), form.notices) == (["done"], "2", [])
    ((method, path, headers, body),) = server.seen
    assert (method, path, body) == ("POST", "/x", form.requests[0].body)
    assert (headers["X"].encode("latin-1").decode(), headers["Y"]) == ("€ Y: 1", None)


@pytest.mark.parametrize(
    ("trusted", "name"), [(True, "127.0.0.1"), (False, "127.0.0.1"), (True, "other.example")]
)
def test_https_needs_a_trusted_certificate_for_that_host(monkeypatch, trusted, name):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path("trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "trusted.pem")
    with contextmanager(serving)(authority.issue_cert(name)) as server:
        form = answered(server, server.routes["/ok"])
    if trusted and name == "127.0.0.1":
        assert (form.messages, form.string("a")) == (["done"], "2")
    else:
        assert (form.messages, server.seen) == (FAILED, [])
        assert "certificate verify failed" in form.notices[0]


def test_serve_reads_an_allowed_origin_for_each_visitor(server, capfd):
    model = f'<instance id="o" src="{server.origin}/ok"/>'
    Path("form.xhtml").write_bytes(source("", model, """<output value="instance('o')/a * 21"/>"""))
    with serving_form("form.xhtml", "--allow", server.origin) as address:
        assert not server.seen
        assert ">42<" in Visitor(address).text and len(server.seen) == 1
    assert "--allow" not in capfd.readouterr().err


def test_no_connection_without_leave(server, other):
    form = sent("post", server.origin + "/ok", allow=[other.origin, "."])
    assert form.notices[0].endswith(f"--allow {server.origin}")
    disguised = other.origin + "@" + server.origin.removeprefix("http://")
    assert sent("get", disguised, allow=[other.origin]).messages == FAILED
    assert server.seen == other.seen == []


@pytest.mark.parametrize("name", ["Host", "content-length", "Transfer-Encoding"])
def test_headers_that_belong_to_the_connection(server, name):
    form = answered(server, b"", inside=f'<header name="{name}" value="1"/>')
    assert (form.messages, server.seen) == (FAILED, [])


def test_the_environment_is_ignored(server, other, monkeypatch):
    Path("netrc").write_text("default login me password secret")
    for name in "http_proxy", "HTTP_PROXY", "ALL_PROXY":
        monkeypatch.setenv(name, other.origin)
    for name, value in {"NETRC": "netrc", "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    assert answered(server, reply("204 Done")).messages == ["done"]
    assert "Authorization" not in server.seen[0][2] and not other.seen


def test_an_error_status(server):
    form = answered(server, reply("503 Busy", b"<e/>"))
    assert (form.messages, form.string("a"), len(server.seen)) == (["resource-error 503"], "1", 1)
    assert form.notices[0].endswith("the answer was 503 Busy")


def test_nobody_listens():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        assert "cannot connect to 127.0.0.1" in sent("get", origin, allow=[origin]).notices[0]


@pytest.mark.parametrize(("status", "method"), [(302, "GET"), (303, "GET"), (307, "POST")])
def test_a_redirect(server, status, method):
    assert answered(server, reply(status, b"", "Location: ok")).string("a") == "2"
    assert (server.seen[1][0], bool(server.seen[1][3])) == (method, method == "POST")


def test_a_redirect_stays_within_the_allowed_origins(server, other):
    away = reply(307, b"", f"Location: {other.origin}/ok")
    assert answered(server, away).notices[0].endswith(f"--allow {other.origin}")
    assert not other.seen
    form = answered(server, away, inside='<header name="X-Key" value="k"/>', also=[other.origin])
    assert form.messages == ["done"] and "X-Key" not in other.seen[0][2]
    for target in Path("form.xhtml").absolute().as_uri(), "/x", "http://[":
        assert answered(server, reply(302, b"", f"Location: {target}")).messages == FAILED


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", reply("200 OK")])
def test_a_slow_response(server, start):
    def drip():
        yield start
        while not threading.Event().wait(0.02):
            yield b" "

    form = answered(server, drip, limits=Limits(seconds=1))
    assert form.messages == FAILED and "'seconds'" in form.notices[0]
    assert server.finished.wait(20)  # the connection has been closed


def endless():
    yield reply("200 OK")
    while True:
        yield b" " * 10_000


@pytest.mark.parametrize(
    "route",
    [
        endless,
        reply("200 OK", b"", "Content-Length: 999999999999"),
        reply("200 OK", gzip.compress(b" " * 20_000_000), "Content-Encoding: gzip"),
        reply("200 OK", zlib.compress(b" " * 20_000_000), "Content-Encoding: deflate"),
    ],
    ids=["endless", "announced", "gzip", "deflate"],
)
def test_a_huge_response(server, route):
    form = answered(server, route, limits=Limits(file_bytes=100_000))
    assert form.messages == FAILED and "'file_bytes'" in form.notices[0]


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(b"<d>z</d>")),
        ("GZIP", gzip.compress(b"<d>z") + gzip.compress(b"</d>")),
        ("deflate", zlib.compress(b"<d>z</d>")),
        ("deflate", zlib.compress(b"<d>z</d>", wbits=-15)),
        ("deflate, gzip", gzip.compress(zlib.compress(b"<d>z</d>"))),
    ],
    ids=range(5),
)
def test_a_compressed_response_must_be_whole(server, coding, body):
    header = f"Content-Encoding: {coding}"
    assert answered(server, reply("200 OK", body, header)).string(".") == "z"
    assert answered(server, reply("200 OK", body[:-1], header)).messages == FAILED


def test_interim_responses_are_passed_over(server):
    early = b"".join(b"HTTP/1.1 %d Soon\r\nLink: </a>\r\n\r\n" % n for n in (100, 102, 103))
    assert answered(server, early + server.routes["/ok"]).string("a") == "2"


@pytest.mark.parametrize(
    ("location", "target"),
    [
        ("/é?q=é".encode(), "/%C3%A9?q=%C3%A9"),
        (b"/%C3%A9%2F", "/%C3%A9%2F"),
        (b"/\xe9", "/%E9"),
        (b"ORIGIN/a/../b/./c#d", "/b/c"),
        (b"ORIGIN/a/b/..", "/a/"),
        (b"ORIGIN/a//b;c=[1]?../d|", "/a//b;c=[1]?../d%7C"),
    ],
)
def test_the_target_of_a_request(server, location, target):
    server.routes[target.partition("?")[0]] = server.routes["/ok"]
    location = location.replace(b"ORIGIN", server.origin.encode())
    form = answered(server, b"HTTP/1.0 302 Found\r\nLocation: %b\r\n\r\n" % location)
    assert (server.seen[1][1], form.messages) == (target, ["done"])


@pytest.mark.parametrize(
    ("name", "host"),
    [
        ("straße", "xn--strae-oqa"),
        ("BÜCHER", "xn--bcher-kva"),
        ("βόλος", "xn--nxasmm1c"),
        ("A_b", "a_b"),
    ],
)
def test_a_hosts_name_is_read_as_browsers_read_it(name, host):
    address = f"http://{name}.invalid"
    allowed = Gateway(None, Limits(), allow=[address]).default.origins
    assert allowed == {Origin.of(resolve("", address))} == {("http", f"{host}.invalid", 80)}


def test_cookies_are_shown_apart_and_never_sent_back(server):
    cookies = ["a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT", "b=2"]
    lines = [f"Set-Cookie: {cookie}" for cookie in cookies]
    server.routes["/ok"] = reply("204 Done", b"", *lines)
    inside = """<header name="Cookie"><value>c=3</value><value>d=4</value></header>
    <message event="xforms-submit-done" iterate="event('response-headers')[name = 'Set-Cookie']" value="value"/>"""
    form = answered(server, reply(302, b"", "Location: ok", *lines), "put", inside)
    assert form.messages == [*cookies, "done"]
    assert [(seen[0], seen[2].get_all("Cookie")) for seen in server.seen] == [
        ("PUT", ["c=3; d=4"])
    ] * 2


@pytest.mark.parametrize(
    "route",
    [
        b"",
        b"\x1b[2Jnonsense\r\n\r\n",
        reply("200 OK", b"<d/>", "Content-Length: 50"),
        reply("200 OK", b"zz\r\n", "Transfer-Encoding: chunked"),
        reply("200 OK", b"<d/>", "Content-Encoding: gzip"),
        reply("200 OK", b"<d/>", *["X: 1"] * 50_000),
        reply("200 OK", b"<d>"),
        reply("200 OK", b"<d/>", "Content-Encoding: br"),
        reply("302 Found", b"", "Location: http://127.0.0.1:x/"),
    ],
    ids=range(9),
)
def test_a_malformed_response(server, route):
    form = answered(server, route)
    assert form.messages in (FAILED, ["parse-error 200"]) and form.string("a") == "1"
    assert form.notices[0].isprintable()


def test_an_instance_from_an_allowed_origin(server):
    form = source("", f'<instance id="o" src="{server.origin}/ok"/>')
    with pytest.raises(FormError, match=f"--allow {server.origin}"):
        xminesweeper.load(form)
    assert not server.seen
    assert xminesweeper.load(form, allow=[server.origin]).string("instance('o')/a") == "2"
