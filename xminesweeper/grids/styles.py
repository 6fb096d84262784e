"""The ways in which a grid is written down."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import FormError, brief
from .arrays import Mines


@dataclass(frozen=True)
class Symbols:
    mine: str
    empty: str
    zero: str

    @property
    def padded(self) -> bool:
        """Short rows are filled up where a space is a cell, as editors strip trailing ones."""
        return self.empty == " "


SYMBOLS = {
    "weekly": Symbols(mine="x", empty="*", zero="0"),
    "kdb": Symbols(mine="x", empty=" ", zero="0"),
    "exercism": Symbols(mine="*", empty=" ", zero=" "),
    "kata": Symbols(mine="*", empty=".", zero="0"),
}
STYLES = (*SYMBOLS, "xml")


@dataclass(frozen=True, eq=False)
class Sheet:
    """The grids of one file, and how they are written.

    `quoted` matters to the kdb style only, and `numbered` (size lines, or `Field #n:` above
    clues) to kata only.
    """

    grids: Sequence[Mines]
    style: str
    quoted: bool = True
    numbered: bool = False


def check_style(style: str) -> None:
    if style not in STYLES:
        raise FormError(f"there is no style {brief(style)}; the styles are {', '.join(STYLES)}")
