"""The bundled 2048, played beside the rules in Python."""

import random
from collections import Counter
from itertools import product

import pytest
from helpers.support import values

from xminesweeper import FormError, load, resume
from xminesweeper.api.steps import parse

WAYS = ("Up", "Left", "Down", "Right")
LINES = {
    "Left": [range(4 * n, 4 * n + 4) for n in range(4)],
    "Right": [range(4 * n + 3, 4 * n - 1, -1) for n in range(4)],
    "Up": [range(n, 16, 4) for n in range(4)],
    "Down": [range(12 + n, -1, -4) for n in range(4)],
}


def slide(board, way):
    """The board after a move, before its new tile, and the points scored."""
    after, points = [0] * 16, 0
    for line in LINES[way]:
        places, last = iter(line), None
        for tile in filter(None, (board[at] for at in line)):
            if last is not None and after[last] == tile:
                after[last] = 2 * tile
                points, last = points + 2 * tile, None
            else:
                after[last := next(places)] = tile
    return after, points


def tiles(form):
    return [int(text or 0) for text in values(form, "//c")]


def with_tiles(board):
    return load("2048", seed=1, values={f"(//c)[{n}]": t for n, t in enumerate(board, 1) if t})


def key(form, name):
    parse(f"key {name}").take(form)


def move(form, way):
    """Make a move, hold it to the rules, and give the new tile if there is one."""
    before, score = tiles(form), form.evaluate("number(@score)")
    expected, points = slide(before, way)
    key(form, f"Arrow{way}")
    board = tiles(form)
    new = [(old, tile) for old, tile in zip(expected, board, strict=True) if old != tile]
    assert new in ([[]] if expected == before else [[(0, 2)], [(0, 4)]])
    assert form.evaluate("number(@score)") == score + points
    assert form.test("@over") == all(slide(board, way)[0] == board for way in WAYS)
    return new[0][1] if new else None


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_game(seed):
    form, dice, new = load("2048", seed=seed), random.Random(seed), Counter()
    assert sorted(tiles(form))[-3:] in ([0, 2, 2], [0, 2, 4], [0, 4, 4])
    while not form.test("@over"):
        new[move(form, dice.choice(WAYS))] += 1
    assert new[2] > 4 * new[4] > 0
    assert "Game over." in form.text() and "You win!" not in form.text()
    assert [move(form, way) for way in WAYS] == [None] * 4
    form.control("New game").activate()
    assert tiles(form).count(0) == 14 and "Score: 0" in form.text() and not form.test("@over")


def test_every_kind_of_line_in_every_direction():
    form, lines = load("2048", seed=1), list(product((0, 2, 4), repeat=4))
    for way, first in product(WAYS, range(0, len(lines), 4)):
        for places, line in zip(LINES[way], lines[first:], strict=False):
            for at, tile in zip(places, line, strict=True):
                form.set(f"(//c)[{at + 1}]", tile or "")
        move(form, way)


def test_2048_wins_and_play_goes_on():
    form = with_tiles([1024, 1024])
    assert tiles(form) == [1024, 1024] + [0] * 14 and "You win!" not in form.text()
    move(form, "Left")
    assert "Score: 2048" in form.text() and "You win!" in form.text()
    assert move(form, "Down") and "You win!" in form.text()


def test_a_full_board_is_not_lost_while_two_tiles_can_merge():
    board = [2, 4, 2, 4, 4, 2, 4, 2, 2, 4, 2, 8, 4, 2, 4, 8]
    assert not with_tiles(board).test("@over")
    assert with_tiles([*board[:-1], 16]).test("@over")


def test_the_seed_decides_the_game_whether_by_keys_or_buttons():
    keys, buttons, other = (load("2048", seed=seed) for seed in (1, 1, 2))
    for way in WAYS * 5:
        for name in (f"Arrow{way}", way[0], "Enter"):
            key(keys, name)
        buttons.control(way).activate()
        other.control(way).activate()
    assert tiles(keys) == tiles(buttons) != tiles(other)


def test_undo_and_resume_bring_the_same_new_tile(tmp_path):
    form = load("2048", seed=1)
    form.save(tmp_path / "game.xml")
    resumed = resume(tmp_path / "game.xml")
    assert move(form, "Down")
    form.undo()
    assert move(form, "Down") == move(resumed, "Down") and tiles(form) == tiles(resumed)


def test_a_number_is_a_name_like_any_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FormError, match="no form or file '2047'; did you mean '2048'"):
        load("2047")
    (tmp_path / "2047").write_text("<form xmlns='http://www.w3.org/2002/xforms'><model/></form>")
    assert load("2047").controls() == []
