"""Counting each cell's neighbouring mines, by adding shifted copies of the grid."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Counts, Mines, as_mines, bands


def clues(mines: ArrayLike) -> Counts:
    """Each cell's number of neighbouring mines, itself not counted, for a 2-D boolean array."""
    grid = as_mines(mines)
    counts = np.empty(grid.shape, np.uint8)
    for band in bands(grid):
        counts[band] = band_clues(grid, band)
    return counts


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
