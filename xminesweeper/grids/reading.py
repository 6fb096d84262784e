"""Reading grids. Python takes a step for each line; the cells are converted in bulk."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from string import digits
from typing import BinaryIO

import numpy as np

from ..errors import FormError
from .arrays import MAX_SIDE, Mines, check_size
from .counting import CLUE, checked_mines
from .detecting import detect
from .instances import read_instance
from .lines import FIELD_LINE, GAPS, SIZE_LINE, Line, has_any, opening, read_lines, trimmed
from .styles import SYMBOLS, Sheet, check_style

_UNKNOWN = 2  # no cell has this code


class _UnknownSymbol(FormError):
    pass


def read(source: bytes | BinaryIO, style: str | None = None, name: str = "<grid>") -> Sheet:
    """The grids in some bytes or a binary file. Errors call the file `name`."""
    if style is not None:
        check_style(style)
    try:
        lines = read_lines(io.BytesIO(source) if isinstance(source, bytes) else source)
        return _sheet(lines, chosen := style or detect(lines))
    except _UnknownSymbol as error:
        sure = style is not None or _shown(chosen, lines[: (error.line or 1) - 1])
        raise FormError(f"{error.message}; {_advice(chosen, sure)}", name, error.line) from None
    except FormError as error:
        raise error.locate(name, error.line) from None


def _shown(style: str, lines: Sequence[Line]) -> bool:
    """Whether lines that were read without a fault can be in no other style."""
    symbols = SYMBOLS[style]
    empty = '"' if symbols.padded else symbols.empty  # a space alone may be a separator
    return has_any(lines, symbols.mine + symbols.mine.upper()) and has_any(lines, empty)


def _advice(style: str, sure: bool) -> str:
    if sure:
        mine, empty = SYMBOLS[style].mine, SYMBOLS[style].empty
        return f"in the {style} style a mine is {mine!r} and an empty cell is {empty!r}"
    *pairs, last = (f"{symbols.mine!r} and {symbols.empty!r}" for symbols in SYMBOLS.values())
    return f"a grid uses just one pair for mine and empty: {', '.join(pairs)}, or {last}"


def _sheet(lines: Sequence[Line], style: str) -> Sheet:
    first = opening(lines)
    if style == "kata" and SIZE_LINE.fullmatch(first):
        return Sheet(list(_fields(lines)), style, numbered=True)
    if style == "kata" and FIELD_LINE.fullmatch(first):
        runs = groupby(lines, lambda line: bool(FIELD_LINE.fullmatch(line.text)))
        fields = (trimmed([*run]) for heading, run in runs if not heading)
        return Sheet([_grid(rows, style) for rows in fields if rows], style, numbered=True)
    if style == "kdb" and first.startswith('"'):
        return Sheet(_grids(trimmed(lines), style, quoted=True), style)
    rows = trimmed(lines, keep_spaces=style != "xml" and SYMBOLS[style].padded)
    if not rows:
        if style != "exercism":
            raise FormError("there is no grid: the input is empty")
        rows = lines[:1]
    if style == "xml":
        return Sheet([read_instance(rows[0])], style)
    return Sheet(_grids(rows, style), style, quoted=style != "kdb")


def _grids(lines: Sequence[Line], style: str, quoted: bool = False) -> list[Mines]:
    """One grid; or the answers for several fields, with empty lines between them."""
    if all(line.text for line in lines) or not has_any(lines, digits):
        return [_grid(lines, style, quoted)]
    with suppress(FormError):  # where a space is a cell, an empty line may be a row
        return [_grid(lines, style, quoted)]
    runs = groupby(lines, lambda line: bool(line.text))
    return [_grid([*rows], style, quoted) for filled, rows in runs if filled]


def _fields(lines: Sequence[Line]) -> Iterator[Mines]:
    """The grids of a kata file in which each follows its size."""
    lines = [line for line in lines if not line.blank]
    starts = [
        (at, size) for at, line in enumerate(lines) if (size := SIZE_LINE.fullmatch(line.text))
    ]
    stops = [at for at, _ in starts[1:]] + [len(lines)]
    for (at, size), stop in zip(starts, stops, strict=True):
        rows, cols = map(int, size.groups())
        if rows == cols == 0:
            if at + 1 < len(lines):
                raise FormError("there is more after the closing '0 0'", line=lines[at + 1].number)
            return
        check_size(rows, cols, lines[at].number)
        if (found := stop - at - 1) != rows:
            raise FormError(
                f"this field's number of rows is given as {rows}, but it has {found}",
                line=lines[at].number,
            )
        yield _grid(lines[at + 1 : stop], "kata", cols=cols)


def _grid(
    lines: Sequence[Line], style: str, quoted: bool = False, cols: int | None = None
) -> Mines:
    width = _width(lines, style, quoted) if cols is None else cols
    grid = np.zeros((len(lines), width), np.uint8)
    padded = SYMBOLS[style].padded
    for at, line in enumerate(lines):
        if (quoted or not padded) and line.blank:
            raise FormError("a blank line inside the grid", line=line.number)
        row = _cells(line, style, quoted)
        if len(row) != width and not padded:
            standard = "the first row has" if cols is None else "the size line says"
            raise FormError(
                f"ragged grid: this row has {len(row)} cell{'s' * (len(row) != 1)}, "
                f"and {standard} {width}",
                line=line.number,
            )
        grid[at, : len(row)] = np.frombuffer(row, np.uint8)
    return checked_mines(grid, [line.number for line in lines], SYMBOLS[style].zero == " ")


def _width(lines: Sequence[Line], style: str, quoted: bool) -> int:
    """The number of columns, once it is known that the grid is within the limits."""
    if not lines:
        return 0
    widths = [len(_cells(lines[0], style, quoted))]
    if SYMBOLS[style].padded:
        widths += (len(text.strip(GAPS)) - 2 if quoted else len(text) for _, text in lines[1:])
    width = max(widths)
    check_size(len(lines), width, lines[widths.index(width) if width > MAX_SIDE else -1].number)
    return width


def _cells(line: Line, style: str, quoted: bool) -> bytes:
    """One row, a byte for each cell."""
    text = line.text
    if quoted:
        text = text.strip(GAPS)
        if len(text) < 2 or text[0] != '"' or text[-1] != '"':
            raise FormError("this row needs a quote at each end", line=line.number)
        text = text[1:-1]
    table, skipped = _translation(style)
    encoded = text.encode("ascii", "replace")
    row = encoded.translate(table, skipped)
    if _UNKNOWN in row:
        at = len(encoded) - len(encoded.lstrip(_known(style)))
        raise _unknown(line, at + (line.text.index('"') + 1 if quoted else 0))
    return row


@cache
def _translation(style: str) -> tuple[bytes, bytes]:
    """The arguments for `bytes.translate`: what each byte means, and the bytes to drop."""
    symbols = SYMBOLS[style]
    table = bytearray([_UNKNOWN] * 256)
    table[ord("0") : ord("9") + 1] = range(CLUE, CLUE + 10)
    table[ord(symbols.empty)] = 0
    table[ord(symbols.mine)] = table[ord(symbols.mine.upper())] = 1
    return bytes(table), b"" if symbols.padded else GAPS.encode()


def _known(style: str) -> bytes:
    table, skipped = _translation(style)
    return bytes(code for code in range(256) if table[code] != _UNKNOWN) + skipped


def _unknown(line: Line, at: int) -> FormError:
    if (symbol := line.text[at]) in "\0\N{REPLACEMENT CHARACTER}":
        return FormError("this is not UTF-8 text; save the file as UTF-8", line=line.number)
    return _UnknownSymbol(f"unknown symbol {symbol!r} in column {at + 1}", line=line.number)
