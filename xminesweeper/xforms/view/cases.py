"""The cases of a switch, and how the data may choose among them."""

from __future__ import annotations

from collections.abc import Iterator

from ...data.nodes import Node, string_value
from ...data.xmlio import Xml
from ...engine import Reads
from ...xpath import Expression
from ...xpath.runtime.values import SPACE
from ..model.model import Scope
from ..model.variables import declare
from ..source.attributes import is_true
from ..source.document import Document, members
from .binding import Template


class Cases:
    """`bound` says whether the switch has a binding of its own."""

    def __init__(self, document: Document, switch: Xml, bound: bool) -> None:
        self.document, self.switch = document, switch
        self.elements = list(members(switch, "case"))
        self.caseref = document.attribute(switch, "caseref", "first")
        self.values = {
            e: v for e in self.elements if (v := document.attribute(e, "value", "string"))
        }
        named = bool(self.values) or any("name" in case.attrib for case in self.elements)
        self.stored = self.caseref is not None or (bound and named)  # a node names the case
        self.templates = {
            case: Template(document, case, text)
            for case in self.elements
            if "{" in (text := case.get("selected", ""))
        }
        self.follow_data = self.stored or bool(self.templates)
        marked = [case for case in self.elements if is_true(case.get("selected"))]
        # In a switch of named cases, one with no name stands for every other value.
        others = [c for c in self.elements if self.stored and named and not self._named(c)]
        self.default = next(iter(marked or others or self.elements), None)

    def _named(self, case: Xml) -> bool:
        return case in self.values or "name" in case.attrib

    def node(self, scope: Scope, reads: Reads) -> Node | None:
        """The node that holds the name of the selected case."""
        if self.caseref is None:
            return scope.node if self.stored else None
        node: Node | None = self.caseref(scope, reads)
        return node

    def name(self, case: Xml, scope: Scope, reads: Reads) -> str:
        if case in self.values:
            return str(self.values[case](self._inside(case, scope), reads))
        return case.get("name", case.get("id", "")).strip(SPACE)

    def chosen(self, scope: Scope, reads: Reads) -> Xml | None:
        """The case that the data selects, given the context inside the switch."""
        if (node := self.node(scope, reads)) is not None:
            wanted = string_value(node, reads).strip(SPACE)
            for case in self.elements:
                if (wanted or self._named(case)) and self.name(case, scope, reads) == wanted:
                    return case
        for case in self.elements:
            template = self.templates.get(case)
            if is_true(
                template(self._inside(case, scope), reads) if template else case.get("selected")
            ):
                return case
        return self.default

    def _inside(self, case: Xml, scope: Scope) -> Scope:
        return declare(self.document, scope, case, self.switch)

    def expressions(self) -> Iterator[Expression]:
        yield from filter(None, (self.caseref, *self.values.values()))
        for template in self.templates.values():
            yield from template.expressions()
