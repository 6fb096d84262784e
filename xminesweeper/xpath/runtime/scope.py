"""The dynamic context of an expression, apart from its context node."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol, Self

from ...data.files import Folder
from ...data.nodes import EMPTY, Node, Root, Text
from ...engine import Caches, Engine, Reads
from ...limits import Budget
from .values import KINDS, Atomic, to_string


class WrittenForm(Protocol):
    @property
    def folder(self) -> Folder: ...


class Environment(Protocol):
    """What expressions ask of the model in which they are evaluated."""

    engine: Engine
    caches: Caches
    budget: Budget
    untyped: list[Node]

    @property
    def scope(self) -> Scope: ...
    @property
    def document(self) -> WrittenForm: ...

    def instance(self, id: str) -> Root | None: ...
    def root_of(self, node: Node) -> Node: ...
    def bound(self, id: str, node: Node, reads: Reads) -> list[Node]: ...
    def bind_scope(self, id: str, reads: Reads) -> Scope: ...
    def case(self, id: str, scope: Scope, reads: Reads) -> str: ...
    def identifies(self, node: Node, reads: Reads) -> bool: ...
    def conforms(self, text: str, namespace: str, type: str, node: Node | None) -> bool: ...
    def valid(self, node: Node, reads: Reads) -> bool: ...
    def relevant(self, node: Node, reads: Reads) -> bool: ...
    def type_inserted(self) -> None: ...
    def index(self, id: str, scope: Scope, reads: Reads) -> float: ...
    def now(self) -> float: ...
    def random(self) -> float: ...
    def aside(self) -> AbstractContextManager[object]: ...


class Variable(Protocol):
    def read(self, reads: Reads) -> object: ...


class Member(Protocol):
    """A repeat item or a bind's node, whose position changes as others come and go."""

    def place(self, reads: Reads) -> tuple[int, int]: ...


class Atom(Text):
    """A string, number or boolean in the place of a context node, as in a repeat over `1 to 3`.

    An `Expression` sees the value itself. To all else it is a text node that its parent does not
    list. The parent is the nearest context node, so `/` keeps its meaning.
    """

    __slots__ = ("item", "item_type")

    def __init__(self, item: Atomic, near: Node) -> None:
        super().__init__("", to_string(item, []), None)
        self.parent = near.parent if isinstance(near, Atom) else near  # type: ignore[assignment]
        self.item, self.item_type = item, KINDS[type(item)]

    def rank(self) -> tuple[int, int]:
        return 4, 0


class Scope:
    """An in-scope evaluation context. Scopes are shared, so a change makes a new one."""

    __slots__ = ("event", "item", "model", "node", "position", "size", "variables")

    def __init__(
        self,
        model: Environment,
        node: Node,
        position: int = 1,
        size: int = 1,
        variables: Mapping[str, Variable] = EMPTY,
        item: Member | None = None,
        event: Mapping[str, object] = EMPTY,
    ) -> None:
        self.model = model
        self.node = node
        self.position = position  # 0 means "ask `item`", so that the scope outlives a move
        self.size = size
        self.variables = variables
        self.item = item  # the innermost repeat item
        self.event = event

    def at(self, node: Node, position: int = 1, size: int = 1) -> Self:
        return type(self)(self.model, node, position, size, self.variables, self.item, self.event)

    def declare(self, name: str, variable: Variable) -> Self:
        variables = {**self.variables, name: variable}
        return type(self)(
            self.model, self.node, self.position, self.size, variables, self.item, self.event
        )

    def place(self, reads: Reads) -> tuple[float, float]:
        """The context position and size."""
        if self.position or self.item is None:
            return float(self.position), float(self.size)
        position, size = self.item.place(reads)
        return float(position), float(size)
