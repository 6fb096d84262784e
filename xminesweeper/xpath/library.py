"""How a library function is declared."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Function(NamedTuple):
    call: Callable[..., Any]
    parameters: tuple[str, ...]
    arity: tuple[int, int]
    type: str
    uses: frozenset[str]
    scoped: bool
    of_context: bool


LIBRARY: dict[str, Function] = {}


def function(signature: str, uses: str = "", scoped: bool = False) -> Callable[[F], F]:
    """Declare a function, as in "substring(string, number, number?) string".

    A parameter's type is one that `resolve.convert` knows. After it, `?` marks it as optional,
    `*` as repeatable, and `.` as standing for the context node when it is left out. `uses` is as
    in `Term`. A `scoped` function first takes the scope, the list of reads and the context node.
    """
    name, _, rest = signature.partition("(")
    listed, _, type = rest.partition(") ")
    marked = listed.split(", ") if listed else []

    def declare(call: F) -> F:
        least = sum(parameter[-1].isalpha() for parameter in marked)
        arity = least, 10_000 if "*" in listed else len(marked)
        parameters = tuple(parameter.rstrip("?*.") for parameter in marked)
        LIBRARY[name] = Function(
            call, parameters, arity, type, frozenset(uses.split()), scoped, "." in listed
        )
        return call

    return declare
