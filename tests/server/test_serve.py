import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from helpers.serving import Visitor, serving
from helpers.support import ITEMS, build, button, source
from lxml import html

import xminesweeper
from xminesweeper.live import game
from xminesweeper.render.html import Renderer
from xminesweeper.server import create_app

DATA = "<name>Ann</name><word>hush</word><on>false</on><tree>A</tree><size>2</size><locked>1</locked><hidden/><n>0</n>"
MODEL = """<bind ref="on" type="boolean"/><bind ref="locked" readonly="true()"/>
<bind ref="hidden" relevant="../on"/><bind ref="size" type="integer"/>"""
VIEW = f"""<input ref="name" label="Name"/><secret ref="word" label="Word"/><input ref="on" label="On"/>
<select1 ref="tree" label="Tree">{ITEMS}</select1><range ref="size" start="1" end="5" label="Size"/>
<input ref="locked" label="Locked"/><input ref="hidden" label="Hidden"/>
{button('<setvalue ref="n" value=". + 1"/><message>Hello <output ref="name"/></message>')}
<output id="all" value="string-join(*[not(self::word)] , ',')"/><output id="length" value="string-length(word)"/>"""


@pytest.fixture(scope="module")
def form_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "form.xhtml"
    path.write_bytes(source(DATA, MODEL, VIEW))
    return path


@pytest.fixture(scope="module")
def address(form_file):
    with serving(form_file) as address:
        yield address


def state(visitor):
    return visitor.page.get_element_by_id("all").text_content()


def test_plain_posts(address):
    visitor = Visitor(address)
    assert visitor.post("Go", Name="<b>Bo", On=["", "true"], Tree=["", "2"], Size="5") == 200
    assert state(visitor) == "<b>Bo,true,E,5,1,,1"
    assert visitor.page.get_element_by_id("xf-notices").text_content() == "Hello <b>Bo"
    assert visitor.page.xpath("//b") == []
    visitor.post(On=[""])
    assert state(visitor) == "<b>Bo,false,E,5,1,,1"
    assert (visitor.page.get_element_by_id("length").text_content(), "hush" in visitor.text) == (
        "4",
        False,
    )
    assert state(Visitor(address)) == "Ann,false,A,2,1,,0"


def test_only_what_a_shown_writable_control_allows(address):
    visitor = Visitor(address)
    visitor.post(On=["true"])
    hidden = visitor.name("Hidden")
    visitor.post(On=[""])
    for refused in (
        {"Locked": "2"},
        {"Tree": "3"},
        {"Tree": "E"},
        {"Tree": ["0", "1"]},
        {"Size": "6"},
        {"Name": "\0"},
    ):
        assert visitor.post(**refused) == 400
    for refused in (
        {hidden: "x"},
        {"activate": "999"},
        {"activate": visitor.page.get_element_by_id("all").get("data-xf")},
    ):
        assert visitor.open(refused) == 400
    assert visitor.open({"revision": "old", visitor.name("Name"): "x"}) == 409
    assert state(visitor) == "Ann,false,A,2,1,,0"


def test_foreign_hosts_and_origins_are_refused(address):
    visitor = Visitor(address)
    assert visitor.open(Host="example.com") == 403
    assert visitor.open({}, Origin="http://example.com") == 403
    assert visitor.open({}, Origin="null") == 403
    assert visitor.open({}, Origin=address.rstrip("/")) == 200


def test_a_step_is_answered_with_what_changed(address):
    visitor = Visitor(address)
    fields = {
        visitor.name("Size"): "3",
        "revision": visitor.page.xpath("//*[@name='revision']/@value")[0],
    }
    visitor.open(fields, "step")
    assert len(json.loads(visitor.text)["patches"]) == 2


def test_there_is_no_inspector_unless_asked(address, form_file):
    visitor = Visitor(address)
    visitor.open(path="?explain=word")
    assert "hush" not in visitor.text
    with serving(form_file, "--inspect") as inspected:
        visitor = Visitor(inspected)
        visitor.post(Name="Bo")
        visitor.open(path="?explain=word")
        panel = visitor.page.get_element_by_id("xf-inspector").text_content()
    for part in "/d/word = 'hush'", "/d/name: 'Ann' → 'Bo'", "<name>Bo</name>":
        assert part in panel


