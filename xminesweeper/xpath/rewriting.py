"""Other ways to put an expression, in which a live set or an aggregate can answer it."""

from __future__ import annotations

import math
from collections.abc import Iterable

from .patterns import OWN, Pattern, match, worth_sharing
from .resolve import convert, step
from .terms import FOCUS, LOCAL, SINGLE, Term, conjunction, conjuncts, constant, context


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


def _conditions(term: Term) -> tuple[Term, list[Term]]:
    """A node-set without its last predicates that look beyond the candidate, and their parts."""
    parts: list[Term] = []
    while term.op == "where" and not term.args[1].uses <= OWN - {"home"}:
        parts[:0] = conjuncts(term.args[1])
        term = term.args[0]
    return term, parts


def _key_and_sought(part: Term) -> tuple[Term, Term] | None:
    if part.op in ("some", "compare", "compare_nodes") and part.value == "=":
        for key, sought in (part.args, part.args[::-1]):
            keyed = "node" in key.uses and key.uses <= OWN and key.type != "boolean"
            if keyed and not sought.uses & (FOCUS | {"unsafe"}):
                return key, sought
    return None


def _numeric(pair: tuple[Term, Term]) -> bool:
    return any(term.type == "number" for term in pair)


def _joined(terms: Iterable[Term]) -> Term:
    pieces = (piece for term in terms for piece in (convert(term, "string"), constant(" ")))
    return Term("call", "string", tuple(pieces), "concat")


def match_either(term: Term) -> tuple[Term, Term] | None:
    """For `nodes[(key = a or key = b) and rest]`: the union of the look-ups, and `rest`."""
    nodes, parts = _conditions(term)
    for part in parts:
        if part.op == "or" and not part.uses <= OWN:
            sets = tuple(Term("where", "nodes", (nodes, a), shape=nodes.shape) for a in part.args)
            if all(match_key(one) or match(one) for one in sets):
                rest = conjunction([other for other in parts if other is not part])
                return Term("union", "nodes", sets), rest
    return None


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


def match_aggregate(call: Term) -> tuple[Term, Term] | None:
    """For a call such as `sum(anchor/steps)`: the anchor, and the call as made from there."""
    if not call.args or call.args[0].op != "strings" or any(a.uses for a in call.args[1:]):
        return None
    nodes = call.args[0].args[0]
    if (found := match(nodes.args[0] if nodes.op == "sort" else nodes)) is None:
        return None
    return found[0], _rebase(call, found[0], context())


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


def unfold(name: str, value: Term) -> Term | None:
    """A variable's path, to stand in its place, so that what is added to it can use a live set."""
    if not value.small or (found := match(value)) is None:
        return None
    anchor, pattern = found
    # Only the anchor is evaluated where the variable is declared.
    if any(part.op in ("home", "instance", "let") for part in pattern.test.parts()):
        return None
    if anchor.op != "anchor" and not anchor.uses <= OWN:
        return None
    start = Term("anchor", "nodes", value=(name, anchor), uses={"scope", "values"}, shape=SINGLE)
    return _rebase(value, anchor, start)


def _rebase(term: Term, anchor: Term, start: Term) -> Term:
    if term is anchor:
        return start
    args = _rebase(term.args[0], anchor, start), *term.args[1:]
    return Term(term.op, term.type, args, term.value, term.at, {"values"}, term.shape - LOCAL)
