"""Other ways to put an expression, in which an index or a memo can answer it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from ..resolve.coercion import ATOMIC, ITEM_TYPES, MIRRORED, comparison, convert, filtered
from ..resolve.resolver import step
from ..resolve.terms import (
    FOCUS,
    LOCAL,
    LOOPS,
    SINGLE,
    Term,
    conjunction,
    conjuncts,
    constant,
    context,
)
from ..runtime.axes import Test
from .normal import COMPARING, TYPED
from .patterns import OWN, SIDEWAYS, Pattern, match, unsorted, worth_sharing

_EXISTENCE = {(">", 0): True, ("!=", 0): True, (">=", 1): True, ("=", 0): False, ("<", 1): False}


def match_key(term: Term, sideways: bool = False) -> tuple[Term, Pattern, Term, Term] | None:
    """For `nodes[test and key = sought and rest]`, in any order and in any number of predicates:
    the anchor, the pattern with its test and its key, `sought` and `rest`."""
    term, parts = conditions(term)
    pairs = {part: pair for part in parts if _varies(part) and (pair := _equated(part))}
    if not pairs or (found := match(term, sideways)) is None:
        return None
    tests = [part for part in parts if part not in pairs and _for_index(part)]
    rest = [part for part in parts if part not in tests]
    anchor, pattern = found
    if tests:
        pattern = pattern._replace(test=conjunction([*conjuncts(pattern.test), *tests]))
    sides = [*filter(None, map(_key_and_sought, pairs))]
    several = [
        sum(not (t.single or t.type in ATOMIC) for t in side) for side in zip(*sides, strict=True)
    ]
    if len(sides) < len(pairs) or max(several) > 1:
        # These keys may find too much, so every condition is still tested.
        kinds = tuple(map(_kind, pairs.values()))
        key, sought = (
            Term(
                "keys",
                "items",
                tuple(convert(t, "any") for t in side),
                (name, kinds),
                0,
                {"values"},
            )
            for name, side in zip(
                ("held", "sought"), zip(*pairs.values(), strict=True), strict=True
            )
        )
        return anchor, pattern._replace(key=key), sought, conjunction(rest)
    numeric = tuple(map(_numeric, sides))
    key, sought = (_combined(side, numeric) for side in zip(*sides, strict=True))
    pattern = pattern._replace(key=key, numeric=numeric == (True,))
    return anchor, pattern, sought, conjunction([part for part in rest if part not in pairs])


def match_any(term: Term) -> tuple[Term, Pattern, Term | None, Term] | None:
    """As `match_key`, on any axis that an index serves. If there is no key, a test will do."""
    if keyed := match_key(term, sideways=True):
        return keyed
    nodes, parts = conditions(term)
    tests = [part for part in parts if _for_index(part)]
    if not tests or not (found := match(filtered(nodes, conjunction(tests)), sideways=True)):
        return None
    return *found, None, conjunction([part for part in parts if part not in tests])


def conditions(term: Term) -> tuple[Term, list[Term]]:
    """A node-set without its last predicates, and their parts."""
    parts: list[Term] = []
    while term.op == "where":
        parts[:0] = conjuncts(term.args[1])
        term = term.args[0]
    return term, parts


def _varies(part: Term) -> bool:
    """Whether a condition looks at anything but what is reached from the candidate."""
    return not part.uses <= OWN - {"home"}


def _for_index(part: Term) -> bool:
    """Whether an index may try a condition on every candidate: not if each try takes a pass."""
    steps = (term for term in part.parts() if term.op == "step")
    own = "node" in part.uses and part.uses <= OWN
    return own and not any(term.value[0].startswith(SIDEWAYS) for term in steps)


def _rest(parts: list[Term], taken: Term) -> Term:
    return conjunction([part for part in parts if part is not taken])


def _equated(part: Term) -> tuple[Term, Term] | None:
    """The key and what is sought, if the condition holds only where they have a value in common."""
    if part.op == "boolean":
        part = part.args[0]
    if part.op not in COMPARING or part.value != "=":
        return None
    # Both sides are evaluated ahead of need. They may fail then, but they must be sure to end.
    endless = any(term.op == "invoke" or term.value == "range of" for term in part.parts())
    return _sides(part, may_fail=not endless)


def _key_and_sought(part: Term) -> tuple[Term, Term] | None:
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
    return "either" if not _textual(pair[0]) else "string" if _textual(pair[1]) else "any"


def _textual(term: Term) -> bool:
    """Whether its items are sure to be nodes or strings."""
    if term.op in ("sequence", "for"):
        return all(map(_textual, term.args if term.op == "sequence" else term.args[1:]))
    return term.type in ("nodes", "string", "strings")


def _sides(test: Term, may_fail: bool = False) -> tuple[Term, Term] | None:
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
                return Term("union", "nodes", sets), _rest(parts, part)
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


def match_member(test: Term) -> tuple[Term, Pattern, Term] | None:
    """For `nodes = sought`, as a look-up by their own text: the anchor, the pattern, `sought`."""
    options = []
    for nodes, sought in test.args, test.args[::-1]:
        found = match(nodes) if test.value == "=" and nodes.type == "nodes" else None
        if found and (sought.single or worth_sharing(*found)):
            anchor, pattern = found
            key, numeric = convert(context(), "strings"), sought.type == "number"
            sought = convert(sought, "strings") if sought.type == "nodes" else sought
            options.append((anchor, pattern._replace(key=key, numeric=numeric), sought))
    # The further off a path starts, the more readers share it.
    return max(options, key=lambda option: _distance(option[0]), default=None)


def needed(term: Term) -> Iterable[Term]:
    """The arguments that will be evaluated. A look-up never makes the set that it looks in."""
    if term.op == "where" and (match_key(term, True) or match_either(term) or by_parts(term)):
        return conditions(term)[1]
    if term.op in ("some", "compare_nodes") and (found := match_member(term)):
        return found[2:]
    if term.op == "compare_nodes" and term.value not in ("=", "!="):
        return by_extremes(term).args
    if term.op == "some" and (extremes := among_many(term)):
        return extremes.args
    if term.op == "count" and (ranked := by_rank(term)):
        return ranked.args
    return term.args


def _distance(anchor: Term) -> float:
    return len(list(anchor.parts())) if anchor.uses & {"node", "current"} else math.inf


def _summarised(term: Term) -> Term | None:
    """The nodes of which a term such as `sum(nodes)` makes one value."""
    if term.op == "ranked":
        return term.args[0]
    if term.op != "call" or not term.args or any(arg.uses for arg in term.args[1:]):
        return None
    values = term.args[0].args[0] if term.args[0].op == "texts" else term.args[0]
    if values.op == "for" and term.type in ATOMIC and term.own <= {"values"}:
        nodes, body = values.args
        own = body.uses <= {values.value[0], "values", "home"}
        return nodes if own and nodes.type == "nodes" else None
    if term.value == "distinct-values" and values.type == "nodes":
        return values
    return values.args[0] if values.op == "strings" else None


def match_aggregate(term: Term) -> tuple[Term, Term, list[Term]] | None:
    """For `sum(anchor/steps[key = sought])` or the like: the anchor, the term as it is taken from
    there, and what is sought. The term has `$key0` and so on in the place of that."""
    if (nodes := _summarised(term)) is None:
        return None
    found = match(_rekeyed(unsorted(nodes), lambda key, value: constant(True)))
    if found is None:
        return None
    lifted, sought = _lifted(_lowered(term))
    return (
        (found[0], _rebase(lifted, found[0], context()), sought)
        if not sought or term.small
        else None
    )


def _lifted(term: Term) -> tuple[Term, list[Term]]:
    """The term with `$key0` and so on in the place of what it seeks, and what that is."""
    sought: list[Term] = []

    def lift(key: Term, value: Term) -> Term:
        name = f"$key{len(sought)}"
        type = {**ITEM_TYPES, "nodes": "string"}.get(value.type, value.type)
        sought.append(value)
        return comparison("=", key, Term("local", type, (), name, value.at, {name}), key.at)

    return _rekeyed(term, lift), sought


def _lowered(term: Term) -> Term:
    """With `rows[key = sought]/v` as `rows/v[../key = sought]`. The index then holds the very
    nodes that are wanted, and no row needs a list of its children."""
    if term.op in ("call", "strings", "sort"):
        return _with_start(term, _lowered(term.args[0]))
    if term.op != "step" or term.value[0] != "child" or term.args[0].op != "where":
        return term
    rows, test = term.args[0].args
    pair = match(rows) and not test.uses <= OWN and _key_and_sought(test)
    if not pair or not (key := join(step(context(), "parent", Test("node")), pair[0])):
        return term
    lower = comparison("=", key, pair[1], test.at)
    return Term("where", "nodes", (step(rows, *term.value), lower), shape=term.shape)


def _with_start(term: Term, start: Term, *others: Term) -> Term:
    args = start, *(others or term.args[1:])
    return Term(term.op, term.type, args, term.value, term.at, {"values"}, term.shape - LOCAL)


def _rekeyed(term: Term, change: Callable[[Term, Term], Term]) -> Term:
    """A path with something else for each of its conditions `key = sought`."""
    if term.single or not term.args:
        return term
    start = _rekeyed(term.args[0], change)
    if term.op != "where":
        return _with_start(term, start)
    pairs = {p: not p.uses <= OWN and _key_and_sought(p) for p in conjuncts(term.args[1])}
    tests = [change(*pair) if pair else part for part, pair in pairs.items()]
    return _with_start(term, start, conjunction(tests))


def match_running(term: Term) -> tuple[Term, Term, Term, list[Term]] | None:
    """For a count or a call over `row/preceding-sibling::r[key = sought]/…`: that step; as seen
    from the parent, the rows with the key and the nodes of all of them; and what is sought."""
    whole = term if term.op == "count" else term.op == "call" and term.args[0]
    if not whole or whole.op not in ("count", "strings"):
        return None
    nodes, sought = _lifted(whole.args[0])
    found = match(
        _rekeyed(unsorted(whole.args[0]), lambda key, value: constant(True)), sideways=True
    )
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
    return step(found[0], axis, test), rows, convert(_rebase(nodes, beside, every), "list"), sought


def by_search(test: Term) -> Term | None:
    """`count(nodes[…]) > 0` or the like, as a search that stops at the first match."""
    count, bound = test.args
    if count.op != "count" or bound.op != "constant" or count.args[0].op != "where":
        return None
    wanted = _EXISTENCE.get((test.value, bound.value))
    if wanted is None or count.uses & {"random", "unsafe"}:
        return None
    running = match_running(count)
    if by_rank(count) or (running and not running[3]):  # which a memo answers sooner still
        return None
    exists = Term("exists", "boolean", count.args, at=count.at)
    return exists if wanted else Term("not", "boolean", (exists,), at=test.at)


def by_rank(count: Term) -> Term | None:
    """`count(nodes[key > sought])`, as a search in the sorted keys."""
    nodes, parts = conditions(count.args[0])
    for part in parts:
        if part.op not in TYPED or part.value in ("=", "!=") or part.uses <= OWN:
            continue
        test = by_extremes(part)
        if pair := _sides(test):
            kept = nodes if len(parts) == 1 else Term("where", "nodes", (nodes, _rest(parts, part)))
            ranked = Term("ranked", "numbers", (kept, pair[0]), at=count.at)
            op = test.value if pair[0] is test.args[0] else MIRRORED[test.value]
            if match_aggregate(ranked):
                return Term("call", "number", (constant(op), ranked, pair[1]), "count of", count.at)
    return None


def among_many(test: Term) -> Term | None:
    """`nodes < number` by extremes, if many readers may share the least of the nodes."""
    many = None if test.value in ("=", "!=") else match(test.args[0])
    return by_extremes(test) if many and worth_sharing(*many) else None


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


def unfold(name: str, value: Term, of: str = "variable") -> Term | None:
    """The path of a variable or a bind, to stand in its place, so that what is added to it can
    use an index."""
    if not value.small or (found := match(value)) is None:
        return None
    anchor, pattern = found
    # Only the anchor is evaluated where the path was written.
    if any(part.op in ("home", "instance", "let", *LOOPS) for part in pattern.test.parts()):
        return None
    if anchor.op != "anchor" and not anchor.uses <= OWN:
        return None
    uses = {"scope", "values", *["unsafe"] * (of == "bind")}  # which another model may not have
    start = Term("anchor", "nodes", value=(of, name, anchor), uses=uses, shape=SINGLE)
    return _rebase(value, anchor, start)


def _rebase(term: Term, anchor: Term, start: Term) -> Term:
    if term is anchor:
        return start
    return _with_start(term, _rebase(term.args[0], anchor, start))
