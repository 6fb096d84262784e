"""The bundled Sokoban: its rules, its levels, and the levels that people paste."""

import random
from textwrap import dedent, indent

import pytest
from helpers.support import values

from xminesweeper import explore, load, resume
from xminesweeper.api.steps import parse

WAYS = {"Up": -1j, "Left": -1, "Down": 1j, "Right": 1}
ROOM = "  ####\n###  ###\n#+$* $.#\n#  #   #\n########"


def take(form, *steps):
    for step in steps:
        parse(step).take(form)


def paste(text, form=None):
    form = form or load("sokoban")
    form.control("Your own level").set(text)
    form.control("Play it").activate()
    return form


def board(form):
    rows = ("".join(c.text for c in row) for row in form.instance())
    return "\n".join(rows).replace("-", " ")


def places(text, signs):
    rows = enumerate(text.splitlines())
    return {x + y * 1j for y, row in rows for x, sign in enumerate(row) if sign in signs}


@pytest.mark.parametrize(("level", "fewest"), [(1, 6), (2, 19), (3, 26), (4, 47), (5, 57)])
def test_each_level_can_be_solved(level, fewest):
    form = load("sokoban", values={"@level": level})
    keys = [f"key Arrow{way}" for way in WAYS]
    found = explore(form, goal="@solved", moves=keys, ignore="@moves")
    assert (found.outcome, found.depth) == ("reached", fewest)
    take(form, *found.steps, *keys)  # a solved level stays solved
    assert f"Level: {level}  Moves: {fewest} Solved!" in form.text()
    assert len(form.evaluate("instance('levels')/level")) == 5


def test_walking_and_pushing_follow_the_rules():
    dice, form = random.Random(1), load("sokoban")
    level = "########\n#   .  #\n# $$*  #\n#  @ . #\n#      #\n########"
    paste(level, form)
    walls, goals = places(level, "#"), places(level, ".*+")
    for _ in range(8):
        (player,), boxes, moves = places(level, "@"), places(level, "$*"), 0
        for way in dice.choices(list(WAYS), k=30):
            to, beyond = player + WAYS[way], player + 2 * WAYS[way]
            if to in boxes and beyond not in walls | boxes:
                boxes ^= {to, beyond}
            if to not in walls | boxes:
                player, moves = to, moves + 1
            take(form, dice.choice([f"key Arrow{way}", f"press {way}"]))
            now = [places(board(form), signs) for signs in ("@+", "$*", ".*+", "#")]
            assert now == [{player}, boxes, goals, walls] and values(form, "@moves") == [str(moves)]
        take(form, "press Restart")
        assert board(form) == level


def test_choosing_a_level():
    form = load("sokoban")
    take(form, "key ArrowRight", "press Level 3")
    level = dedent(form.string("instance('levels')/level[3]")).strip("\n")
    assert board(form) == level and "Level: 3  Moves: 0" in form.text()


