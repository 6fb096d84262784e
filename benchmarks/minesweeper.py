"""The rules of Minesweeper as a form, beside the same rules in Python. Every answer is checked."""

import gc
import itertools
import random
import resource
from functools import partial
from pathlib import Path
from statistics import median

from measure import held, memory, once, row, table, typical

import xminesweeper

FORM = Path(__file__).with_suffix(".xml")
STEPS = [step for step in itertools.product((-1, 0, 1), repeat=2) if step != (0, 0)]


class Board:
    """15% of its cells are mines. `numbers` and `flood` are the rules in Python."""

    def __init__(self, height, width):
        self.height, self.width = height, width
        self.cells = list(itertools.product(range(height), range(width)))
        self.mines = set(random.Random(1).sample(self.cells, len(self.cells) * 15 // 100))
        self.safe = self.numbers()

    def around(self, y, x):
        near = [(y + down, x + right) for down, right in STEPS]
        return [(y, x) for y, x in near if 0 <= y < self.height and 0 <= x < self.width]

    def numbers(self):
        return {
            cell: sum(near in self.mines for near in self.around(*cell))
            for cell in self.cells
            if cell not in self.mines
        }

    def flood(self, start):
        opened, waiting = {start}, [start]
        for cell in waiting:
            if self.safe[cell] == 0:
                for near in self.around(*cell):
                    if near not in opened:
                        opened.add(near)
                        waiting.append(near)
        return opened

    def moves(self):
        """Twenty numbers that no flood opens, and last the start of the largest flood."""
        closed, sizes = set(self.safe), {}
        for cell, number in self.safe.items():
            if number == 0 and cell in closed:
                opened = self.flood(cell)
                closed -= opened
                sizes[cell] = len(opened)
        return [*random.Random(1).sample(sorted(closed), 20), max(sizes, key=sizes.get)]

    def xml(self):
        def line(y):
            texts = ("*" * ((y, x) in self.mines) for x in range(self.width))
            return "".join(f'<c dug="" open="">{text}</c>' for text in texts)

        rows = "".join(f"<row>{line(y)}</row>" for y in range(self.height))
        return f'<board left="" lost="">{rows}</board>'.encode()


def play(board, moves, limits=None):
    """The times of loading, of a typical click on a number, and of the flood."""

    def click(y, x):
        form.click(f"row[{y + 1}]/c[{x + 1}]")
        return form.string("@left")

    gc.collect()
    load, form = once(partial(xminesweeper.load, FORM, instance=board.xml(), limits=limits))
    closed, times = set(board.safe), []
    for cell in moves:
        took, left = once(click, *cell)
        closed -= board.flood(cell)
        assert int(left) == len(closed)
        times.append(took)
    return load, median(times[:-1]), times[-1]


def timed(board, runs):
    """A row of the table for a board."""
    moves = board.moves()
    times = list(map(median, zip(*(play(board, moves) for _ in range(runs)), strict=True)))
    name = f"{board.height}×{board.width}, {len(board.cells):,} cells"
    row(name, *times, str(len(board.flood(moves[-1]))))
    return times


def main():
    small, middle, large = Board(16, 30), Board(100, 100), Board(300, 300)
    table("board", "load", "click on a number", "largest flood", "cells that it opens")
    _, small_click, _ = timed(small, 5)
    load, _, flood = timed(middle, 5)
    large_load, large_click, _ = timed(large, 3)
    start = middle.moves()[-1]
    by_hand = typical(middle.numbers), typical(lambda: middle.flood(start))
    row("100×100, in Python", by_hand[0], "", by_hand[1], str(len(middle.flood(start))))
    kept, _ = memory(partial(xminesweeper.load, FORM, instance=middle.xml()))

    table("comparison", "figure", "target")
    for name, figure, most, unit, *known in (
        ("a click at 90,000 cells, against one at 480", large_click / small_click, 2, "×"),
        ("loading 100×100, against Python", load / by_hand[0], 10, "×", 13),
        ("its flood, against Python", flood / by_hand[1], 20, "×", 34),
        ("loading a cell at 300×300, against one at 100×100", large_load / 9 / load, 1.5, "×"),
        ("memory kept for each cell", kept / len(middle.cells) / 1000, 1.7, " kB"),
    ):
        row(name, held(name, figure, most, unit, *known), f"{most}{unit}")


def million():
    board = Board(1000, 1000)
    times = play(board, board.moves(), xminesweeper.Limits(nodes=4_000_000, seconds=600))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    table("board", "load", "click on a number", "largest flood", "memory")
    row("1,000×1,000", *times, held("a million cells", peak, 5, " GB"))
