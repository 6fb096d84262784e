"""Finding the values that many readers can share: totals, sequences, running totals and ranks.

A memo is a function of an anchor node and of some keys, and of nothing else about its reader.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from ..functions.core import FOLDS
from ..resolve.coercion import ATOMIC, ITEM_TYPES, MIRRORED, comparison, convert, filtered
from ..resolve.resolver import step
from ..resolve.terms import LOCAL, SINGLE, Term, conjunction, conjuncts, constant, context
from .lookups import key_and_sought, sides_of, textual, without
from .normal import TYPED
from .paths import anchor_of, rebase, with_start
from .patterns import OWN, conditions, match, unsorted, worth_sharing

HOME = Term("home", "nodes", uses={"home"}, shape=SINGLE | LOCAL)
_PURE = frozenset({"values", "unsafe", "home"})  # all that a memo may use, but for anchor and keys


def match_aggregate(term: Term) -> tuple[Term, Term, list[Term]] | None:
    """For `sum(anchor/steps[key = sought])`, `tokenize(anchor)` or the like: the anchor, the term
    as it is taken from there, and what is sought. It has `$key0` and so on in the place of that.

    What is made from a steady variable has that variable as its key.
    """
    if term.op == "call" and not any(t.type in ITEM_TYPES for t in (term, *term.args[:1])):
        return None
    made = [term]  # each is made from the next, and from nothing else that varies
    while (last := made[-1]).args and last.op != "sequence":
        if not last.over(constant(""), *last.args[1:]).uses <= _PURE:
            break
        made.append(last.args[0])
    if last.steady:
        key = Term("declared", "variable", (), last.value, uses={"scope"})
        read = last.over(Term("local", "variable", (), "$key0", uses={"$key0"}))
        return anchor_of("variable", last.value, context()), rebase(term, last, read), [key]
    for at, (user, nodes) in enumerate(pairwise(made), 1):
        if nodes.type != "nodes":
            continue
        if nodes.single and user.op == "string" and any(map(_expands, made[:at])):
            return nodes, rebase(term, nodes, context()), []
        if found := match(_unkeyed(nodes)):
            lifted, sought = _lifted(term)
            if term.small or not sought:
                return found[0], rebase(lifted, found[0], context()), sought
        break
    if term.uses <= _PURE and any(_expands(part) or among_many(part) for part in term.parts()):
        return HOME, term, []
    return None


def _expands(term: Term) -> bool:
    """Whether it makes one value into a sequence of any length, as `tokenize` does."""
    if term.op != "call" or term.type not in ITEM_TYPES or term.args[0].type not in ATOMIC:
        return False
    return term.value != "range of" or "unsafe" in term.own


def by_sets(test: Term) -> Term | None:
    """`a = b` of strings or of numbers, with a set for each side that many readers may share."""
    if test.op != "among" and not (test.value == "=" and all(map(textual, test.args))):
        return None
    type = "numbers" if any(side.type.startswith("number") for side in test.args) else "strings"

    def as_set(side: Term) -> Term:
        whole = Term("call", type, (convert(side, type),), "set of", side.at)
        return whole if side.type in ITEM_TYPES and match_aggregate(whole) else side

    sides = tuple(map(as_set, test.args))
    return None if sides == test.args else Term("among", "boolean", sides, "=", test.at, {"values"})


def _unkeyed(nodes: Term) -> Term:
    return _rekeyed(unsorted(nodes), lambda key, value: constant(True))


def _lifted(term: Term) -> tuple[Term, list[Term]]:
    """The term with `$key0` and so on in the place of what it seeks, and what that is."""
    sought: list[Term] = []

    def lift(key: Term, value: Term) -> Term:
        name = f"$key{len(sought)}"
        type = {**ITEM_TYPES, "nodes": "string"}.get(value.type, value.type)
        sought.append(value)
        return comparison("=", key, Term("local", type, (), name, value.at, {name}), key.at)

    return _rekeyed(term, lift), sought


def _rekeyed(term: Term, change: Callable[[Term, Term], Term]) -> Term:
    """A path with something else for each of its conditions `key = sought`."""
    if term.single or not term.args:
        return term
    start = _rekeyed(term.args[0], change)
    if term.op != "where":
        return with_start(term, start)
    pairs = {p: not p.uses <= OWN and key_and_sought(p) for p in conjuncts(term.args[1])}
    tests = [change(*pair) if pair else part for part, pair in pairs.items()]
    return with_start(term, start, conjunction(tests))


def match_running(term: Term) -> tuple[Term, Term, Term, list[Term]] | None:
    """For a count or a call over `row/preceding-sibling::r[key = sought]/…`: that step; as seen
    from the parent, the rows with the key and the nodes of all of them; and what is sought."""
    if not (term.op == "count" or term.value in FOLDS) or not term.small:
        return None
    whole = term if term.op == "count" else term.args[0]
    if whole.op not in ("count", "strings"):
        return None
    nodes, sought = _lifted(whole.args[0])
    found = match(_unkeyed(whole.args[0]), sideways=True)
    if not found or not (axis := found[1].steps[0][0]).endswith("sibling"):
        return None
    rows = nodes
    while (beside := conditions(rows)[0]).args[0] is not found[0]:
        rows = beside.args[0]
    test, keyed = beside.value[1], [part for part in conditions(rows)[1] if not part.uses <= OWN]
    if not test.grouped or len(keyed) < len(sought) or (term.op == "count" and beside is nodes):
        return None  # the last is a look-up by position
    every = step(context(), "child", test)
    rows = filtered(every, conjunction(keyed)) if keyed else every
    return step(found[0], axis, test), rows, convert(rebase(nodes, beside, every), "list"), sought


def by_rank(count: Term) -> Term | None:
    """`count(nodes[key > sought])`, as a search in the sorted keys."""
    nodes, parts = conditions(count.args[0])
    for part in parts:
        if part.op not in TYPED or part.value in ("=", "!=") or part.uses <= OWN:
            continue
        test = by_extremes(part)
        if pair := sides_of(test):
            kept = (
                nodes if len(parts) == 1 else Term("where", "nodes", (nodes, without(parts, part)))
            )
            ranked = Term("ranked", "numbers", (kept, pair[0]), at=count.at)
            op = test.value if pair[0] is test.args[0] else MIRRORED[test.value]
            if "unsafe" not in ranked.uses and match_aggregate(ranked):
                return Term("call", "number", (constant(op), ranked, pair[1]), "count of", count.at)
    return None


def among_many(nodes: Term) -> bool:
    """Whether many readers may share the least or the greatest of the nodes."""
    return (found := match(nodes)) is not None and worth_sharing(*found)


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
