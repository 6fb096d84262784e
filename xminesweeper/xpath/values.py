"""XPath's four types (a list of nodes, bool, float, str) and the conversions between them."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar

from ..data.nodes import CHILDREN, FEW, Node, document_order, string_value
from ..engine import Reads
from .syntax import XPathError

K = TypeVar("K")
V = TypeVar("V")

NAN = math.nan
SPACE = " \t\r\n"
SPACES = re.compile(f"[{SPACE}]+")
_NUMBER = re.compile(r"[ \t\r\n]*-?([0-9]+(\.[0-9]*)?|\.[0-9]+)[ \t\r\n]*")

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Table(dict[K, V]):
    """A function's recent results. A hit costs a subscript, a third of the price of a call."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self.function = function

    def __missing__(self, key: K) -> V:
        value = self.function(key)
        if len(self) > 4000:  # a larger table is no faster than the function
            self.clear()
        if not isinstance(key, str) or len(key) < 40:
            self[key] = value
        return value


def _parse(text: str) -> float:
    plain = text.replace(".", "", 1).isdigit() and text.isascii()
    return float(text) if plain or _NUMBER.fullmatch(text) else NAN


def _format(number: float) -> str:
    if number.is_integer() and -1e15 < number < 1e15:
        return str(int(number))
    if not math.isfinite(number):
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"
    text = repr(number)
    if "e" in text:
        from decimal import Decimal

        text = format(Decimal(text), "f")
    return text.removesuffix(".0")


NUMBERS = Table[str, float](_parse)
STRINGS = Table[float, str](_format)
# A position as an index into a list: past the end of any, unless it is a whole number from 1.
INDEXES = Table[float, int](lambda at: int(at) - 1 if at >= 1 and at.is_integer() else 2**62)
TRUTHS = Table[str, bool](lambda text: text.strip(SPACE) in ("true", "1"))


def numbers(texts: list[str]) -> list[float]:
    """With only these characters, Python's syntax for a number is XPath's."""
    if len(texts) > 1000 and not "".join(texts).encode().translate(None, b"0123456789.- \t\r\n"):
        with suppress(ValueError):
            return list(map(float, texts))
    return list(map(NUMBERS.__getitem__, texts))


def only_numbers(texts: list[str]) -> list[float]:
    return [number for number in numbers(texts) if number == number]


def in_order(nodes: Collection[Node]) -> list[Node]:
    if len(nodes) >= FEW and (places := _places_in_rows(nodes)):
        return sorted(nodes, key=places.__getitem__)
    return sorted(nodes, key=document_order) if len(nodes) > 1 else list(nodes)


def _places_in_rows(nodes: Collection[Node]) -> dict[Node, int] | None:
    """Where each node lies in a row of its own under one parent, the places of those rows."""
    rows: list[Any] = list(nodes)
    while None not in (parents := {row.parent: None for row in rows}):
        if len(parents) == 1:
            numbers = rows[0].parent.group(CHILDREN).number()
            found = all(map(numbers.__contains__, rows))
            return dict(zip(nodes, map(numbers.__getitem__, rows), strict=True)) if found else None
        if len(parents) < len(rows):
            break
        rows = list(parents)
    return None


def strings(nodes: list[Node], reads: Reads) -> list[str]:
    values: list[Any] = [node.value for node in nodes]  # mypy cannot follow the test for None
    if None in values:
        return [string_value(node, reads) for node in nodes]
    reads += nodes
    return values


def truth(node: Node, reads: Reads, tests: Reads) -> bool:
    """A node typed boolean counts by its value. Any other is true, until it gets that type."""
    if node.boolean:
        return TRUTHS[string_value(node, reads)]
    tests.append(node)
    return True


def to_boolean(value: Any, reads: Reads) -> bool:
    if isinstance(value, list):
        return any(truth(node, reads, reads) for node in value)
    return bool(value) and value == value


def to_string(value: Any, reads: Reads) -> str:
    if isinstance(value, list):
        return string_value(value[0], reads) if value else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else STRINGS[value]


def to_number(value: Any, reads: Reads) -> float:
    return float(value) if isinstance(value, float | bool) else NUMBERS[to_string(value, reads)]


def to_nodes(value: Any, reads: Reads) -> list[Node]:
    if not isinstance(value, list):
        kind = {bool: "boolean", float: "number", str: "string"}[type(value)]
        raise XPathError(f"a node-set is needed here, not a {kind}")
    return value


def divide(left: float, right: float) -> float:
    if right:
        return left / right
    return left * math.copysign(math.inf, right)


def modulo(left: float, right: float) -> float:
    return math.fmod(left, right) if right and not math.isinf(left) else NAN


def compare_lists(op: str, left: list[Any], right: list[Any]) -> bool:
    """Whether some pair compares so, in linear time."""
    if not (left and right):
        return False
    if op == "=":
        return not set(left).isdisjoint(right)
    if op == "!=":
        return len({*left, *right}) > 1
    low, high = (left, right) if "<" in op else (right, left)
    return COMPARISONS[op.replace(">", "<")](least(low), greatest(high))


def least(texts: list[str]) -> float:
    return min(only_numbers(texts), default=NAN)


def greatest(texts: list[str]) -> float:
    return max(only_numbers(texts), default=NAN)


def compare(op: str, left: Any, right: Any, reads: Reads) -> bool:
    """A comparison whose types were not known when it was compiled."""
    kinds = {type(left), type(right)}
    if kinds == {list}:
        return compare_lists(op, strings(left, reads), strings(right, reads))
    convert: Callable[[Any, Reads], Any] = to_number
    if bool in kinds and (list in kinds or op in ("=", "!=")):
        left, right = (
            to_boolean(side, reads) if op in ("=", "!=") or isinstance(side, list) else side
            for side in (left, right)
        )
    elif float not in kinds and op in ("=", "!="):
        convert = to_string
    lefts, rights = (strings(s, reads) if isinstance(s, list) else [s] for s in (left, right))
    return any(
        COMPARISONS[op](convert(one, reads), convert(other, reads))
        for one in lefts
        for other in rights
    )