@pytest.mark.parametrize(
    "text",
    [
        ROOM,
        ROOM.replace(" ", "-"),
        ROOM.replace(" ", "_"),
        ROOM.replace(" ", "\N{NO-BREAK SPACE}"),
        ROOM.replace("\n", "\r\n") + "\r\n",
        ROOM.replace("\n", "   \n\n") + "  ",
        ROOM.replace("\n", "|"),
        f"\n{indent(ROOM, '    ')}\n    ",
        indent(ROOM, "\t"),
        f"; Walls are #\nLevel #1\n\n{ROOM}\nTitle: A room\nAuthor: me@example.org",
        *(
            f"{title}\n{ROOM}\n{title}"
            for title in (
                "# A room",
                "#1",
                "# 1",
                "*** Room ***",
                "### Room ###",
                "## 12 ##",
                "*3*",
            )
        ),
        f"*******\n* One *\n*******\n\n{ROOM}\n\nSolution\n2(3(dr)R)*uu",
        "\N{ZERO WIDTH NO-BREAK SPACE}" + ROOM.replace("\n", " ; a comment\n"),
        f"# -----\n# A room\n#\n{ROOM}",
        ROOM.translate(str.maketrans("@+$*", "pPbB")),
        "2-4#|3#2-3#|#PbB-b.#|2(#2-)-#|8#",
        "  4#|\n3#2 3#|\n#+$* $.#\n#2 #3 #\n2(2(2#))\n",
    ],
)
def test_a_level_as_people_paste_it(text):
    form = paste(text)
    assert board(form) == ROOM and "Level: your own" in form.text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "There is no level here."),
        ("hello", "There is no level here."),
        ("#####|#@x.#|#####", "The “x” at row 2, column 3 is not one of"),
        ("#####|x@$.#|#####", "The “x” at row 2, column 1 is not one of"),
        ("#####|# $.#|#####", "one player (@ or +), and this has 0."),
        (f"{ROOM}\n{ROOM}", "this has 2. If it is several levels, put a blank line between them."),
        ("#####|#@ .#|#####", "A level needs a box"),
        ("######|#@$$.#|######", "as many boxes as goals, and this has 2 and 1."),
        ("#####|#+$.#|#####", "as many boxes as goals, and this has 1 and 2."),
        ("## ##|#@$.#|#####", "walk out at row 1, column 3."),
        ("#####|#@$.#|###", "walk out at row 2, column 4."),
        ("@$.", "walk out at row 1, column 1."),
        ("######|#@.#$#|######", "The “$” at row 2, column 5 is walled off"),
        ("######|#@$#.#|######", "The “.” at row 2, column 5 is walled off"),
        ("####|#@*#|####", "Every box is on a goal already."),
    ],
)
def test_a_faulty_level_gets_a_message_and_loses_nothing(text, message):
    form = load("sokoban")
    take(form, "key ArrowRight")
    before = board(form)
    paste(text, form)
    assert message in form.text() and form.control("Your own level").value == text
    assert board(form) == before and "Level: 1  Moves: 1" in form.text()
    assert message not in paste(ROOM, form).text()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("between", ["\n\n", "\n; 2\n", "\nTitle: One\n\n# Two\n", "\n* Two *\n"])
def test_a_collection_becomes_the_levels_to_choose(between, newline):
    levels = [ROOM, "#####\n#@$.#\n#####", " ***\n#####\n#@$.#\n#####"]
    form = paste(f":: Walls are #\n\n{between.join(levels)}\n".replace("\n", newline))
    labels = [control.label for control in form.controls() if control.label.startswith("Level ")]
    assert labels == ["Level 1", "Level 2", "Level 3"] and board(form) == ROOM
    take(form, "press Level 2", "key ArrowRight", "press Restart")
    assert board(form) == levels[1] and "Level: 2" in form.text()
    take(form, "key ArrowRight", "press Next level")
    assert board(form) == levels[2]
    take(form, "press Built-in levels", "press Level 5")


def test_undo_goes_back_by_pushes_and_is_no_move_of_a_search():
    form = load("sokoban")
    start = board(form)
    take(form, "key ArrowRight", "key ArrowDown", "press Right", "press Undo", "press Undo")
    assert board(form) == start and form.control("Undo").readonly
    take(form, "press Redo")
    found = explore(form, goal="@moves = 0", moves=["press Undo", "press Redo"])
    assert found.states == 1


def test_restart_does_not_read_a_field_that_has_changed_since():
    form = paste(ROOM)
    take(form, "key ArrowDown")
    take(paste("nonsense", form), "press Restart")
    assert board(form) == ROOM


def test_arrow_keys_in_the_field_do_not_move_the_player():
    form = load("sokoban")
    form.control("Your own level").focus()
    take(form, "key ArrowRight")
    assert values(form, "@moves") == ["0"]


def test_a_pasted_level_is_saved_with_the_game(tmp_path):
    form = paste("######\n#@$ .#\n######")
    take(form, "key ArrowRight")
    form.save(tmp_path / "game.xml")
    form = resume(tmp_path / "game.xml")
    take(form, "key ArrowRight")
    assert "Moves: 2 Solved!" in form.text()
