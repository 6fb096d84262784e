"""`xminesweeper explore`, as a person or a script runs it."""

import re
import signal
import sys
from pathlib import Path

import pexpect
import pytest
from helpers.support import button, source

import xminesweeper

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


ARROWS = " ".join(f"--move 'key Arrow{way}'" for way in ("Left", "Up", "Right", "Down"))


def test_all_describes_a_level(call):
    moves = "--move \"click instance('ways')/way\""
    found = call(f"explore sokoban --goal @solved --ignore @moves {moves} --all")
    assert found.out.startswith(
        "# 77 states: the goal is reached in 6 steps\n# shortest solutions: 1\n# dead ends: 33\n"
    )
    assert call("run sokoban --script - --do 'expect @solved'", found.out.encode()).status == 0


def test_toward_and_avoid(call):
    found = call("explore ring.xhtml --goal 'n = 3' --toward '3 - n' --avoid 'n = 9'")
    assert found.status == 0 and "may not be the shortest" in found.out
    found = call("explore ring.xhtml --goal 'n = 3' --avoid 'n = 2'")
    assert found.status == 1 and "(1 avoided, and not followed)" in found.out


def test_random_play_finds_a_fault_that_needs_a_long_game(call):
    text = xminesweeper.bundled_forms()["2048"].read_text("utf-8")
    merge = "(2 * $tiles[1], "
    assert text.count(merge) == 1
    Path("bad.xhtml").write_text(text.replace(merge, "(2 * $tiles[1] mod 48, "), "utf-8")
    total = "sum(//c[. > 0])"
    rule = f"--before total '{total}' --always '{total} >= $total'"
    found = call(f"explore bad.xhtml --seed 2 --random 5000 {ARROWS} {rule}")
    steps = [line for line in found.out.splitlines() if not line.startswith("#")]
    assert found.status == 1 and len(steps) < 60
    form = xminesweeper.load("bad.xhtml", seed=2)
    for step in steps:
        before, large = form.evaluate(total), form.evaluate("count(//c[. = 32])")
        form.key(step.removeprefix("key "))
    assert form.evaluate(total) < before and large >= 2
    # The script carries its seed.
    again = call(
        f"run bad.xhtml --script - --do 'expect {total} = {form.string(total)}'", found.out.encode()
    )
    assert again.status == 0 and form.text() in again.out


def test_random_play_that_finds_nothing_is_undecided(call):
    found = call("explore minesweeper --random 200 --move 'click 1,*' --always '@count >= 0'")
    assert found.status == 2 and found.out.startswith("# 200 random moves in ")


@pytest.mark.parametrize(
    "options",
    [
        *("--goal n --always n", "--depth -1", "--move jump", "--goal ["),
        *("--all", "--random 0", "--always n --before a n --before a n", "--always n --before a"),
    ],
)
def test_bad_options_are_refused(call, options):
    result = call(f"explore ring.xhtml {options}")
    assert (result.status, result.out) == (2, "") and result.err


@pytest.mark.parametrize(
    ("options", "progress", "known"),
    [
        ("n=-1", r"[\d,]+ states, at depth [\d,]+", r"the goal cannot be reached within \d+ steps"),
        ("n=-1 --all", "with 0 goals", "dead ends: not known"),
        ("n=-1 --toward -n", r"--toward down to -\d+", None),
        ("n=-1 --random 99999999", r"[\d,]+ of 99,999,999 moves, in game \d+", "with --seed"),
    ],
)
def test_a_terminal_shows_progress_and_ctrl_c_says_what_is_known(call, options, progress, known):
    arguments = f"-m xminesweeper explore ring.xhtml --set size 99999999 --goal {options}"
    child = pexpect.spawn(sys.executable, arguments.split(), encoding="utf-8", timeout=60)
    try:
        child.expect(progress + r"\.\.\.")
        child.kill(signal.SIGINT)
        child.expect(r"# \d+ [\w ]+: undecided, because the search was interrupted")
        child.expect(pexpect.EOF)
        assert re.search(known, child.before) if known else not child.before.strip()
    finally:
        child.close(force=True)
    assert child.exitstatus == 130
