"""The data that a submission sends: pruned, validated, and copied for writing out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...data.nodes import Attribute, Element, Node, Root, Text
from ..model.model import Model


class Payload:
    """An element or a root and all below it, less what is not relevant if `prune` is set."""

    def __init__(self, model: Model, start: Element, prune: bool) -> None:
        self.model, self.start = model, start
        self.top = top = start.element if isinstance(start, Root) else start
        self.nodes: dict[Node, None] = {}  # in document order, with the attributes
        stack: list[Node] = [top] if not prune or model.relevant(top, []) else []
        while stack:
            model.budget.tick()
            node = stack.pop()
            if not prune or model.holds(node, "relevant", []) is not False:
                self.nodes[node] = None
                stack += reversed([*node.attributes, *node.children])

    def invalid(self) -> Iterator[Node]:
        for node in self.nodes:
            self.model.budget.tick()
            if not self.model.valid(node, []):
                yield node

    def leaves(self) -> Iterator[Element]:
        """The elements with no child elements, which are all that name-value formats hold."""
        for node in self.nodes:
            if isinstance(node, Element) and not any(c.kind == "element" for c in node.children):
                yield node

    def copy(self, values: Mapping[Node, str], prefixes: list[str] | None) -> Element:
        """Only the selected nodes, some of them with other `values`.

        If `prefixes` is given, the top element declares only those and the ones that names use.
        """
        unwanted = set() if prefixes is None else self._unused(prefixes)

        def copy(element: Element, parent: Element | None) -> Element:
            self.model.budget.tick()
            namespaces = element.namespaces
            if unwanted:
                namespaces = dict(item for item in namespaces.items() if item not in unwanted)
            value = values.get(element, element.value)
            twin = Element(element.name, value, parent, namespaces, element.prefix)
            chosen = filter(self.nodes.__contains__, element.attributes)
            twin.set_attributes([Attribute(a.name, values.get(a, a.value), twin) for a in chosen])
            kept: list[Node] = []
            for child in element.children:
                if child not in self.nodes:
                    continue
                if isinstance(child, Element):
                    kept.append(copy(child, twin))
                elif child.kind == "text" and kept and kept[-1].kind == "text":
                    kept[-1] = Text("", f"{kept[-1].value}{child.value}", twin)
                else:
                    kept.append(child)
            twin.children = kept
            return twin

        twin = copy(self.top, None)
        if isinstance(self.start, Root):  # with the comments and instructions beside the element
            twin.parent = Root()
            twin.parent.children = [twin if n is self.top else n for n in self.start.children]
        return twin

    def _unused(self, listed: list[str]) -> set[tuple[str | None, str]]:
        used = {
            node.qualified_name.rpartition(":")[0] or "#default"
            for node in self.nodes
            if node.namespace
        }.union(listed)
        return {(p, uri) for p, uri in self.top.namespaces.items() if (p or "#default") not in used}
