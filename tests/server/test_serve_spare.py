"""The game that `serve` loads before its visitor comes."""

import threading
import time

import pytest
from helpers.support import source
from lxml import html

import xminesweeper
from xminesweeper.live import game
from xminesweeper.server import create_app

VIEW = '<output id="all" ref="."/>'


class Site:
    """`ahead` has, for each load, whether it was made in the background."""

    def __init__(self, folder, model=""):
        self.file, self.ahead, self.forms = folder / "form.xhtml", [], []
        self.file.write_bytes(source("first", model, VIEW))
        self.others = set(threading.enumerate())
        self.app = create_app(self.start, [self.file], ahead=True)
        self.rest()

    def start(self):
        self.ahead.append(threading.current_thread() is not threading.main_thread())
        self.forms.append(xminesweeper.load(self.file))
        return self.forms[-1]

    def rest(self):
        for thread in set(threading.enumerate()) - self.others:
            thread.join(60)

    def visit(self, client=None):
        with (client or self.app.test_client()).get("/") as response:
            page = html.fromstring(response.text)
        self.rest()
        return page.get_element_by_id("all").text_content()


def test_each_newcomer_gets_a_game_of_their_own_that_was_loaded_ahead(tmp_path):
    site = Site(tmp_path)
    site.forms[0].set(".", "one")
    assert (site.visit(), site.visit()) == ("one", "first")
    assert site.ahead == [True] * 3


def test_a_reload_takes_no_game(tmp_path):
    site = Site(tmp_path)
    client = site.app.test_client()
    site.visit(client)
    site.visit(client)
    assert site.ahead == [True] * 2


def test_an_edit_is_seen_and_costs_its_author_one_load(tmp_path):
    site = Site(tmp_path)
    site.visit(author := site.app.test_client())
    site.file.write_bytes(source("edited since", "", VIEW))
    assert site.visit(author) == "edited since"
    assert site.ahead == [True, True, False]


def test_an_edit_is_seen_while_a_game_is_being_loaded_ahead(tmp_path):
    (file := tmp_path / "form.xhtml").write_bytes(source("first", "", VIEW))
    begun, go_on = threading.Event(), threading.Event()

    def start():
        begun.set()
        go_on.wait(60)
        return xminesweeper.load(file)

    client = create_app(start, [file], ahead=True).test_client()
    try:
        assert begun.wait(60)
        version = client.get("/version").text
        file.write_bytes(source("edited since", "", VIEW))
        assert client.get("/version").text != version
    finally:
        go_on.set()
    assert "edited since" in client.get("/").text


def test_an_edit_of_its_data_is_seen(tmp_path):
    (data := tmp_path / "data.txt").write_text("old")
    site = Site(tmp_path, """<bind ref="." calculate="unparsed-text('data.txt')"/>""")
    data.write_text("newer")
    assert site.visit() == "newer"


@pytest.mark.parametrize(
    "model",
    [
        '<setvalue ev:event="xforms-ready" ref="." value="now()"/>',
        '<bind ref="." calculate="current-date()"/>',
        """<submission id="s" method="get" resource="form.xhtml" replace="none"/>
           <send ev:event="xforms-ready" submission="s"/>""",
        '<message ev:event="xforms-ready" src="missing.txt">none</message>',
    ],
)
def test_a_game_that_could_go_out_of_date_is_loaded_when_its_visitor_comes(tmp_path, model):
    site = Site(tmp_path, model)
    site.visit()
    site.visit()
    assert site.ahead == [True, False, False]


def test_its_delays_begin_when_its_visitor_comes(tmp_path, monkeypatch):
    site = Site(tmp_path, '<dispatch ev:event="xforms-ready" name="t" targetid="m" delay="5000"/>')
    monkeypatch.setattr(game, "monotonic", lambda: time.monotonic() + 60)
    site.visit()
    assert site.forms[0].next_event == 5000


def test_a_fault_is_shown_to_the_visitor(tmp_path):
    site = Site(tmp_path, '<bind ref="." calculate="nothing()"/>')
    response = site.app.test_client().get("/")
    assert (response.status_code, "nothing()" in response.text) == (500, True)
