"""Telling a file's style from its symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from string import digits

from ..errors import FormError
from .lines import FIELD_LINE, GAPS, SIZE_LINE, Line, has_any, opening, trimmed

_TOUCHING_OR_STRAY = re.compile(r"[^ \t]{2}|[^ \txX*0-9]")


def detect(lines: Sequence[Line]) -> str:
    """The one style that the lines can be in. Stray symbols are left for its reader to report."""
    first = opening(lines)
    if first.startswith("<"):
        return "xml"
    if first.startswith('"'):
        return "kdb"
    if FIELD_LINE.fullmatch(first):
        return "kata"
    has, rows = partial(has_any, lines), trimmed(lines)
    if SIZE_LINE.fullmatch(first):  # or else the first of a weekly grid's rows of two clues
        pairs = len(rows) > 1 and _apart(rows)
        return "weekly" if pairs and (has("xX") or not has("*")) else "kata"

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
    style, apart = "kdb" if crosses else "exercism", _apart(rows)
    if not crosses and has("0") and (not spaces or _common_width(rows)):
        style = "kata"  # exercism writes no zero
    width = _common_width(rows) if apart else 0
    if apart and has(digits):  # if spaces were cells, a mine's clues would touch it
        return "weekly" if not stars else "kata" if width > 1 else style
    if width and has("\t"):
        return "weekly"
    # One column has nothing to separate, so any spaces are cells. A lone * is still two things.
    if width > 1 or (width == 1 and stars and not spaces):
        raise _ambiguous("x" if crosses else "*", "weekly", style, rows[0])
    return style


def _common_width(rows: Sequence[Line]) -> int:
    """How many symbols each row has, if all have the same number; else 0."""
    widths = {len(row.text) - sum(map(row.text.count, GAPS)) for row in rows}
    return widths.pop() if len(widths) == 1 else 0


def _apart(rows: Sequence[Line]) -> bool:
    return not any(_TOUCHING_OR_STRAY.search(row.text) for row in rows)


def _ambiguous(symbol: str, one: str, other: str, line: Line) -> FormError:
    return FormError(
        f"ambiguous grid: with nothing but {symbol} it can be {one} or {other}; "
        f"say which with --style {one} or --style {other}",
        line=line.number,
    )