def test_the_number_of_games_is_bounded(form_file):
    with serving(form_file, "--visitors", 2) as address:
        first = Visitor(address)
        first.post("Go")
        for _ in range(3):
            Visitor(address)
        first.open()
        assert state(first).endswith(",1")
        for _ in range(2):
            Visitor(address).post("Go")
        first.open()
        assert state(first).endswith(",0")


def test_editing_the_file_reloads_it(tmp_path):
    path = tmp_path / "form.xhtml"
    path.write_bytes(source(view='<output id="all" value="1"/>'))
    with serving(path) as address:
        visitor = Visitor(address)
        path.write_bytes(source(view='<output id="all" value="1 +"/>'))
        assert visitor.open() == 500
        assert "form.xhtml:7: bad XPath" in visitor.page.text_content()
        path.write_bytes(source(view='<output id="all" value="1 + 1"/>'))
        visitor.open()
        assert state(visitor) == "2"


def test_without_the_extra_it_says_how_to_install_it():
    code = "import sys; sys.modules['flask'] = None; from xminesweeper.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "serve"], capture_output=True, text=True)
    assert (result.returncode, 'pip install ".[web]"' in result.stderr) == (2, True)


def test_fifty_visitors_each_finish_their_own_game():
    settings = {"@rows": 5, "@cols": 5, "@mines": 4}

    def visit(number):
        """Play the same moves on a form of our own, and compare the boards after each."""
        rng, visitor = random.Random(number), Visitor(address)
        twin = xminesweeper.load("minesweeper", seed=3, values=settings)
        while not twin.string("@state"):
            wanted = (
                "@mine"
                if number % 5 == 0 and twin.test("//c[@mine]")
                else "not(@mine or @revealed)"
            )
            path = rng.choice(twin.evaluate(f"//c[{wanted}]")).path
            row, column = (
                int(twin.evaluate(f"count({path}/{axis}) + 1"))
                for axis in ("../preceding-sibling::row", "preceding-sibling::c")
            )
            twin.click(path)
            assert visitor.post(f"Row {row}, column {column}:") == 200
            faces = [control.label for control in twin.controls() if "/c[" in control.path]
            assert [
                b.text_content()
                for b in visitor.page.xpath("//button[starts-with(@aria-label, 'Row ')]")
            ] == faces
        return twin.string("@state")

    options = [word for pair in settings.items() for word in ("--set", *pair)]
    with serving("minesweeper", "--seed", 3, *options) as address, ThreadPoolExecutor(50) as pool:
        results = list(pool.map(visit, range(50)))
    assert results.count("win") >= 40
    assert results.count("lose") >= 1


@pytest.fixture
def visit(tmp_path):
    """Serves a small form, and gives its first visitor."""
    with ExitStack() as stack:

        def start(*parts):
            (tmp_path / "form.xhtml").write_bytes(source(*parts))
            return Visitor(stack.enter_context(serving(tmp_path / "form.xhtml")))

        yield start


def test_a_field_that_another_hides_does_not_spoil_the_post(address):
    visitor = Visitor(address)
    visitor.post(On=["true"])
    assert visitor.post("Go", On=[""], Hidden="x") == 200
    assert state(visitor) == "Ann,false,A,2,1,,1"


def test_a_refused_field_does_not_lose_the_others(address):
    visitor = Visitor(address)
    assert visitor.post("Go", Name="Bo", Size="6") == 400
    assert state(visitor) == "Bo,false,A,2,1,,0"


