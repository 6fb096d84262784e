"""Finding the node-sets that can be kept up to date member by member."""

from __future__ import annotations

from typing import NamedTuple

from ..resolve.coercion import convert
from ..resolve.resolver import step
from ..resolve.terms import Term, conjunction, conjuncts, constant, context
from ..runtime.axes import Test

DOWNWARD = ("child", "attribute", "descendant", "descendant-or-self")
SIDEWAYS = ("preceding", "following")
OWN = frozenset({"node", "values", "home"})  # all that a member's test may depend on


class Pattern(NamedTuple):
    """Steps down from an anchor, then a test of each node reached, and perhaps its key.

    If it was matched `sideways`, the first step may be on a preceding or following axis.
    """

    steps: tuple[tuple[str, Test], ...]
    test: Term
    key: Term | None = None  # a list of strings, or one string or number
    numeric: bool = False  # keys are compared as numbers

    def untested(self) -> Pattern:
        return self._replace(test=constant(True))

    def both_sides(self) -> Pattern:
        """What it finds from any anchor: as seen from the parent for siblings, or from the root."""
        ((axis, test),) = self.steps
        return self._replace(steps=(("child" if axis.endswith("sibling") else "descendant", test),))

    def path(self) -> Term:
        nodes = context()
        for axis, test in self.steps:
            nodes = step(nodes, axis, test)
        return convert(nodes, "list")


def match(term: Term, sideways: bool = False) -> tuple[Term, Pattern] | None:
    """The anchor and the pattern of a node-set, if it has that form."""
    steps: list[tuple[str, Test]] = []
    tests: list[Term] = []
    while not term.single:
        if term.op == "where" and term.args[1].uses <= OWN:
            if any(axis not in ("child", "attribute") for axis, _ in steps):
                return None
            tests.append(_of_ancestor(term.args[1], len(steps)))
        elif term.op == "step" and (_downward(*term.value) or (sideways and _sideways(term))):
            steps.append(term.value)
        else:
            return None
        term = term.args[0]
    if len(steps) > 1 and steps[-1][0] in SIDEWAYS:  # its nodes may lie inside one another
        return None
    if not steps or sum(axis.startswith("descendant") for axis, _ in steps) > 2:
        return None
    return term, Pattern(tuple(reversed(steps)), conjunction(tests[::-1]))


def unsorted(nodes: Term) -> Term:
    return nodes.args[0] if nodes.op == "sort" else nodes


def conditions(term: Term) -> tuple[Term, list[Term]]:
    """A node-set without its last predicates, and their parts."""
    parts: list[Term] = []
    while term.op == "where":
        parts[:0] = conjuncts(term.args[1])
        term = term.args[0]
    return term, parts


def on_long_axis(nodes: Term) -> bool:
    """Whether it is a preceding or following step from one node, with or without conditions."""
    nodes = conditions(nodes)[0]
    return nodes.op == "step" and nodes.args[0].single and nodes.value[0].startswith(SIDEWAYS)


def worth_sharing(anchor: Term, pattern: Pattern) -> bool:
    axes = [axis for axis, _ in pattern.steps]
    if pattern.test.op != "constant":
        return True
    if anchor.op in ("root", "home") and axes == ["child", "attribute"]:
        return False  # `/data/@a`: a root has one element
    return len(axes) > 1 or axes[0].startswith("descendant")


def _sideways(step: Term) -> bool:
    axis, test = step.value
    return axis.startswith(SIDEWAYS) and test.kind == "element" and step.args[0].single


def _downward(axis: str, test: Test) -> bool:
    if axis == "attribute":
        return test.kind == "attribute"
    return axis in DOWNWARD and test.kind in ("element", "parent")


def _of_ancestor(predicate: Term, levels: int) -> Term:
    if not levels:
        return predicate
    nodes = context()
    for _ in range(levels):
        nodes = step(nodes, "parent", Test("node"))
    kept = Term("where", "nodes", (nodes, predicate), shape=nodes.shape)
    return convert(Term("count", "number", (kept,)), "boolean")
