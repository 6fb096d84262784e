"""The rules of Minesweeper as binds, in several spellings, against the rules by hand."""

import random

import pytest
from helpers.floods import FLOODS, NEIGHBOURS, game
from helpers.support import values, work


def opened(size, mines, clicked):
    seen, todo = set(clicked), list(clicked)
    while todo:
        y, x = todo.pop()
        block = {(y + i, x + j) for i in (-1, 0, 1) for j in (-1, 0, 1)}
        if not block & mines:
            todo += (fresh := {c for c in block - seen if min(c) >= 0 and max(c) < size})
            seen |= fresh
    return seen


@pytest.mark.parametrize("flood", FLOODS)
@pytest.mark.parametrize("neighbours", NEIGHBOURS)
@pytest.mark.parametrize("seed", range(4))
def test_games_agree_with_the_rules_by_hand(seed, neighbours, flood):
    rng, size = random.Random(seed), 8
    cells = [(y, x) for y in range(size) for x in range(size)]
    mines, clicked = set(rng.sample(cells, 7)), []
    form = game(size, mines, neighbours, flood)
    safe = [cell for cell in cells if cell not in mines]
    while hidden := [cell for cell in safe if cell not in opened(size, mines, clicked)]:
        if clicked and rng.random() < 0.3:
            y, x = clicked.pop(rng.randrange(len(clicked)))
            form.right_click(f"row[{y + 1}]/c[{x + 1}]")
        else:
            clicked.append(rng.choice(hidden))
            form.click("row[{}]/c[{}]".format(*(n + 1 for n in clicked[-1])))
        wanted = opened(size, mines, clicked)
        assert values(form, "//@open") == [str(cell in wanted).lower() for cell in cells]
    assert values(form, "left") == ["0"]


@pytest.mark.parametrize("flood", FLOODS)
@pytest.mark.parametrize("neighbours", NEIGHBOURS)
def test_a_click_on_a_number_costs_the_same_anywhere(neighbours, flood):
    # A wall of mines keeps the corner hidden while the rest of the board opens.
    wall = {(y, x) for y in range(4) for x in range(4) if 3 in (y, x)} - {(3, 3)} | {(1, 1)}

    def cost(size, flooded):
        form = game(size, wall, neighbours, flood)
        if flooded:
            form.click(f"row[{size}]/c[{size}]")
            assert form.evaluate("count(//c[@open])") > size * size - 20
        return work(form, lambda: form.click("row[3]/c[3]"))

    assert cost(8, False) == cost(40, False) <= 15
    assert cost(8, True) == cost(40, True) <= cost(8, False) + 2
