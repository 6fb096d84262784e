"""A caller's expression, whose value is wanted in one state after another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic, TypeVar, cast

from ..api.queries import Queries
from ..engine import Observer, Reads
from ..xpath import Expression, Names, Variable

V = TypeVar("V")


class Tracked(Observer, Generic[V]):
    """It is kept up to date like a control's value: by indexes, and only if need be."""

    _value: V

    def __init__(
        self,
        queries: Queries,
        text: str,
        type: str,
        names: Names | None = None,
        variables: Mapping[str, Variable] | None = None,
    ) -> None:
        """`names` declares the `variables` that it has beside the form's."""
        super().__init__()
        self.processor, self.dirty, self._variables = queries.processor, True, variables or {}
        limits = self.processor.document.limits
        self.expression = Expression(text, names or queries.names, type, limits)
        _ = self.expression.function

    def value(self) -> V:
        if self.outdated():
            model = self.processor.model
            reads: Reads = [model.default.group("*")]
            if self.expression.term.uses & {"clock", "scope"}:  # a variable may call now()
                reads.append(self.processor.clock)
            scope = model.scope
            for name, variable in self._variables.items():
                scope = scope.declare(name, variable)
            with model.aside():
                self._value = cast(V, self.expression(scope, reads))
            self.dirty = False
            self.observe(reads)
        return self._value
