"""The bundled Minesweeper, and its rules in Python."""

import re
from itertools import product

import xminesweeper


def new(rows=9, cols=9, mines=10, seed=1):
    values = {"@rows": rows, "@cols": cols, "@mines": mines}
    return xminesweeper.load("minesweeper", seed=seed, values=values)


def given(picture, attributes=None):
    """A game on a board drawn with `*` for a mine, its rows separated by spaces."""
    rows = picture.split()
    if attributes is None:
        size = f'rows="{len(rows)}" cols="{len(rows[0])}" mines="{picture.count("*")}"'
        attributes = f'{size} state="" count=""'
    cell = '<c mine="{}" flagged="false" clicked="" revealed=""/>'.format
    cells = ("".join(cell(str(c == "*").lower()) for c in row) for row in rows)
    xml = f"<game {attributes}>{''.join(f'<row>{row}</row>' for row in cells)}</game>"
    return xminesweeper.load("minesweeper", instance=xml.encode())


def at(cell):
    return f"row[{cell[0] + 1}]/c[{cell[1] + 1}]"


def cells(form):
    return {(y, x): c for y, row in enumerate(form.instance()) for x, c in enumerate(row)}


def marked(form, name):
    return {cell for cell, c in cells(form).items() if c.get(name) == "true"}


def faces(form):
    """The board as the text view shows it."""
    rows = re.findall(r"^ ?\d+ (.*)", form.text(), re.M)
    return " ".join(row.replace(" ", "") for row in rows)


class Rules:
    def __init__(self, rows, cols, mines):
        self.cells, self.mines = set(product(range(rows), range(cols))), mines
        self.clicked, self.flags = set(), set()

    def around(self, cell):
        block = {(cell[0] + y, cell[1] + x) for y in (-1, 0, 1) for x in (-1, 0, 1)}
        return block & self.cells - {cell}

    def number(self, cell):
        return len(self.around(cell) & self.mines)

    def open(self):
        found, todo = set(self.clicked), list(self.clicked)
        for cell in todo:
            if cell not in self.mines and not self.number(cell):
                todo += (more := self.around(cell) - found - self.flags)
                found |= more
        return found

    def state(self):
        found = self.open()
        return "lose" if found & self.mines else "win" if found | self.mines == self.cells else ""

    def click(self, cell):
        if self.state() or cell in self.flags:
            return
        if cell not in self.open():
            self.clicked.add(cell)
        elif len(self.around(cell) & self.flags) == self.number(cell):
            self.clicked |= self.around(cell) - self.flags - self.open()

    def right_click(self, cell):
        if not self.state() and cell not in self.open():
            self.flags ^= {cell}
