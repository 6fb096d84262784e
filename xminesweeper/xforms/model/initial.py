"""The `initial` property, which gives a node its value once, as the form starts."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ...data.nodes import Node
from ...errors import COMPUTE
from .binds import Bind
from .model import Model, Scope


def initialise(model: Model, given: Collection[Node]) -> None:
    """Apply the binds in document order. The nodes `given` a value by the caller keep it."""
    binds = model.by_element.values()
    sources = {b: model.document.attribute(b.element, "initial", "string", COMPUTE) for b in binds}
    if not any(sources.values()):
        return
    # Rules should first run on the initial values, unless one of those needs a rule or a type.
    derived = {
        scope.node
        for bind in binds
        if "calculate" in bind.properties
        or (bind.typing and bind.typing.datatype.family == "boolean")
        for scope in _scopes(model, bind)
    }
    for bind, source in sources.items():
        for scope in list(_scopes(model, bind)) if source else ():
            assert source is not None
            model.budget.tick()
            if scope.node in given:
                continue
            if derived and not derived.isdisjoint(source.inputs(scope.node, scope)[1]):
                model.settle()
            model.tree.write(scope.node, source(scope))


def _scopes(model: Model, bind: Bind) -> Iterator[Scope]:
    """The context of each of a bind's nodes."""
    for scope in map(bind.scope, _scopes(model, bind.parent) if bind.parent else [model.scope]):
        nodes = list(bind.ref(scope))
        yield from (scope.at(node, at, len(nodes)) for at, node in enumerate(nodes, 1))
