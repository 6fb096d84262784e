"""Placing mines at random.

Only PCG64's raw output is used: NumPy promises to keep that the same for a seed, and makes no
such promise for the methods of `Generator`.
"""

from __future__ import annotations

from fractions import Fraction
from math import floor
from numbers import Integral, Real

import numpy as np

from ..errors import FormError
from .arrays import Mines, check_size

# Part of what a seed means: another value would give other grids.
_DRAWS = 1 << 16


def generate(
    rows: int,
    cols: int,
    *,
    mines: int | None = None,
    density: float | None = None,
    independent: bool = False,
    seed: int | None = None,
) -> Mines:
    """A random grid, true where there is a mine.

    It has exactly `mines` mines, or `density` × cells of them (halves round up). With
    `independent`, each cell is instead a mine with probability `density`.
    """
    rows, cols = _whole("rows", rows, least=1), _whole("cols", cols, least=1)
    check_size(rows, cols)
    cells = rows * cols
    share = _share(mines, density, cells)
    if independent and density is None:
        raise FormError("independent cells need a density, not a number of mines")
    source = np.random.PCG64(None if seed is None else _whole("the seed", seed, least=0))
    grid = _scatter(cells, share, source)
    if not independent:
        _adjust(grid, floor(share * cells + Fraction(1, 2)), source)
    return grid.reshape(rows, cols)


def _whole(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise FormError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def _share(mines: int | None, density: object, cells: int) -> Fraction:
    if (mines is None) == (density is None):
        raise FormError("give either a number of mines or a density")
    if mines is not None:
        if (mines := _whole("mines", mines, least=0)) > cells:
            raise FormError(f"more mines than cells: {mines:,} in {cells:,}")
        return Fraction(mines, cells)
    if not isinstance(density, Real) or not 0 <= float(density) <= 1:
        raise FormError(f"the density must be from 0 to 1, not {density!r}")
    # The decimal as written, since 0.285 * 100 falls short of 28.5 in binary.
    return Fraction(str(float(density)))


def _scatter(cells: int, chance: Fraction, source: np.random.PCG64) -> Mines:
    grid = np.empty(cells, np.bool_)
    threshold = np.uint64(floor(chance * 2**63))  # 63 bits, so that a chance of 1 fits
    for start in range(0, cells, _DRAWS):
        part = grid[start : start + _DRAWS]
        np.less(source.random_raw(part.size) >> np.uint64(1), threshold, out=part)
    return grid


def _adjust(grid: Mines, wanted: int, source: np.random.PCG64) -> None:
    """Add or clear random mines until there are `wanted`.

    No cell is favoured here or in scattering, so every layout is equally likely. Unlike a
    shuffle, this needs no memory beyond the grid.
    """
    surplus = int(np.count_nonzero(grid)) - wanted
    adding, left = surplus < 0, abs(surplus)
    while left:
        places = source.random_raw(min(grid.size, _DRAWS)) % np.uint64(grid.size)
        chosen = np.unique(places[grid[places] != adding][:left])
        grid[chosen] = adding
        left -= chosen.size
