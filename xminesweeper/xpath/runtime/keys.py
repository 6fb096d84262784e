"""Keys for the look-ups that one string or number cannot serve: those with several conditions
that may each have several values, those whose types are not known until they run, and those that
may fail.

These keys may find too much, so the conditions are tested again on what they find.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from math import prod

from ...engine import Reads
from .values import Atomic, Value, as_items, atomize, only_numbers, to_number

_ANY = ("any",)  # every candidate has this key
_WIDE = ("wide",)  # every look-up seeks this one
_MOST = 64  # combinations of values, beyond which one of those two stands for them

# The keys of a side that might equal anything: a boolean, or one that has failed. The condition
# itself raises that error, if it is reached.
UNKNOWN: dict[str, list[Hashable]] = {"held": [_ANY, _WIDE], "sought": [_ANY]}


def _combined(sides: list[list[Atomic]]) -> list[Hashable] | None:
    return [*product(*sides)] if len(sides) == 1 or prod(map(len, sides)) <= _MOST else None


def keys_held(kinds: tuple[str, ...], values: tuple[Value, ...], reads: Reads) -> list[Hashable]:
    """`kinds` says how each condition compares: as "string" or as "number"; as "any" of them, if
    what is sought decides; or as "either", if the key may decide too."""
    if _has_boolean(values):
        return UNKNOWN["held"]
    keys = _combined([_as_kind(k, v, reads, held=True) for k, v in zip(kinds, values, strict=True)])
    return [_ANY, *([_WIDE] if keys is None else keys)]


def keys_sought(kinds: tuple[str, ...], values: tuple[Value, ...], reads: Reads) -> list[Hashable]:
    if _has_boolean(values):
        return UNKNOWN["sought"]
    keys = _combined([_as_kind(k, v, reads) for k, v in zip(kinds, values, strict=True)])
    return [_ANY] if keys is None else [*keys, _WIDE]


def _has_boolean(values: tuple[Value, ...]) -> bool:
    return any(type(item) is bool for value in values for item in as_items(value))


def _as_kind(kind: str, value: Value, reads: Reads, held: bool = False) -> list[Atomic]:
    items = atomize(value, reads)
    if kind == "number":
        items = [to_number(item, reads) for item in items]
    elif kind == "either" or (kind == "any" and held):
        items += only_numbers([item for item in items if isinstance(item, str)])
    return [item for item in items if item == item]
