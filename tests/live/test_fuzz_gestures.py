"""Whatever a page posts, it gets an answer, and its game goes on."""

import base64
import io
import json
import random
import re

import pytest
from helpers.support import ITEMS, ROUNDS, button, source
from helpers.wild import Wild
from werkzeug.datastructures import MultiDict

import xminesweeper
from xminesweeper import Limits, Response
from xminesweeper.publish import packing, worker
from xminesweeper.server import create_app

LIMITS = Limits(nodes=5000, iterations=3000, value_chars=5000, seconds=10, depth=30)
COUNT = '<setvalue ev:event="{}" ref="/d/count" value=". + 1"/>'.format
EVERYTHING = source(
    "<count>0</count><t/><pw/><day/><at/><on/><n>3</n><one/><many/><file name=''/><r>1</r><r>2</r>",
    """<bind ref="day" type="date" required="true()"/><bind ref="at" type="dateTime"/>
    <bind ref="on" type="boolean"/><bind ref="n" type="decimal" constraint="xs:decimal(.) &lt; 9"/>
    <bind ref="file" type="base64Binary"/><bind ref="many" relevant="not(../on)"/>
    <submission resource="reply.txt" method="get" replace="all" validate="false"/>""",
    f"""{COUNT("keydown")}<textarea ref="t" incremental="true"/><secret ref="pw"/><input ref="day"/>
    <input ref="at"/><input ref="on"/><input ref="n"/><range ref="n" start="0" end="9" step="0.5"/>
    <select1 ref="one" selection="open">{ITEMS}</select1><submit label="Send"/>
    <select ref="many" appearance="full"><itemset ref="../r"><label ref="."/><value ref="."/>
    </itemset></select><upload ref="file"><filename ref="@name"/></upload>
    <output ref="file" mediatype="image/*"/><trigger command="undo" label="Undo"/>
    <repeat id="rows" ref="r"><h:p id="p{{.}}">{COUNT("mouseover mouseup dblclick")}{{.}}</h:p>
    <trigger label="Drop"><delete ev:event="mousedown contextmenu" ref="."/></trigger>
    <dialog id="ask"><input ref="."/></dialog>{button('<show dialog="ask"/>')}</repeat>
    {button('<insert context="." origin="element(&apos;r&apos;, count)"/><load ref="t"/>')}
    {button('<dispatch name="keydown" targetid="rows" delay="1"/><message ref="t"/>')}""",
)
TEXTS = [
    *"1 2 0 -1 2.5 1e3 +5 1e999 NaN INF ? a true 2024-02-30 2024-02-29 0000-01-01T24:00 ٣ ²".split(),
    *("2024-02-29T10:00", "10:61", "", " ", "\0", "\r\n", "\ud800", "\uffff", "<b>&", "9" * 5000),
    *("undo", "redo", "http://[", "//u:p@h", "//*", "/", "1,1", "0,0", "(", "'a'", "/d/t", "//@*"),
]
KEYS = "ArrowLeft ArrowRight ArrowUp ArrowDown Enter Escape f 1".split()
EVENTS = "mousedown mouseup mouseover dblclick click keydown".split()
NAMES = "activate contextmenu close focus blur command key mouse detail explain pick".split()
NAMES += "request revision field- field-x field-1-typed field-1-1 start-again".split()


def gesture(rng, html, revision):
    """The entries of one post: mostly what the script might send, from this or an older page."""
    pick = rng.choice
    serials = re.findall(r'data-xf="(\d+)"', html) or ["1"]
    controls = re.findall(r'name="(?:activate|close)" value="(\d+)"', html) or serials
    fields = re.findall(r'name="(field-[^"]+)"', html) or [f"field-{pick(serials)}"]
    file = pick([b"", b"\x89PNG\r\n", b"<svg/>", b"\xff\0"]), pick(TEXTS), pick(TEXTS)
    entries = [("revision", revision)] if rng.random() < 0.95 else []
    for _ in range(pick([0, 1, 1, 1, 1, 2, 4])):
        serial = pick([pick(controls), pick(serials)])
        entries += pick(
            [
                *[[("activate", serial), ("detail", pick("012"))]] * 3,
                *[[(pick(fields), pick(TEXTS)) for _ in range(pick([1, 1, 2]))]] * 3,
                [(pick(["contextmenu", "close", "focus", "blur", "pick"]), serial)],
                [("mouse", f"{pick(EVENTS)} {pick([serial, ''])} {pick('0129')} {pick('0149')}")],
                [("command", pick(["undo", "undo", "redo"]))],
                [("key", pick(KEYS))],
                [("explain", pick(TEXTS))],
                [(pick([*fields, "field-" + serial, pick(NAMES)]), file)],
                [(pick([*NAMES, "field-" + serial]), pick([*TEXTS, serial]))],
            ]
        )
    return entries


