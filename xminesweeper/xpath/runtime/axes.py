"""The thirteen axes, and look-ups by position that do not walk them."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ...data.nodes import CHILDREN, ELEMENTS, FEW, NAMESPACES, SUBTREE, Element, Group, Node, walk
from ...engine import UNTRACKED, Reads

REVERSE = {"ancestor", "ancestor-or-self", "preceding", "preceding-sibling"}


class Test(NamedTuple):
    """A node test. `name` is "*", "{namespace}*" or a node's name."""

    kind: str  # a node's kind; "node" for any; "parent" for any that can have children
    name: str = "*"

    def matches(self, node: Node) -> bool:
        if self.kind != node.kind:
            return self.kind == "node" or (self.kind == "parent" and isinstance(node, Element))
        name = self.name
        return name in (node.name, "*") or (name[-2:] == "}*" and node.name.startswith(name[:-1]))

    @property
    def grouped(self) -> bool:
        """Whether an element keeps the children that pass this test in a `Group`."""
        return self.kind == "element" and not self.name.endswith("}*")

    @property
    def sees_text(self) -> bool:
        return self.kind in ("node", "text")


def _leaf_text(node: Node, reads: Reads) -> list[Node]:
    if not isinstance(node, Element):
        return []
    reads.append(node)
    return [node.leaf_text()] if node.value else []


def _child(node: Node, test: Test, reads: Reads) -> list[Node]:
    reads.append(node.group(CHILDREN))
    return [*node.children, *(_leaf_text(node, reads) if test.sees_text else ())]


def _descendant_or_self(node: Node, test: Test, reads: Reads) -> list[Node]:
    reads.append(node.group(SUBTREE))
    if not test.sees_text:
        return walk(node)
    found, stack = [], [node]
    while stack:
        node = stack.pop()
        found.append(node)
        stack += _leaf_text(node, reads)
        stack += reversed(node.children)
    return found


def _siblings(node: Node, test: Test, reads: Reads, forward: bool) -> Iterator[Node]:
    if node.parent is None or node.kind in ("attribute", "namespace"):
        return
    group = node.parent.group(CHILDREN)
    reads.append(group)
    nodes = group.nodes
    if (index := group.index(node)) is None:  # the text of a leaf, which comes last
        yield from () if forward else reversed(nodes)
        return
    for at in range(index + 1, len(nodes)) if forward else range(index - 1, -1, -1):
        yield nodes[at]
    if forward and test.sees_text:
        yield from _leaf_text(node.parent, reads)


def _beyond(node: Node, test: Test, reads: Reads, forward: bool) -> Iterator[Node]:
    if forward and node.parent is not None and node.kind in ("attribute", "namespace"):
        yield from _descendant_or_self(node.parent, test, reads)[1:]
    for ancestor in node.lineage():
        for sibling in _siblings(ancestor, test, reads, forward):
            yield from _descendant_or_self(sibling, test, reads)[:: 1 if forward else -1]


def _attribute(node: Node, test: Test, reads: Reads) -> Iterable[Node]:
    reads.append(node.attribute_set())
    return node.attributes


def _namespace(node: Node, test: Test, reads: Reads) -> Iterable[Node]:
    return node.group(NAMESPACES).nodes if type(node) is Element else ()


AXES: dict[str, Callable[[Node, Test, Reads], Iterable[Node]]] = {
    "ancestor": lambda node, test, reads: islice(node.lineage(), 1, None),
    "ancestor-or-self": lambda node, test, reads: node.lineage(),
    "attribute": _attribute,
    "child": _child,
    "descendant": lambda node, test, reads: _descendant_or_self(node, test, reads)[1:],
    "descendant-or-self": _descendant_or_self,
    "following": lambda node, test, reads: _beyond(node, test, reads, True),
    "following-sibling": lambda node, test, reads: _siblings(node, test, reads, True),
    "namespace": _namespace,
    "parent": lambda node, test, reads: islice(node.lineage(), 1, 2),
    "preceding": lambda node, test, reads: _beyond(node, test, reads, False),
    "preceding-sibling": lambda node, test, reads: _siblings(node, test, reads, False),
    "self": lambda node, test, reads: (node,),
}


def along(axis: str, test: Test, node: Node, reads: Reads) -> Iterator[Node]:
    """The nodes on an axis that pass a test, nearest first, found only as they are asked for."""
    nodes, (kind, name) = AXES[axis](node, test, reads), test
    if "*" in name:
        return filter(test.matches, nodes)
    return (node for node in nodes if node.name == name and node.kind == kind)


def children(node: Node, name: str, reads: Reads) -> list[Node]:
    """The group's own list: whoever keeps it across an edit must copy it."""
    group = node.groups.get(name)
    if group is None:
        if reads is UNTRACKED and len(node.children) < FEW and name != ELEMENTS:
            return node.named(name)
        group = node.group(name)
    reads.append(group)
    return group.nodes


def first_child(node: Node, name: str, reads: Reads) -> Node | None:
    """The caller must record the child, which wakes its readers when it stops being first."""
    for child in node.children if len(node.children) < FEW else node.group(name).nodes:
        if child.name == name and child.kind == "element":
            return child
    reads.append(node.group(name))
    return None


def numbered(node: Node, name: str, reads: Reads) -> list[Node]:
    """The children of a name, to be picked by position. An append does not wake the reader."""
    group = node.groups.get(name) or node.group(name)
    reads.append(group.order or group.watch_order())
    return group.nodes


def past_end(node: Node | None, name: str, position: float, reads: Reads) -> None:
    """Record that a position was past the last child, so that an append wakes the reader."""
    if node is not None and position >= 1.0:
        reads.append(node.group(name))


def _place(node: Node, name: str, reads: Reads) -> tuple[Group, int, int]:
    """The siblings of a name, how many of them precede the node, and where the rest begin."""
    parent = node.parent
    if parent is None or node.kind in ("attribute", "namespace"):
        return Group([]), 0, 0
    group = parent.group(name)
    index = group.index(node)
    if index is not None:
        return group, index, index + 1
    reads.append(group)
    index = bisect_left(group.nodes, node.rank(), key=Node.rank)
    return group, index, index


def siblings(node: Node, name: str, forward: bool, reads: Reads) -> list[Node]:
    """In document order, whichever the direction."""
    group, before, after = _place(node, name, reads)
    reads.append(group if forward else group.order or group.watch_order())
    return group.nodes[after:] if forward else group.nodes[:before]


def place(node: Node | None, name: str, reads: Reads) -> tuple[list[Node], int, int]:
    """As `_place`, for all the look-ups from one node. An append does not wake the reader."""
    try:
        group = node.parent.groups[name]  # type: ignore[union-attr]
        before = group.positions[node]  # type: ignore[index]
        after = before + 1
    except (KeyError, AttributeError):
        if node is None:
            return [], 0, 0
        group, before, after = _place(node, name, reads)
    reads.append(group.order or group.watch_order())
    return group.nodes, before, after


def window(size: int, bounds: Iterable[tuple[str, float]]) -> range:
    """The indexes whose positions satisfy every `position() op number`."""
    first, last = 1, size
    for op, number in bounds:
        if number != number:
            return range(0)
        number = min(max(number, 0.0), size + 1.0)
        if op in (">", ">=", "=="):
            first = max(first, math.floor(number) + 1 if op == ">" else math.ceil(number))
        if op in ("<", "<=", "=="):
            last = min(last, math.ceil(number) - 1 if op == "<" else math.floor(number))
    return range(first - 1, max(last, first - 1))
