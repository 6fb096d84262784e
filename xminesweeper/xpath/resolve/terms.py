"""Resolved expressions, and the static context that they are resolved in."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

NOTHING: frozenset[str] = frozenset()
FOCUS = frozenset({"node", "position", "size"})
PLACE = frozenset({"position", "size"})
UNREPEATABLE = frozenset({"random", "unsafe", "fresh"})  # such a term must stay where it is written
# These operations evaluate their last argument with the variables that their value names.
LOOPS = ("for", "sift", "item", "satisfies", "fold", "sorted")


class Definition(NamedTuple):
    """A function that a form defines."""

    name: str
    parameters: tuple[str, ...]
    variables: tuple[tuple[str, str, str], ...]  # each has a name, a value and a declared type
    result: str
    namespaces: tuple[tuple[str, str], ...]
    types: tuple[str, ...] = ()  # as declared, or "": of each parameter, then of the result
    outer: tuple[tuple[str, Term], ...] = ()  # the variables of its model that it sees


class Names(NamedTuple):
    """What names mean where an expression stands."""

    namespaces: tuple[tuple[str, str], ...] = ()
    variables: tuple[tuple[str, str], ...] = ()  # each with its type, or "node" for at most one
    functions: tuple[Definition, ...] = ()
    in_bind: bool = False  # context() is then the bound node
    paths: tuple[tuple[str, Term], ...] = ()  # by variable, a path that can replace it
    binds: tuple[tuple[str, Term], ...] = ()  # the same for bind(), by id
    atoms: tuple[str, str] = ("", "")  # the types of `.` and context(), where they are not nodes
    declared: str = ""  # the type that is declared for the value, as by `as` on a `var`


class Term:
    """A typed operation. Terms are equal if they mean the same, wherever they were written.

    `type` is "nodes", "boolean", "number", "string", a sequence ("strings", "numbers" or "items"),
    or "any".
    `uses` says what the value depends on:
      node, position, size   the focus
      current, home          the node that the whole expression started from; its root
      $name                  a variable that the expression binds, or an inlined function does
      scope                  anything else that varies with the caller
      values                 text or types, and not structure alone
      random, clock          chance; the time
      fresh                  it makes new nodes each time
      unsafe                 it can fail, so it must not be evaluated ahead of need
    """

    __slots__ = ("args", "at", "hash", "op", "own", "shape", "type", "uses", "value")

    def __init__(
        self,
        op: str,
        type: str,
        args: tuple[Term, ...] = (),
        value: Any = None,
        at: int = 0,
        uses: frozenset[str] | set[str] = NOTHING,
        shape: frozenset[str] = NOTHING,
    ) -> None:
        self.op, self.type, self.args, self.value, self.at = op, type, args, value, at
        # What is sure of a node-set: "single" (at most one node), "ordered", "flat" (no member is
        # inside another), "local" (all in the document of the starting node). Of other
        # types: "item" (exactly one), "truth" (a boolean, or empty), "steady" (see below).
        self.shape = shape
        inherited = [arg.uses for arg in args]
        if op in ("where", "pick", "each", "ranked", "focus"):
            inherited[1] = inherited[1] - FOCUS
        elif op == "let":
            inherited[1] = inherited[1] - {value}
        elif op in LOOPS:
            inherited[-1] = inherited[-1] - {*value}
        self.own = frozenset(uses)
        self.uses: frozenset[str] = self.own.union(*inherited)
        self.hash = hash((op, type, args, value))

    def __hash__(self) -> int:
        return self.hash

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            self.hash == other.hash
            and (self.op, self.type, self.value) == (other.op, other.type, other.value)
            and self.args == other.args
            and (self.op != "variable" or self.shape == other.shape)  # of its declaration
        )

    @property
    def single(self) -> bool:
        return "single" in self.shape

    @property
    def steady(self) -> bool:
        """Whether it is a variable with one sequence for all rows, made from the data alone."""
        return self.op == "variable" and "steady" in self.shape and not self.args

    @property
    def small(self) -> bool:
        """Whether a rewrite may copy it. Copying large terms could double code at each level."""
        return next(islice(self.parts(), 60, None), None) is None

    def placed(self, at: int) -> Term:
        """The same, for an error to point at another offset."""
        return Term(self.op, self.type, self.args, self.value, at, self.own, self.shape)

    def over(self, *args: Term) -> Term:
        """The same operation on other arguments."""
        return Term(self.op, self.type, args, self.value, self.at, self.own, self.shape)

    def parts(self) -> Iterator[Term]:
        yield self
        for arg in self.args:
            yield from arg.parts()


ORDERED = frozenset({"ordered"})
LOCAL = frozenset({"local"})
ITEM = frozenset({"item"})
TRUTH = frozenset({"truth"})
SINGLE = frozenset({"single", "ordered", "flat"})


def constant(value: bool | float | str, at: int = 0) -> Term:
    return Term(
        "constant", {bool: "boolean", float: "number", str: "string"}[type(value)], (), value, at
    )


def context(local: bool = True, at: int = 0) -> Term:
    return Term("context", "nodes", at=at, uses={"node"}, shape=SINGLE | LOCAL if local else SINGLE)


def variable(name: str, type: str, at: int = 0, steady: bool = False) -> Term:
    """One that the scope supplies. `type` is as in `Names`."""
    shape, type = (SINGLE, "nodes") if type == "node" else (ORDERED, type)
    shape |= {"steady"} if steady else NOTHING
    return Term("variable", type, (), name, at, {"scope", "values"}, shape)


def conjuncts(term: Term) -> tuple[Term, ...]:
    return sum(map(conjuncts, term.args), ()) if term.op == "and" else (term,)


def conjunction(terms: list[Term]) -> Term:
    terms = [term for term in terms if term != constant(True)]
    if len(terms) < 2:
        return terms[0] if terms else constant(True)
    return Term("and", "boolean", tuple(terms), at=terms[0].at)
