"""Single steps through Python, on a small form and on one a hundred times its size."""

import itertools
from functools import partial
from statistics import median

import subjects
from measure import held, once, row, table, typical
from subjects import load, minesweeper

import xminesweeper


def on_board(cells):
    """The median of each step, taken at nine numbers of the bundled Minesweeper."""
    game, times = minesweeper(cells), {}

    def time(name, work, *args):
        times.setdefault(name, []).append(once(work, *args)[0])

    def traced(path):
        game.click(path)
        return str(game.trace)

    hint = game.control("Hint").activate
    time("the first Hint, which copies the board", hint)
    for cell in game.evaluate("(//c[. > 0 and not(@mine or @revealed)])[position() < 10]"):
        time("a click", game.click, cell.path)
        time("`explain`", lambda path: str(game.explain(path)), f"{cell.path}/@revealed")
        time("`undo`", game.undo)
        game.trace_actions()
        time("a click with its trace", traced, cell.path)
        game.trace_actions(False)
        time("a later Hint", hint)
    return {name: median(each) for name, each in times.items()}


def main():
    on_board(480)
    small, large = on_board(480), on_board(48_000)
    table("the bundled Minesweeper", "480 cells", "48,000 cells")
    for name in sorted(small, key=lambda name: "Hint" in name):
        row(name, small[name], large[name])


def tools():
    table("on a game in play", "480 cells", "9,600 cells")
    games = minesweeper(480), minesweeper(9600)
    for name, work in {
        "`copy()`": lambda game: game.copy(),
        "`saved_game()`": lambda game: game.saved_game(),
        "`rules()`": lambda game: str(game.rules()),
        "`do()`, with a flag": lambda game: game.do("right-click (//c[@mine])[1]"),
        "200 moves of `explore(random=…)`": partial(
            xminesweeper.explore, random=200, always="row", moves="right-click 1,*"
        ),
    }.items():
        row(name, *(typical(partial(work, game), 3) for game in games))


def on_ledger(size, total):
    ledger, turn = load(subjects.ledger(size, total)), itertools.count(10)
    steps = (
        lambda: ledger.set("row[50]/n", next(turn)),
        partial(ledger.click, "count"),
        partial(ledger.click, "row[40]"),
        ledger.undo,
    )
    times = [typical(step, 21) for step in steps]
    row(f"{size:,} rows{' and a total' * total}", *times)
    return times


def rows():
    table("a list", "write", "append", "delete from the middle", "undo")
    small, large = on_ledger(100, False), on_ledger(10_000, False)
    on_ledger(10_000, True)
    for at, step in enumerate(("a write", "an append")):
        held(f"{step} at 10,000 rows, against one at 100", large[at] / small[at], 5)
