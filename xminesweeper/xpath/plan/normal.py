"""Putting the common spellings of a look-up into one form, `nodes[key = sought and …]`.

Variables are what hide that form. So a binding moves out of the start of a path, and into the
conditions of a predicate. A key that is hidden in an inner predicate is also put beside it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ..resolve.binders import let
from ..resolve.coercion import comparison, filtered
from ..resolve.resolver import step
from ..resolve.terms import (
    FOCUS,
    PLACE,
    UNREPEATABLE,
    Term,
    conjunction,
    conjuncts,
    constant,
    context,
)
from .paths import join
from .patterns import DOWNWARD, match, on_long_axis, unsorted

TYPED = ("some", "compare", "compare_nodes", "among")  # comparisons of known types
COMPARING = (*TYPED, "compare_any", "compare_values")
# These evaluate their first argument before anything else, and in their own focus.
_STRICT = (
    *("step", "where", "pick", "each", "nth", "sort", "reverse", "list"),
    *("strings", "string", "boolean", "count", "call", "exists"),
    *COMPARING,
)


def normal(term: Term, names: Iterator[str]) -> Term:
    """`names` are for new variables. No term has one of them yet, so a binding is free to move."""
    if not term.args:
        return term
    args = [normal(arg, names) for arg in term.args]
    if term.op == "where":
        args[1] = _with_keys(_split(args[1]))
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = term.over(*args)
    if term.op in COMPARING and term.value == "=" and (search := _as_search(term, names)):
        return search
    if term.op == "where" and (found := _by_row(term)) and (key := _implied(found[1])):
        # `preceding::r/line[@sku = $x]` need only look in the rows with that key.
        return join(filtered(found[0], key), found[1], context()) or term
    if term.op == "nodes" and "ordered" not in term.shape and (path := _as_path(term.args[0])):
        return path
    return _floated(term)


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
    if search.op == "compare" and (search.value, search.args[1]) == (">", constant(0.0)):
        search = search.args[0]
    nodes = search.args[0] if search.op in ("boolean", "exists", "count") else search
    while nodes.op in ("step", "where"):
        rows = nodes.args[0]
        parts = conjuncts(nodes.args[1]) if nodes.op == "where" and _inside(rows) else ()
        for key, sought in chain.from_iterable(map(_compared, parts)):
            if sought.uses - {"values"} and _inside(key) and (keys := join(rows, key, context())):
                return comparison("=", keys, sought, search.at)
        nodes = rows
    return None


def _inside(term: Term) -> bool:
    """Whether it looks only at the context node and what that contains."""
    axes = {part.value[0] for part in term.parts() if part.op in ("step", "nth")}
    return term.uses - {"values"} == {"node"} and axes <= {"self", *DOWNWARD}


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
    path = None if rows.type != "nodes" or rows.op == "list" else join(rows, body, item)
    return None if path is None or path.uses & {*loop.value} else path


def _as_search(test: Term, names: Iterator[str]) -> Term | None:
    """`@id = preceding::r/@id` as a search for a row with that key."""
    if test.op == "compare_values" or test.uses & UNREPEATABLE or not test.small:
        return None
    for values, other in test.args, test.args[::-1]:
        if other.type in ("nodes", "string", "strings", "number") and (found := _by_row(values)):
            rows, key = found
            name = next(names)
            sought = Term("local", other.type, (), name, 0, {name}, other.shape)
            equal = comparison("=", key, other if other.op == "constant" else sought, test.at)
            return let(
                sought, other, Term("exists", "boolean", (filtered(rows, equal),), at=test.at)
            )
    return None


def _by_row(values: Term) -> tuple[Term, Term] | None:
    """Preceding or following rows that an index can hold, and what one of them adds to `values`."""
    rows, below = unsorted(values), list[Term]()
    while rows.op in ("step", "where") and not on_long_axis(rows):
        rows, below = rows.args[0], [rows, *below]
    if not (on_long_axis(rows) and match(rows, sideways=True)):
        return None
    key = context(False)
    for part in below:
        key = step(key, *part.value) if part.op == "step" else filtered(key, part.args[1])
    return rows, key
