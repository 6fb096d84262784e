"""Counting each cell's neighbouring mines, by adding shifted copies of the grid."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import FormError
from .arrays import Counts, Mines, as_mines, bands

CLUE = 10  # as a grid is read, a cell is 0 if empty, 1 for a mine, or this plus its clue


def clues(mines: ArrayLike) -> Counts:
    """Each cell's number of neighbouring mines, itself not counted, for a 2-D boolean array."""
    grid = as_mines(mines)
    counts = np.empty(grid.shape, np.uint8)
    for band in bands(grid):
        counts[band] = band_clues(grid, band)
    return counts


def checked_mines(cells: Counts, lines: Sequence[int], empty_is_zero: bool = False) -> Mines:
    """The mines of a grid that was read, if its clues are right. `lines` has each row's line."""
    if cells.max(initial=0) < CLUE:
        return cells.view(np.bool_)
    mines: Mines = cells == 1
    for band in bands(mines):
        given, counts = cells[band], band_clues(mines, band)
        stated = given != 1 if empty_is_zero else given >= CLUE
        wrong = stated & (np.maximum(given, CLUE) - CLUE != counts)
        if wrong.any():
            row, col = divmod(int(wrong.argmax()), wrong.shape[1])
            clue, count = int(given[row, col]) - CLUE, counts[row, col]
            truth = f"it has {count} neighbouring mine{'s' * int(count != 1)}"
            truth = truth if mines.any() else "the grid has no mines"
            shown = clue if clue >= 0 else "blank"
            raise FormError(
                f"wrong number: cell {col + 1} of this row is {shown}, but {truth}",
                line=lines[band.start + row],
            )
    return mines


def band_clues(mines: Mines, band: slice) -> Counts:
    """The clues of some consecutive rows."""
    rows, cols = mines.shape
    height, width = band.stop - band.start, cols + 2
    top, bottom = max(band.start - 1, 0), min(band.stop + 1, rows)
    # With an empty border, every shift is an offset into one flat array and nothing wraps round.
    framed = np.zeros((height + 2, width), np.bool_)
    framed[top - band.start + 1 : bottom - band.start + 1, 1:-1] = mines[top:bottom]
    cells = framed.view(np.uint8).ravel()

    ends = cells[: -2 * width] + cells[2 * width :]  # above and below
    columns = ends + cells[width:-width]
    ends[1:] += columns[:-1]
    ends[:-1] += columns[1:]
    return ends.reshape(height, width)[:, 1:-1]
