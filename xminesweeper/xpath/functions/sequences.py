"""Sequences: their limits, and the functions on them."""

from __future__ import annotations

import math
from typing import TypeVar

from ...data.nodes import CHILDREN, Element, Node, string_value
from ...engine import Reads
from ...errors import brief
from ..errors import XPathError
from ..runtime.decimals import exactly
from ..runtime.scope import Scope
from ..runtime.values import (
    INDEXES,
    KINDS,
    STRINGS,
    Atomic,
    Item,
    Value,
    as_items,
    atomize,
    comparable,
    first_node,
    in_order,
    rounded,
    to_boolean,
    to_nodes,
)
from .library import function

T = TypeVar("T")

SHORT = 100  # a sequence of no more items is not held to the limits
LONG_TEXT = 100  # nor is a string in a sequence that is no longer than this
_CODEPOINTS = "http://www.w3.org/2005/xpath-functions/collation/codepoint"
_WHOLE = [float(number) for number in range(SHORT + 1)]


def check_size(scope: Scope, length: int) -> None:
    limits = scope.model.budget.limits
    if length > limits.nodes:
        raise limits.exceeded("nodes", f"a sequence of {length:,} items")


def check_items(scope: Scope, items: list[T]) -> list[T]:
    """Account for a new sequence. Long ones add up, since nested calls may hold them all."""
    if len(items) > SHORT:
        check_size(scope, len(items))
        scope.model.budget.tick()
        scope.model.budget.keep_value(items)
    return items


def one_item(scope: Scope, item: Item) -> tuple[Item]:
    if type(item) is str and len(item) > LONG_TEXT:
        scope.model.budget.keep_value(item)
    return (item,)


def kept(scope: Scope, items: list[T]) -> list[T]:
    """Account for a sequence whose strings may be new."""
    for text in [item for item in items if isinstance(item, str) and len(item) > LONG_TEXT]:
        scope.model.budget.keep_value(text)
    return check_items(scope, items)


def passes(value: Value, position: float, reads: Reads) -> bool:
    """Whether a predicate with this value keeps the item at a position."""
    if type(value) is list and len(value) == 1:
        value = value[0]
    return value == position if isinstance(value, float) else to_boolean(value, reads)


def chosen(items: list[T], value: Value, reads: Reads) -> list[T]:
    """The items that a predicate keeps, if it has this value for them all."""
    if type(value) is list and len(value) == 1:
        value = value[0]
    if isinstance(value, float):
        return items[INDEXES[value] : INDEXES[value] + 1]
    return items if to_boolean(value, reads) else []


def check_collation(name: str) -> None:
    if name not in ("", _CODEPOINTS):
        raise XPathError(f"the collation {brief(name)} is not supported; only code points are")


