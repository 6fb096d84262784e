"""The other bundled forms, each played to its end."""

import random
import re
from collections import Counter
from itertools import combinations, product

import pytest
from helpers.support import values

from xminesweeper import FormError, load
from xminesweeper.api.sources import bundled_forms


@pytest.mark.parametrize("name", bundled_forms())
def test_a_form_fits_a_terminal(name):
    lines = load(name).text(width=80).splitlines()
    assert lines[1] == "=" * len(lines[0]) and max(map(len, lines)) <= 80


# The sliding puzzle


def tiles(form):
    return [int(text or 0) for text in values(form, "//c")]


def test_a_shuffled_puzzle_can_be_solved():
    form, seen = load("sliding-puzzle", seed=1), set()
    for _ in range(30):
        *order, gap = tiles(form)
        assert (sorted(order), gap) == ([*range(1, 16)], 0)
        assert sum(a > b for a, b in combinations(order, 2)) % 2 == 0
        seen.add(tuple(order))
        form.click("//c[. != ''][../c = ''][count(preceding-sibling::c) = 0]")
        form.control("Shuffle").activate()
    assert len(seen) == 30 and values(form, "@moves") == ["0"]


def test_sliding_to_the_end():
    form = load("sliding-puzzle", seed=1)
    start = [0, 1, 2, 3, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12]
    for n, tile in enumerate(start, 1):
        form.set(f"(//c)[{n}]", tile or "")
    form.click("//c[. = 6]")  # in neither the gap's row nor its column
    form.click("//c[. = '']")
    assert tiles(form) == start
    form.click("//c[. = 3]")
    assert tiles(form)[:4] == [1, 2, 3, 0] and "Solved" not in form.text()
    form.click("//c[. = 12]")
    form.click("//c[. = 15]")
    assert tiles(form) == [*range(1, 16), 0] and "Solved! Moves: 6" in form.text()


# Noughts and crosses


def marks(form):
    return "".join(mark or "." for mark in values(form, "//c"))


def take(form, cells):
    for n in cells:
        form.click(f"//c[@n = {n}]")


@pytest.mark.parametrize(
    ("cells", "board", "news"),
    [
        ("11", "X........", "O to play"),
        ("142536", "XXXOO....", "X wins!"),
        ("132597", "XXO.O.O.X", "O wins!"),
        ("123546879", "XOXXOOOXX", "A draw."),
        ("123457869", "XOXOXOOXX", "X wins!"),
    ],
)
def test_noughts_and_crosses(cells, board, news):
    form = load("noughts-and-crosses")
    take(form, cells)
    assert marks(form) == board and news in form.text()
    form.control("New game").activate()
    assert marks(form) == "." * 9 and "X to play" in form.text()


def test_the_computer_takes_the_centre_then_blocks_then_wins():
    form = load("noughts-and-crosses")
    take(form, "1")
    form.control("Opponent").select("Computer")
    assert marks(form) == "X...O...."
    take(form, "2")
    assert marks(form) == "XXO.O...."
    take(form, "8")
    assert marks(form) == "XXO.O.OX." and "O wins!" in form.text()


def test_the_computer_always_finds_a_move():
    form, dice = load("noughts-and-crosses", seed=1), random.Random(1)
    form.control("Opponent").select("Computer")
    for _ in range(20):
        while values(form, "@result") == [""]:
            assert marks(form).count("X") == marks(form).count("O")
            form.click(dice.choice(form.evaluate("//c[. = '']")).path)
        form.control("New game").activate()


# Life


def alive(form):
    rows = enumerate(form.instance())
    return {(y, x) for y, row in rows for x, c in enumerate(row) if c.get("alive") == "true"}


def test_life_follows_the_rules_round_the_edges():
    form = load("life", seed=1, values={"@rows": 7, "@cols": 9})
    form.control("Random").activate()
    for _ in range(6):
        cells = alive(form)
        steps = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
        counts = Counter(((y + dy) % 7, (x + dx) % 9) for y, x in cells for dy, dx in steps)
        form.control("Step").activate()
        assert cells and alive(form) == {
            c for c, n in counts.items() if n == 3 or (n == 2 and c in cells)
        }


def test_a_drag_draws_or_erases_as_its_first_cell_decides():
    form = load("life")
    form.control("Clear").activate()
    for columns, alive in ((1, 2, 3, 2, 4), "1234"), ((3, 4, 5), "12"):
        first, *others = (f"row[1]/c[{n}]" for n in columns)
        form.mouse("mousedown", first)
        for cell in others:
            form.mouse("mouseover", cell, buttons=1)
        form.mouse("mouseup", cell)
        form.mouse("mouseover", "row[1]/c[9]", buttons=1)  # a drag that began off the board
        assert form.string("string-join(//c[@alive] ! x(.))") == alive


def test_life_runs_until_it_is_stopped():
    form = load("life")
    glider = alive(form)
    for label in "Run", "Stop", "Run":  # which must not start a second clock
        form.control(label).activate()
    form.wait(800)
    assert len(glider) == 5 and alive(form) == {(y + 1, x + 1) for y, x in glider}
    form.control("Stop").activate()
    form.wait(800)
    assert form.control("Generation").value == "4"


def test_life_stops_when_nothing_moves():
    form = load("life")
    form.control("Clear").activate()
    for cell in "row[1]/c[1]", "row[1]/c[2]", "row[2]/c[1]":
        form.click(cell)
    form.control("Run").activate()
    form.wait(60_000)
    assert alive(form) == {(0, 0), (0, 1), (1, 0), (1, 1)}
    assert form.control("Generation").value == "1" and form.control("Run")


# Sudoku

