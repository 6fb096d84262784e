"""`play`, in a pseudo-terminal and with piped input."""

import os
import re
import subprocess
import sys

import pexpect
import pytest
from helpers.support import build, button, source
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import xminesweeper
from xminesweeper.api.steps import parse
from xminesweeper.cli.guide import introduction
from xminesweeper.cli.prompt import StepCompleter

PLAY = ["-m", "xminesweeper", "play"]
READY = r"\x1b\[\?2004h"  # the prompt turns bracketed paste on when it begins to read


def spawn(*arguments):
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = pexpect.spawn(sys.executable, [*PLAY, *arguments], encoding="utf-8", env=env)
    child.delaybeforesend = None
    child.expect(READY)
    return child


def answer(child, keys):
    child.send(keys + "\r")
    child.expect(READY)
    return child.before


def test_a_game_is_won_at_the_prompt():
    child, twin = spawn("--seed", "4"), xminesweeper.load("minesweeper", seed=4)
    assert "Seed 4" in child.before and "right-click 2,3" in child.before
    assert "did you mean 'click'?" in answer(child, "clik 5 5")
    assert "no step '3'" in answer(child, "3")
    assert "no row 50" in answer(child, "click 50 5")
    cell = "row[5]/c[5]"
    while cell:
        screen = answer(child, "click " + " ".join(re.findall(r"\d+", cell)))
        twin.click(cell)
        cell = next((node.path for node in twin.evaluate("//c[not(@mine or @revealed)]")), None)
    assert "You win" in screen
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0


def test_history_completion_and_ctrl_c():
    child = spawn("--seed", "4")
    assert "🚩" in answer(child, "right-click 1,1")
    assert "🚩" not in answer(child, "\x1b[A")
    child.send("press Interm\t")
    child.expect("ediate")
    assert "16" in answer(child, "")
    child.send("half a line\x03")
    child.expect(READY)
    assert "dispatch EVENT ID" in answer(child, "help")
    child.send("\x03")
    child.expect(pexpect.EOF)
    assert child.wait() == 0


def piped(lines, *arguments):
    return subprocess.run(
        [sys.executable, *PLAY, *arguments], input=lines, capture_output=True, encoding="utf-8"
    )


def test_piped_steps_survive_mistakes_and_can_be_saved(tmp_path):
    game = str(tmp_path / "a game")
    result = piped(f"redo\nsave\n5 5\nsave {game}\nquit\nprint 'unheard'\n", "--seed", "4")
    assert result.returncode == 0
    assert result.stderr == "there is nothing to redo\n'save' is written 'save FILE'\n"
    assert "unheard" not in result.stdout
    resumed = piped("print row[5]/c[5]/@clicked\n", "--resume", game).stdout
    assert "Seed 4" in resumed and resumed.endswith("\nyes\n")


def test_a_failed_expect_in_piped_steps_sets_the_status():
    result = piped("\ufeffexpect 1 = 2\rprint 'went on'\r\n")
    assert (result.returncode, result.stderr) == (1, "failed: expect 1 = 2\n")
    assert result.stdout.endswith("\nwent on\n")


def test_a_waiting_event_and_a_message_are_pointed_out(tmp_path):
    model = '<message ev:event="ring">Ring</message>'
    view = button('<dispatch name="ring" targetid="m" delay="250"/>')
    (tmp_path / "f.xhtml").write_bytes(source("", model, view))
    before, after = piped("press Go\nwait 250\n", str(tmp_path / "f.xhtml")).stdout.split("> wait")
    assert "'wait 250'" in before and "Ring" not in before
    assert "message: Ring" in after and "'wait" not in after


@pytest.mark.parametrize("name", xminesweeper.bundled_forms())
def test_the_examples_offered_to_a_newcomer_work(name):
    lines = introduction(xminesweeper.load(name, seed=1)).splitlines()[1:-1]
    assert lines
    for line in lines:
        parse(line.strip().split("  ")[0]).take(xminesweeper.load(name, seed=1))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s", ["set", "seed", "show", "save", "script"]),
        ("press ", ["Go"]),
        ("enter s", ["Size := "]),
        ("enter Size := L", ["Large"]),
        ("enter Nothing := ", []),
        ("print count(si", ["size"]),
        ("print size/@", ["@unit"]),
        ("dispatch DOM", ["DOMActivate"]),
        ("dispatch go m", ["m"]),
    ],
)
def test_completions(typed, offered):
    select = '<select1 ref="size" label="Size"><item label="Small"/><item label="Large"/></select1>'
    completer = StepCompleter(build('<size unit=""/>', "", select + button("")))
    assert [c.text for c in completer.get_completions(Document(typed), CompleteEvent())] == offered