class SortKeys:
    def __init__(self, scope: Scope, reads: Reads) -> None:
        self.scope, self.reads = scope, reads
        self.keys: list[list[tuple[Atomic, ...]]] = []
        self.size = 0

    def add(self, key: Value) -> None:
        values = kept(self.scope, atomize(key, self.reads))
        self.size += len(values)
        check_size(self.scope, self.size // 2)
        self.keys.append([(value,) if value == value else () for value in values])  # NaN first

    def arrange(self, items: list[T]) -> list[T]:
        try:
            return [items[at] for at in sorted(range(len(items)), key=self.keys.__getitem__)]
        except TypeError:
            raise XPathError(
                "sort() cannot compare text with a number; use number() or string() on its keys"
            ) from None


# Operators


@function("range of(number, number) numbers", "unsafe", scoped=True)
def _range(scope: Scope, reads: Reads, node: Node, first: float, last: float) -> list[float]:
    if not (first.is_integer() and last.is_integer()):
        if first != first or last != last:  # which is what an empty operand gives
            return []
        odd = last if first.is_integer() else first
        raise XPathError(f"'to' needs whole numbers, not {STRINGS[odd]}")
    if 0 <= first <= last <= SHORT:
        return _WHOLE[int(first) : int(last) + 1]
    check_size(scope, int(last) - int(first) + 1)
    return check_items(scope, list(map(float, range(int(first), int(last) + 1))))


@function("idiv of(number, number) number", "unsafe")
def _integer_divide(left: float, right: float) -> float:
    if not right:
        raise XPathError("'idiv' cannot divide by zero")
    if type(left) is not float or type(right) is not float:
        return exactly("divide_int", (left, right))
    quotient = left / right
    return float(int(quotient)) if math.isfinite(quotient) else quotient


@function("path of(items) items")
def _path(items: list[Item]) -> list[Item] | list[Node]:
    """What `/` gives: nodes in document order, or else values as they came."""
    return in_order(to_nodes(items)) if any(isinstance(i, Node) for i in items) else items


function("set of(items) same")(lambda values: {value for value in values if value == value})


@function("intersect of(list, list) nodes")
def _intersect(nodes: list[Node], others: list[Node]) -> list[Node]:
    return list(filter(set(others).__contains__, nodes))


@function("except of(list, list) nodes")
def _except(nodes: list[Node], others: list[Node]) -> list[Node]:
    unwanted = set(others)
    return [node for node in nodes if node not in unwanted]


@function("order of(string, items, items) any", "unsafe")
def _order(op: str, left: list[Item], right: list[Item]) -> Value:
    if not (left and right):
        return []
    if len(left) > 1 or len(right) > 1:
        raise XPathError(f"'{op}' needs one node on each side, not {max(len(left), len(right))}")
    one, other = first_node(left), first_node(right)
    if op == "is" or one is other:
        return op == "is" and one is other
    return in_order(to_nodes(left + right))[0] is (one if op == "<<" else other)


# Functions. A result of type "same" has the items of the arguments of type "items".

function("reverse(items) same")(lambda items: items[::-1])
function("tail(items) same")(lambda items: items[1:])


@function("remove(items, number) same")
def _remove(items: list[T], position: float) -> list[T]:
    return items[: INDEXES[position]] + items[INDEXES[position] + 1 :]


@function("insert-before(items, number, items) same", scoped=True)
def _insert_before(
    scope: Scope, reads: Reads, node: Node, items: list[T], position: float, new: list[T]
) -> list[T]:
    at = int(min(position - 1, len(items))) if position > 1 else 0
    return check_items(scope, items[:at] + new + items[at:])


@function("subsequence(items, number, number?) same")
def _subsequence(items: list[T], start: float, length: float | None = None) -> list[T]:
    return items[span(len(items), start, length)]


def span(size: int, start: float, length: float | None) -> slice:
    """What substring() and subsequence() take."""
    first = rounded(start)
    end = math.inf if length is None else first + rounded(length)
    if not (first < end and end > 1.0 and first <= size):
        return slice(0)
    return slice(int(first) - 1 if first > 1.0 else 0, int(end) - 1 if end <= size else size)


@function("data(items.) atomized", "values", scoped=True)
def _data(scope: Scope, reads: Reads, node: Node, items: list[Item]) -> list[Atomic]:
    return kept(scope, atomize(items, reads))


@function("distinct-values(items, collation?) atomized", "values", scoped=True)
def _distinct_values(scope: Scope, reads: Reads, node: Node, items: list[Item]) -> list[Atomic]:
    values = atomize(items, reads)
    return kept(scope, list({_identity(value): value for value in values}.values()))


def _identity(value: Atomic) -> object:
    """Equal for equal values. To Python, true equals 1, and NaN does not equal itself."""
    return (KINDS[type(value)], value) if value == value else None


@function("index-of(items, any, collation?) numbers", "values unsafe", scoped=True)
def _index_of(
    scope: Scope, reads: Reads, node: Node, items: list[Item], sought: Value
) -> list[float]:
    if len(wanted := as_items(sought)) != 1:
        raise XPathError(f"index-of() looks for one value, not {len(wanted)}")
    found = []
    for at, item in enumerate(items, 1):
        scope.model.budget.pace(reads)
        one, other = comparable(item, wanted[0], reads)
        if one == other and KINDS[type(one)] == KINDS[type(other)]:
            found.append(float(at))
    return found


@function("deep-equal(items, items, collation?) boolean", "values", scoped=True)
def _deep_equal(
    scope: Scope, reads: Reads, node: Node, left: list[Item], right: list[Item]
) -> bool:
    def content(item: Item) -> object:
        if not isinstance(item, Node):
            return _identity(item)
        scope.model.budget.pace(reads)
        if not isinstance(item, Element):
            return item.kind, item.name, string_value(item, reads)
        reads.extend((item, item.attribute_set(), item.group(CHILDREN)))
        attributes = {part.name: content(part) for part in item.attributes}
        parts = [content(part) for part in item.children if part.kind in ("element", "text")]
        text = [("text", "", item.value)] if item.value else []
        return item.kind, item.name, attributes, parts + text

    pairs = zip(left, right, strict=False)
    return len(left) == len(right) and all(content(a) == content(b) for a, b in pairs)