def test_a_choice_is_of_the_item_that_was_shown(visit):
    view = """<input ref="least" label="Least"/><output id="all" ref="pick"/>
      <select1 ref="pick" label="Pick"><itemset ref="../n[. >= ../least]">
      <label ref="."/><value ref="."/></itemset></select1>"""
    visitor = visit("<least>1</least><pick/><n>1</n><n>2</n><n>3</n><n>4</n>", "", view)
    visitor.post(Least="2", Pick="1")
    assert state(visitor) == "2"
    visitor.post(Least="4", Pick="1")  # 3, which is then no item
    assert state(visitor) == "2"


def test_a_slider_that_was_left_alone_changes_nothing(visit):
    view = '<range ref="a" start="0" end="1" step="0.1" label="A"/><output id="all" ref="a"/>'
    visitor = visit("<a>0.50</a>", "", view)
    visitor.post(A="0.5")  # as a browser writes it
    assert state(visitor) == "0.50"


def test_a_delay_does_not_count_the_time_before_it_began(monkeypatch):
    view = """<input ref="a" label="A"><dispatch ev:event="xforms-value-changed" name="late"
      targetid="m" delay="5000"/></input>"""
    form = build("<a/>", "", view)
    client = create_app(lambda: form).test_client()
    name = html.fromstring(client.get("/").text).xpath("//input[@type='text']/@name")[0]
    monkeypatch.setattr(game, "monotonic", lambda: time.monotonic() + 60)
    client.post("/step", data={name: "x"})
    assert form.next_event == 5000


def test_a_faulty_delayed_event_does_not_block_the_visitor(monkeypatch):
    model = """<dispatch ev:event="xforms-ready" name="late" targetid="m" delay="5000"/>
      <setvalue ev:event="late" ref="." value="1" if="a = ''"/>"""
    form = build("<a/>", model, button('<setvalue ref="a">mended</setvalue>'))
    client = create_app(lambda: form).test_client()
    serial = html.fromstring(client.get("/").text).xpath("//button/@value")[0]
    monkeypatch.setattr(game, "monotonic", lambda: time.monotonic() + 60)
    assert "xf-fault" in client.post("/step", data={"activate": serial}).json["notices"]
    assert form.string("a") == "mended"


def test_a_step_after_which_the_view_cannot_be_shown_is_taken_back(visit):
    view = '<input ref="a" label="A"/><repeat ref="a[. = 1]"><input ref=".."/></repeat>'
    visitor = visit("<a>0</a>", "", view)
    assert visitor.open({visitor.name("A"): "1"}) == 400
    assert "form.xhtml:7: <input> cannot be bound" in visitor.page.text_content()
    assert visitor.page.xpath("//input[@type='text']/@value") == ["0"]


def test_old_games_do_not_crowd_out_newcomers(form_file):
    with serving(form_file, "--visitors", 2) as address:
        for _ in range(2):
            Visitor(address).post("Go")
        newcomers = Visitor(address), Visitor(address)
        for visitor in newcomers * 2:
            visitor.post("Go")
        assert [state(visitor)[-2:] for visitor in newcomers] == [",2", ",2"]


def test_a_page_that_is_posted_twice_counts_once(address):
    visitor = Visitor(address)
    shown = visitor.page
    visitor.post("Go")
    visitor.page = shown
    assert (visitor.post("Go"), state(visitor)[-2:]) == (200, ",1")


def test_the_clock_puts_no_tab_out_of_date():
    model = '<dispatch ev:event="xforms-ready tick" name="tick" targetid="m" delay="1"/>'
    form = build("0", model, button('<setvalue ref="." value="1"/>'))
    client = create_app(lambda: form).test_client()
    page = html.fromstring(client.get("/").text)
    revision, serial = page.xpath("//*[@name='revision' or @name='activate']/@value")
    client.post("/step", data={"revision": revision})
    answer = client.post("/step", data={"revision": revision, "activate": serial}).json
    assert (form.string("."), "page" in answer) == ("1", True)


def test_a_page_is_rendered_once(monkeypatch):
    bodies, body = [], Renderer.body
    monkeypatch.setattr(Renderer, "body", lambda self: bodies.append(self) or body(self))
    create_app(lambda: xminesweeper.load("minesweeper")).test_client().get("/")
    assert len(bodies) == 1
