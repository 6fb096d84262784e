"""The xml style: an instance for the bundled minesweeper form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from lxml import etree

from ..errors import FormError, brief
from .arrays import Mines, bands, check_size
from .counting import band_clues
from .lines import Line

# A parsed tree takes some 25 times the memory of its text.
MAX_XML_CHARACTERS = 64_000_000

_MINE = "normalize-space(@mine) = 'true' or normalize-space(@mine) = '1'"
_EMPTY = "normalize-space(@mine) = 'false' or normalize-space(@mine) = '0'"
_FAULTY: Any = etree.XPath(f"*[not(self::c) or not({_MINE} or {_EMPTY})][1]")
_VALUES: Any = etree.XPath("c/@mine", smart_strings=False)


def read_instance(lines: Sequence[Line]) -> Mines:
    """The mines of a board. The state of play is ignored."""
    above = lines[0].number - 1
    if sum(len(line.text) + 1 for line in lines) > MAX_XML_CHARACTERS:
        raise FormError(f"the XML is past the limit of {MAX_XML_CHARACTERS:,} characters")
    data = "\n".join(line.text for line in lines).lstrip().encode()
    try:
        return _board(
            etree.fromstring(data, etree.XMLParser(encoding="utf-8", resolve_entities=False))
        )
    except etree.XMLSyntaxError as error:
        reason = " ".join(error.msg.rsplit(", line ", 1)[0].split())
        raise FormError(
            f"not well-formed XML: {reason}", line=(error.lineno or 1) + above
        ) from None
    except FormError as error:
        raise FormError(error.message, line=(error.line or 1) + above) from None


def _board(game: Any) -> Mines:
    if game.tag != "game":
        raise FormError(f"expected <game>, not <{game.tag}>", line=game.sourceline)
    rows: list[list[str]] = []
    for row in game.iterchildren("{*}*"):
        rows.append(_row(row))
        if len(rows[-1]) != len(rows[0]):
            raise FormError(
                f"ragged grid: this row has {len(rows[-1])} <c>, and the first has {len(rows[0])}",
                line=row.sourceline,
            )
    if not rows or not rows[0]:
        raise FormError("there is no grid: <game> needs a <row> of <c>", line=game.sourceline)
    for name, found in (("rows", len(rows)), ("cols", len(rows[0]))):
        if (stated := game.get(name, str(found))).strip() != str(found):
            raise FormError(
                f"{name} is given as {brief(stated)}, but the grid has {found}",
                line=game.sourceline,
            )
    check_size(len(rows), len(rows[0]), game.sourceline)
    # Every value is a lawful boolean by now, so its first letter tells which.
    return np.isin(np.array([list(map(str.strip, row)) for row in rows], "U1"), ["t", "1"])


def _row(row: Any) -> list[str]:
    if row.tag != "row":
        raise FormError(f"expected <row>, not <{row.tag}>", line=row.sourceline)
    for cell in _FAULTY(row):
        if cell.tag != "c":
            raise FormError(f"expected <c>, not <{cell.tag}>", line=cell.sourceline)
        raise FormError(
            f"mine must be 'true' or 'false', not {brief(cell.get('mine', ''))}",
            line=cell.sourceline,
        )
    return list(_VALUES(row))


def write_instance(mines: Mines, solved: bool) -> Iterator[bytes]:
    rows, cols = mines.shape
    if not mines.size:
        raise FormError("an empty grid cannot be written as xml: a board needs at least one cell")
    total = np.count_nonzero(mines)
    yield f'<game rows="{rows}" cols="{cols}" mines="{total}" state="" count="">\n'.encode()
    endings = [f">{count}</c>" if solved else "/>" for count in range(9)]
    elements = np.array(
        [
            [
                f'    <c mine="{mine}" flagged="false" clicked="" revealed=""{end}\n'
                for end in endings
            ]
            for mine in ("false", "true")
        ],
        np.bytes_,
    )
    for band in bands(mines):
        for row in elements[mines[band].astype(np.uint8), band_clues(mines, band)]:
            # NumPy pads the shorter elements with zeros.
            yield b"  <row>\n" + row.tobytes().replace(b"\0", b"") + b"  </row>\n"
    yield b"</game>\n"
