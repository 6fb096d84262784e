"""Minesweeper's Hint and No guessing, beside a solver written in Python."""

import random
import re
from collections import Counter
from itertools import combinations, permutations

import pytest
from helpers.minesweeper import Rules, at, faces, given, marked, new
from helpers.support import ROUNDS, work
from lxml import html

import xminesweeper
from xminesweeper import bundled_forms

NOTHING = "Nothing can be proved"


def proved(rules):
    """The hidden cells that are surely safe and surely mines, by one number, two, or the total."""
    shown = rules.open()
    hidden, safe, mines = rules.cells - shown, set(), set()
    while True:
        unknown = hidden - safe - mines
        # Each clue is some unknown cells, and how many mines they hold.
        clues = {
            (frozenset(around & unknown), rules.number(cell) - len(around & mines))
            for cell in shown
            if (around := rules.around(cell)) & unknown
        }
        for (a, in_a), (b, in_b) in permutations(clues | {(frozenset(), 0)}, 2):
            if in_a - in_b == len(a - b):
                mines |= a - b
                safe |= b - a
        if len(mines) == len(rules.mines):
            safe = hidden - mines
        if unknown == hidden - safe - mines:
            return safe, mines


def hint(form):
    """Presses Hint, and gives the cell that it names and what it calls it."""
    form.control("Hint").activate()
    said = form.string("instance('hint')")
    if said.startswith((NOTHING, "Any cell is safe")):
        return None, "nothing" if NOTHING in said else "any"
    row, column, kind = re.fullmatch(r"Row (\d+), column (\d+) is (safe|a mine)\.", said).groups()
    return (int(row) - 1, int(column) - 1), kind


def marks(form):
    """The cells that the page marks as the hint, as its clues, and as the minor ones of those."""
    page = html.fromstring(form.html())
    return [
        {
            tuple(int(n) - 1 for n in re.findall(r"\d+", cell[0].get("aria-label"))[:2])
            for cell in page.find_class(name)
        }
        for name in ("hint", "clue", "minor")
    ]


def follows(rules, clues, cell):
    """What a hidden cell can be, over every layout that fits some open numbers and known mines."""
    shown = rules.open()
    numbers, mines = clues & shown, clues - shown
    if not numbers:
        return {False} if mines == rules.mines else {False, True}
    free = {cell}.union(*map(rules.around, numbers)) - shown - mines
    layouts = (mines | set(more) for n in range(len(free) + 1) for more in combinations(free, n))
    return {
        cell in layout
        for layout in layouts
        if all(len(rules.around(number) & layout) == rules.number(number) for number in numbers)
    }


def begin(size, seed, no_guessing=False):
    """A game after its first click, and the same game in Python."""
    dice, form = random.Random(seed), new(*size, seed)
    first = dice.randrange(size[0]), dice.randrange(size[1])
    form.control("No guessing").set(no_guessing)
    form.click(at(first))
    rules = Rules(*size[:2], marked(form, "mine"))
    assert not form.messages and len(rules.mines) == size[2]
    assert not rules.mines & {first, *rules.around(first)}
    rules.click(first)
    return form, rules


def move(form, rules, name, cell):
    getattr(form, name)(at(cell))
    getattr(rules, name)(cell)


