"""What a grid is, how large it may be, and the bands in which large ones are worked on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import FormError

Mines = NDArray[np.bool_]
Counts = NDArray[np.uint8]

MAX_SIDE = 1_000_000
MAX_CELLS = 400_000_000

# Small enough that a band and its temporaries stay in the processor's cache, and that malloc
# reuses their memory: at 1 << 18 it may go back to the system, and fault in again, for each band.
BAND_CELLS = 1 << 16


def as_mines(grid: ArrayLike) -> Mines:
    try:
        mines = np.asarray(grid)
    except ValueError:
        raise FormError("a grid's rows must all have the same length") from None
    if mines.ndim != 2:
        raise FormError(f"a grid must have 2 dimensions, not {mines.ndim}")
    if mines.dtype != np.bool_ and mines.size:
        raise FormError(f"a grid must hold booleans, not {mines.dtype}; try grid != 0")
    return mines.astype(np.bool_, copy=False)


def check_size(rows: int, cols: int, line: int | None = None) -> None:
    if max(rows, cols) > MAX_SIDE or rows * cols > MAX_CELLS:
        limit = f"{MAX_SIDE:,} a side" if max(rows, cols) > MAX_SIDE else f"{MAX_CELLS:,} cells"
        raise FormError(f"a grid of {rows}x{cols} is past the limit of {limit}", line=line)


def bands(mines: Mines) -> Iterator[slice]:
    rows, cols = mines.shape
    height = max(BAND_CELLS // max(cols, 1), 4)
    return (slice(top, min(top + height, rows)) for top in range(0, rows, height))
