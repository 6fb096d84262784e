"""Sorting the conditions of a node-set into keys, a test and a residue."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..resolve.coercion import ATOMIC, convert, filtered
from ..resolve.resolver import step
from ..resolve.terms import FOCUS, Term, conjunction, conjuncts, constant, context
from ..runtime.axes import Test
from .normal import COMPARING, TYPED
from .patterns import OWN, SIDEWAYS, Pattern, conditions, match, unsorted, worth_sharing


class Lookup(NamedTuple):
    """The matches of a pattern from an anchor, whose key is `sought` and that pass the residue."""

    anchor: Term
    pattern: Pattern
    sought: Term | None = None
    residue: Term = constant(True)


def match_key(term: Term, sideways: bool = False) -> Lookup | None:
    """`nodes[test and key = sought and residue]`, in any order and in any number of predicates."""
    term, parts = conditions(term)
    pairs = {part: pair for part in parts if _varies(part) and (pair := _equated(part))}
    if not pairs or (found := match(term, sideways)) is None:
        return None
    tests = dict.fromkeys(part for part in parts if part not in pairs and _for_index(part))
    rest = [part for part in parts if part not in tests]
    anchor, pattern = found
    pattern = pattern._replace(test=conjunction([*conjuncts(pattern.test), *tests]))
    exact = [*filter(None, map(key_and_sought, pairs))]
    several = [
        sum(not (t.single or t.type in ATOMIC) for t in side) for side in zip(*exact, strict=True)
    ]
    inexact = len(exact) < len(pairs) or max(several) > 1
    if (inexact or sideways) and max(map(_nesting, pairs)) > 4:
        return None  # such a key is both sought and tested, which doubles the plan at each level
    if inexact:
        # These keys may find too much, so every condition is still tested.
        kinds = tuple(map(_kind, pairs.values()))
        held, wanted = (tuple(convert(pair[i], "any") for pair in pairs.values()) for i in (0, 1))
        key = Term("keys", "items", held, ("held", kinds), uses={"values"})
        sought = Term("keys", "items", wanted, ("sought", kinds), uses={"values"})
        return Lookup(anchor, pattern._replace(key=key), sought, conjunction(rest))
    numeric = tuple(map(_numeric, exact))
    key, sought = (_combined(side, numeric) for side in zip(*exact, strict=True))
    pattern = pattern._replace(key=key, numeric=numeric == (True,))
    return Lookup(anchor, pattern, sought, conjunction([p for p in rest if p not in pairs]))


def match_test(term: Term, sideways: bool = False) -> Lookup | None:
    """`nodes[test and residue]`, for want of a key."""
    nodes, parts = conditions(term)
    tests = dict.fromkeys(filter(_for_index, parts))
    if not tests or not (found := match(filtered(nodes, conjunction([*tests])), sideways)):
        return None
    return Lookup(*found, None, conjunction([part for part in parts if part not in tests]))


def _nesting(term: Term) -> int:
    """How deep predicates lie within predicates."""
    depths = (_nesting(arg) + (term.op == "where" and at == 1) for at, arg in enumerate(term.args))
    return max(depths, default=0)


def _varies(part: Term) -> bool:
    """Whether a condition looks at anything but what is reached from the candidate."""
    return not part.uses <= OWN - {"home"}


def _for_index(part: Term) -> bool:
    """Whether an index may try a condition on every candidate: not if each try takes a pass."""
    steps = (term for term in part.parts() if term.op == "step")
    own = "node" in part.uses and part.uses <= OWN
    return own and not any(term.value[0].startswith(SIDEWAYS) for term in steps)


def without(parts: list[Term], taken: Term) -> Term:
    return conjunction([part for part in parts if part is not taken])


def _equated(part: Term) -> tuple[Term, Term] | None:
    """The key and what is sought, if the condition holds only where they have a value in common."""
    if part.op == "boolean":
        part = part.args[0]
    if part.op not in COMPARING or part.value != "=":
        return None
    # Both sides are evaluated ahead of need. They may fail then, but they must be sure to end.
    endless = any(term.op == "invoke" or term.value == "range of" for term in part.parts())
    return sides_of(part, may_fail=not endless)


def key_and_sought(part: Term) -> tuple[Term, Term] | None:
    """The same, if it holds wherever they have, and they are compared in one way."""
    if (pair := _equated(part)) is None or any("unsafe" in side.uses for side in pair):
        return None
    if part.op in TYPED:
        return pair
    key, sought = pair
    exact = part.op == "compare_any" and key.type != "items" and _kind(pair) == "string"
    return (key, convert(sought, "strings")) if exact else None


def _kind(pair: tuple[Term, Term]) -> str:
    if _numeric(pair):
        return "number"
    return "either" if not textual(pair[0]) else "string" if textual(pair[1]) else "any"


def textual(term: Term) -> bool:
    """Whether its items are sure to be nodes or strings."""
    if term.op in ("sequence", "for"):
        return all(map(textual, term.args if term.op == "sequence" else term.args[1:]))
    if term.op in ("sorted", "sift"):
        return textual(term.args[0])
    return term.type in ("nodes", "string", "strings")


def sides_of(test: Term, may_fail: bool = False) -> tuple[Term, Term] | None:
    """Of a comparison: the side that looks only at the candidate, then the one that does not."""
    if not may_fail and any("unsafe" in side.uses for side in test.args):
        return None
    for key, sought in (test.args, test.args[::-1]):
        keyed = "node" in key.uses and key.uses <= OWN | {"unsafe"} and key.type != "boolean"
        if keyed and sought.type != "boolean" and not sought.uses & FOCUS:
            return key, sought
    return None


def _numeric(pair: tuple[Term, Term]) -> bool:
    return any(term.type in ("number", "numbers") for term in pair)


def _combined(terms: Iterable[Term], numeric: tuple[bool, ...]) -> Term:
    """Several keys make one."""
    values = tuple(convert(t, "strings") if t.type == "nodes" else t for t in terms)
    return Term("combined", "items", values, numeric) if len(values) > 1 else values[0]


def match_either(term: Term) -> tuple[Term, Term] | None:
    """For `nodes[(key = a or key = b) and rest]`: the union of the look-ups, and `rest`."""
    nodes, parts = conditions(term)
    for part in parts:
        if part.op == "or" and not part.uses <= OWN:
            sets = tuple(Term("where", "nodes", (nodes, a), shape=nodes.shape) for a in part.args)
            if all(match_key(one) or match(one) for one in sets):
                return Term("union", "nodes", sets), without(parts, part)
    return None


def by_parts(term: Term) -> Term | None:
    """A look-up among nodes that are no pattern, as one look-up in each part that is."""
    nodes, parts = conditions(term)
    if not term.small or not any(_varies(part) and _equated(part) for part in parts):
        return None
    test = conjunction(parts)
    if nodes.op == "union":
        return nodes.over(*(filtered(arg, test) for arg in nodes.args))
    if nodes.op == "call" and nodes.value in ("except of", "intersect of"):
        return nodes.over(convert(filtered(unsorted(nodes.args[0]), test), "list"), nodes.args[1])
    if nodes.op != "step" or nodes.args[0].single or nodes.value[0] not in ("child", "descendant"):
        return None
    body = filtered(step(context(False), *nodes.value), test)
    return Term("each", "nodes", (nodes.args[0], body), nodes.value[0], nodes.at, shape=nodes.shape)


def keyed_parents(each: Term) -> Term | None:
    """For `parents/r[key = sought][1]`: the few parents in which there is anything to count."""
    parents, body = each.args
    if each.value != "child" or body.op != "pick" or "random" in each.uses:
        return None
    while body.op in ("where", "pick", "list"):
        first, body = body, body.args[0]
    if (body.op, first.op) != ("step", "where") or not (first.small and _varies(first.args[1])):
        return None
    axis, test = body.value
    if parents.op == "step" and parents.value == ("descendant-or-self", Test("parent")):
        parents, axis = parents.args[0], "descendant"
    return step(filtered(step(parents, axis, test), first.args[1]), "parent", Test("node"))


def match_member(test: Term) -> Lookup | None:
    """`nodes = sought`, as a look-up by their own text."""
    options = []
    for nodes, sought in test.args, test.args[::-1]:
        found = match(nodes) if test.value == "=" and nodes.type == "nodes" else None
        if found and (sought.single or worth_sharing(*found)):
            anchor, pattern = found
            key, numeric = convert(context(), "strings"), sought.type == "number"
            sought = convert(sought, "strings") if sought.type == "nodes" else sought
            options.append(Lookup(anchor, pattern._replace(key=key, numeric=numeric), sought))
    # The further off a path starts, the more readers share it.
    return max(options, key=lambda option: _distance(option.anchor), default=None)


def _distance(anchor: Term) -> float:
    return len(list(anchor.parts())) if anchor.uses & {"node", "current"} else math.inf
