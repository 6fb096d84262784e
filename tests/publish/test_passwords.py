"""No published picture of a form holds what was typed into a `secret`."""

import json
import re
import shlex
from pathlib import Path

import pytest
from helpers.support import button, source

pytestmark = pytest.mark.usefixtures("folder")

SECRET = '<secret ref="pw" label="Password"/>'
CLEARED = """<secret ref="pw" label="Password"><action ev:event="xforms-value-changed" if=". != ''">
    <setvalue ref="../kept" value="../pw"/><setvalue ref="."/></action></secret>"""
HIDDEN = f'<switch><case id="a"/><case id="b"><group ref=".">{SECRET}</group></case></switch>'
COPIES = """<output ref="copy"/><input ref="kept" label="Kept"/><textarea ref="kept"/>
    <h:a href="?p={encode-for-uri(kept)}" title="{kept}" style="--p: {kept}">Link</h:a>
    <trigger label="As {upper-case(kept)}" hint="{kept}"/><output value="normalize-space(kept)"/>"""
TELL = button('<message>You typed <output ref="kept"/></message>', "Tell")
MODEL = (
    """<bind ref="copy" calculate="'The password that you have typed is ' || ../pw || ../kept"/>"""
)


@pytest.fixture
def published(cli):
    def publish(view, *steps, option="--do", model=MODEL):
        Path("f.xhtml").write_bytes(source("<pw/><kept/><copy/>", model, view))
        result = cli(shlex.join(["publish", "f.xhtml", "-o-", *(f"{option}={s}" for s in steps)]))
        assert result.status == 0, result.err
        return result.out

    return publish


def frames(html):
    return json.loads(re.search('application/json">(.*?)</script>', html)[1])["frames"]


@pytest.mark.parametrize("text", ["zebraquux", "zebra<&'\"\\  é;\tquux", "zebra" + "-quux" * 70])
@pytest.mark.parametrize("view", [SECRET, CLEARED])
@pytest.mark.parametrize("verb", ["enter Password", "set pw"])
def test_a_replay_holds_no_piece_of_a_password(published, verb, view, text):
    looks = "print pw", "print //*", "explain pw", "explain copy", "explain kept"
    typing = f"{verb} := {text}"
    html = published(view + COPIES + TELL, typing, *looks, typing, "press Tell", "undo", "undo")
    assert not re.search("zebr|quux", html, re.I)
    assert frames(html)[1]["step"] == f"{verb} := ••••••"
    assert "The password that you have typed is" in html


def test_a_secret_that_is_never_shown_counts_and_so_does_an_earlier_copy(published):
    steps = "set kept := zebra", "set pw := zebra", "expect pw = 'zebra'"
    assert "zebra" not in published(HIDDEN + COPIES, *steps)


def test_a_page_of_states_holds_no_password(published):
    moves = "enter Password := zebra", "enter Password := quux", "press Tell"
    html = published(CLEARED + COPIES + TELL, *moves, option="--move")
    assert not re.search("zebra|quux", html, re.I) and "You typed ••••••" in html


@pytest.mark.parametrize("text", ["password", "secret", "1", "a"])
def test_a_common_word_leaves_the_rest_of_the_page_whole(published, text):
    view = SECRET + '<h:p>Keep a secret password, 1 of a kind</h:p><output ref="pw"/>'
    html = published(view, f"enter Password := {text}", model="")
    for kept in "Keep a secret password, 1 of a kind", 'type="password"', "xforms-secret ":
        assert kept in html
    assert frames(html)[1]["changes"] == ["/d/pw: '' → '••••••'"] and f">{text}<" not in html


@pytest.mark.parametrize("text", ["739", "zq", "§"])
def test_a_short_password_is_found_beside_other_signs(published, text):
    view = SECRET + """<output value="'_' || pw || '_'"/><output value="'pin' || pw"/>"""
    view = view.replace("'pin'", "'1'") if text == "zq" else view
    assert text not in published(view, f"enter Password := {text}", model="").split("</head>")[1]
