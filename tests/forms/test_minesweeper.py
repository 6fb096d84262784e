"""The bundled Minesweeper, played through the public interface beside the rules in Python."""

import random
from collections import Counter

import pytest
from helpers.minesweeper import Rules, at, cells, faces, given, marked, new
from helpers.support import ROUNDS, work
from lxml import html

import xminesweeper


def test_random_games_follow_the_rules():
    seen = Counter()
    for seed in range(25 * ROUNDS):
        dice = random.Random(seed)
        rows, cols = dice.randint(1, 7), dice.randint(6, 9)
        form = new(rows, cols, rows * cols // 5, seed)
        first = dice.randrange(rows), dice.randrange(cols)
        form.click(at(first))
        rules = Rules(rows, cols, marked(form, "mine"))
        assert len(rules.mines) == rows * cols // 5
        assert not rules.mines & {first, *rules.around(first)}
        assert all(c.text == str(rules.number(cell)) for cell, c in cells(form).items())
        rules.click(first)
        moves_after_the_end = 0
        while moves_after_the_end < 4:
            before, cell = rules.open(), dice.choice(sorted(rules.cells))
            blunder = dice.random() < 0.08
            move = "right_click" if (cell in rules.mines ^ rules.flags) != blunder else "click"
            if move == "click" and cell in rules.mines and not blunder:
                continue
            getattr(form, move)(at(cell))
            getattr(rules, move)(cell)
            assert marked(form, "revealed") == rules.open(), seed
            assert marked(form, "flagged") == rules.flags, seed
            assert form.evaluate("string(@state)") == rules.state(), seed
            assert form.evaluate("number(@count)") == len(rules.cells - rules.mines - rules.open())
            seen["chord"] += cell in before and before != rules.open()
            moves_after_the_end += bool(rules.state())
        seen[rules.state()] += 1
    assert min(seen["win"], seen["lose"], seen["chord"]) >= 3


def test_every_layout_is_as_likely():
    form, layouts = new(2, 4, 2), Counter()
    for _ in range(600):
        form.click("row[1]/c[1]")
        layouts[frozenset(marked(form, "mine"))] += 1
        form.control("New game").activate()
    assert len(layouts) == 6  # two of the four cells out of reach
    assert sum((n - 100) ** 2 / 100 for n in layouts.values()) < 20.5  # chi-squared, p = 0.001


def test_edges_get_their_share_of_mines():
    form, hits, games = new(6, 6, 9), Counter(), 150
    for _ in range(games):
        form.click("row[3]/c[3]")
        hits.update(marked(form, "mine"))
        form.control("New game").activate()
    variance = games * (1 / 3) * (2 / 3) * 27 / 26
    assert len(hits) == 27
    assert sum((n - games / 3) ** 2 / variance for n in hits.values()) < 54  # p = 0.001


def test_a_seed_gives_one_game():
    layouts = []
    for seed in (7, 7, 8):
        form = new(seed=seed)
        assert not marked(form, "mine")
        assert form.evaluate("number(@count)") == 71
        form.click("row[5]/c[5]")
        layouts.append(marked(form, "mine"))
    assert layouts[0] == layouts[1] != layouts[2]


@pytest.mark.parametrize("size", [(1, 1, 0), (9, 9, 72), (1, 5, 2), (2, 2, 0)])
def test_the_fullest_boards_are_won_at_once(size):
    form = new(*size)
    assert form.evaluate("string(@state)") == ""
    form.click(at((size[0] // 2, size[1] // 2)))
    assert (len(marked(form, "mine")), form.evaluate("string(@state)")) == (size[2], "win")


def test_levels_and_a_custom_size():
    form = xminesweeper.load("minesweeper", seed=1)
    size = "concat(count(row), ' ', count(row[1]/c), ' ', count(//c[@mine]))"
    for label, wanted in (
        ("Expert", "16 30 99"),
        ("Intermediate", "16 16 40"),
        ("Beginner", "9 9 10"),
    ):
        form.control(label).activate()
        form.click("row[1]/c[1]")
        assert form.evaluate(size) == wanted
    for label, text in ("Rows", "4"), ("Columns", " 7 "), ("Mines", "5"):
        form.control(label).set(text)
    assert form.evaluate(size) == "9 9 10"
    form.control("New game").activate()
    form.click("row[1]/c[1]")
    assert form.evaluate(size) == "4 7 5"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ((9, 9, 73), "from 0 to 72"),
        ((9, 9, -1), "from 0 to 72"),
        ((2, 5, 1.5), "from 0 to 4"),
        ((9, 9, ""), "from 0 to 72"),
        ((0, 9, 1), "whole numbers, 1 or more"),
        ((-3, -3, 0), "whole numbers, 1 or more"),
        ((2.5, 4, 0), "whole numbers, 1 or more"),
        ((9, "many", 1), "whole numbers, 1 or more"),
        ((10**9, 10**9, 1), "too large"),
    ],
)
def test_impossible_settings_are_explained(settings, advice):
    loaded, typed = new(*settings), new()
    for label, value in zip(("Rows", "Columns", "Mines"), settings, strict=True):
        typed.control(label).set(value)
    typed.control("New game").activate()
    assert (len(cells(loaded)), len(cells(typed))) == (0, 81)
    for form in loaded, typed:
        assert len(form.messages) == 1 and advice in form.messages[0]
        assert advice not in form.text() and form.evaluate("string(@state)") == ""
        assert ("no board" in form.text()) == (form is loaded)
        form.control("Beginner").activate()
        assert "no board" not in form.text() and len(cells(form)) == 81


@pytest.mark.parametrize("attributes", [None, "", 'rows="9" cols="9" mines="10" state="win"'])
@pytest.mark.parametrize(
    ("picture", "numbers"),
    [(".", "0"), (".*", "10"), ("*** *.* ***", "242484242"), (".... .... .... ....", "0" * 16)],
)
def test_a_given_board_is_played_as_it_is(picture, numbers, attributes):
    form = given(picture, attributes)
    layout = marked(form, "mine")
    assert "".join(c.text for c in cells(form).values()) == numbers
    assert form.control("Mines left").value == str(picture.count("*"))
    form.click("(//c[not(@mine)])[1]")
    assert marked(form, "mine") == layout and len(layout) == picture.count("*")
    assert form.evaluate("string(@state)") == "win" and not form.messages


def test_the_state_of_an_unplayed_game_still_gets_its_mines():
    form = xminesweeper.load("minesweeper", instance=new().instance())
    form.click("row[1]/c[1]")
    assert len(marked(form, "mine")) == 10


def test_flag_mode():
    form = given("..*. ....")
    form.click("row[1]/c[2]")
    form.control("Flag mode").set(True)
    form.click("row[1]/c[3]")
    assert (faces(form), form.control("Mines left").value) == ("■1🚩■ ■■■■", "0")
    form.click("row[1]/c[2]")
    assert faces(form) == "·1🚩■ ·11■"
    form.click("row[1]/c[3]")
    assert (faces(form), form.control("Mines left").value) == ("·1■■ ·11■", "1")


def test_a_new_game_leaves_flag_mode():
    form = new()
    form.control("Flag mode").set(True)
    form.control("New game").activate()
    form.click("row[1]/c[1]")
    assert marked(form, "revealed") and not marked(form, "flagged")


@pytest.mark.parametrize("label", ["Rows", "Columns", "Mines"])
def test_return_in_a_field_starts_a_game(label):
    form = new()
    form.control("Rows").set("5")
    assert len(cells(form)) == 81
    form.control(label).activate()
    assert len(cells(form)) == 45


def test_the_end_is_shown_but_not_stored():
    form = given("*.*.*.")
    form.right_click("row/c[1]")
    form.right_click("row/c[2]")
    form.click("row/c[3]")
    assert faces(form) == "🚩❌💥■💣■" and "You lose" in form.text()
    assert marked(form, "revealed") == {(0, 2)}
    form = given("*...*")
    form.click("row/c[3]")
    assert faces(form) == "🚩1·1🚩" and "You win" in form.text()
    assert not marked(form, "flagged") and form.control("Mines left").value == "0"


def test_play_again_repeats_the_size_that_was_played():
    form = new(5, 6, 12)
    form.click("row[1]/c[1]")
    form.control("Rows").set("20")
    assert "Play again" not in form.text()
    form.click("(//c[@mine])[1]")
    form.control("Play again").activate()
    assert faces(form) == " ".join(["■" * 6] * 5) and form.control("Mines left").value == "12"


def test_the_present_level_is_marked():
    def pressed():
        return html.fromstring(form.html()).xpath("//button[@aria-pressed = 'true']//text()")

    form = new()
    form.control("Mines").set("11")
    assert pressed() == ["Beginner"]
    form.control("New game").activate()
    assert pressed() == []
    form.control("Expert").activate()
    assert pressed() == ["Expert"]


def test_a_middle_click_only_chords():
    form = given("..*. ...* ....")
    form.mouse("mouseup", "row[1]/c[2]", button=1)
    assert not marked(form, "revealed")
    form.click("row[1]/c[2]")
    form.right_click("row[1]/c[3]")
    for button in 0, 2:
        form.mouse("mouseup", "row[1]/c[2]", button=button)
    assert faces(form) == "■1🚩■ ■■■■ ■■■■"
    form.mouse("mouseup", "row[1]/c[2]", button=1)
    assert faces(form) == "·1🚩■ ·12■ ··1■"


def test_the_timer_leaves_no_trace_in_a_game(tmp_path, monkeypatch):
    def play(name, now):
        form = new()
        form.click("row[5]/c[5]")
        assert form.next_event is None
        monkeypatch.setattr("xminesweeper.xforms.model.clock.time", lambda: now)
        form.click("(//c[@mine])[1]")
        form.save(tmp_path / name)
        return form.text(), form.html(), (tmp_path / name).read_bytes()

    assert play("a.xml", 3e9) == play("b.xml", 4e9)


def test_a_view_gives_away_no_hidden_mine():
    forms = given("..*... ..*..*"), given("..**.. ..*...")
    for form in forms:
        form.click("row[1]/c[1]")
        form.right_click("row[2]/c[6]")
    assert forms[0].text() == forms[1].text()
    assert forms[0].html() == forms[1].html()
    names = html.fromstring(forms[0].html()).xpath("//button/@aria-label")
    assert names[:3] == ["Row 1, column 1: empty", "Row 1, column 2: 2", "Row 1, column 3: hidden"]
    assert names[-1] == "Row 2, column 6: flag"


def test_a_click_does_the_same_work_on_any_board():
    def click(size):
        form = given(" ".join(["*" + "." * (size - 1)] + ["." * size] * (size - 1)))
        return work(form, lambda: form.click("row[2]/c[2]"))

    assert 0 < click(8) == click(40)


def test_setting_up_is_linear():
    def per_cell(size):
        form = new(size, size, size * size // 4)
        form.click("row[1]/c[1]")
        return form.evaluations / size**2

    assert per_cell(48) < 1.1 * per_cell(12)
