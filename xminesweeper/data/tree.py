"""Edits to instance data: each one is checked against the limits, journalled, and announced."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from ..engine import Cell, Changes, Engine
from ..errors import BINDING, FormError, brief
from .nodes import (
    CHILDREN,
    EDITS,
    ELEMENTS,
    EMPTY,
    FIRST_MADE,
    NAMESPACES,
    SUBTREE,
    XML,
    Attribute,
    Element,
    Group,
    Node,
    Root,
    Text,
    path,
    string_value,
    walk,
)
from .original import Original

XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_ENDS = {"comment": "--", "processing-instruction": "?>"}


def declares_boolean(node: Node) -> bool:
    declared = node.attribute(XSI_TYPE)
    return declared is not None and declared.value.strip().rpartition(":")[2] == "boolean"


def measure(node: Node) -> int:
    if not node.children:
        return 1 + len(node.attributes)
    return sum([1 + len(part.attributes) for part in walk(node)])


class Tree:
    """All the instance data of one form."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.budget, self.journal = engine, engine.budget, engine.journal
        self.size = 0
        self.copied = 0  # in this step: deleted nodes live on in the journal
        self.replaced = False  # in this step, the whole of some instance
        self._former: dict[Node, Node] = {}  # the parents of those deleted in this step
        self.original = Original()

    def grow(self, count: int) -> None:
        if self.size + count > self.budget.limits.nodes:
            raise self.budget.limits.exceeded("nodes", "the data has too many nodes")
        self.size += count

    def begin_step(self) -> None:
        self.copied, self.replaced = 0, False
        self._former.clear()

    def root_of(self, node: Node) -> Node:
        """What `/` means, even to a handler whose context node has just been deleted."""
        while (parent := node.parent or self._former.get(node)) is not None:
            node = parent
        return node

    def successor(self, node: Node) -> Node:
        """The node in the same place, if this one's whole instance has just been replaced."""
        *steps, top = node.lineage()
        if not isinstance(root := self._former.get(top), Root):
            return node
        found: Node | None = root.element
        for step in reversed(steps):
            if found is None or step.kind != "element":
                return (found and found.attribute(step.name)) or node
            place = step.parent.group(step.name).number()[step]  # type: ignore[union-attr]
            found = next(iter(found.group(step.name).nodes[place:]), None)
        return found or node

    def write(self, node: Node, text: str) -> None:
        self.budget.check_length(len(text))
        if node.value is None:
            node = self.holder(node)
        self.budget.keep_text(len(text) - len(node.value or ""))
        if node.kind in _ENDS and _ENDS[node.kind] in text + "-":
            raise FormError(f"XML cannot hold {brief(text)} in a {node.kind}")
        if type(node) is Text and not text:
            self.delete(node)
        else:
            self.journal.write(node, text)

    def holder(self, node: Node) -> Node:
        """The node that holds `node`'s text as its own value, made so if need be."""
        node = node.holder
        if node.value is None:
            if node.group(ELEMENTS).nodes:
                message = f"{path(node)} has child elements, so it cannot take a value"
                raise FormError(message, event=BINDING)
            text = string_value(node, [])
            for child in [child for child in node.children if child.kind == "text"]:
                self._detach(child)
            self.journal.write(node, text)
        return node

    def insert(self, parent: Element, index: int, node: Node) -> None:
        """Add a parentless node: an attribute, or a child at `index`. Text needs `join_text`."""
        count, most = measure(node), self.budget.limits.nodes
        self.copied += count
        if self.size + count > most or self.copied > most:
            raise self.budget.limits.exceeded("nodes", "too many nodes are inserted")
        self.budget.keep_text(_length(node))
        if node.children or not parent.children:
            depth = len(list(parent.lineage())) + (_height(node) if node.children else 0)
            self.budget.limits.check_depth(depth, "XML")
        if node.kind == "attribute":
            if namesake := parent.attribute(node.name):
                self._detach(namesake)
            self._attach(parent, len(parent.attributes), node, count)
            return
        if parent.value is not None:
            self._make_branch(parent)
        self._attach(parent, index, node, count)

    def delete(self, node: Node) -> None:
        parent = node.parent
        assert parent is not None
        if not node.stands_in:
            index = self._detach(node)
            if node.kind != "attribute":
                self.join_text(parent, index)
        elif parent.value:
            if parent.writer is None:  # a variable or an event may still hold the text
                self._make_branch(parent)
            self.write(parent, "")

    def declare(self, element: Element, attribute: Node) -> None:
        """Let an element that has been given a copy of an attribute have a prefix for it."""
        known, uri = element.namespaces, attribute.namespace
        if uri and uri != XML and not any(prefix and known[prefix] == uri for prefix in known):
            prefix = attribute.qualified_name.rpartition(":")[0] or "ns"
            while prefix in known:
                prefix += "_"
            self._set_namespaces(element, {**known, prefix: uri})

    def _set_namespaces(self, element: Element, namespaces: Mapping[str | None, str]) -> None:
        self.journal.record(self._set_namespaces, element, element.namespaces)
        element.namespaces = namespaces
        element.groups.pop(NAMESPACES, None)

    def replace_element(self, root: Root, element: Node) -> None:
        self.replaced = True
        self.insert(root, self._detach(root.element), element)

    def copy(self, node: Node) -> Node:
        if node.stands_in:
            return Text("", string_value(node, []), None)
        return _copy(node, None, EMPTY, EMPTY)

    def copies(self, nodes: list[Node]) -> list[Node]:
        """A sequence may have one large node many times, so they are counted before any is made."""
        for total in accumulate(map(measure, nodes)) if len(nodes) > 1 else ():
            if total > self.budget.limits.nodes:
                raise self.budget.limits.exceeded("nodes", "too many nodes are inserted")
        return [self.copy(node) for node in nodes]

    def net_edits(self, changes: Changes) -> tuple[dict[Node, None], dict[Node, Node]]:
        """The nodes that a step inserted; those that it deleted, with their parents."""
        inserted: dict[Node, None] = {}
        deleted: dict[Node, Node] = {}
        for reverse, args in changes.edits:
            if reverse == self._withdraw:
                inserted |= {node: None for node in args[1] if deleted.pop(node, None) is None}
            elif reverse == self._attach and inserted.pop(args[2], True):
                deleted[args[2]] = args[0]
        return inserted, deleted

    def first_copy(self, root: Root) -> Element:
        """A copy of an instance as it was when the journal was first opened."""
        if self.journal.changes is not None:
            self.original.note_values(self.journal.changes)
        element = next(child for child in self.original.shape(root)[0] if child.kind == "element")
        return _copy(element, None, self.original.values, self.original.shapes)  # type: ignore[return-value]

    def first_value(self, node: Node) -> str | None:
        """A node's value when the journal was first opened."""
        if self.journal.changes is not None:
            self.original.note_values(self.journal.changes)
        value: str | None = self.original.values.get(node, node.value)
        return value

    def reset(self, root: Root, element: Element) -> None:
        """Put back an instance's initial element, and the text of the comments beside it."""
        self.replace_element(root, element)
        for node in root.children:
            if node is not element:
                self.journal.write(node, self.first_value(node))

    def _make_branch(self, leaf: Element) -> None:
        """The reverse of `holder`: the node that stood for the text now holds it."""
        text = leaf.value
        self.journal.write(leaf, None)
        if text:
            self.journal.write(node := leaf.leaf_text(), text)
            self._attach(leaf, len(leaf.children), node, 1)

    def join_text(self, parent: Element, index: int) -> None:
        """XPath never has two text nodes side by side."""
        if 0 < index < len(parent.children):
            left, right = parent.children[index - 1], parent.children[index]
            if left.kind == "text" == right.kind:
                self.budget.check_length(len(text := (left.value or "") + (right.value or "")))
                self.budget.keep_text(len(right.value or ""))  # the journal keeps `right` too
                self.journal.write(left, text)
                self._detach(right)

    def _attach(self, parent: Element, index: int, node: Node, count: int) -> None:
        self._before_edit(parent)
        node.parent = parent
        if isinstance(node, Attribute):
            parent.set_attributes((*parent.attributes[:index], node, *parent.attributes[index:]))
            _attributes_changed(parent)
        else:
            children = parent.groups.get(CHILDREN) or parent.group(CHILDREN)
            if node.kind == "element":
                named = parent.groups.get(node.name) or parent.group(node.name)
                named.insert(_count_before(children.nodes, index, named, node.name), node)
                if named.nodes[0] is node and len(named.nodes) > 1:
                    named.nodes[1].notify()  # it was first, and `first_child` records only the node
                if (elements := parent.groups.get(ELEMENTS)) is not None:
                    elements.insert(_count_before(children.nodes, index, elements, ELEMENTS), node)
            else:
                parent.groups.pop(node.kind + "()", None)
            children.insert(index, node)
        self._count(parent, count)
        if (changes := self.journal.changes) is not None:
            last = changes.edits[-1][1] if changes.edits else ()
            if last and changes.edits[-1][0] == self._withdraw and last[0] is parent:
                last[1].append(node)
            else:
                self.journal.record(self._withdraw, parent, [node])
        self._after_edit(parent, node)

    def _withdraw(self, parent: Element, nodes: list[Node]) -> None:
        """Take back a run of inserts: all at once, if it is long and need not be redone."""
        if (
            self.journal.changes is not None
            or len(nodes) < 64
            or any(n.kind != "element" for n in nodes)
        ):
            for node in reversed(nodes):
                self._detach(node)
            return
        self._before_edit(parent)
        for node in nodes:
            node.parent = None
            node.notify()
            self._count(parent, -measure(node))
            self._after_edit(parent, node)
        for group in parent.groups.values():
            group.remove_orphans()

    def _detach(self, node: Node) -> int:
        parent = node.parent
        assert parent is not None
        self._before_edit(parent)
        if node.kind == "attribute":
            index = parent.places[node.name]
            parent.set_attributes(parent.attributes[:index] + parent.attributes[index + 1 :])
            _attributes_changed(parent)
            node.notify()  # its readers recorded only the node, not its parent
        else:
            if node.kind == "element":
                if parent.group(node.name).remove(node) == 0:
                    node.notify()
                if ELEMENTS in parent.groups:
                    parent.groups[ELEMENTS].remove(node)
            else:
                parent.groups.pop(node.kind + "()", None)
            index = parent.group(CHILDREN).remove(node)
        node.parent = None
        self._former[node] = parent
        count = measure(node)
        self._count(parent, -count)
        self.journal.record(self._attach, parent, index, node, count)
        self._after_edit(parent, node)
        return index

    def _count(self, parent: Node, change: int) -> None:
        """Only instances count: a made or deleted tree may be dropped at any time."""
        if isinstance(top := parent.top(), Root) and top.serial < FIRST_MADE:
            self.size += change

    def _before_edit(self, parent: Element) -> None:
        if self.journal.changes is not None:
            self.original.note_shape(parent)

    def _after_edit(self, parent: Node | None, node: Node) -> None:
        while parent is not None:
            if SUBTREE in parent.groups:
                parent.groups[SUBTREE].notify()
            if EDITS in parent.groups:
                parent.groups[EDITS].notify(node)
            # An index that has yet to hear of a deleted subtree must hear what has left it since.
            parent = parent.parent or self._former.get(parent)


