"""The xml style: an instance for the bundled minesweeper form."""

from __future__ import annotations

from collections.abc import Iterator
from xml.parsers import expat

import numpy as np

from ..errors import FormError, brief
from .arrays import Mines, bands, check_size
from .counting import CLUE, band_clues, checked_mines
from .lines import Line

_TAGS = ("game", "row", "c")  # by depth
_BOOLEANS = {"true": 1, "1": 1, "false": 0, "0": 0}


def read_instance(document: Line) -> Mines:
    """The mines of a board. The state of play is ignored."""
    # A stream of tags, since a tree would take some 25 times the memory of the text.
    parser = expat.ParserCreate(namespace_separator="}")
    cells, depth = bytearray(), 0
    game: dict[str, str] = {}
    rows = cols = game_line = 0
    row_lines: list[int] = []

    def here() -> int:
        return document.number + parser.CurrentLineNumber - 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, game, game_line
        if depth == 2 and tag == "c":
            mine = attributes.get("mine", "").strip()
            if mine not in _BOOLEANS:
                raise FormError(f"mine must be 'true' or 'false', not {brief(mine)}", line=here())
            cells.append(_BOOLEANS[mine])
        elif depth == 1 and tag == "row":
            row_lines.append(here())
        elif depth == 0 and tag == "game":
            game, game_line = attributes, here()
        elif depth < len(_TAGS):
            found = "{" * ("}" in tag) + tag
            raise FormError(f"expected <{_TAGS[depth]}>, not <{found}>", line=here())
        depth += 1

    def end(tag: str) -> None:
        nonlocal depth, rows, cols
        depth -= 1
        if depth == 1:
            width = len(cells) - rows * cols
            if rows and width != cols:
                raise FormError(
                    f"ragged grid: this row has {width} <c>, and the first has {cols}",
                    line=row_lines[-1],
                )
            rows, cols = rows + 1, width

    def text(data: str) -> None:
        if depth == 3 and cells[-1] != 1 and (clue := data.strip()).isdecimal():
            cells[-1] = CLUE + min(int(clue[:9]), 99)

    def refuse(*_: object) -> None:
        raise FormError("a grid cannot declare entities", line=here())

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
    parser.buffer_text = True
    try:
        parser.Parse(document.text.lstrip(), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise FormError(f"not well-formed XML: {reason}", line=here()) from None
    if not cells:
        raise FormError("there is no grid: <game> needs a <row> of <c>", line=game_line)
    for name, found in (("rows", rows), ("cols", cols)):
        if (stated := game.get(name, str(found))).strip() != str(found):
            raise FormError(
                f"{name} is given as {brief(stated)}, but the grid has {found}", line=game_line
            )
    check_size(rows, cols, game_line)
    return checked_mines(np.frombuffer(cells, np.uint8).reshape(rows, cols), row_lines)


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
