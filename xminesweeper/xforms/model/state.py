"""Whether a `calculate` names its own node, and so holds state, as `if(. != '', ., 5)` does.

It does if it takes the value of a path with no predicate that gives just that node. The paths are
found in its terms, once; which nodes they give is asked for each bound node.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import cast

from ...data.nodes import Node
from ...data.xmlio import Xml
from ...engine import UNTRACKED
from ...xpath import Expression, Scope, Term, generate
from ...xpath.resolve.coercion import FIRST, convert
from ...xpath.resolve.reach import Body
from ...xpath.resolve.resolver import as_written, step
from ...xpath.resolve.terms import LOCAL, SINGLE, context
from ..source.document import Document
from .variables import Declared

# The paths from the bound node, with no predicate, whose nodes an expression may give.
Paths = tuple[Term, ...]
Known = Mapping[str, Paths]  # those of each local variable, and under "." those of the context item

_HERE = context()
_ROOT = Term("home", "nodes", uses={"home"}, shape=SINGLE | LOCAL)
_CONVERSIONS = ("sort", "list", "reverse", "nodes", "node", "nearest", "items", "same")
_NEED_NO_VALUE = (
    *("count", "length", "name()", "local-name()", "namespace-uri()", "valid()"),
    *("union", "intersect of()", "except of()", "order of()"),
)
_DIRECTIONS = {
    **dict.fromkeys(("parent", "ancestor"), "u"),
    **dict.fromkeys(("child", "attribute", "descendant"), "d"),
    **dict.fromkeys(("following", "following-sibling", "preceding", "preceding-sibling"), "s"),
}


class OwnPaths(dict[str, list[Callable[[Node, Scope], list[Node]]]]):
    """By a node's name, the paths in one expression that might give that node."""

    def __init__(self, document: Document, bind: Xml, source: Expression) -> None:
        self.survey = survey = _Survey(document, bind)
        survey.take(_term(source), {".": (_HERE,)})

    def __missing__(self, name: str) -> list[Callable[[Node, Scope], list[Node]]]:
        paths = (path for path in self.survey.taken if _may_return(path) and _ends_in(path, name))
        self[name] = [
            *(partial(_follow, generate(convert(path, "list"))) for path in paths),
            *(partial(_unconverted, *variable) for variable in self.survey.typed.items()),
        ]
        return self[name]

    def name(self, holder: Node, node: Node, scope: Scope) -> bool:
        """Whether one of them, from the bound node, gives just the node that holds its value."""
        for path in self[holder.name]:
            if len(nodes := path(node, scope)) == 1 and holder is nodes[0].holder:
                return True
        return False


def _follow(path: Callable[..., list[Node]], node: Node, scope: Scope) -> list[Node]:
    return path(node, scope, UNTRACKED, UNTRACKED)


def _unconverted(name: str, path: Expression, node: Node, scope: Scope) -> list[Node]:
    """The nodes from which a variable with a declared type takes its value."""
    nodes: list[Node] = path(cast(Declared, scope.variables[name]).scope, UNTRACKED)
    return nodes


def _term(source: Expression) -> Term:
    return as_written(source.text, source.names, source.limits)


