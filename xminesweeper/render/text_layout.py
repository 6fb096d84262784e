"""Measuring, wrapping and aligning lines for a terminal. Nothing here knows of XForms.

Text from a form goes through `printable` before it gets here, so every escape in a line is ours.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..errors import text_width

GLUE = "\0"  # a space that wrapping must not break; it is turned into a plain one last of all
WORDS = "words"  # a kind of text that runs on with more of its kind
BOLD, DIM, RED = "1", "2", "31"
Paint = Callable[[str, str], str]

_DIGITS = dict(
    zip("123456789", ("94", "32", "91", "35", "33", "36", "95", "90", "92"), strict=True)
)
_measure = lru_cache(maxsize=1024)(text_width)
_WIDEST = 60  # a wider cell sticks out, so that it does not pad every other row to its size


def painter(color: bool) -> Paint:
    """A function that gives text a style, or leaves it as it is when `color` is off."""
    return lambda text, style: f"\x1b[{style}m{text}\x1b[0m" if color and text else text


def columns(text: str) -> int:
    """How many columns of a terminal some text takes."""
    if "\x1b" in text:
        text = re.sub("\x1b.*?m", "", text)
    return len(text) if text.isascii() else _measure(text)


def wrap(line: str, width: int | None) -> Iterator[str]:
    """Break a line at its spaces. A word that is too long stays whole."""
    if width is None or columns(line) <= width:
        yield line
        return
    words: list[str] = []
    used = 0
    for gap, word in re.findall("( *)([^ ]+)", line.rstrip(" ")):
        size = columns(word)
        if words and used + len(gap) + size > width:
            yield "".join(words)
            words, used, gap = [], 0, ""
        words.append(gap + word)
        used += len(gap) + size
    yield "".join(words)


class Flow:
    """Collects running text and blocks into lines."""

    def __init__(self, width: int | None = None) -> None:
        self.width = width
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._space = False
        self.last = ""  # the `kind` of the last text added to the current line

    @property
    def after_words(self) -> bool:
        return bool(self._pieces) and not self.last

    def inset(self, margin: int) -> Flow:
        return Flow(self.width and max(self.width - margin, 10))

    def words(self, text: str) -> None:
        """Add text whose white space has been collapsed."""
        self._space |= text.startswith(" ")
        if stripped := text.strip(" "):
            self.add(stripped)
            self._space = text.endswith(" ")

    def add(self, text: str, kind: str = "") -> None:
        """Add text as it stands. Two neighbours that both have a `kind` are set apart."""
        if self._pieces:
            apart = kind and self.last and not kind == self.last == WORDS
            self._pieces.append("  " if apart else " " * self._space)
        self._pieces.append(text)
        self._space, self.last = False, kind

    def end_line(self) -> None:
        if self._pieces:
            for line in "".join(self._pieces).split("\n"):
                self._lines += wrap(line, self.width)
        self._pieces, self._space, self.last = [], False, ""

    def gap(self) -> None:
        self.end_line()
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def block(self, lines: list[str], first: str = "") -> None:
        """Add finished lines, the first after `first` and the rest in line with it."""
        self.end_line()
        margin = " " * len(first)
        self._lines += [first + line for line in lines[:1]]
        self._lines += [line and margin + line for line in lines[1:]]

    def lines(self) -> list[str]:
        self.end_line()
        return self._lines[:-1] if self._lines[-1:] == [""] else self._lines


class Cell(NamedTuple):
    lines: list[str]
    span: int = 1
    height: int = 1  # in rows
    right: bool = False


def _pad(text: str, size: int, right: bool) -> str:
    padding = " " * (size - columns(text))
    return padding + text if right else text + padding


def table(rows: list[list[Cell]], width: int | None) -> list[str]:
    """Cells in aligned columns, or one below another where those do not fit."""
    placed, sizes = [], dict[int, int]()
    taken: dict[int, int] = {}  # by column, the first row that no cell above reaches into
    for number, row in enumerate(rows):
        at, cells = 0, []
        for cell in row:
            while taken.get(at, 0) > number:
                at += 1
                cells.append(Cell([]))
            if cell.span == 1 and cell.lines:
                sizes[at] = min(max(sizes.get(at, 0), *map(columns, cell.lines)), _WIDEST)
            taken |= dict.fromkeys(range(at, at + cell.span), number + cell.height)
            at += cell.span
            cells.append(cell)
        placed.append(cells)
    lines = [line for row in placed for line in _table_row(row, sizes)]
    if width is None or all(columns(line) <= width for line in lines):
        return lines
    flow = Flow(width)
    for row in rows:
        for cell in row:
            flow.block([part for line in cell.lines for part in wrap(line, width)])
        flow.gap()
    return flow.lines()


def _table_row(row: list[Cell], sizes: dict[int, int]) -> list[str]:
    lines = [""] * max((len(cell.lines) for cell in row), default=0)
    used = [0] * len(lines)
    at = start = 0
    for cell in row:
        size = sum(sizes[n] + 2 for n in range(at, at + cell.span) if n in sizes)
        for n, text in enumerate(cell.lines):
            gap = " " * max(start - used[n], 2 * bool(lines[n]))
            piece = gap + (_pad(text, size - 2, True) if cell.right else text)
            lines[n] += piece
            used[n] += columns(piece)
        at, start = at + cell.span, start + size
    return lines


class Row(NamedTuple):
    number: int
    cells: list[str]
    ruled: bool  # a line goes below it


def grid(rows: list[Row], ruled: Collection[int], width: int | None, paint: Paint) -> list[str]:
    """Cells under column numbers and beside row numbers. A line follows the columns in `ruled`.

    A grid that is too wide loses the space between its columns, and then is cut into panels.
    """
    count = max(len(row.cells) for row in rows)
    margin = len(str(rows[-1].number)) + 1
    measured = {text: columns(text) for row in rows for text in row.cells}
    # Never less than two, so that the board does not jump when its first emoji appears.
    size = max(2, *measured.values())
    # Short cells are a board, with equal columns; long ones are a list of things to read.
    board = size <= 4
    sizes = [max(size, len(str(count))) if board else len(str(n + 1)) for n in range(count)]
    for row in () if board else rows:
        for n, text in enumerate(row.cells):
            sizes[n] = max(sizes[n], min(measured[text], _WIDEST))
    gaps = [" │ " if n in ruled else " " if board else "  " for n in range(count)]
    room = (width or 1 << 60) - margin
    headings = [[str(n + 1) for n in range(count)]]
    if size == 2 and not ruled and 2 * count <= room < (sizes[0] + 1) * count:
        # With no space between them, column numbers are written downwards.
        places = len(str(count))
        headings = [[text.rjust(places)[at] for text in headings[0]] for at in range(places)]
        sizes, gaps = [2] * count, [""] * count

    @lru_cache(maxsize=None)  # noqa: UP033 (a board has few different cells)
    def fit(text: str, size: int) -> str:
        return _pad(paint(text, _DIGITS[text]) if text in _DIGITS else text, size, board)

    def line(cells: list[str], panel: range) -> str:
        return "".join([cell + gaps[n] for n, cell in zip(panel, cells, strict=False)]).rstrip(" ")

    lines: list[str] = []
    for panel in _panels(sizes, gaps, room):
        lines += [""] * bool(lines)
        for heading in headings:
            numbers = line([_pad(heading[n], sizes[n], board) for n in panel], panel)
            lines.append(" " * margin + paint(numbers.replace("│", " "), DIM))
        rule = line(["─" * sizes[n] for n in panel], panel).replace(" ", "─").replace("│", "┼")
        rows = [row for row in rows if len(row.cells) >= panel.start]
        for row in rows:
            cells = list(
                map(fit, row.cells[panel.start : panel.stop], sizes[panel.start : panel.stop])
            )
            lines.append(f"{paint(str(row.number).rjust(margin - 1), DIM)} {line(cells, panel)}")
            lines += [" " * margin + rule] * row.ruled
    return lines


def _panels(sizes: list[int], gaps: list[str], room: int) -> Iterator[range]:
    start = used = 0
    for n, size in enumerate(sizes):
        if n > start and used + size > room:
            yield range(start, n)
            start, used = n, 0
        used += size + len(gaps[n])
    yield range(start, len(sizes))
