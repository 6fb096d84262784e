"""Telling a file's style from its symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..errors import FormError
from .lines import SIZE_LINE, Line, opening, trimmed

_TOUCHING = re.compile(r"[^ \t]{2}")


def detect(lines: Sequence[Line]) -> str:
    """The one style that the lines can be in. Stray symbols are left for its reader to report."""
    first = opening(lines)
    if first.startswith("<"):
        return "xml"
    if first.startswith('"'):
        return "kdb"
    if SIZE_LINE.fullmatch(first):
        return "kata"

    def has(symbols: str) -> bool:
        return any(symbol in line.text for line in lines for symbol in symbols)

    def count(symbols: str) -> int:
        return sum(line.text.count(symbol) for line in lines for symbol in symbols)

    crosses, stars, spaces = has("xX"), has("*"), has(" ")
    # No style has both dots and crosses, so the rarer is the one to complain of.
    if has(".") and not (crosses and count("xX") > count(".")):
        return "kata"
    if crosses and stars:
        return "weekly"
    if not first:
        if spaces:
            raise _ambiguous("spaces", "kdb", "exercism", trimmed(lines, keep_spaces=True)[0])
        return "exercism"

    # With one symbol, it all depends on whether spaces are cells or only stand between them.
    style = "kdb" if crosses else "exercism"
    rows = trimmed(lines)
    width = _weekly_width(rows)
    if width and has("\t"):
        return "weekly"
    # One column has nothing to separate, so any spaces are cells. A lone * is still two things.
    if width > 1 or (width == 1 and stars and not spaces):
        raise _ambiguous("x" if crosses else "*", "weekly", style, rows[0])
    return style


def _weekly_width(rows: Sequence[Line]) -> int:
    """How many cells each row has, if all have the same number and they stand apart; else 0."""
    widths = set()
    for row in rows:
        widths.add(sum(map(row.text.count, "xX*")))
        if len(widths) > 1 or _TOUCHING.search(row.text):
            return 0
    return widths.pop()


def _ambiguous(symbol: str, one: str, other: str, line: Line) -> FormError:
    return FormError(
        f"ambiguous grid: with nothing but {symbol} it can be {one} or {other}; "
        f"say which with --style {one} or --style {other}",
        line=line.number,
    )
