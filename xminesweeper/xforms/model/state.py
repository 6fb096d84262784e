"""Whether a `calculate` names its own node, and so holds state, as `if(. != '', ., 5)` does.

It does if it takes the value of a path with no predicate that gives just that node. The paths are
found in its syntax, once; which nodes they give is asked for each bound node.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...data.nodes import Node
from ...data.xmlio import Xml
from ...engine import UNTRACKED
from ...xpath import Expression
from ...xpath.functions import LIBRARY
from ...xpath.generate import generate
from ...xpath.lookups import Code
from ...xpath.resolve import Resolver, convert
from ...xpath.syntax import Syntax, parse
from ..source.document import Document
from .scope import Scope

# The paths that variables stand for, and under "." that of the context node, where there is one.
Paths = Mapping[str, Syntax | None]

_HERE = Syntax("context", None, (), 0)
_NEED_NO_VALUE = ("count", "exists", "empty", "name", "local-name", "namespace-uri", "valid")
_DIRECTIONS = {
    **dict.fromkeys(("parent", "ancestor"), "u"),
    **dict.fromkeys(("child", "attribute", "descendant"), "d"),
    **dict.fromkeys(("following", "following-sibling", "preceding", "preceding-sibling"), "s"),
}


class OwnPaths(dict[str, list[Code]]):
    """By a node's name, the paths in one expression that might give that node."""

    def __init__(self, document: Document, bind: Xml, source: Expression) -> None:
        self.source = source
        self.functions = {d.name.rpartition("}")[2]: d for d in source.names.functions}
        self.calls: set[object] = set()
        known: dict[str, Syntax | None] = {".": _HERE}
        for variable in document.variables[bind]:
            name, value = variable.get("name", "").strip(), variable.get("value", "").strip()
            plain = value and self._path(parse(value), known)
            known[name] = Syntax("variable", name, (), 0) if plain else None
        found = self._taken(parse(source.text), known, True, ())
        self.paths = [path for path in dict.fromkeys(found) if _may_return(path)]

    def __missing__(self, name: str) -> list[Code]:
        names = self.source.names
        prefixes = (*(pair for d in names.functions for pair in d.namespaces), *names.namespaces)
        resolver = Resolver(names._replace(namespaces=prefixes), self.source.limits)
        fitting = (path for path in self.paths if _ends_in(path, name.rpartition("}")[2]))
        self[name] = [generate(convert(resolver.term(path), "list")) for path in fitting]
        return self[name]

    def name(self, holder: Node, node: Node, scope: Scope) -> bool:
        """Whether one of them, from the bound node, gives just the node that holds its value."""
        for path in self[holder.name]:
            nodes = path(node, scope, UNTRACKED, UNTRACKED)
            if len(nodes) == 1 and holder is (nodes[0].parent if nodes[0].stands_in else nodes[0]):
                return True
        return False

    def _path(self, syntax: Syntax, known: Paths) -> Syntax | None:
        """The same as a path from the bound node, if it is one and has no predicate."""
        op, value, args, _ = syntax
        if op in ("context", "variable"):
            return known.get(value or ".")
        if op == "step" and len(args) == 1 and (start := self._path(args[0], known)):
            return start if value[:2] == ("self", "node") else Syntax(op, value, (start,), 0)
        if op == "call" and (local := value.rpartition(":")[2]) not in self.functions:
            fixed = local == "instance" and all(arg.op == "constant" for arg in args)
            return _HERE if local in ("current", "context") else syntax if fixed else None
        return syntax if op == "root" else None

    def _taken(
        self, syntax: Syntax, known: Paths, valued: bool, calling: tuple[str, ...]
    ) -> Iterator[Syntax]:
        """The paths whose values it takes. `valued` says whether its own value is taken."""
        op, value, args, _ = syntax
        if path := self._path(syntax, known):
            yield from [path] if valued else []
        elif op in ("step", "filter"):
            yield from self._taken(args[0], known, False, calling)
            alone = op == "filter" and self._path(args[0], known) == _HERE
            yield from [_HERE] if alone and valued else []
            for predicate in args[1:]:
                inner = {**known, ".": _HERE if alone else None}
                yield from self._taken(predicate, inner, True, calling)
        elif op == "call":
            yield from self._call(value.rpartition(":")[2], args, known, valued, calling)
        else:
            for arg in args:
                yield from self._taken(arg, known, op != "|", calling)

    def _call(
        self,
        name: str,
        args: tuple[Syntax, ...],
        known: Paths,
        valued: bool,
        calling: tuple[str, ...],
    ) -> Iterator[Syntax]:
        if (definition := self.functions.get(name)) is None:
            implied = name in ("string", "number") or (name in LIBRARY and LIBRARY[name].of_context)
            for at, arg in enumerate(args or [_HERE] * implied):
                taken = valued if name == "choose" and at else name not in _NEED_NO_VALUE
                yield from self._taken(arg, known, taken, calling)
            return
        inner = {".": known["."]}
        for parameter, arg in zip(definition.parameters, args, strict=False):
            inner[parameter] = self._path(arg, known)
            yield from self._taken(arg, known, False, calling)
        call = name, valued, *inner.values()
        if name in calling or call in self.calls or len(self.calls) > 10_000:
            return
        self.calls.add(call)
        for variable, text in definition.variables:
            yield from self._taken(parse(text), inner, False, (*calling, name))
            inner = {**inner, variable: self._path(parse(text), inner)}
        yield from self._taken(parse(definition.result), inner, valued, (*calling, name))


def _may_return(path: Syntax) -> bool:
    """A path cannot come back to where it started if it only goes up, down, or across and down."""
    way = ""
    while path.op == "step":
        axis, kind, _ = path.value
        way = _DIRECTIONS.get(axis, "?") * (kind not in ("text", "node") or axis != "child") + way
        path = path.args[0]
    return path != _HERE or not re.fullmatch("u+|d+|u*sd*", way)


def _ends_in(path: Syntax, name: str) -> bool:
    if path.op != "step" or path.value[1] != "name":
        return True
    return path.value[2].rpartition(":")[2] in (name, "*")