def test_no_hint_is_wrong_and_none_is_missed():
    seen = Counter()
    for seed in range(30 * ROUNDS):
        dice = random.Random(seed)
        rows, cols = dice.randint(3, 7), dice.randint(6, 9)
        form, rules = begin((rows, cols, rows * cols // 4), seed)
        while not rules.state():
            if dice.random() < 0.2:  # a flag, right or wrong
                move(form, rules, "right_click", dice.choice(sorted(rules.cells)))
            (cell, kind), (safe, mines) = hint(form), proved(rules)
            seen[kind] += 1
            if kind == "a mine":
                assert cell in (mines & rules.mines) - rules.flags and not safe, seed
                move(form, rules, "right_click", cell)
                continue
            if kind == "safe":
                assert cell in safe - rules.mines, seed
            else:
                assert not safe and mines <= rules.flags, seed
                cell = dice.choice(sorted(rules.cells - rules.mines - rules.open()))
            if cell in rules.flags:
                seen["wrong flag"] += 1
                move(form, rules, "right_click", cell)
            if cell not in rules.open():
                move(form, rules, "click", cell)
    assert len(seen) == 4 and min(seen.values()) >= 10


def test_the_marked_numbers_and_mines_alone_prove_the_hint():
    seen = Counter()
    for seed in range(8 * ROUNDS):
        form, rules = begin((6, 7, 11), seed)
        while not rules.state():
            cell, kind = hint(form)
            hinted, clues, minor = marks(form)
            assert hinted == {cell} - {None}, seed
            if cell is None:
                assert not clues
                cell = min(rules.cells - rules.mines - rules.open())
            else:
                assert clues - rules.open() <= proved(rules)[1], seed
                assert follows(rules, clues - minor, cell) == {kind == "a mine"}, seed
                numbers = (clues - minor) & rules.open()
                assert len(numbers) <= 2, seed
                # The player is also shown why each of those mines is one, unless they have flagged it.
                for mine in clues - minor - numbers - rules.flags if numbers else ():
                    near = {c for c in clues if max(abs(c[0] - mine[0]), abs(c[1] - mine[1])) <= 3}
                    assert follows(rules, near - {mine}, mine) == {True}, seed
                seen[kind, len(numbers)] += 1
            move(form, rules, "right_click" if kind == "a mine" else "click", cell)
    assert set(seen) >= {("safe", 0), ("safe", 1), ("safe", 2), ("a mine", 1), ("a mine", 2)}


@pytest.mark.parametrize(
    ("picture", "opened", "words"),
    [
        ("..*.*", [(0, 0)], "column 3 is a mine. The 1 needs all its hidden neighbours. (1,2)"),
        ("..*..", [(0, 0)], "column 4 is safe. Every mine is found."),
        (".*...*", [(0, 0), (0, 2)], "column 4 is safe. The 1 already has its mine. (1,3)"),
        (
            ".*..* .....",
            [(1, 0), (1, 1)],
            "The 1 must share its mines with the other 1. (2,1) (2,2)",
        ),
    ],
)
def test_a_hint_gives_its_reason_in_words(picture, opened, words):
    form = given(picture)
    for cell in opened:
        form.click(at(cell))
    hint(form)
    assert words + "\n" in form.text()


def test_any_cell_is_safe_before_the_mines_are_laid():
    form = new()
    assert hint(form) == (None, "any") and "Any cell is safe" in form.text()
    form.click("row[5]/c[5]")
    assert "Any cell is safe" not in form.text()


def test_no_guessing_says_when_it_comes_too_late():
    form, late = new(), "(starts with the next game)"
    for in_time in False, True, False:
        form.control("No guessing").set(in_time)
        form.click("row[5]/c[5]")
        assert late not in form.text()
        form.control("No guessing").set(True)
        assert (late in form.text()) != in_time
        form.control("New game").activate()
        assert late not in form.text()


def test_a_hint_marks_one_cell_until_it_is_followed():
    form = given(".*.. .... *... *...")
    form.click("row[4]/c[4]")
    before = faces(form)
    (row, column), kind = hint(form)
    assert kind == "safe" and f"Row {row + 1}, column {column + 1} is safe." in form.text()
    assert faces(form).split()[row][column] == "✓" and faces(form).replace("✓", "■") == before
    form.right_click(at((row, column)))
    assert "is safe. Clear its flag" in form.text()
    assert faces(form).split()[row][column] == "🚩" and marks(form)[0] == {(row, column)}
    form.right_click(at((row, column)))
    form.click(at((row, column)))
    assert "✓" not in faces(form) and "is safe" not in form.text() and not any(marks(form))


def test_a_mine_is_named_until_it_is_flagged():
    form = given("..*.*")
    assert hint(form) == (None, "nothing") and NOTHING in form.text()
    form.click("row/c[1]")
    assert NOTHING not in form.text()
    assert hint(form) == ((0, 2), "a mine") and faces(form) == "·1!■■"
    assert "Row 1, column 3 is a mine." in form.text() and "hint, a mine" in form.html()
    form.right_click("row/c[3]")
    assert faces(form) == "·1🚩■■" and "is a mine" not in form.text()
    assert hint(form) == (None, "nothing") and NOTHING in form.text()


def test_the_total_of_mines_is_a_clue():
    form = given("..*..")
    form.click("row/c[1]")
    assert hint(form) == ((0, 3), "safe")


def test_a_hint_goes_with_its_game():
    form, _ = begin((9, 9, 10), 1)
    hint(form)
    form.control("New game").activate()
    assert faces(form) == " ".join(["■" * 9] * 9) and hint(form) == (None, "any")
    form = given("..*.*")
    form.click("row/c[1]")
    hint(form)
    form.click("row/c[5]")
    form.control("Hint").activate()
    assert faces(form) == "·1💣■💥" and "You lose" in form.text()


def test_explain_gives_a_proof_from_what_can_be_seen():
    twins = given("..*.*. ..*..*"), given("..*..* ..*.*.")
    for form in twins:
        form.click("row[1]/c[1]")
        hint(form)
    assert len({(form.html(), str(form.explain("instance('hint')"))) for form in twins}) == 1

    form = given(".... .*.. ...* ...*")
    for cell in (0, 0), (0, 1), (0, 2), (1, 0), (2, 0):
        form.click(at(cell))
    assert hint(form) == ((0, 3), "safe")
    proof = str(form.explain("instance('hint')")).replace("instance('notes')/", "")
    summary = proof.partition("In full:")[0]
    assert re.findall(r"(row\S*/@\S* = '\w+')", summary) == [
        "row[1]/c[4]/@is-safe = 'true'",
        "row[1]/c[3]/@number = '1'",
        "row[1]/c[3]/@found = '1'",
        "row[2]/c[2]/@is-mine = 'true'",
        "row[1]/c[1]/@number = '1'",
        "row[1]/c[1]/@hidden = '1'",
    ]


def test_explain_names_both_numbers_of_a_pair():
    form = given(".*..* .....")
    for column in range(3):
        form.click(at((1, column)))
    assert hint(form) == ((0, 2), "safe")
    for part in str(form.explain("instance('hint')")).split("In full:"):
        assert re.findall(r"(row\S*)/@number = ", part) == ["row[2]/c[2]", "row[2]/c[1]"]


def test_hints_survive_undo_and_saving(tmp_path):
    form, _ = begin((9, 9, 10), 1, no_guessing=True)
    first, page = hint(form), form.html()
    form.click(at(first[0]))
    second = hint(form)
    form.undo()
    form.undo()
    assert form.html() == page
    form.save(tmp_path / "game.xml")
    form = xminesweeper.resume(tmp_path / "game.xml")
    assert form.html() == page
    form.click(at(first[0]))
    assert hint(form) == second


@pytest.mark.parametrize(
    ("size", "games"),
    [((9, 9, 10), 10), ((8, 8, 20), 8), ((6, 6, 22), 8), ((16, 16, 40), 1), ((16, 30, 99), 1)],
)
def test_hints_alone_win_with_no_guessing(size, games):
    for seed in range(games * ROUNDS):
        form, rules = begin(size, seed, no_guessing=True)
        while not rules.state():
            cell, kind = hint(form)
            assert kind == "safe", seed
            move(form, rules, "click", cell)
        assert form.string("@state") == rules.state() == "win"


@pytest.mark.parametrize(
    "size", [(16, 30, 99), (9, 9, 35), (9, 9, 60), (9, 9, 71), (5, 5, 10), (1, 20, 6), (12, 2, 6)]
)
def test_the_solver_in_python_needs_no_guess_either(size):
    for seed in range((3 if size[1] == 30 else 10) * ROUNDS):
        _, rules = begin(size, seed, no_guessing=True)
        while not rules.state():
            safe, _ = proved(rules)
            assert safe, seed
            rules.clicked |= safe
        assert rules.state() == "win"


@pytest.mark.parametrize(
    ("size", "first", "advice"),
    [
        ((2, 9, 3), (0, 0), "even number of mines"),
        ((9, 2, 5), (4, 1), "even number of mines"),
        ((51, 50, 10), (0, 0), "2500 cells or fewer"),
    ],
)
def test_settings_that_allow_no_such_board_are_explained(size, first, advice):
    form = new(*size)
    form.control("No guessing").set(True)
    form.click(at(first))
    assert len(form.messages) == 1 and advice in form.messages[0]
    assert not marked(form, "mine") and not marked(form, "revealed")
    form.control("No guessing").set(False)
    form.click(at(first))
    assert len(marked(form, "mine")) == size[2] and first in marked(form, "revealed")


def test_a_hopeless_search_ends_with_a_message():
    text = bundled_forms()["minesweeper"].read_text("utf-8").replace("8000 >", "20 >")
    form = xminesweeper.load(text.encode(), seed=1)
    form.control("No guessing").set(True)
    form.click("row[5]/c[5]")
    assert len(form.messages) == 1 and "No board without guesses was found" in form.messages[0]
    assert not marked(form, "mine") and not marked(form, "revealed")


def test_a_seed_gives_the_board_that_it_always_gave():
    form = new(seed=1)
    form.click("row[5]/c[5]")
    assert sorted(marked(form, "mine")) == [(0, 5), (1, 7), (2, 2), (2, 5), (3, 1), (4, 1), (4, 8), (7, 1), (8, 0), (8, 5)]  # fmt: skip


def test_notes_cost_nothing_until_they_are_needed():
    def click(form):
        cell = form.evaluate("//c[not(@mine or @revealed) and . > 0]")[0]
        return work(form, lambda: form.click(cell.path))

    plain, _ = begin((9, 9, 20), 1)
    assert not plain.test("instance('notes')/row")
    hinted, _ = begin((9, 9, 20), 1)
    hint(hinted)
    assert click(hinted) <= click(plain) + 3
