"""A calculated value, and the formula that it shares with others."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..data.nodes import Node
from ..engine.cells import NO_LITERALS, Cell, Reads
from .agenda import BLANK, HELD, Rule, Task

if TYPE_CHECKING:
    from .graph import Graph

Evaluate = Callable[[Node, Any, Reads, Reads], Any]


class Formula(Rule):
    """The rule of computations.

    A `stored` formula writes into instance data. The others only describe it, so nothing can
    depend on their history.
    """

    phase = BLANK

    def __init__(self, graph: Graph, evaluate: Evaluate, source: Any, stored: bool) -> None:
        super().__init__(graph)
        self.graph = graph
        self.evaluate = evaluate
        self.source = source
        self.stored = stored
        self.size = 0  # how many computations it has
        self.literals = NO_LITERALS
        self.boolean = False  # it yields only "true" and "false"
        self.volatile = False  # the same inputs may give another value
        self.cyclic = False  # a computation that reads itself has been found on a larger cycle


class Computation(Task):
    """Keeps `cell` equal to a formula's value at `node`."""

    __slots__ = ("born", "cell", "node", "reads_self", "scope", "stamp")

    rule: Formula

    def __init__(self, rule: Formula, cell: Any, node: Node, scope: Any) -> None:
        self.rule, self.cell, self.node, self.scope = rule, cell, node, scope
        self.reads = self.tests = ()
        self.reads_self = False
        self.born = self.stamp = 0  # when it left blank and when it last changed; 0 while blank
        cell.writer = self
        rule.size += 1
        if cell.readers:
            for reader, _ in cell.interests():
                if isinstance(reader, Task) and rule not in reader.rule.inputs:
                    reader.rule.follow(rule)
        if rule.stored:
            rule.graph.adopted.append(self)
        Task.wake(self)

    def wake(self) -> None:
        rule = self.rule
        if (self.reads_self or rule.volatile) and not rule.graph.settling:
            rule.graph.provoked.add(self)
        if self.stamp and rule.recursive and rule.graph.diverted is None:
            self.stale = True
            rule.graph.push(rule.rank, HELD, self.born, self)
        else:
            Task.wake(self)

    def overwritten(self) -> None:
        """Someone else wrote the cell, so the value there has no known support."""
        self.born = self.stamp = 0
        self.restamp(self.cell.value)
        self.born = 0
        self.rule.graph.provoked.add(self)
        if not self.stale:
            self.wake()

    def outputs(self) -> Iterable[Cell]:
        return (self.cell,)

    def blank(self) -> str:
        return "false" if self.cell.boolean else ""

    def restamp(self, value: str) -> None:
        rule = self.rule
        if not value or (value == "false" and (rule.boolean or self.cell.boolean)):
            self.born = self.stamp = 0
        else:
            self.stamp = rule.graph.clock = rule.graph.clock + 1
            self.born = self.born or self.stamp
