"""XPath's values (nodes, bool, float, str, and lists of them) and the conversions between them."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import product
from typing import Any, TypeVar

from ...data.nodes import CHILDREN, FEW, Node, document_order, string_value
from ...engine import Reads
from ..errors import XPathError
from .decimals import XsDecimal, exactly

K = TypeVar("K")
V = TypeVar("V")

Atomic = bool | float | str
Item = Node | Atomic
Value = Item | list[Item]  # a list of one item means the same as the item

NAN = math.nan
SPACE = " \t\r\n"
SPACES = re.compile(f"[{SPACE}]+")
DECIMAL = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)"
DOUBLE = DECIMAL + "([eE][+-]?[0-9]+)?|[+-]?INF|NaN"
_NUMBER = re.compile(f"[{SPACE}]*({DOUBLE})[{SPACE}]*")

KINDS: dict[type, str] = {bool: "boolean", float: "number", XsDecimal: "number", str: "string"}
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
    if len(texts) > 1000 and not "".join(texts).encode().translate(None, b"0123456789.+-eE \t\r\n"):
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


def as_items(value: Value) -> list[Item]:
    return value if isinstance(value, list) else [value]


def _of_nodes(items: list[Item], read: Callable[[Node, Reads], V], reads: Reads) -> dict[Item, V]:
    """Each node is read once, though a sequence may hold a large one a million times."""
    return {item: read(item, reads) for item in dict.fromkeys(items) if isinstance(item, Node)}


def atomize(value: Value, reads: Reads) -> list[Atomic]:
    if len(items := as_items(value)) == 1:
        return [string_value(item, reads) if isinstance(item := items[0], Node) else item]
    texts = _of_nodes(items, string_value, reads)
    return [texts[item] if isinstance(item, Node) else item for item in items]


def to_boolean(value: Value, reads: Reads) -> bool:
    if isinstance(value, list):
        if len(value) > 1 and not isinstance(value[0], Node):
            raise XPathError(
                f"a sequence of {len(value)} values is neither true nor false; try exists() or '='"
            )
        return any(to_boolean(item, reads) for item in value)
    return truth(value, reads, reads) if isinstance(value, Node) else bool(value) and value == value


def to_string(value: Value, reads: Reads) -> str:
    if isinstance(value, list):
        value = value[0] if value else ""
    if isinstance(value, Node):
        return string_value(value, reads)
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else STRINGS[value]


def to_number(value: Value, reads: Reads) -> float:
    if isinstance(value, list):
        value = value[0] if value else NAN
    if isinstance(value, float):
        return value
    return float(value) if isinstance(value, bool) else NUMBERS[to_string(value, reads)]


def to_strings(value: Value, reads: Reads) -> list[str]:
    return [to_string(item, reads) for item in atomize(value, reads)]


def to_numbers(value: Value, reads: Reads) -> list[float]:
    known = _of_nodes(items := as_items(value), to_number, reads)
    return [
        i if type(i) is float else known[i] if i in known else to_number(i, reads) for i in items
    ]


def _as_node(item: Item) -> Node:
    if not isinstance(item, Node):
        raise XPathError(f"a node-set is needed here, not a {KINDS[type(item)]}")
    return item


def all_nodes(value: Value) -> list[Node]:
    return list(map(_as_node, as_items(value)))


def to_nodes(value: Value) -> list[Node]:
    """Each node once, in the order given."""
    return list(dict.fromkeys(map(_as_node, as_items(value))))


def first_node(value: Value) -> Node | None:
    return next(map(_as_node, as_items(value)), None)


def rounded(number: float) -> float:
    fraction = number % 1.0  # NaN for an infinity
    if not fraction > 0.0:
        return number
    return (number // 1.0 + (fraction >= 0.5)) or math.copysign(0.0, number)


def divide(left: float, right: float) -> float:
    if right:
        return left / right
    return left * math.copysign(math.inf, right)


def modulo(left: float, right: float) -> float:
    if type(left) is not float or type(right) is not float:
        return exactly("remainder", (left, right))
    try:
        return math.fmod(left, right)
    except ValueError:
        return NAN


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


def overlap(left: Collection[Any], right: Collection[Any]) -> bool:
    """Either may be a memo's set, which is not gone through."""
    known = left if type(left) is set else set(left)
    return any(value == value for value in known.intersection(right))


def compare(op: str, left: Value, right: Value, reads: Reads) -> bool:
    """A general comparison whose types were not known when it was compiled, in linear time."""
    sides, equality = [as_items(left), as_items(right)], op in ("=", "!=")
    for one, other in sides, sides[::-1]:
        lone_boolean = len(one) == 1 and type(one[0]) is bool
        if lone_boolean and all(isinstance(item, Node) for item in other):
            sides[sides[0] is one] = [to_boolean(other, reads)]
            break
    if not equality:
        low, high = ([n for n in to_numbers(side, reads) if n == n] for side in sides)
        low, high = (low, high) if "<" in op else (high, low)
        return bool(low and high) and COMPARISONS[op.replace(">", "<")](min(low), max(high))
    lefts, rights = _by_kind(atomize(sides[0], reads)), _by_kind(atomize(sides[1], reads))
    for (kind, ones), (other_kind, others) in product(lefts.items(), rights.items()):
        if kind != other_kind:
            convert = to_boolean if "boolean" in (kind, other_kind) else to_number
            ones = [convert(value, reads) for value in ones]
            others = [convert(value, reads) for value in others]
        if overlap(ones, others) if op == "=" else any(v != ones[0] for v in (*ones, *others)):
            return True
    return False


def _by_kind(values: list[Atomic]) -> dict[str, list[Atomic]]:
    kinds: dict[str, list[Atomic]] = {}
    for type_, value in dict.fromkeys(zip(map(type, values), values, strict=True)):
        kinds.setdefault(KINDS[type_], []).append(value)
    return kinds


def comparable(one: Item, other: Item, reads: Reads) -> tuple[Atomic, Atomic]:
    """Two items, with a node's text read as the kind of value that it is compared with."""

    def read(item: Item, beside: Item) -> Atomic:
        if not isinstance(item, Node):
            return item
        text = string_value(item, reads)
        return (
            NUMBERS[text]
            if isinstance(beside, float)
            else TRUTHS[text]
            if type(beside) is bool
            else text
        )

    return read(one, other), read(other, one)


def compare_values(op: str, left: Value, right: Value, reads: Reads) -> Value:
    """`eq` and its kin."""
    lefts, rights = as_items(left), as_items(right)
    if not (lefts and rights):
        return []
    if (most := max(len(lefts), len(rights))) > 1:
        raise XPathError(f"one value is needed on each side, not {most}; '{op}' compares many")
    one, other = comparable(lefts[0], rights[0], reads)
    if KINDS[type(one)] != KINDS[type(other)]:
        kinds = f"a {KINDS[type(one)]} cannot be compared with a {KINDS[type(other)]}"
        raise XPathError(f"{kinds}; convert one, or use '{op}'")
    return COMPARISONS[op](one, other)
