"""The evaluation context of a form's expressions, and the variables outside actions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ... import xpath
from ...data.xmlio import Xml
from ...engine import UNTRACKED, Reads
from ..source.document import Document, own_text

if TYPE_CHECKING:
    from .model import Model


class Scope(xpath.Scope):
    """XPath sees only an `Environment` in `model`. The layers above it need the whole model."""

    __slots__ = ()

    model: Model


class Declared:
    """A `var`. It is evaluated when it is read, so it is never out of date."""

    __slots__ = ("element", "last", "name", "scope", "steady", "value")

    def __init__(self, document: Document, element: Xml, scope: Scope) -> None:
        self.name, self.value = document.variable(element)
        self.element, self.scope, self.steady = element, scope, document.steady_variables
        self.last: tuple[Reads, object, Reads] | None = None

    def read(self, reads: Reads) -> object:
        if self.value is None:
            return own_text(self.element)
        # One list of reads means one evaluation of the reader, during which nothing changes.
        if self.last is None or self.last[0] is not reads:
            (budget := self.scope.model.budget).pace(reads)
            # Given the reader's own list, the variables that this one reads keep their values too.
            own = reads if self.steady and reads is not UNTRACKED else []
            start, value = len(own), self.value(self.scope, own)
            self.last = reads, value, own[0 if budget.compacted else start :]
            if own is reads:
                return value
        reads += self.last[2]
        return self.last[1]


def declare(document: Document, scope: Scope, element: Xml, outer: Xml | None) -> Scope:
    """Add the variables that `element` sees and its ancestor `outer` does not."""
    known = 0 if outer is None else len(document.variables[outer])
    for variable in document.variables[element][known:]:
        declared = Declared(document, variable, scope)
        scope = scope.declare(declared.name, declared)
    return scope
