"""Giving a path another start."""

from __future__ import annotations

from collections.abc import Container

from ...engine import Engine
from ..resolve.coercion import filtered
from ..resolve.resolver import location
from ..resolve.terms import LOCAL, LOOPS, SINGLE, Term, context
from ..runtime.axes import AXES
from .patterns import OWN, match


def join(rows: Term, path: Term, start: Term, axes: Container[str] = AXES) -> Term | None:
    """All that `path` gives with each of `rows` as its `start`, if it has only conditions, unions
    and steps on these axes."""
    if path == start:
        return rows
    if path.op not in ("list", "step", "where", "union"):
        return None
    inner = path.args if path.op == "union" else path.args[:1]
    parts = [part for arg in inner if (part := join(rows, arg, start, axes))]
    if len(parts) < len(inner):
        return None
    if path.op == "step":
        axis, test = path.value
        return location(parts[0], axis, test, [], path.at) if axis in axes else None
    if path.op == "where":
        return filtered(parts[0], path.args[1])
    return path.over(*parts) if path.op == "union" else parts[0]


def nested_path(outer: Term, inner: Term) -> Term | None:
    """`outer/inner`, if `inner` can reach each of its nodes from only one of `outer`."""
    return join(outer, inner, context(), ("child", "attribute"))


def unfold(name: str, value: Term, of: str = "variable") -> Term | None:
    """The path of a variable or a bind, to stand in its place, so that what is added to it can
    use an index."""
    if not (Engine.shortcuts and value.small) or (found := match(value)) is None:
        return None
    anchor, pattern = found
    # Only the anchor is evaluated where the path was written.
    if any(part.op in ("home", "instance", "let", *LOOPS) for part in pattern.test.parts()):
        return None
    if anchor.op != "anchor" and not anchor.uses <= OWN:
        return None
    return rebase(value, anchor, anchor_of(of, name, anchor))


def anchor_of(of: str, name: str, anchor: Term) -> Term:
    """A node, as it is found from where a variable or a bind was written."""
    uses = {"scope", "values", *["unsafe"] * (of == "bind")}  # which another model may not have
    return Term("anchor", "nodes", value=(of, name, anchor), uses=uses, shape=SINGLE)


def rebase(term: Term, anchor: Term, start: Term) -> Term:
    """A path, or a function of one, with one node in the place of another as its anchor."""
    return start if term is anchor else with_start(term, rebase(term.args[0], anchor, start))


def with_start(term: Term, start: Term, *others: Term) -> Term:
    args = start, *(others or term.args[1:])
    uses = term.own | {"values"}
    return Term(term.op, term.type, args, term.value, term.at, uses, term.shape - LOCAL)
