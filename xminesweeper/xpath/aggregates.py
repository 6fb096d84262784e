"""A sum, or the like, over many nodes: taken once for all who read it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..data.nodes import EMPTY, Element, Node
from ..engine.cells import Cell, Reads
from ..recalc import Task
from .live import SharedSet
from .scope import Scope
from .sharing import SharedRule, adrift, shared_rule

MANY = 48  # reads; with fewer, each reader may as well make its own
_ROOM = 16  # reads that one anchor keeps for each node of the data: there is no end of keys

# The code that takes it from an anchor, then the keys that the code looks up.
Question = tuple[Any, ...]


class Aggregates(dict[Question, "Aggregate"]):
    """Those of one anchor, which has them among its live sets."""

    reads = 0  # of them all

    def moved(self, node: Node) -> None:
        """Their reads already cover the structure."""


class Aggregate(Task):
    rule: SharedRule

    def __init__(self, question: Question, anchor: Element, scope: Scope) -> None:
        super().__init__(shared_rule(scope.model.graph, question[0]))
        self.question, self.anchor, self.scope = question, anchor, scope
        self.cell = Cell()
        self.cell.writer = self
        self.outdated = True
        if Aggregates not in anchor.live_sets:
            anchor.live_sets = {**anchor.live_sets, Aggregates: Aggregates()}
        anchor.live_sets[Aggregates][question] = self

    @property
    def partial(self) -> bool:
        """Whether each of its readers needs only some of the anchor's rows.

        Rows may then rest on other rows' results, as totals up a tree do. That makes its rule
        recursive, and it is given up, since it would be taken again after each of them.
        """
        return len(self.question) > 1

    def outputs(self) -> Iterable[Cell]:
        return (self.cell,)

    def wake(self) -> None:
        self.outdated = True
        super().wake()

    def run(self) -> None:
        given_up = self.partial and self.rule.recursive
        if not given_up and any(cell.readers for cell in self.outputs()):
            self.refresh()
        elif self.partial:  # which may never be asked for again
            self.anchor.live_sets[Aggregates].reads -= len(self.reads)
            self.dispose()
            del self.anchor.live_sets[Aggregates][self.question]
            for cell in self.outputs():
                cell.notify()
        self.stale = False

    def refresh(self) -> None:
        self.rule.catch_up_sources()
        if self.outdated and not adrift(self.anchor):
            self.rule.graph.refresh(self, self._take)

    def _take(self) -> None:
        reads: Reads = []
        code, *keys = self.question
        self.rule.graph.evaluations += 1
        self.keep(code(self.anchor, self.scope, reads, reads, *keys), reads)

    def keep(self, value: Any, reads: Reads) -> None:
        self.outdated = self.stale = False
        if reads != self.reads:
            self.anchor.live_sets[Aggregates].reads += len(reads) - len(self.reads)
            self.discover(self.link(reads))
        self.publish(value)

    def publish(self, value: Any) -> None:
        assign(self.cell, value)

    def serves(self, reader: Node, scope: Scope) -> bool:
        """A calculated node that is part of it takes it alone, and so is seen to read itself."""
        if self.scope.model is not scope.model or adrift(self.anchor):
            return False
        if reader.writer is None:
            return True
        if reader.writer.rule.size == 1:
            sets = (live for live in self.anchor.live_sets.values() if type(live) is SharedSet)
            if any(map(reader.read_by, sets)):
                return False
        return not reader.read_by(self)


def assign(cell: Cell, value: Any) -> None:
    # Unlike `!=`, the second test takes NaN for itself, and tells the two zeros apart.
    if (value != cell.value or not value) and repr(value) != repr(cell.value):
        cell.set(value)


def find(question: Question, anchor: Node) -> Any:
    return anchor.live_sets.get(Aggregates, EMPTY).get(question)


def aggregate(
    question: Question, anchor: Node, reader: Node, share: bool, scope: Scope, reads: Reads
) -> Any:
    kept = find(question, anchor)
    if len(question) > 1 and shared_rule(scope.model.graph, question[0]).recursive:
        kept, share = None, False
    if kept is not None:
        kept.refresh()
        if kept.serves(reader, scope):
            reads.append(kept.cell)
            return kept.cell.value
    own: Reads = []
    value = question[0](anchor, scope, own, own, *question[1:], o=reader)
    worthwhile = share and kept is None and len(own) >= MANY
    if worthwhile and len(question) > 1 and Aggregates in anchor.live_sets:
        worthwhile = anchor.live_sets[Aggregates].reads < _ROOM * scope.model.tree.size
    if worthwhile and isinstance(anchor, Element) and not adrift(anchor):
        kept = Aggregate(question, anchor, scope.model.scope)
        if not scope.model.graph.actual:  # or some of what it read may only have been supposed
            kept.keep(value, own)
        return aggregate(question, anchor, reader, share, scope, reads)
    reads += own
    return value
