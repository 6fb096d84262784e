"""Writing grids, a band at a time, so that the whole text is never in memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..errors import FormError
from .arrays import Counts, Mines, as_mines, bands
from .counting import band_clues
from .instances import write_instance
from .styles import SYMBOLS, Sheet, Symbols, check_style


def write(sheet: Sheet, file: BinaryIO, *, solved: bool = False) -> None:
    """Write a sheet to a binary file; if `solved`, with clues in place of its empty cells."""
    check_style(sheet.style)
    grids = [as_mines(grid) for grid in sheet.grids]
    if sheet.style != "xml":
        file.writelines(_text(grids, sheet, solved))
    elif len(grids) == 1:
        file.writelines(write_instance(grids[0], solved))
    else:
        raise FormError(f"the xml style holds one grid, and there are {len(grids)}")


def _text(grids: list[Mines], sheet: Sheet, solved: bool) -> Iterator[bytes]:
    numbered = sheet.numbered and sheet.style == "kata"
    for number, mines in enumerate(grids, 1):
        if numbered and not solved:
            yield b"%d %d\n" % mines.shape
        elif number > 1:
            yield b"\n"
        if numbered and solved:
            yield b"Field #%d:\n" % number
        for band in bands(mines):
            yield _framed(_characters(mines, band, SYMBOLS[sheet.style], solved), sheet)
    if numbered and not solved:
        yield b"0 0\n"


def _characters(mines: Mines, band: slice, symbols: Symbols, solved: bool) -> Counts:
    if solved:
        text = band_clues(mines, band) + np.uint8(ord("0"))
        if symbols.zero != "0":
            _paint(text, text == ord("0"), symbols.zero)
    else:
        text = np.full(mines[band].shape, ord(symbols.empty), np.uint8)
    _paint(text, mines[band], symbols.mine)
    return text


def _paint(text: Counts, where: Mines, symbol: str) -> None:
    """`text[where] = symbol`, without the branches that make that slow on random cells."""
    text += (np.uint8(ord(symbol)) - text) * where


def _framed(text: Counts, sheet: Sheet) -> bytes:
    """Rows of characters, with their separators or quotes and their line endings."""
    rows, cols = text.shape
    if sheet.style == "weekly" and cols:
        # Each cell widens to two bytes, of which the second is a space.
        lines = (
            (text | np.uint16(ord(" ") << 8)).astype("<u2", order="C", copy=False).view(np.uint8)
        )
    elif sheet.style == "kdb" and sheet.quoted:
        lines = np.full((rows, cols + 3), ord('"'), np.uint8)
        lines[:, 1:-2] = text
    else:
        lines = np.empty((rows, cols + 1), np.uint8)
        lines[:, :-1] = text
    lines[:, -1] = ord("\n")
    return lines.tobytes()
