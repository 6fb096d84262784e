"""Putting the many spellings of a look-up into one form, `nodes[key = sought and …]`.

Variables are what hide that form. So a binding moves out of the start of a path, and into the
conditions of a predicate; and a loop that skips most of its nodes is given them as a filter. A key
that is hidden in an inner predicate is also put beside it.
"""

from __future__ import annotations

from itertools import chain

from ..resolve.binders import let
from ..resolve.coercion import comparison, convert, filtered, is_empty
from ..resolve.resolver import location, step
from ..resolve.terms import (
    FOCUS,
    PLACE,
    SINGLE,
    UNREPEATABLE,
    Term,
    conjunction,
    conjuncts,
    constant,
    context,
)
from .patterns import DOWNWARD, match, on_long_axis, unsorted

TYPED = ("some", "compare", "compare_nodes", "among")  # comparisons of known types
COMPARING = (*TYPED, "compare_any", "compare_values")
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
        args[1] = _with_keys(_split(args[1]))
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = term.over(*args)
    if term.op in COMPARING and term.value == "=" and (search := _as_search(term)):
        return search
    if term.op == "nodes" and "ordered" not in term.shape and (path := _as_path(term.args[0])):
        return path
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
    if test.op == "not" and test.args[0].op == "not":
        return _split(test.args[0].args[0])
    if test.op == "compare" and (test.value, test.args[1]) == ("=", constant(True)):
        return _split(test.args[0])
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


def _with_keys(test: Term) -> Term:
    """`[line[@sku = $x]]` as `[line/@sku = $x and line[@sku = $x]]`, which has a key."""
    parts = conjuncts(test)
    keys = [key for part in parts if (key := _implied(part)) and key not in parts]
    return conjunction([*keys, *parts]) if keys else test


def _implied(search: Term) -> Term | None:
    """A comparison that holds wherever a search inside the candidate finds something."""
    if search.uses & UNREPEATABLE or not search.small:
        return None
    if search.op == "let" and not search.args[0].uses & FOCUS:
        return (key := _implied(search.args[1])) and _sunk(search, key)
    if search.op == "satisfies" and search.args[0].type == "strings":
        item = Term("local", "string", (), search.value[0])
        for key, sought in _compared(search.args[1]):
            if key == item and item.value not in sought.uses and _inside(search.args[0]):
                return comparison("=", search.args[0], sought, search.at)
    if search.op == "compare" and (search.value, search.args[1]) == (">", constant(0.0)):
        search = search.args[0]
    nodes = search.args[0] if search.op in ("boolean", "exists", "count") else search
    while nodes.op in ("step", "where"):
        rows = nodes.args[0]
        parts = conjuncts(nodes.args[1]) if nodes.op == "where" and _inside(rows) else ()
        for key, sought in chain.from_iterable(map(_compared, parts)):
            if sought.uses - {"values"} and _inside(key) and (keys := _of_each(rows, key)):
                return comparison("=", keys, sought, search.at)
        nodes = rows
    return None


def _inside(term: Term) -> bool:
    """Whether it looks only at the context node and what that contains."""
    axes = {part.value[0] for part in term.parts() if part.op in ("step", "nth")}
    return term.uses - {"values"} == {"node"} and axes <= {"self", *DOWNWARD}


def _of_each(rows: Term, key: Term) -> Term | None:
    """The keys of all the rows."""
    if key.type not in ("string", "number"):
        return _from(rows, key, context())
    row = Term("local", "nodes", (), "$row", 0, {"$row"}, SINGLE)
    args = convert(rows, "list"), Term("focus", key.type, (row, key), at=key.at)
    return Term("for", key.type + "s", args, (row.value,), key.at)


def _compared(test: Term) -> list[tuple[Term, Term]]:
    """The sides of an `=` on strings or numbers, in each order in which the second has no focus."""
    equal = test.op in TYPED and test.value == "=" and test.args[0].type != "boolean"
    orders = (test.args, test.args[::-1]) if equal else ()
    return [(key, sought) for key, sought in orders if not sought.uses & FOCUS]


def _as_path(loop: Term) -> Term | None:
    """`rows/(a | b)[p]` as `(rows/a | rows/b)[p]`."""
    if loop.op != "for" or loop.uses & UNREPEATABLE or not loop.small:
        return None
    rows, body = map(unsorted, loop.args)
    item = Term("local", "nodes", (), loop.value[0])
    path = None if rows.type != "nodes" or rows.op == "list" else _from(rows, body, item)
    return None if path is None or path.uses & {*loop.value} else path


def _from(rows: Term, path: Term, start: Term) -> Term | None:
    """All that a path of steps, conditions and unions gives, with each of `rows` as its `start`."""
    if path == start:
        return rows
    if path.op == "list":
        return _from(rows, path.args[0], start)
    inner = path.args if path.op == "union" else path.args[:1] * (path.op in ("step", "where"))
    parts = [part for arg in inner if (part := _from(rows, arg, start))]
    if not inner or len(parts) < len(inner):
        return None
    if path.op == "union":
        return path.over(*parts)
    if path.op == "where":
        return filtered(parts[0], path.args[1])
    axis, test = path.value
    return location(parts[0], axis, test, [], path.at)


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
