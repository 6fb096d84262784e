"""`xminesweeper explore`, as a person or a script runs it."""

import signal
import sys
from pathlib import Path

import pexpect
import pytest
from helpers.support import button, source

pytestmark = pytest.mark.usefixtures("folder")

UP = button('<setvalue ref="n" value="(. + 1) mod ../size"/>', "Up")


@pytest.fixture
def call(cli):
    Path("ring.xhtml").write_bytes(source("<n>0</n><size>4</size>", view=UP))
    return cli


@pytest.mark.parametrize(
    ("options", "status", "first", "steps"),
    [
        ("", 0, "# 4 states: that is all of them, and the furthest is 3 steps away", 0),
        ("--goal 'n = 0'", 0, "# 1 states: the goal is reached at the start", 0),
        ("--goal 'n = 2'", 0, "# 3 states: the goal is reached in 2 steps", 2),
        ("--goal 'n = 7'", 1, "# 4 states: that is all of them, and none reaches the goal", 0),
        ("--always 'n < 4'", 0, "# 4 states: the rule holds in every one", 0),
        ("--always 'n < 1'", 1, "# 2 states: the rule is broken in 1 step", 1),
        ("--depth 1", 2, "# 2 states: undecided, and there are more beyond --depth 1", 0),
        ("--set size 9 --limit states 5", 2, "# 5 states: undecided, at the limit 'states'", 0),
        ("--ignore n", 0, "# 1 states", 0),
    ],
)
def test_the_first_line_and_the_status_give_the_answer(call, options, status, first, steps):
    result = call(f"explore ring.xhtml {options}")
    lines = result.out.splitlines()
    assert (result.status, result.err) == (status, "") and lines[0].startswith(first)
    assert [line for line in lines if not line.startswith("#")] == ["press Up"] * steps


def test_run_replays_the_output(call):
    found = call("explore noughts-and-crosses --seed 1 --move 'click //c' --goal \"line = 'XX'\"")
    again = "run noughts-and-crosses --seed 1 --script - --do \"expect line = 'XX'\""
    assert call(again, found.out.encode()).status == 0


def test_a_failure_is_explained_in_comments_and_replays(call):
    view = UP + button('<setvalue ref="." if="n = 1"/>', "Break")
    Path("bad.xhtml").write_bytes(source("<n>0</n><size>4</size>", view=view))
    found = call("explore bad.xhtml")
    assert found.status == 1 and "# bad.xhtml:7: /d has child elements" in found.out
    assert "has child elements" in call("run bad.xhtml --script -", found.out.encode()).err


@pytest.mark.parametrize(
    "options", ["--goal n --always n", "--depth -1", "--move jump", "--goal ["]
)
def test_bad_options_are_refused(call, options):
    result = call(f"explore ring.xhtml {options}")
    assert (result.status, result.out) == (2, "") and result.err


def test_a_terminal_shows_progress_and_ctrl_c_says_what_is_known(call):
    arguments = "-m xminesweeper explore ring.xhtml --set size 99999999 --goal n=-1"
    child = pexpect.spawn(sys.executable, arguments.split(), encoding="utf-8", timeout=60)
    try:
        child.expect(r"[\d,]+ states, at depth [\d,]+\.\.\.")
        child.kill(signal.SIGINT)
        child.expect(r"# \d+ states: undecided, because the search was interrupted")
        child.expect(r"# the goal cannot be reached within \d+ steps")
        child.expect(pexpect.EOF)
    finally:
        child.close(force=True)
    assert child.exitstatus == 130
