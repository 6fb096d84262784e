"""The evaluation context of a form's expressions, and the variables outside actions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ... import xpath
from ...data.xmlio import Xml
from ...engine import UNTRACKED, Reads
from ..source.document import Document

if TYPE_CHECKING:
    from .model import Model


class Scope(xpath.Scope):
    """XPath sees only an `Environment` in `model`. The layers above it need the whole model."""

    __slots__ = ()

    model: Model


class Declared:
    """A `var`. It is evaluated when it is read, so it is never out of date."""

    __slots__ = ("last", "name", "scope", "steady", "value")

    def __init__(self, document: Document, element: Xml, scope: Scope) -> None:
        self.name, self.value = document.variable(element)
        self.scope, self.steady = scope, document.steady_variables
        self.last: tuple[Reads, object, Reads] | None = None

    def read(self, reads: Reads) -> object:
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


class ModelVariable:
    """A model's `var` as functions and queries read it: in that model, whoever is the caller."""

    def __init__(self, model: Model, element: Xml) -> None:
        self.model, self.element = model, element
        self._last: tuple[Scope, Declared] | None = None

    def _declared(self) -> Declared:
        document, top = self.model.document, self.model.scope
        if self._last is None or self._last[0] is not top:
            scope = declare(document, top, self.element, None)
            self._last = top, Declared(document, self.element, scope)
        return self._last[1]

    @property
    def scope(self) -> Scope:
        return self._declared().scope

    def read(self, reads: Reads) -> object:
        reads.append(self.model.default.group("*"))
        return self._declared().read(reads)


def declare(document: Document, scope: Scope, element: Xml, outer: Xml | None) -> Scope:
    """Add the variables that `element` sees and its ancestor `outer` does not."""
    known = 0 if outer is None else len(document.variables[outer])
    for variable in document.variables[element][known:]:
        declared = Declared(document, variable, scope)
        scope = scope.declare(declared.name, declared)
    return scope
