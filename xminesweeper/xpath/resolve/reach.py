"""What an expression can reach, in its own terms and in those of the functions that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from .terms import Term

EFFECTS = frozenset({"random", "clock", "fresh"})
_OF_ATTRIBUTES = ("attribute", "namespace")
_ORDERING = ("union", "nodes", "path of", "order of")  # they can put two nodes in document order


class Body:
    """A function that a form defines, resolved for arguments `$0`, `$1` and so on of any type.

    It is the last part of the value of an "invoke" term.
    """

    def __init__(self, resolve: Callable[[], Term]) -> None:
        self._resolve = resolve

    @cached_property
    def term(self) -> Term:
        return self._resolve()

    @cached_property
    def effects(self) -> frozenset[str]:
        return EFFECTS & {use for part in reached(self.term) for use in part.own}


def reached(term: Term) -> Iterator[Term]:
    """Each part of a term, and of every function that it may call, once, in order of writing."""
    seen, waiting = set(), [term]
    while waiting:
        if id(part := waiting.pop()) not in seen:
            seen.add(id(part))
            yield part
            waiting += [part.value[-1].term] if part.op == "invoke" else ()
            waiting += reversed(part.args)


def literal(term: Term) -> str | None:
    """The string that a term always gives, if it is written out."""
    return term.value if (term.op, term.type) == ("constant", "string") else None


def called_with(term: Term, function: str) -> list[str | None]:
    """The first argument of each call of a library function. None where it is calculated."""
    calls = (part for part in reached(term) if part.op == "call" and part.value == function)
    return [literal(call.args[0]) for call in calls]


def sees_attribute_order(term: Term) -> bool:
    """Whether its value might depend on the order in which an element was given its attributes."""
    for part in reached(term):
        if part.op == "step" and part.value[0] in _OF_ATTRIBUTES and "*" in part.value[1].name:
            return True
        op = part.value if part.op == "call" else part.op
        if op == "serialize" or (op in _ORDERING and any(map(_may_be_attribute, part.args))):
            return True
    return False


def _may_be_attribute(term: Term) -> bool:
    while term.op in ("where", "pick", "sort", "list"):
        term = term.args[0]
    if term.op in ("step", "nth"):
        return bool(term.value[0] in _OF_ATTRIBUTES or "self" in term.value[0])
    return term.op not in ("constant", "instance")
