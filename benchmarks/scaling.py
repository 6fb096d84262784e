"""Ten times the size should cost at most fifteen times the time and the memory."""

from functools import partial
from statistics import median

import subjects
from measure import held, memory, row, table, typical
from subjects import FOLDER, load, minesweeper

import xminesweeper

SAVED = FOLDER / "game.xml"

# Each case is given a size, and returns the work to be measured.


def loading(subject, *more):
    return lambda size: partial(load, subject(size, *more))


def on_board(method, *args):
    return lambda size: partial(getattr(minesweeper(size), method), *args)


def resuming(size):
    minesweeper(size).save(SAVED)
    return partial(xminesweeper.resume, SAVED, subjects.ROOMY)


def flooding(size):
    return partial(load(subjects.grid(size)).set, "c[1]/@on", 1)


CASES = {
    "load rows with products and a total": loading(subjects.ledger),
    "load look-ups by key": loading(subjects.look_ups),
    "load a check for duplicates": loading(subjects.duplicates),
    "load a running total": loading(subjects.column, "sum(../preceding-sibling::row/v)"),
    "load totals by key": loading(subjects.column, "sum(//row[@kind = current()/../@kind]/v)"),
    "load ranks": loading(subjects.column, "count(//row[v > current()/../v])"),
    "load a total of decimals": loading(subjects.column, "sum(//v/xs:decimal(.))"),
    "load a search among words": loading(subjects.column, "../v = tokenize(/d/words)"),
    "load places in a sorted `var`": loading(
        subjects.column, "$all[count(current()/../preceding-sibling::row) + 1]", "sort(//v)"
    ),
    "load a look-up whose key is a look-up": loading(
        subjects.column, "count(//row[@kind = /d/row[v = current()/../v][1]/@kind])"
    ),
    "load a chain, each from the one before": loading(subjects.chain, "preceding"),
    "load a chain, each from the next": loading(subjects.chain, "following"),
    "load binds that use sequences": loading(subjects.sequences),
    "set up by `while` loops": loading(subjects.loops),
    "flood over neighbours found by key": flooding,
    "load shortest distances over a weighted grid": loading(subjects.distances),
    "load the least label along a chain": loading(subjects.labels),
    "validate by a schema, with one invalid value": lambda size: subjects.validating(size, size),
    "the same, with one in ten invalid": lambda size: subjects.validating(size, 10),
    "first `text()` of a repeat over `1 to n`": lambda size: load(subjects.numbers(size)).text,
    "submit rows, and replace them with the reply": subjects.submitting,
    "Minesweeper: load and first click": lambda size: partial(minesweeper, size),
    "its first `text()`": on_board("text"),
    "its first `html()`": on_board("html"),
    "`save`": on_board("save", SAVED),
    "`resume`": resuming,
}


def main(small):
    sizes, times = (small, small * 10), {}
    table("rows or cells", *(f"{size:,}" for size in sizes), "time", "memory")
    for name, case in CASES.items():
        case(480)()  # or importing and compiling would count against the small size
        few, many = (median(typical(case(size), 1) for _ in range(3)) for size in sizes)
        low, high = (memory(case(size))[1] for size in sizes)
        ratios = held(f"{name}, time", many / few, 15), held(f"{name}, memory", high / low, 15)
        row(name, few, many, *ratios)
        times[name] = many
    ratio = times["its first `html()`"] / times["Minesweeper: load and first click"]
    table("comparison", "figure", "target")
    row(name := "the first `html()`, against loading", held(name, ratio, 1), "1×")
