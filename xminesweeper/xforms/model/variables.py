"""The variables outside actions."""

from __future__ import annotations

from typing import TypeVar, cast

from ...data.xmlio import Xml
from ...engine import UNTRACKED, Reads
from ...xpath import Scope
from ..source.document import Document
from .instances import Instances

S = TypeVar("S", bound=Scope)


class Declared:
    """A `var`. It is evaluated when it is read, so it is never out of date."""

    __slots__ = ("last", "name", "scope", "steady", "value")

    def __init__(self, document: Document, element: Xml, scope: Scope) -> None:
        self.name, self.value = document.variable(element)
        self.scope, self.steady = scope, document.steady_variables
        self.last: tuple[object, object, Reads] | None = None  # its occasion, value and reads

    def read(self, reads: Reads) -> object:
        """It keeps its value for one occasion: a rendering, or else one evaluation of a reader.

        Each evaluation has a list of reads of its own, unless it is untracked.
        """
        model = cast(Instances, self.scope.model)
        occasion = model.occasion or (object() if reads is UNTRACKED else reads)
        if self.last is None or self.last[0] is not occasion:
            model.budget.pace(reads)
            # Given the reader's own list, the variables that this one reads keep their values too.
            own = reads if self.steady and reads is not UNTRACKED else []
            start, value = len(own), self.value(self.scope, own)
            self.last = occasion, value, own[0 if model.budget.compacted else start :]
            if own is reads:
                return value
        reads += self.last[2]
        return self.last[1]


def declare(document: Document, scope: S, element: Xml, outer: Xml | None) -> S:
    """Add the variables that `element` sees and its ancestor `outer` does not."""
    known = 0 if outer is None else len(document.variables[outer])
    for variable in document.variables[element][known:]:
        declared = Declared(document, variable, scope)
        scope = scope.declare(declared.name, declared)
    return scope
