"""The rules of tasks that only spare their readers some work: shared sets and aggregates.

An action sees each of its edits at once, but such a task passes an edit on only when it runs. So
between recalculations, whoever rests on one has it catch up first.
"""

from __future__ import annotations

from ..data.nodes import Node, Root
from ..engine.cells import Reads
from ..recalc import Graph, Rule


class SharedRule(Rule):
    shared = True

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.graph = graph
        self.sources: list[SharedRule] = []  # parts of its own expression, so there is no cycle

    def follow(self, other: Rule) -> None:
        super().follow(other)
        if isinstance(other, SharedRule):
            self.sources.append(other)

    def catch_up(self, seen: set[SharedRule] | None = None) -> None:
        self.catch_up_sources(seen)
        if not self.graph.settling:
            self.drain()

    def catch_up_sources(self, seen: set[SharedRule] | None = None) -> None:
        for source in () if self.graph.settling else self.sources:
            seen = seen or set()
            if source not in seen:  # the ways to it may double at each level
                seen.add(source)
                source.catch_up(seen)


def shared_rule(graph: Graph, code: object) -> SharedRule:
    if code not in graph.shared_rules:
        graph.shared_rules[code] = SharedRule(graph)
    return graph.shared_rules[code]  # type: ignore[no-any-return]


def catch_up(graph: Graph) -> None:
    for rule in list(graph.shared_rules.values()):
        rule.catch_up()


def adrift(anchor: Node) -> bool:
    """Whether a task's anchor has been deleted. It must not run then: `..` and `/` record no
    reads, so it would not hear of the undo that brings the anchor back."""
    return not isinstance(anchor.top(), Root)


def shared_behind(reads: Reads) -> set[SharedRule]:
    return {c.writer.rule for c in reads if c.writer and c.writer.rule.shared}