PEERS = [
    [m for m in range(81) if m // 9 == n // 9 or m % 9 == n % 9 or (m // 27, m % 9 // 3) == (n // 27, n % 9 // 3)]
    for n in range(81)
]  # fmt: skip


def solutions(grid):
    free = [({*"123456789"} - {grid[m] for m in PEERS[n]}, n) for n in range(81) if not grid[n]]
    if not free:
        yield grid
        return
    digits, n = min(free, key=lambda option: len(option[0]))
    for digit in digits:
        yield from solutions([*grid[:n], digit, *grid[n + 1 :]])


def test_each_sudoku_has_one_solution_which_wins():
    form, puzzles = load("sudoku"), set()
    for level in "Hard", "Medium", "Easy":
        form.control(level).activate()
        grid = values(form, "//c")
        (solution,) = solutions(grid)
        fields = [control for control in form.controls() if control.kind == "input"]
        assert [field.readonly for field in fields] == list(map(bool, grid))
        for field, digit in zip(fields, solution, strict=True):
            if not field.readonly:
                assert values(form, "@solved") == ["false"]
                field.set(digit)
        assert "Solved!" in form.text()
        puzzles.add(tuple(grid))
    assert len(puzzles) == 3


@pytest.mark.parametrize(
    ("cell", "text", "wrong"),
    [
        ("1,1", "6", []),
        ("1,9", "5", ["1,5", "1,9"]),
        ("1,1", "8", ["1,1", "8,1"]),
        ("1,2", "4", ["1,2", "2,1"]),
    ],
)
def test_sudoku_shows_clashes(cell, text, wrong):
    form = load("sudoku")
    form.control(cell).set(text)
    assert [control.label for control in form.controls() if not control.valid] == wrong
    form.control(cell).set("")
    assert all(control.valid for control in form.controls())


def test_a_typed_digit_replaces_the_old_one():
    form = load("sudoku")
    # The caret is after the old digit, then before it. Quick fingers outrun the last reply.
    for text, digit in ("6", "6"), ("69", "9"), ("39", "3"), ("33", "3"), ("331", "1"), ("", ""):
        form.control("1,1").set(text)
        assert form.control("1,1").value == digit


@pytest.mark.parametrize("text", ["0", "x", " ", "-", "\N{ARABIC-INDIC DIGIT THREE}"])
def test_sudoku_takes_only_1_to_9(text):
    cell = load("sudoku").control("1,1")
    for typed, kept in (text, ""), (f"{text}6", "6"), (f"6{text}", "6"), (text, "6"):
        cell.set(typed)
        assert cell.value == kept


def test_sudoku_asks_before_it_wipes_work():
    form = load("sudoku")
    form.control("Hard").activate()
    hard = values(form, "//c")
    form.control("Easy").activate()
    form.control("1,1").set("6")
    begun = values(form, "//c")
    for answer, wanted in ("Keep playing", begun), ("Start again", hard):
        form.control("Hard").activate()
        assert values(form, "//c") == begun and "Start Hard, and lose" in form.text()
        form.control(answer).activate()
        assert values(form, "//c") == wanted and "and lose" not in form.text()


def test_a_given_cannot_be_changed():
    with pytest.raises(FormError, match="read-only"):
        load("sudoku").control("1,4").set("9")


# The order


def test_an_order_adds_up():
    form = load("order")
    form.control("Add a tea").activate()
    form.control("Tea 2").select("Sencha")
    form.control("Packs 2").set("3")
    assert form.control("Total").value == "€27.75"
    form.control("Extras").select("Gift wrap", "Strainer")
    form.control("Delivery").select("Post")
    assert form.control("Total").value == "€38.20"
    form.control("Remove 1").activate()
    assert (form.control("Total").value, form.control("Tea 1").selected) == ("€29.20", ["Sencha"])
    assert "Remove" not in form.text()


@pytest.mark.parametrize(
    ("label", "bad", "good"),
    [("Name", "", "Ann"), ("Email", "ann", "ann@example.org"), ("Packs 1", "1.5", "2"), ("Address", "", "1 High St"),
     ("Name", "  ", "Ann"), ("Address", " \n", "1 High St")],
)  # fmt: skip
def test_an_order_is_placed_only_when_it_is_valid(label, bad, good):
    form = load("order", values={"name": "Ann", "delivery": "post", "address": "1 High St"})
    form.control(label).set(bad)
    form.control("Place order").activate()
    assert len(form.messages) == 1 and form.control(label).alert in form.text()
    form.control(label).set(good)
    form.control("Place order").activate()
    assert "Thank you, Ann" in form.text() and "- 2 × Assam" in form.text()
    form.control("Change order").activate()
    assert form.control(label).value == good


def test_spaces_around_an_email_address_are_dropped():
    field = load("order").control("Email")
    field.set(" ann@example.org\N{NO-BREAK SPACE}\t")
    assert field.valid and field.value == "ann@example.org"
    field.set("ann @example.org")
    assert not field.valid


def test_the_summary_accounts_for_the_total():
    form = load("order", values={"name": "Ann", "delivery": "post", "address": "1 High St"})
    form.control("Add a tea").activate()
    form.control("Tea 2").select("Oolong")
    form.control("Extras").select("Gift wrap", "Strainer")
    form.control("Place order").activate()
    assert re.findall(r"- (.*): €(.*)", form.text()) == [
        ("2 × Assam", "9.00"),
        ("1 × Oolong", "8.90"),
        ("Gift wrap", "2.00"),
        ("Strainer", "3.50"),
        ("Post", "4.95"),
    ]
    assert "€28.35 in all" in form.text()


def test_an_order_to_collect_needs_no_address():
    form = load("order", values={"name": "Ann"})
    assert "Address" not in form.text()
    form.control("Place order").activate()
    assert "€9.00 in all" in form.text()
