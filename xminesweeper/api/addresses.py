"""Nodes and other XPath values, as a saved game refers to them.

An address is the number of a tree, then a step for each level: `2` for an element, `@0` for an
attribute, `:0` for a namespace, `#1` for any other child, and `=NAME` for a repeat's `Entry`.
The trees are the instances, then the game's `fragment` elements: deleted or newly made nodes.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import cast
from urllib.parse import quote, unquote

from lxml import etree

from ..data import nodes
from ..data.nodes import CHILDREN, ELEMENTS, FIRST_MADE, NAMESPACES, Element, Node, Root
from ..data.xmlio import Xml, build, export
from ..limits import Budget
from ..xforms.view.entries import Entry
from ..xpath.runtime.decimals import XsDecimal
from ..xpath.runtime.values import KINDS, Item, Value, as_items

_LEAVES = {c.kind: c for c in (nodes.Attribute, nodes.Text, nodes.Comment, nodes.Instruction)}

# For a text that may have spaces, slashes, or characters that XML cannot hold.
quoted = partial(quote, safe="", errors="surrogatepass")
unquoted = partial(unquote, errors="surrogatepass")


class AddressWriter:
    def __init__(self, game: Xml, roots: Iterable[Root]) -> None:
        self.game = game
        self.trees: dict[Node, int] = {root: root.serial for root in roots}

    def address(self, node: Node) -> str:
        *below, top = node.lineage()
        if top not in self.trees:
            self.trees[top] = len(self.trees)
            self._add_fragment(top)
        return "/".join([str(self.trees[top]), *map(_step, reversed(below))])

    def _add_fragment(self, top: Node) -> None:
        fragment = etree.SubElement(self.game, "fragment", kind=top.kind, name=top.name)
        if top.frozen:
            fragment.set("readonly", "1")
        if isinstance(top, Element):
            export(top.element if isinstance(top, Root) else top, fragment)
        else:
            fragment.text = top.value

    def add_properties(self, event: Xml, properties: Mapping[str, object]) -> None:
        for name, value in properties.items():
            holder = etree.SubElement(event, "property", name=name)
            for item in as_items(cast(Value, value)):
                if isinstance(item, Node):
                    etree.SubElement(holder, "node").text = self.address(item)
                else:  # JSON keeps the type, and the characters that XML cannot hold
                    marks = {"type": "decimal"} if type(item) is XsDecimal else {}
                    etree.SubElement(holder, "value", marks).text = json.dumps(item)


def _step(node: Node) -> str:
    parent = node.parent
    assert parent is not None
    if isinstance(node, Entry):
        return "=" + quoted(node.name)
    if node.kind == "element":
        return str(parent.group(ELEMENTS).number()[node])
    if node.kind == "attribute":
        return f"@{parent.places[node.name]}"
    if node.kind == "namespace":
        return f":{[other.name for other in parent.group(NAMESPACES).nodes].index(node.name)}"
    return f"#{parent.group(CHILDREN).number().get(node, len(parent.children))}"


class AddressReader:
    """What is damaged raises LookupError or ValueError."""

    def __init__(self, game: Xml, roots: list[Root], budget: Budget) -> None:
        self.budget = budget
        self.trees: dict[int, Node] = dict(enumerate(roots))
        self.fragments = dict(enumerate(game.iterchildren("fragment"), len(roots)))

    def find(self, address: str) -> Node:
        first, *steps = address.split("/")
        if (number := int(first)) not in self.trees:
            self.trees[number] = self._fragment(number)
        node = self.trees[number]
        for step in steps:
            if step.startswith("="):
                node = Entry(unquoted(step[1:]), node)
            elif step.startswith("@"):
                node = node.attributes[int(step[1:])]
            elif step.startswith(":"):
                node = node.group(NAMESPACES).nodes[int(step[1:])]
            elif step.startswith("#") and isinstance(node, Element):
                node = [*node.children, node.leaf_text()][int(step[1:])]
            else:
                node = node.group(ELEMENTS).nodes[int(step)]
        return node

    def _fragment(self, number: int) -> Node:
        fragment = self.fragments[number]
        if (kind := fragment.get("kind", "")) not in ("root", "element"):
            return _LEAVES[kind](fragment.get("name", ""), fragment.text or "", None)
        (source,) = fragment.iterchildren(etree.Element)
        element = build(source, self.budget)
        if kind == "element":
            return element
        root = Root(None, FIRST_MADE + number)
        root.children, element.parent = [element], root
        root.fixed = "readonly" in fragment.attrib
        return root

    def properties(self, event: Xml) -> dict[str, object]:
        found: dict[str, object] = {}
        for holder in event.iterchildren("property"):
            items = [self._item(part) for part in holder.iterchildren("node", "value")]
            lone = len(items) == 1 and not isinstance(items[0], Node)
            found[holder.get("name", "")] = items[0] if lone else items
        return found

    def _item(self, part: Xml) -> Item:
        if part.tag == "node":
            if isinstance(node := self.find(part.text or ""), Entry):
                raise LookupError  # it names a repeat item, which no expression can give
            return node
        value: Item = json.loads(part.text or "", parse_int=float)
        if type(value) not in KINDS:
            raise ValueError
        return XsDecimal(value) if part.get("type") and isinstance(value, float) else value
