"""The values from before a move, as variables of the rule that is tested after it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..api.queries import Queries
from ..data.nodes import FIRST_KEPT, Element, Node, Root, walk
from ..engine import Cell, Changes, Reads
from ..errors import FormError, brief
from ..xpath import Term
from ..xpath.syntax.parser import NCNAME
from .tracked import Tracked


class _Variable(Cell[object]):
    def read(self, reads: Reads) -> object:
        reads.append(self)
        return self.value


class Before:
    """A node would change with the move, so a variable holds its twin in a copy of the instance.

    Give `note` every set of changes, so that only those need to be copied again.
    """

    def __init__(self, queries: Queries, texts: Mapping[str, str]) -> None:
        for name in texts:
            if not re.fullmatch(NCNAME, name):
                raise FormError(f"--before takes a name with no $, such as old, not {brief(name)}")
        self._tree = queries.processor.tree
        self.values = {name: Tracked[object](queries, text, "any") for name, text in texts.items()}
        self.variables = {name: _Variable(None) for name in texts}
        types = ((name, value.expression.term.type) for name, value in self.values.items())
        self.names = queries.names._replace(
            variables=(*queries.names.variables, *types),
            paths=tuple(path for path in queries.names.paths if path[0] not in texts),
        )
        self._twins: dict[Node, Node] = {}
        self._stale: set[Node] = set()

    def note(self, changes: Changes) -> None:
        if changes.edits:
            self._twins, self._stale = {}, set()
        elif self._twins:
            self._stale |= self._twins.keys() & changes.values.keys()

    def remember(self) -> None:
        """Give the variables the values of the present state."""
        while self._stale:
            if (twin := self._twins[node := self._stale.pop()]).value != node.value:
                twin.set(node.value)
        for name, tracked in self.values.items():
            if isinstance(value := tracked.value(), list):
                value = [self._twin(item) if isinstance(item, Node) else item for item in value]
            self.variables[name].set(value)

    def _twin(self, node: Node) -> Node:
        if node in self._twins:
            return self._twins[node]
        if not isinstance(top := node.top(), Root) or top.made or node.kind == "namespace":
            return node  # no move changes it
        if top not in self._twins:
            self._copy(top)
        holder = self._twins[node.holder]
        return holder.leaf_text() if node.stands_in and isinstance(holder, Element) else holder

    def _copy(self, top: Root) -> None:
        root = Root(top.id, FIRST_KEPT + top.serial)
        root.children = [self._tree.copy(child) for child in top.children]
        for child in root.children:
            child.parent = root
        for element, copy in zip(walk(top), walk(root), strict=True):
            attributes = zip(element.attributes, copy.attributes, strict=True)
            for node, twin in (element, copy), *attributes:
                twin.boolean, self._twins[node] = node.boolean, twin

    def check(self, rule: Term) -> None:
        """A twin is never its node, so `$old except //c` would always leave all of `$old`."""
        if rule.op == "call" and rule.value in ("intersect of", "except of", "order of"):
            starts = [_start(side) for side in rule.args[-2:]]
            old = [each.value for each in starts if each.op == "variable"]
            old = [name for name in old if name in self.variables]
            if len(old) == 1 and all(each.op != "local" for each in starts):
                raise FormError(
                    f"${old[0]} has copies of the nodes before the move, which are never the same "
                    "nodes as the present ones; compare their values, counts or positions"
                )
        for part in rule.args[:1] if rule.op in ("where", "pick", "each", "focus") else rule.args:
            self.check(part)


def _start(path: Term) -> Term:
    while path.args and path.op in ("step", "nth", "where", "pick", "sort", "list", "nodes"):
        path = path.args[0]
    return path
