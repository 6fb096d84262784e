"""Putting the many spellings of a look-up into one form, `nodes[key = sought and …]`.

Variables are what hide that form. So a binding moves out of the start of a path, and into the
conditions of a predicate; and a loop that skips most of its nodes is given them as a filter.
"""

from __future__ import annotations

from .binders import let
from .coercion import convert, filtered, is_empty
from .patterns import match
from .terms import PLACE, UNREPEATABLE, Term, context

COMPARING = ("some", "compare", "compare_nodes", "among", "compare_any", "compare_values")
# These evaluate their first argument before anything else, and in their own focus.
_STRICT = (
    *("step", "where", "pick", "each", "nth", "sort", "reverse", "list"),
    *("strings", "string", "boolean", "count", "call", "exists"),
    *COMPARING,
)


def normal(term: Term) -> Term:
    if not term.args:
        return term
    args = [normal(arg) for arg in term.args]
    if term.op == "where":
        args[1] = _split(args[1])
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = term.over(*args)
    return _narrowed(term) if term.op in ("for", "sift") else _floated(term)


def _floated(term: Term) -> Term:
    """`sum(let $k := … return rows)` as `let $k := … return sum(rows)`."""
    first = term.args[0]
    if term.op not in _STRICT or first.op != "let":
        return term
    return _bound(first, _floated(term.over(first.args[1], *term.args[1:])))


def _bound(binding: Term, body: Term) -> Term:
    """Another body for a `let` or a `focus`."""
    args = binding.args[0], body
    return Term(binding.op, body.type, args, binding.value, body.at, shape=body.shape)


def _split(test: Term) -> Term:
    """A predicate with its bindings moved down to the sides of its comparisons."""
    if test.op in ("and", "or"):
        return test.over(*map(_split, test.args))
    if test.op not in ("let", "focus") or test.uses & {"random", "fresh"}:
        return test
    value, body = test.args
    return _sunk(test, _split(body)) if value.small and "unsafe" not in value.uses else test


def _sunk(binding: Term, body: Term) -> Term:
    if not body.uses & ({binding.value} if binding.op == "let" else {"node", *PLACE}):
        return body
    if body.op in ("and", "or") or (body.op in COMPARING and body.value == "="):
        return body.over(*(_sunk(binding, arg) for arg in body.args))
    if body.op in ("step", "list", "sort", "strings", "string", "number", "boolean"):
        return body.over(_sunk(binding, body.args[0]))
    if body.op == ("local" if binding.op == "let" else "context"):
        return binding.args[0]
    return _bound(binding, body)


def _narrowed(loop: Term) -> Term:
    """`for $r in rows return if (test) then … else ()` need only visit `rows[test]`."""
    items, body = loop.args
    nodes, (name, *place) = items.args[0] if items.op == "sort" else items, loop.value
    if nodes.type != "nodes" or body.uses & {*place, "random"} or not match(nodes, sideways=True):
        return loop
    test = body if loop.op == "sift" else _guard(body, name)
    if not test or test.type != "boolean" or test.uses & (PLACE | UNREPEATABLE) or not test.small:
        return loop
    item, outer = (
        Term("local", "nodes", (), n, 0, {n}, context(False).shape) for n in (name, name + ".")
    )
    if "node" in test.uses:
        test = Term("focus", "boolean", (outer, test), at=test.at)
    kept = filtered(nodes, _split(let(item, context(False), test)))
    return let(outer, context(False), loop.over(convert(kept, "list"), body))


def _guard(body: Term, name: str) -> Term | None:
    """A condition without which a loop's body gives nothing."""
    if body.op == "choose" and is_empty(body.args[2]):
        return body.args[0]
    while body.op in ("list", "sort", "step", "where"):
        start = body.args[0]
        if body.op == "where" and start.op == "local" and start.value == name:
            return Term("focus", "boolean", body.args, at=body.at)
        body = start
    return None