def _attributes_changed(element: Element) -> None:
    element.attribute_set().notify()
    _follow_xsi_type(element)


def _follow_xsi_type(element: Node) -> None:
    if element.type is None and element.boolean != declares_boolean(element):
        element.boolean = not element.boolean
        element.notify()


class TypeAttribute(Attribute):
    """`xsi:type`, which decides whether its element counts as a boolean."""

    __slots__ = ()

    def set(self, value: str | None) -> None:
        super().set(value)
        if self.parent is not None:
            _follow_xsi_type(self.parent)


def adopt_xsi_type(element: Element) -> None:
    element.set_attributes(
        [
            TypeAttribute(a.name, a.value, element) if a.name == XSI_TYPE else a
            for a in element.attributes
        ]
    )
    _follow_xsi_type(element)


def _count_before(children: list[Node], index: int, group: Group, key: str) -> int:
    """How many of a group's members stand before an index among all the children."""
    if not group.nodes or (index and children[index - 1] is group.nodes[-1]):
        return len(group.nodes)
    for at in range(index - 1, -1, -1):
        child = children[at]
        if child.kind == "element" and key in (child.name, ELEMENTS):
            return group.find(child) + 1
    return 0


def _length(node: Node) -> int:
    length = len(node.value or "")
    for attribute in node.attributes:
        length += len(attribute.value)
    return length + sum(map(_length, node.children)) if node.children else length


def _height(node: Node) -> int:
    return 1 + max([_height(child) for child in node.children if child.children], default=0)


def _copy(
    node: Node, parent: Element | None, values: Mapping[Cell[Any], Any], shapes: Mapping[Node, Any]
) -> Node:
    value = values.get(node, node.value)
    if not isinstance(node, Element):
        return type(node)(node.name, value, parent)
    copy = Element(node.name, value, parent, node.namespaces, node.prefix)
    children, attributes = shapes.get(node) or (node.children, node.attributes)
    if attributes:
        copy.set_attributes([Attribute(a.name, values.get(a, a.value), copy) for a in attributes])
        if XSI_TYPE in copy.places:
            adopt_xsi_type(copy)
    if children:
        copy.children = [_copy(child, copy, values, shapes) for child in children]
    return copy
