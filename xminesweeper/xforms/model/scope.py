"""The evaluation context of a form's expressions, and the variables outside actions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ... import xpath
from ...data.xmlio import Xml
from ...engine import Reads
from ..source.document import Document, own_text

if TYPE_CHECKING:
    from .model import Model


class Scope(xpath.Scope):
    """XPath sees only an `Environment` in `model`. The layers above it need the whole model."""

    __slots__ = ()

    model: Model


class Declared:
    """A `var`. It is evaluated when it is read, so it is never out of date."""

    def __init__(self, document: Document, element: Xml, scope: Scope) -> None:
        self.value = document.attribute(element, "value", "any")
        self.element, self.scope = element, scope
        self.last: tuple[Reads, object, Reads] | None = None

    def read(self, reads: Reads) -> object:
        if self.value is None:
            return own_text(self.element)
        # One list of reads means one evaluation of the reader, during which nothing changes.
        if self.last is None or self.last[0] is not reads:
            own: Reads = []
            self.scope.model.budget.pace(reads)
            self.last = reads, self.value(self.scope, own), own
        reads += self.last[2]
        return self.last[1]


def declare(document: Document, scope: Scope, element: Xml, outer: Xml | None) -> Scope:
    """Add the variables that `element` sees and its ancestor `outer` does not."""
    known = 0 if outer is None else len(document.variables[outer])
    for variable in document.variables[element][known:]:
        scope = scope.declare(variable.get("name", "").strip(), Declared(document, variable, scope))
    return scope
