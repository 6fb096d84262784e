"""What `run` and `play` allow a submission, and what they tell of it."""

from pathlib import Path

import pytest
from helpers.support import button, source

pytestmark = pytest.mark.usefixtures("folder")


SAVE = '<submission id="s" resource="out.xml" method="put" replace="none"/>'
FETCH = '<submission id="s" resource="absent.xml" method="get" replace="{}"/>'
SEND = '<send submission="s"/>'


def write(model, actions=SEND):
    Path("f.xhtml").write_bytes(source("<a>1</a>", model, button(actions)))


def test_a_file_is_written_only_when_allowed(cli):
    write(SAVE)
    assert "--allow out.xml" in cli("run f.xhtml --do 'press Go' --save game.xml").err
    assert not Path("out.xml").exists()
    result = cli("run --resume game.xml --allow out.xml --trace --do 'press Go'")
    assert "\n  request PUT file:" in result.out and result.err == ""
    assert "<a>1</a>" in Path("out.xml").read_text()


def test_a_failed_step_tells_what_it_had_sent(cli):
    write(SAVE.replace("/>", ' mode="synchronous"/>'), SEND + '<setvalue ref="."/>')
    result = cli("play f.xhtml --allow out.xml --trace", b"press Go\nscript s\n")
    assert "request PUT" in result.out and "not what it sent" in result.err
    assert "--allow out.xml" in Path("s").read_text()


def test_a_response_that_replaces_the_page_is_shown_once(cli):
    write(FETCH.format("all"))
    Path("r.txt").write_text("Thank you")
    out = cli("run f.xhtml --do 'reply absent := 200 r.txt' --do 'press Go' --do 'print a'").out
    assert out.count("replaced by the response, 200 OK:\nThank you") == 1


def test_leading_replies_answer_while_loading(cli):
    write(FETCH.format("instance") + '<send ev:event="xforms-ready" submission="s"/>')
    Path("r.xml").write_text("<d><a>2</a></d>")
    result = cli("run f.xhtml --trace --do 'reply absent := 200 r.xml' --do 'expect a = 2'")
    assert (result.status, result.err) == (0, "") and "request GET" in result.out
    # At the prompt the reply came too late, and so it does in the script.
    cli("play f.xhtml", b"reply absent := 200 r.xml\nexpect a = 1\nscript s\n")
    assert cli("run f.xhtml --script s").status == 0


def test_a_script_keeps_a_reply_whose_step_was_undone(cli):
    write(FETCH.format("instance"))
    cli("play f.xhtml", b"set a := 5\nreply absent := 204\nundo\npress Go\nscript s\n")
    assert Path("s").read_text().splitlines()[2:] == ["reply absent := 204", "press Go"]
