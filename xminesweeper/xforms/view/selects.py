"""The items of `select` and `select1`, and how they stand to the bound data."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...data.nodes import CHILDREN, SUBTREE, Node, walk
from ...data.xmlio import Xml
from ...engine import Reads
from ...xpath import Expression
from ...xpath.runtime.values import SPACE, SPACES
from ..model.model import Scope
from ..model.variables import declare
from ..source.document import Document, child, kind, members
from ..source.expressions import is_expression
from .binding import Binding, Caption, Markup, Models, as_context, flatten, text_of, tidy

KINDS = ("item", "itemset", "choices")

Identity = tuple[Xml, str, Node | None]
Stored = dict[Hashable, Node | None]  # a copy's key gives its node; a value's gives None


class Choice(NamedTuple):
    """One item, as it is now. It stores either `value` or a copy of `copy`."""

    label: str
    markup: Markup | None
    value: str
    copy: Node | None
    groups: tuple[str, ...]  # the labels of the `choices` around it
    element: Xml
    scope: Scope

    @property
    def blank(self) -> bool:
        """Choosing such an item clears the selection: it is never selected itself."""
        return not self.value and self.copy is None

    @property
    def identity(self) -> Identity:
        """The same for the same item, though its label or its place has changed."""
        return self.element, self.value, self.copy


class Choices:
    """An `item`, an `itemset` or a `choices` element."""

    def __init__(self, document: Document, models: Models, element: Xml, outer: Xml) -> None:
        self.document, self.element, self.outer, self.kind = document, element, outer, kind(element)
        self.binding = Binding(document, models, element, many=True)
        self.label = text_of(document, models, element, "label")
        self.value = text_of(document, models, element, "value")
        if isinstance(self.value, Caption) and is_expression(element):
            self.value = Caption(document, element, f"{{{element.get('value')}}}")
        copy = child(element, "copy")
        self.copier = element if copy is None else copy
        self.copy = None if copy is None else Binding(document, models, copy)
        self.children = [Choices(document, models, e, element) for e in members(element, *KINDS)]

    @property
    def copies(self) -> bool:
        return self.copy is not None or any(part.copies for part in self.children)

    @cached_property
    def unbounded(self) -> bool:
        """Whether it may have more items than the data has nodes, as with `1 to 1000000`."""
        ref = self.binding.ref
        return bool(ref and ref.term.type != "nodes") or any(c.unbounded for c in self.children)

    def evaluate(
        self, outer: Scope, reads: Reads, groups: tuple[str, ...] = ()
    ) -> Iterator[Choice]:
        scope = self.binding.narrow(declare(self.document, outer, self.element, self.outer), reads)
        if scope is None:
            return
        scopes = [scope]
        if self.binding.expressed:
            items = self.binding.items(scope, reads)
            nodes = [as_context(item, scope) for item in items]
            scopes = [
                scope.at(node, position, len(nodes))
                for position, node in enumerate(nodes, 1)
                if scope.model.relevant(node, reads)
            ]
        for scope in scopes:
            scope.model.budget.pace(reads)
            markup = self.label.markup(scope, reads) if self.label else None
            label = tidy(markup.runs) if markup else ""
            if self.kind == "choices":
                for part in self.children:
                    yield from part.evaluate(scope, reads, (*groups, label) if label else groups)
                continue
            value = flatten(self.value.markup(scope, reads).runs) if self.value else label
            copy = self._copied(self.copy, scope, reads) if self.copy else None
            yield Choice(label, markup, value.strip(SPACE), copy, groups, self.element, scope)

    def _copied(self, copy: Binding, scope: Scope, reads: Reads) -> Node | None:
        inner = copy.narrow(declare(self.document, scope, self.copier, self.element), reads)
        if inner is None:
            return None
        return copy.node(inner, reads) if copy.expressed else inner.node

    def expressions(self) -> Iterator[Expression]:
        for part in (self.binding, self.label, self.value, self.copy, *self.children):
            yield from part.expressions() if part else ()


def fingerprint(node: Node, reads: Reads) -> Hashable:
    """Equal for subtrees with the same names, attributes and text, however they are indented."""
    reads.append(node.group(SUBTREE))
    found = []
    for part in walk(node):
        reads += (part, *part.attributes)
        text = (part.value or "").strip(SPACE)
        if part.kind == "element" or (text and part.kind == "text"):
            attributes = frozenset((a.name, a.value) for a in part.attributes)
            found.append((part.name, attributes, text, len(part.group("*").nodes)))
    return tuple(found)


def stored(node: Node, text: str, multiple: bool, copies: bool, reads: Reads) -> Stored:
    """What a select's node holds, by the key that `key_of` gives an item for the same."""
    if copies:
        reads.append(node.group(CHILDREN))
        return {fingerprint(part, reads): part for part in node.children if part.kind == "element"}
    return dict.fromkeys(filter(None, SPACES.split(text) if multiple else [text.strip(SPACE)]))


def key_of(choice: Choice, reads: Reads) -> Hashable:
    return choice.value if choice.copy is None else fingerprint(choice.copy, reads)
