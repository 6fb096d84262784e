"""The dynamic context of an expression, apart from its context node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from ..data.nodes import EMPTY, Node, Root
from ..engine import Caches, Engine, Reads
from ..limits import Budget


class Environment(Protocol):
    """What expressions ask of the model in which they are evaluated."""

    engine: Engine
    caches: Caches
    budget: Budget
    untyped: list[Node]

    @property
    def scope(self) -> Scope: ...

    def instance(self, id: str) -> Root | None: ...
    def root_of(self, node: Node) -> Node: ...
    def bound(self, id: str, node: Node, reads: Reads) -> list[Node]: ...
    def bind_scope(self, id: str, reads: Reads) -> Scope: ...
    def index(self, id: str, scope: Scope, reads: Reads) -> float: ...
    def identifies(self, node: Node, reads: Reads) -> bool: ...
    def valid(self, node: Node, reads: Reads) -> bool: ...
    def relevant(self, node: Node, reads: Reads) -> bool: ...
    def type_inserted(self) -> None: ...
    def now(self) -> float: ...
    def random(self) -> float: ...


class Variable(Protocol):
    def read(self, reads: Reads) -> Any: ...


class Scope:
    """An in-scope evaluation context. Scopes are shared, so a change makes a new one."""

    __slots__ = ("event", "item", "model", "node", "position", "size", "variables")

    def __init__(
        self,
        model: Any,
        node: Node,
        position: int = 1,
        size: int = 1,
        variables: Mapping[str, Variable] = EMPTY,
        item: Any = None,
        event: Mapping[str, Any] = EMPTY,
    ) -> None:
        self.model = model
        self.node = node
        self.position = position  # 0 stands for that of `item`, which moves as its repeat changes
        self.size = size
        self.variables = variables
        self.item = item  # the innermost repeat item
        self.event = event

    def at(self, node: Node, position: int = 1, size: int = 1, model: Any = None) -> Scope:
        return Scope(
            model or self.model, node, position, size, self.variables, self.item, self.event
        )

    def declare(self, name: str, variable: Variable) -> Scope:
        scope = self.at(self.node, self.position, self.size)
        scope.variables = {**self.variables, name: variable}
        return scope

    def place(self, reads: Reads) -> tuple[float, float]:
        """The context position and size."""
        position, size = (self.position, self.size) if self.position else self.item.place(reads)
        return float(position), float(size)
