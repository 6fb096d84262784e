"""A sum, or the like, over many nodes: taken once for all who read it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..nodes import Element, Node
from ..recalc import Task
from ..tracking import Cell, Reads
from .live import Code
from .scope import Scope
from .sharing import shared_rule

_MANY = 48  # reads; with fewer, each reader may as well make its own


class Aggregate(Task):
    def __init__(self, code: Code, anchor: Element, scope: Scope, value: Any, reads: Reads) -> None:
        super().__init__(shared_rule(scope.model.graph, code))
        self.code, self.anchor, self.scope = code, anchor, scope
        self.cell = Cell(value)
        self.cell.writer = self
        self.outdated = False
        self.discover(self.link(reads))
        anchor.live_sets = {**anchor.live_sets, code: self}

    def moved(self, node: Node) -> None:
        """Its reads already cover the structure."""

    def outputs(self) -> Iterable[Cell]:
        return (self.cell,)

    def wake(self) -> None:
        self.outdated = True
        super().wake()

    def run(self) -> None:
        if self.cell.readers:
            self.refresh()
        self.stale = False

    def refresh(self) -> None:
        if not self.outdated:
            return
        graph = self.scope.model.graph
        reads: Reads = []
        graph.evaluations += 1
        value = self.code(self.anchor, self.scope, reads, reads)
        self.outdated = self.stale = False
        if reads != self.reads:
            self.discover(self.link(reads))
        if repr(value) != repr(self.cell.value):  # unlike `!=`, this takes NaN for itself
            self.cell.set(value)
        graph.refreshed(self)


def aggregate(
    code: Code, anchor: Node, reader: Node, share: bool, scope: Scope, reads: Reads
) -> Any:
    """A calculated node that is part of it takes it alone, and so is seen to read itself."""
    kept = anchor.live_sets.get(code)
    if kept is not None:
        kept.rule.catch_up_sources()
        kept.refresh()
        if kept.scope.model is scope.model and not (reader.writer and reader.read_by(kept)):
            reads.append(kept.cell)
            return kept.cell.value
    own: Reads = []
    value = code(anchor, scope, own, own)
    if share and kept is None and len(own) >= _MANY and isinstance(anchor, Element):
        Aggregate(code, anchor, scope.model.scope, value, own)
        return aggregate(code, anchor, reader, share, scope, reads)
    reads += own
    return value
