"""A running total, or the like, over the siblings on one side: one pass serves all the rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import add
from typing import Any, NamedTuple

from ..data.nodes import ELEMENTS, Node
from ..engine.cells import Cell, Reads
from . import aggregates
from .aggregates import Aggregate, assign, find
from .axes import children
from .functions import LIBRARY
from .live import Code
from .scope import Scope
from .sharing import shared_rule
from .values import numbers, strings

_PASS = 20  # what a pass for all rows is taken to cost, in passes for one

# How each function's result for some numbers takes in the next.
FOLDS: dict[str, Callable[[float, float], float]] = {
    "sum": add,
    "min": LIBRARY["min of two"].call,
    "max": LIBRARY["max of two"].call,
    "least of": lambda a, b: min(a, b) if a == a else b,
    "greatest of": lambda a, b: max(a, b) if a == a else b,
}


class Totals(NamedTuple):
    """Called on a parent, it gives each row's result, exactly as the row would take it alone."""

    function: str | None  # None counts
    nodes: Code  # what all the rows hold, in document order
    name: str  # of the rows
    forward: bool

    def __call__(self, parent: Node, scope: Scope, reads: Reads, tests: Reads) -> dict[Node, float]:
        nodes, rows = self.nodes(parent, scope, reads, tests), children(parent, self.name, reads)
        texts = strings(nodes, reads) if self.function else ["1"] * len(nodes)
        call, fold = LIBRARY[self.function or "sum"].call, FOLDS[self.function or "sum"]
        if self.forward:
            nodes, rows, texts = nodes[::-1], rows[::-1], texts[::-1]
        values = [call(texts[:1]), *numbers(texts[1:])]
        if self.forward and fold is add and not _add_in_any_order(values):
            return {}
        results = accumulate(values, (lambda a, b: fold(b, a)) if self.forward else fold)
        after = {}
        for node, result in zip(nodes, results, strict=False):
            while node.parent is not parent:
                node = node.parent
            after[node] = result
        before, result = {}, call([])
        for row in rows:
            before[row], result = result, after.get(row, result)
        return before


def _add_in_any_order(values: list[float]) -> bool:
    return all(map(float.is_integer, values)) and sum(map(abs, values)) < 2**53


class Running(Aggregate):
    """Each row has a cell of its own, so that an edit wakes only those whose result it changes."""

    partial = True

    def __init__(self, totals: Totals, parent: Any, scope: Scope) -> None:
        super().__init__((totals,), parent, scope)
        self.results: dict[Node, float] = {}
        self.cells: dict[Node, Cell] = {}
        self.spent = 0  # rows that readers have passed over alone, since the last pass for all

    def outputs(self) -> Iterable[Cell]:
        return self.cells.values()

    def publish(self, value: dict[Node, float]) -> None:
        self.results, self.spent = value, 0
        for row in self.cells.keys() - value.keys():
            self.cells.pop(row).notify()
        for row, cell in self.cells.items():
            assign(cell, value[row])

    def pays(self, totals: Totals, row: Node) -> bool:
        """An action may edit the rows again after each look, so it first does as much alone."""
        if not self.outdated or self.rule.graph.settling:
            return True
        rows = self.anchor.group(totals.name)
        before = rows.index(row) or 0
        self.spent += len(rows.nodes) - before if totals.forward else before
        return self.spent > _PASS * len(rows.nodes)

    def read(self, row: Node, reads: Reads) -> float | None:
        if row not in self.cells:
            if row not in self.results:
                return None
            self.cells[row] = Cell(self.results[row])
            self.cells[row].writer = self
        reads.append(self.cells[row])
        return self.results[row]


def running(
    totals: Totals, row: Node | None, reader: Node, scope: Scope, reads: Reads
) -> float | None:
    """None where the row does better to take it alone."""
    if row is None or row.kind != "element" or totals.name not in (row.name, ELEMENTS):
        return None
    if (parent := row.parent) is None or len(parent.group(totals.name).nodes) < aggregates.MANY:
        return None
    if shared_rule(scope.model.graph, totals).recursive:
        return None
    kept = find((totals,), parent) or Running(totals, parent, scope.model.scope)
    if kept.serves(reader, scope) and kept.pays(totals, row):
        kept.refresh()
        if kept.serves(reader, scope):  # now that it has read what is new
            return kept.read(row, reads)
    return None
