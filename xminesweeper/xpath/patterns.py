"""Finding the node-sets that can be kept up to date member by member."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..nodes import Node
from .axes import Test
from .resolve import convert, step
from .terms import FOCUS, LOCAL, SINGLE, Term, conjunction, conjuncts, constant, context

_DOWNWARD = ("child", "attribute", "descendant", "descendant-or-self")
_OWN = frozenset({"node", "values", "home"})  # all that a member's test may depend on


class Pattern(NamedTuple):
    """Steps down from an anchor, then a test of each node reached, and perhaps its key.

    If it goes `sideways`, the first step is to the anchor's siblings.
    """

    steps: tuple[tuple[str, Test], ...]
    test: Term
    key: Term | None = None  # a list of strings, or one string or number
    numeric: bool = False  # keys are compared as numbers

    @property
    def sideways(self) -> bool:
        return self.steps[0][0].endswith("sibling")

    def from_parent(self) -> Pattern:
        return self._replace(steps=(("child", self.steps[0][1]), *self.steps[1:]))

    def path(self) -> Term:
        nodes = context()
        for axis, test in self.steps:
            nodes = step(nodes, axis, test)
        return convert(nodes, "list")

    def reaches(self, anchor: Node, node: Node, count: int) -> bool:
        """Whether the first `count` steps lead from the anchor to the node."""
        if not count:
            return node is anchor
        axis, test = self.steps[count - 1]
        if not test.matches(node):
            return False
        if axis == "descendant-or-self" and self.reaches(anchor, node, count - 1):
            return True
        while node.parent is not None:
            node = node.parent
            if self.reaches(anchor, node, count - 1):
                return True
            if axis in ("child", "attribute"):
                break
        return False


def match(term: Term, sideways: bool = False) -> tuple[Term, Pattern] | None:
    """The anchor and the pattern of a node-set, if it has that form."""
    steps: list[tuple[str, Test]] = []
    tests: list[Term] = []
    while not term.single:
        if term.op == "where" and term.args[1].uses <= _OWN:
            if any(axis not in ("child", "attribute") for axis, _ in steps):
                return None
            tests.append(_of_ancestor(term.args[1], len(steps)))
        elif term.op == "step" and (_downward(*term.value) or (sideways and _to_siblings(term))):
            steps.append(term.value)
        else:
            return None
        term = term.args[0]
    if not steps or sum(axis.startswith("descendant") for axis, _ in steps) > 2:
        return None
    return term, Pattern(tuple(reversed(steps)), conjunction(tests[::-1]))


def join(outer: Term, inner: Term) -> Term | None:
    """`outer/inner`, if `inner` can reach each of its nodes from only one context node."""
    if inner.op == "context":
        return outer
    own = inner.op == "step" and inner.value[0] in ("child", "attribute")
    if not (own or inner.op == "where") or (start := join(outer, inner.args[0])) is None:
        return None
    if own:
        return step(start, *inner.value)
    return Term("where", "nodes", (start, inner.args[1]), shape=start.shape)


def worth_sharing(pattern: Pattern) -> bool:
    axes = [axis for axis, _ in pattern.steps]
    return pattern.test.op != "constant" or len(axes) > 1 or axes[0].startswith("descendant")


def _conditions(term: Term) -> tuple[Term, list[Term]]:
    """A node-set without its last predicates that look beyond the candidate, and their parts."""
    parts: list[Term] = []
    while term.op == "where" and not term.args[1].uses <= _OWN - {"home"}:
        parts[:0] = conjuncts(term.args[1])
        term = term.args[0]
    return term, parts


def match_either(term: Term) -> tuple[Term, Term] | None:
    """For `nodes[(key = a or key = b) and rest]`: the union of the look-ups, and `rest`."""
    nodes, parts = _conditions(term)
    for part in parts:
        if part.op == "or" and not part.uses <= _OWN:
            sets = tuple(Term("where", "nodes", (nodes, a), shape=nodes.shape) for a in part.args)
            if all(match_key(one) or match(one) for one in sets):
                rest = conjunction([other for other in parts if other is not part])
                return Term("union", "nodes", sets), rest
    return None


def match_key(term: Term, sideways: bool = False) -> tuple[Term, Pattern, Term, Term] | None:
    """For `nodes[key = sought and rest]`: the anchor, the pattern, `sought` and `rest`."""
    term, parts = _conditions(term)
    pairs = {part: pair for part in parts if (pair := _key_and_sought(part))}
    if not pairs or (found := match(term, sideways)) is None:
        return None
    anchor, pattern = found
    simple = [pair for pair in pairs.values() if all(t.single or t.type != "nodes" for t in pair)]
    if len(simple) > 1:
        # Several keys make one. It may find too much, so every condition is still tested.
        typed = [[convert(t, "number") if _numeric(pair) else t for t in pair] for pair in simple]
        key, sought = map(_joined, zip(*typed, strict=True))
        return anchor, pattern._replace(key=key), sought, conjunction(parts)
    part, pair = next(iter(pairs.items()))
    key, sought = (convert(t, "strings") if t.type == "nodes" else t for t in pair)
    rest = conjunction([other for other in parts if other is not part])
    return anchor, pattern._replace(key=key, numeric=_numeric(pair)), sought, rest


def _key_and_sought(part: Term) -> tuple[Term, Term] | None:
    if part.op in ("some", "compare", "compare_nodes") and part.value == "=":
        for key, sought in (part.args, part.args[::-1]):
            keyed = "node" in key.uses and key.uses <= _OWN and key.type != "boolean"
            if keyed and not sought.uses & (FOCUS | {"unsafe"}):
                return key, sought
    return None


def _numeric(pair: tuple[Term, Term]) -> bool:
    return any(term.type == "number" for term in pair)


def _joined(terms: Iterable[Term]) -> Term:
    pieces = (piece for term in terms for piece in (convert(term, "string"), constant(" ")))
    return Term("call", "string", tuple(pieces), "concat")


def match_aggregate(call: Term) -> tuple[Term, Term] | None:
    """For a call such as `sum(anchor/steps)`: the anchor, and the call as made from there."""
    if not call.args or call.args[0].op != "strings" or any(a.uses for a in call.args[1:]):
        return None
    nodes = call.args[0].args[0]
    if (found := match(nodes.args[0] if nodes.op == "sort" else nodes)) is None:
        return None
    return found[0], _rebase(call, found[0], context())


def match_member(test: Term, sideways: bool) -> tuple[Term, Pattern, Term] | None:
    """For `nodes = sought`, as a look-up by their own text: the anchor, the pattern, `sought`."""
    options = []
    for nodes, sought in test.args, test.args[::-1]:
        found = match(nodes, sideways) if test.value == "=" and nodes.type == "nodes" else None
        if found and (sought.single or found[1].sideways or worth_sharing(found[1])):
            anchor, pattern = found
            key, numeric = convert(context(), "strings"), sought.type == "number"
            sought = convert(sought, "strings") if sought.type == "nodes" else sought
            options.append((anchor, pattern._replace(key=key, numeric=numeric), sought))
    # The further off a path starts, the more readers share it.
    return max(options, key=lambda o: (_distance(o[0]), o[1].sideways), default=None)


def _distance(anchor: Term) -> float:
    return len(list(anchor.parts())) if anchor.uses & {"node", "current"} else math.inf


def by_extremes(test: Term) -> Term:
    """`a < b` holds for some pair if it holds for the least of `a` and the greatest of `b`."""
    ends = ("least of", "greatest of")[:: 1 if "<" in test.value else -1]
    sides = tuple(
        Term("call", "number", (Term("strings", "strings", (side,), uses={"values"}),), end)
        if side.type == "nodes" and not side.single
        else convert(side, "number")
        for side, end in zip(test.args, ends, strict=True)
    )
    return Term("compare", "boolean", sides, test.value, test.at)


def unfold(name: str, value: Term) -> Term | None:
    """A variable's path, to stand in its place, so that what is added to it can use a live set."""
    if not value.small or (found := match(value)) is None:
        return None
    anchor, pattern = found
    # Only the anchor is evaluated where the variable is declared.
    if any(part.op in ("home", "instance", "let") for part in pattern.test.parts()):
        return None
    if anchor.op != "anchor" and not anchor.uses <= _OWN:
        return None
    start = Term("anchor", "nodes", value=(name, anchor), uses={"scope", "values"}, shape=SINGLE)
    return _rebase(value, anchor, start)


def _rebase(term: Term, anchor: Term, start: Term) -> Term:
    if term is anchor:
        return start
    args = _rebase(term.args[0], anchor, start), *term.args[1:]
    return Term(term.op, term.type, args, term.value, term.at, {"values"}, term.shape - LOCAL)


def _to_siblings(step: Term) -> bool:
    axis, test = step.value
    return axis.endswith("sibling") and test.kind == "element" and step.args[0].single


def _downward(axis: str, test: Test) -> bool:
    if axis == "attribute":
        return test.kind == "attribute"
    return axis in _DOWNWARD and test.kind in ("element", "parent")


def _of_ancestor(predicate: Term, levels: int) -> Term:
    if not levels:
        return predicate
    nodes = context()
    for _ in range(levels):
        nodes = step(nodes, "parent", Test("node"))
    kept = Term("where", "nodes", (nodes, predicate), shape=nodes.shape)
    return convert(Term("count", "number", (kept,)), "boolean")
