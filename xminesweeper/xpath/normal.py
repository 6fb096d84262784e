"""Putting the many spellings of a look-up into one form, `nodes[key = sought and …]`.

Variables are what hide that form. So a binding moves out of the start of a path, and into the
conditions of a predicate; and a loop that skips most of its nodes is given them as a filter.
"""

from __future__ import annotations

from .binders import let
from .coercion import comparison, convert, filtered, is_empty
from .patterns import match, on_long_axis, unsorted
from .resolve import step
from .terms import PLACE, UNREPEATABLE, Term, conjunction, constant, context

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
    if term.op in COMPARING and term.value == "=" and (search := _as_search(term)):
        return search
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
    if test.op == "choose" and test.args[2] == constant(False):
        return conjunction([_split(arg) for arg in test.args[:2]])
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


def _as_search(test: Term) -> Term | None:
    """`@id = preceding::r/@id`, or `@id = //r ! @id`, as a search for a row with that key."""
    if test.op == "compare_values" or test.uses & UNREPEATABLE or not test.small:
        return None
    for values, other in test.args, test.args[::-1]:
        found = _by_row(values)
        if found and {found[1].type, other.type} <= {"nodes", "string", "strings", "number"}:
            sought = Term("local", other.type, (), "$sought", 0, {"$sought"}, other.shape)
            sought = other if other.op == "constant" else sought
            rows = filtered(found[0], comparison("=", found[1], sought, test.at))
            search = Term("exists", "boolean", (rows,), at=test.at)
            return search if sought is other else let(sought, other, search)
    return None


def _by_row(values: Term) -> tuple[Term, Term] | None:
    """Rows that an index can hold, and what one of them adds to `values`."""
    values = unsorted(values)
    if values.op == "call" and values.value == "distinct-values" and values.args[0].type == "nodes":
        rows, key = unsorted(values.args[0]), convert(context(False), "string")
    elif values.op == "for" and values.args[1].uses <= {values.value[0], "values", "home"}:
        item = Term("local", "nodes", (), values.value[0])
        rows, key = unsorted(values.args[0]), let(item, context(False), values.args[1])
    else:
        rows = values
        below: list[Term] = []
        while rows.op in ("step", "where") and not on_long_axis(rows):
            rows, below = rows.args[0], [rows, *below]
        if not on_long_axis(rows):
            return None
        key = context(False)
        for part in below:
            key = step(key, *part.value) if part.op == "step" else filtered(key, part.args[1])
    return (rows, key) if rows.type == "nodes" and match(rows, sideways=True) else None


def _narrowed(loop: Term) -> Term:
    """`for $r in rows return if (test) then … else ()` need only visit `rows[test]`."""
    items, body = loop.args
    nodes, (name, *place) = unsorted(items), loop.value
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
