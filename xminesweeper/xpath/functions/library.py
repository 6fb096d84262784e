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
    optional: bool


LIBRARY: dict[str, Function] = {}


def function(signature: str, uses: str = "", scoped: bool = False) -> Callable[[F], F]:
    """Declare a function, as in "substring(string, number, number?) string".

    A parameter's type is one that `resolve.convert` knows. After it, `?` marks it as optional,
    `*` as repeatable, and `.` as standing for the context node when it is left out. `uses` is as
    in `Term`. A `scoped` function first takes the scope, the list of reads and the context node.
    A `?` after the result's type means that an empty first argument gives the empty sequence.

    Two types of parameter are for the resolver: it checks a "collation" and leaves it out, and it
    supplies "prefixes", which are those in scope.
    """
    name, _, rest = signature.partition("(")
    listed, _, type = rest.partition(") ")
    marked = listed.split(", ") if listed else []

    def declare(call: F) -> F:
        written = [parameter for parameter in marked if parameter != "prefixes"]
        least = sum(parameter[-1].isalpha() for parameter in written)
        arity = least, 10_000 if "*" in listed else len(written)
        parameters = tuple(parameter.rstrip("?*.") for parameter in marked)
        LIBRARY[name] = Function(
            call,
            parameters,
            arity,
            type.rstrip("?"),
            frozenset(uses.split()),
            scoped,
            "." in listed,
            "?" in type,
        )
        return call

    return declare