class Served:
    def __init__(self, path, transport, rng):
        def start():
            self.form = xminesweeper.load(path, seed=1, limits=LIMITS, transport=transport)
            return self.form

        self.app, self.rng = create_app(start, inspect=True), rng
        self.app.testing = True  # so that an exception comes out
        self.client = self.app.test_client()

    def open(self):
        response = self.client.get("/", follow_redirects=False)
        if response.status_code == 303:
            self.client.get("/response")
            return self.open()
        return response.text if response.status_code == 200 else None

    def post(self, entries):
        def sent(text):
            return text.encode(errors="replace").decode()

        data = MultiDict(
            (name, sent(v) if isinstance(v, str) else (io.BytesIO(v[0]), ascii(v[1]), "image/png"))
            for name, v in entries
        )
        response = self.client.post(self.rng.choice(["/step"] * 9 + ["/"]), data=data)
        assert response.status_code in (200, 303, 400, 409), response.text
        return response.json if response.is_json else {}


class Published:
    def __init__(self, path, transport, rng):
        files = packing.archive({path.name: path.read_bytes(), "reply.txt": b"Thanks"})
        opening = {"files": base64.b64encode(files).decode(), "form": path.name, "seed": "1"}
        opening |= {"values": {}, "instance": None, "resume": None}
        self.given = {"opening": opening, "limits": vars(LIMITS), "inspect": False, "lost": ""}
        self.player = None

    def open(self):
        saved = self.player and json.loads(self.player.save())["saved"]
        assert saved or not self.player
        self.player = worker.Player()
        page = json.loads(self.player.open(json.dumps(self.given | {"saved": saved}))).get("page")
        assert "started again" not in (page or "")
        self.player.findings = []
        return page

    def post(self, entries):
        def file(data, name, type):
            return {"data": base64.b64encode(data).decode(), "name": name, "type": type}

        sent = [(name, v if isinstance(v, str) else file(*v)) for name, v in entries]
        answer = json.loads(self.player.step(json.dumps(sent)))
        assert "fault" not in answer
        return answer


@pytest.fixture(params=[Served, Published])
def play(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(worker, "FOLDER", str(tmp_path / "packed"))

    def play(text, rng, posts, transport=lambda _: Response(200, {}, b"Thanks")):
        """The page and its newest HTML, or None if the form cannot start."""
        (path := tmp_path / "form.xhtml").write_bytes(text)
        page = request.param(path, transport, rng)
        if (html := page.open()) is None:
            return None
        revision = revision_of(html)
        for _ in range(posts):
            answer = page.post(gesture(rng, html, revision))
            assert "reload" not in answer
            if not answer or rng.random() < 0.05:
                revision = revision_of(html := page.open())
            else:
                revision = answer["revision"]
                html = answer.get("page") or html + "".join(answer["patches"].values())
        return page

    return play


def revision_of(html):
    return re.search('name="revision" value="([^"]+)"', html)[1]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_every_kind_of_control(play, seed):
    page = play(EVERYTHING, random.Random(seed), 150)
    html = page.open()
    field = re.search('<textarea[^>]* name="([^"]+)"', html)[1]
    answer = {}
    while not answer:  # it went as a plain post
        entries = [
            (field, "still playing"),
            ("explain", "t"),
            ("revision", revision_of(page.open())),
        ]
        answer = page.post(entries)
    assert "still playing" in answer["inspection"]["why"]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_bundled_forms(play, seed):
    rng = random.Random(seed)
    path = rng.choice([*xminesweeper.bundled_forms().values()])
    assert play(path.read_bytes(), rng, 25).open()


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_wild_forms(play, seed):
    wild = Wild(rng := random.Random(seed))
    more = b'<trigger command="undo"/><output value="'
    forms = [wild.form().replace(b'<output value="', more) for _ in range(12)]
    forms = [re.sub(b'"DOMFocus(In|Out)"', b'"mousedown mouseover"', text) for text in forms]
    assert any([play(text, rng, 12, wild.response) for text in forms])
