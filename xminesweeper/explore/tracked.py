"""A caller's expression, whose value is wanted in one state after another."""

from __future__ import annotations

from typing import Generic, TypeVar, cast

from ..api.queries import Queries
from ..engine import Observer, Reads
from ..xpath import Expression

V = TypeVar("V")


class Tracked(Observer, Generic[V]):
    """It is kept up to date like a control's value: by indexes, and only if need be."""

    _value: V

    def __init__(self, queries: Queries, text: str, type: str) -> None:
        super().__init__()
        self.processor, self.dirty = queries.processor, True
        self.expression = Expression(text, queries.names, type, self.processor.document.limits)
        _ = self.expression.function

    def value(self) -> V:
        if self.outdated():
            model = self.processor.model
            reads: Reads = [model.default.group("*")]
            if self.expression.term.uses & {"clock", "scope"}:  # a variable may call now()
                reads.append(self.processor.clock)
            with model.aside():
                self._value = cast(V, self.expression(model.scope, reads))
            self.dirty = False
            self.observe(reads)
        return self._value
