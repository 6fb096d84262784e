"""Generating grids and counting their clues."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from xminesweeper import FormError, grids
from xminesweeper.grids.arrays import bands


def counted_from_each_mine(mines):
    counts = np.zeros(mines.shape, int)
    for row, col in np.argwhere(mines):
        counts[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2] += 1
    return counts - mines


def test_a_mine_does_not_count_itself():
    assert grids.clues([[True, True, False]]).tolist() == [[1, 1, 1]]
    assert grids.clues(np.ones((3, 3), bool))[1, 1] == 8


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=9)))
def test_clues_match_a_plain_count(mines):
    for view in (mines, mines.T, mines[::-1, ::2]):
        assert np.array_equal(grids.clues(view), counted_from_each_mine(view))


@pytest.mark.parametrize("shape", [(700, 900), (9, 70_000), (600_000, 1)])
def test_clues_carry_across_bands(shape):
    mines = grids.generate(*shape, density=0.01, seed=1)
    mines[[band.start for band in bands(mines)], 0] = True
    assert len(list(bands(mines))) > 2
    assert np.array_equal(grids.clues(mines), counted_from_each_mine(mines))


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ([True, False], "2 dimensions, not 1"),
        ([[0, 2]], "must hold booleans"),
        ([[True], [True, False]], "same length"),
    ],
)
def test_clues_refuses_what_is_no_grid(grid, message):
    with pytest.raises(FormError, match=message):
        grids.clues(grid)


@pytest.mark.parametrize("mines", [0, 1, 99, 60_000, 119_999, 120_000])
def test_the_number_of_mines_is_exact(mines):
    for seed in range(5):
        grid = grids.generate(300, 400, mines=mines, seed=seed)
        assert (grid.shape, grid.dtype, grid.sum()) == ((300, 400), bool, mines)


@pytest.mark.parametrize(
    ("side", "density", "mines"), [(3, 0.5, 5), (3, 0.1, 1), (10, 0.285, 29), (3, 0, 0), (3, 1, 9)]
)
def test_a_density_is_rounded_to_a_number_of_mines(side, density, mines):
    assert grids.generate(side, side, density=density).sum() == mines


def test_every_layout_is_equally_likely():
    seen = Counter(grids.generate(2, 3, mines=2, seed=seed).tobytes() for seed in range(4500))
    assert len(seen) == 15
    # Chi-squared with 14 degrees of freedom passes 36 once in a thousand.
    assert sum((count - 300) ** 2 / 300 for count in seen.values()) < 36


def test_independent_cells_give_a_binomial_number_of_mines():
    totals = [
        grids.generate(10, 10, density=0.2, independent=True, seed=seed).sum()
        for seed in range(1000)
    ]
    assert np.mean(totals) == pytest.approx(20, abs=0.5)
    assert np.var(totals) == pytest.approx(16, abs=2.5)
    assert grids.generate(9, 9, density=1, independent=True).all()
    assert not grids.generate(9, 9, density=0, independent=True).any()


def test_a_seed_gives_the_same_grid_everywhere():
    exact = grids.generate(500, 500, mines=5, seed=7)
    assert np.flatnonzero(exact).tolist() == [106899, 129734, 135699, 207444, 230622]
    drawn = grids.generate(4, 5, density=0.3, independent=True, seed=7)
    assert np.flatnonzero(drawn).tolist() == [3, 6, 11, 12]


def test_without_a_seed_grids_differ():
    assert (grids.generate(20, 20, mines=99) != grids.generate(20, 20, mines=99)).any()


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        ((3, 3), {}, "either a number of mines or a density"),
        ((3, 3), {"mines": 1, "density": 0.5}, "either a number of mines or a density"),
        ((3, 3), {"mines": 10}, "more mines than cells: 10 in 9"),
        ((3, 3), {"mines": -1}, "mines must be a whole number, 0 or more"),
        ((3, 3), {"mines": 1, "independent": True}, "need a density"),
        ((3, 3), {"mines": 1, "seed": -1}, "the seed must be"),
        ((3, 3), {"density": 1.01}, "from 0 to 1, not 1.01"),
        ((3, 3), {"density": -0.1}, "from 0 to 1"),
        ((3, 3), {"density": float("nan")}, "from 0 to 1"),
        ((0, 3), {"mines": 0}, "rows must be a whole number, 1 or more"),
        ((3, 2.5), {"mines": 0}, "cols must be a whole number"),
        ((20_001, 20_000), {"mines": 0}, "limit of 400,000,000 cells"),
        ((1, 1_000_001), {"mines": 0}, "limit of 1,000,000 a side"),
    ],
)
def test_generate_refuses(size, options, message):
    with pytest.raises(FormError, match=message):
        grids.generate(*size, **options)


def test_only_the_grid_tools_import_numpy():
    script = (
        "import sys, xminesweeper; xminesweeper.load('minesweeper');"
        "assert 'numpy' not in sys.modules;"
        "from xminesweeper import grids; assert 'numpy' in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
