"""Whether a `calculate` names its own node, and so holds state, as `if(. != '', ., 5)` does.

It does if it takes the value of a path with no predicate that gives just that node. The paths are
found in its syntax, once; which nodes they give is asked for each bound node.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from ...data.nodes import Node
from ...data.xmlio import Xml
from ...engine import UNTRACKED
from ...xpath import Definition, Expression
from ...xpath.functions.core import LIBRARY
from ...xpath.printer.generate import generate
from ...xpath.resolve.resolver import Resolver, convert
from ...xpath.runtime.lookups import Code
from ...xpath.syntax.parser import Syntax, parse
from ..source.document import Document
from .scope import Scope

# The paths from the bound node, with no predicate, whose nodes an expression may give.
Paths = tuple[Syntax, ...]
Known = Mapping[str, Paths]  # those of each variable, and under "." those of the context item

_HERE = Syntax("context", None, (), 0)
_NEED_NO_VALUE = ("count", "exists", "empty", "name", "local-name", "namespace-uri", "valid")
_ON_IDENTITY = ("|", "intersect", "except", "is", "<<", ">>")
_DIRECTIONS = {
    **dict.fromkeys(("parent", "ancestor"), "u"),
    **dict.fromkeys(("child", "attribute", "descendant"), "d"),
    **dict.fromkeys(("following", "following-sibling", "preceding", "preceding-sibling"), "s"),
}


class OwnPaths(dict[str, list[Code]]):
    """By a node's name, the paths in one expression that might give that node."""

    def __init__(self, document: Document, bind: Xml, source: Expression) -> None:
        self.source = source
        survey = _Survey(source.names.functions)
        known: dict[str, Paths] = {".": (_HERE,)}
        for variable in document.variables[bind]:
            name, value = variable.get("name", "").strip(), variable.get("value", "").strip()
            plain = value and _is_path(parse(value)) and survey.given(parse(value), known)
            known[name] = (Syntax("variable", name, (), 0),) if plain else ()
        survey.take(parse(source.text), known)
        self.paths = [path for path in survey.taken if _may_return(path)]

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
            if len(nodes) == 1 and holder is nodes[0].holder:
                return True
        return False


class _Survey:
    """Finds the paths whose values an expression takes."""

    def __init__(self, functions: tuple[Definition, ...]) -> None:
        self.functions = {d.name.rpartition("}")[2]: d for d in functions}
        self.taken: dict[Syntax, None] = {}
        self.listed = {_HERE}  # each stands for itself even under a predicate, as in (a, b)[1]
        self.calls: dict[object, Paths] = {}
        self.calling: set[str] = set()

    def take(self, syntax: Syntax, known: Known) -> None:
        self.taken |= dict.fromkeys(self.given(syntax, known))

    def given(self, syntax: Syntax, known: Known) -> Paths:
        op, value, args, _ = syntax
        match op:
            case "context" | "variable":
                return known.get(value or ".", ())
            case "root":
                return (syntax,)
            case "step" | "filter":
                return self._step(syntax, known)
            case "call":
                return self._call(syntax, known)
            case "sequence":
                paths = self._either(args, known)
                self.listed.update(paths)
                return paths
            case "if":
                self.take(args[0], known)
                return self._either(args[1:], known)
            case "let" | "for" | "!" | "path":
                return self.given(args[1], {**known, value or ".": self.given(args[0], known)})
            case "some" | "every":
                self.take(args[1], {**known, value: self.given(args[0], known)})
                return ()
            case "function":
                known = {**known, **{name: () for name, _ in value[0]}}
        for arg in args:
            (self.given if op in _ON_IDENTITY else self.take)(arg, known)
        return ()

    def _either(self, parts: tuple[Syntax, ...], known: Known) -> Paths:
        paths = dict.fromkeys(path for part in parts for path in self.given(part, known))
        return tuple(paths)[:100]  # or each `let` could double them

    def _step(self, syntax: Syntax, known: Known) -> Paths:
        op, value, (start, *predicates), _ = syntax
        paths = self.given(start, known)
        if op == "step" and value[:2] != ("self", "node"):
            paths = () if predicates else tuple(Syntax(op, value, (path,), 0) for path in paths)
        for predicate in predicates:
            paths = tuple(path for path in paths if path in self.listed)
            self.take(predicate, {**known, ".": paths})
        return paths

    def _call(self, syntax: Syntax, known: Known) -> Paths:
        name, args = syntax.value.rpartition(":")[2], syntax.args
        if name in self.functions:
            return self._defined(name, [self.given(arg, known) for arg in args], known["."])
        if name in ("current", "context"):
            return (_HERE,)
        if name == "instance" and all(arg.op == "constant" for arg in args):
            return (syntax,)
        if name == "choose":
            return self.given(syntax._replace(op="if"), known)
        implied = name in ("string", "number") or (name in LIBRARY and LIBRARY[name].of_context)
        for arg in args or [_HERE] * implied:
            (self.given if name in _NEED_NO_VALUE else self.take)(arg, known)
        return ()

    def _defined(self, name: str, args: list[Paths], here: Paths) -> Paths:
        definition, call = self.functions[name], (name, here, *args)
        if not (name in self.calling or call in self.calls or len(self.calls) > 10_000):
            self.calling.add(name)
            known = {".": here, **dict(zip(definition.parameters, args, strict=False))}
            for variable, text in definition.variables:
                known = {**known, variable: self.given(parse(text), known)}
            self.calls[call] = self.given(parse(definition.result), known)
            self.calling.remove(name)
        return self.calls.get(call, ())


def _is_path(syntax: Syntax) -> bool:
    while syntax.op == "step" and len(syntax.args) == 1:
        syntax = syntax.args[0]
    if syntax.op == "call":
        return syntax.value.rpartition(":")[2] in ("current", "context", "instance")
    return syntax.op in ("context", "root", "variable")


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