class _Survey:
    """Finds the paths whose values an expression takes."""

    def __init__(self, document: Document, bind: Xml) -> None:
        self.document, self.bind = document, bind
        self.taken: dict[Term, None] = {}
        self.typed: dict[str, Expression] = {}  # the paths of variables with a declared type
        self.listed = {_HERE}  # each stands for itself even under a predicate, as in (a, b)[1]
        self.calls: dict[object, Paths] = {}
        self.calling: set[Body] = set()

    def take(self, term: Term, known: Known) -> None:
        self.taken |= dict.fromkeys(self.given(term, known))

    def given(self, term: Term, known: Known) -> Paths:
        op, args = f"{term.value}()" if term.op == "call" else term.op, term.args
        match op:
            case "context" | "local":
                return known.get(term.value or ".", ())
            case "current" | "scope":
                return (_HERE,)
            case "root" | "home":
                return (_ROOT,)
            case "instance" if args[0].op == "constant":
                return (term,)
            case "variable" | "anchor":
                return self._variable(term)
            case "step":
                return tuple(step(path, *term.value) for path in self.given(args[0], known))
            case "pick" if args[1] is FIRST:
                return self.given(args[0], known)
            case "where" | "pick":
                return self._filtered(term, ".", known)
            case "sift" | "item":
                return self._filtered(term, term.value[0], known)
            case "nth" | "each":
                self.given(args[0], known)
                (self.take if op == "nth" else self.given)(args[1], {**known, ".": ()})
                return ()
            case "sequence":
                self.listed.update(paths := self._either(args, known))
                return paths
            case "choose":
                for condition in args[: len(args) // 2]:
                    self.take(condition, known)
                return self._either(args[len(args) // 2 :], known)
            case "let" | "for" | "focus" | "satisfies":
                name = term.value if op == "let" else "." if op == "focus" else term.value[0]
                return self.given(args[1], {**known, name: self.given(args[0], known)})
            case "exists":  # `some` or `every`, whose variable has become the context item
                nodes, test = args[0].args
                return self.given(test, {**known, ".": self.given(nodes, known)})
            case "invoke":
                return self._invoked(term.value[-1], [self.given(a, known) for a in args], known)
            case _ if op in _CONVERSIONS or op == "path of()":
                return self.given(args[0], known)
        for arg in args:
            (self.given if op in _NEED_NO_VALUE else self.take)(arg, known)
        return ()

    def _either(self, parts: Iterable[Term], known: Known) -> Paths:
        paths = dict.fromkeys(path for part in parts for path in self.given(part, known))
        return tuple(paths)[:100]  # or each `let` could double them

    def _filtered(self, term: Term, item: str, known: Known) -> Paths:
        paths = tuple(path for path in self.given(term.args[0], known) if path in self.listed)
        self.take(term.args[1], {**known, item: paths})
        return paths

    def _invoked(self, body: Body, args: list[Paths], known: Known) -> Paths:
        call = body, known["."], *args
        if not (body in self.calling or call in self.calls or len(self.calls) > 10_000):
            self.calling.add(body)
            inner = {".": known["."], **{f"${at}": paths for at, paths in enumerate(args)}}
            self.calls[call] = self.given(body.term, inner)
            self.calling.remove(body)
        return self.calls.get(call, ())

    def _variable(self, term: Term) -> Paths:
        if (variable := self._plain(term, self.bind)) is None:
            return ()
        if (value := self.document.variable(variable)[1]).term.type == "nodes":
            return (term,)
        self.typed[term.value] = self.document.expression(variable, value.text, "list")
        return ()

    def _plain(self, term: Term, reader: Xml) -> Xml | None:
        """The `var` that a term stands for, if its value is a path with no predicate."""
        of, name = term.value[:2] if term.op == "anchor" else ("variable", term.value)
        if of != "variable":
            return None
        variable = self.document.declaration(reader, name)
        text = self.document.variable(variable)[1].text
        start = _term(self.document.expression(variable, text, "any"))
        while start.op == "step":
            start = start.args[0]
        if start.op in ("variable", "anchor"):
            return variable if self._plain(start, variable) is not None else None
        fixed = all(arg.op == "constant" for arg in start.args)
        starts = "context", "current", "scope", "home", "root", "instance"
        return variable if fixed and start.op in starts else None


def _may_return(path: Term) -> bool:
    """A path cannot come back to where it started if it only goes up, down, or across and down."""
    way = ""
    while path.op == "step":
        axis, test = path.value
        if test.sees_text and axis in ("child", "descendant"):  # it may be the element's own text
            way = "?" * (axis != "child") + way
        else:
            way = _DIRECTIONS.get(axis, "?") + way
        path = path.args[0]
    return path != _HERE or not re.fullmatch("u+|d+|u*sd*", way)


def _ends_in(path: Term, name: str) -> bool:
    if path.op != "step" or path.value[1].kind not in ("element", "attribute"):
        return True
    return bool(path.value[1].name == name or path.value[1].name.endswith("*"))
