"""The function library: XPath 1.0, XForms 1.1, and the later functions that real forms use."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import reduce
from itertools import zip_longest
from operator import add

from ...data.nodes import FIRST_KEPT, SUBTREE, XML, Node, Root, walk
from ...engine import Reads
from ...errors import brief
from ..errors import XPathError
from ..runtime.decimals import XsDecimal, any_decimal, exactly
from ..runtime.scope import Scope
from ..runtime.values import NAN, SPACES, divide, greatest, least, numbers
from . import dates, documents, ids, numeric, regular, strings  # noqa: F401 (they fill LIBRARY)
from .library import LIBRARY, function
from .sequences import span

__all__ = ["FOLDS", "LIBRARY"]

_HASHES = {
    "MD5": "md5",
    "SHA-1": "sha1",
    "SHA-256": "sha256",
    "SHA-384": "sha384",
    "SHA-512": "sha512",
}

# Nodes

function("local-name(first.) string")(lambda node: node.local_name if node else "")
function("namespace-uri(first.) string")(lambda node: node.namespace if node else "")
function("name(first.) string")(lambda node: node.qualified_name if node else "")
function("count-non-empty(strings) number")(lambda texts: float(len(texts) - texts.count("")))


@function("lang(string) boolean", "node values", scoped=True)
def _lang(scope: Scope, reads: Reads, node: Node, wanted: str) -> bool:
    for ancestor in node.lineage():
        reads.append(ancestor.attribute_set())
        if lang := ancestor.attribute(f"{{{XML}}}lang"):
            reads.append(lang)
            return f"{lang.value}-".lower().startswith(f"{wanted}-".lower())
    return False


@function("bind(string) nodes", "node scope values unsafe", scoped=True)
def _bind(scope: Scope, reads: Reads, node: Node, id: str) -> list[Node]:
    return scope.model.bound(id, node, reads)


@function("index(string) number", "scope values unsafe", scoped=True)
def _index(scope: Scope, reads: Reads, node: Node, id: str) -> float:
    return scope.model.index(id, scope, reads)


@function("case(string) string", "scope values unsafe", scoped=True)
def _case(scope: Scope, reads: Reads, node: Node, id: str) -> str:
    return scope.model.case(id, scope, reads)


@function("valid(list.) boolean", "scope values", scoped=True)
def _valid(scope: Scope, reads: Reads, node: Node, nodes: list[Node]) -> bool:
    """From XForms 2.0: whether every relevant node at or below these is valid."""
    model = scope.model
    if any(isinstance(root := top.top(), Root) and root.serial >= FIRST_KEPT for top in nodes):
        raise XPathError(
            "valid() cannot judge the nodes that --before keeps, which have no binds; "
            "keep its answer instead, as in --before ok 'valid(x)'"
        )
    reads += [top.group(SUBTREE) for top in nodes]
    below = (part for top in nodes for part in walk(top) if part is top or part.kind == "element")
    return all(
        model.valid(holder, reads) or not model.relevant(holder, reads)
        for part in below
        for holder in (part, *part.attributes)
    )


@function("event(string) any", "scope values", scoped=True)
def _event(scope: Scope, reads: Reads, node: Node, name: str) -> object:
    return scope.event.get(name, [])


# Strings

function("starts-with(string, string, collation?) boolean")(str.startswith)
function("ends-with(string, string, collation?) boolean")(str.endswith)
function("contains(string, string, collation?) boolean")(str.__contains__)
function("upper-case(string) string")(str.upper)
function("lower-case(string) string")(str.lower)
function("string-length(string.) number")(lambda text: float(len(text)))
function("normalize-space(string.) string")(lambda text: SPACES.sub(" ", text).strip(" "))
function("substring-before(string, string, collation?) string")(lambda a, b: a[: max(a.find(b), 0)])
function("substring-after(string, string, collation?) string")(
    lambda a, b: a.partition(b)[2] if b else a
)
function("compare(string, string, collation?) number")(lambda a, b: float((a > b) - (a < b)))
function("boolean-from-string(string) boolean")(lambda text: text.lower() in ("true", "1"))


@function("concat(string, string, string*) string", scoped=True)
def _concat(scope: Scope, reads: Reads, node: Node, *parts: str) -> str:
    scope.model.budget.check_length(sum(map(len, parts)))
    return "".join(parts)


@function("string-join(strings, string?) string", scoped=True)
def _join(scope: Scope, reads: Reads, node: Node, parts: list[str], separator: str = "") -> str:
    scope.model.budget.check_length(sum(map(len, parts)) + len(separator) * (len(parts) - 1))
    return separator.join(parts)


@function("substring(string, number, number?) string")
def _substring(text: str, start: float, length: float | None = None) -> str:
    return text[span(len(text), start, length)]


@function("translate(string, string, string) string")
def _translate(text: str, old: str, new: str) -> str:
    pairs = [*zip_longest(map(ord, old), new[: len(old)])]
    return text.translate(dict(reversed(pairs)))  # the first occurrence counts


@function("is-card-number(string.) boolean")
def _is_card_number(text: str) -> bool:
    if not re.fullmatch("[0-9]*", text):
        return False
    doubled = (sum(divmod(int(digit) * (1 + i % 2), 10)) for i, digit in enumerate(text[::-1]))
    return sum(doubled) % 10 == 0


@function("property(string) string", "unsafe")
def _property(name: str) -> str:
    known = {"version": "1.1", "conformance-level": "full"}
    if name not in known and ":" not in name:
        raise XPathError(
            f"there is no property {brief(name)}; try 'version' or 'conformance-level'"
        )
    return known.get(name, "")


def _algorithm(name: str) -> str:
    if name not in _HASHES:
        raise XPathError(f"there is no algorithm {brief(name)}; use one of {', '.join(_HASHES)}")
    return _HASHES[name]


def _encode(data: bytes, encoding: str) -> str:
    import base64

    if encoding not in ("base64", "hex"):
        raise XPathError(f"there is no encoding {brief(encoding)}; use 'base64' or 'hex'")
    return data.hex() if encoding == "hex" else base64.b64encode(data).decode()


@function("digest(string, string, string?) string", "unsafe")
def _digest(text: str, algorithm: str, encoding: str = "base64") -> str:
    import hashlib

    return _encode(hashlib.new(_algorithm(algorithm), text.encode()).digest(), encoding)


@function("hmac(string, string, string, string?) string", "unsafe")
def _hmac(key: str, text: str, algorithm: str, encoding: str = "base64") -> str:
    import hmac

    return _encode(hmac.digest(key.encode(), text.encode(), _algorithm(algorithm)), encoding)


# Numbers

function("abs(number) number")(abs)
function("floor(number) number")(lambda x: type(x)(x // 1.0) if math.isfinite(x) else x)
function("ceiling(number) number")(lambda x: type(x)(-(x // -1.0)) if math.isfinite(x) else x)
function("min of two(number, number) number")(lambda a, b: _either(b if b < a else a, a, b))
function("max of two(number, number) number")(lambda a, b: _either(b if b > a else a, a, b))
function("least of(strings) number")(least)
function("greatest of(strings) number")(greatest)
function("min(strings, number?) number")(lambda texts: _extreme(min, numbers(texts)))
function("max(strings, number?) number")(lambda texts: _extreme(max, numbers(texts)))
function("min or infinity(strings) number")(lambda texts: _extreme(min, numbers(texts), math.inf))
function("max or infinity(strings) number")(lambda texts: _extreme(max, numbers(texts), -math.inf))
function("min of numbers(numbers) number")(lambda values: _extreme(min, _alike(values)))
function("max of numbers(numbers) number")(lambda values: _extreme(max, _alike(values)))
function("sum of numbers(numbers) number")(lambda values: _add_up(values))
function("avg of numbers(numbers) number")(lambda values: divide(_add_up(values), len(values)))

# How each function's result for some numbers takes in the next.
FOLDS: dict[str, Callable[[float, float], float]] = {
    "sum": add,
    **dict.fromkeys(("min", "min or infinity"), LIBRARY["min of two"].call),
    **dict.fromkeys(("max", "max or infinity"), LIBRARY["max of two"].call),
    "least of": lambda a, b: min(a, b) if a == a else b,
    "greatest of": lambda a, b: max(a, b) if a == a else b,
}


def _extreme(
    choose: Callable[[list[float]], float], among: list[float], none: float = NAN
) -> float:
    return none if not among else NAN if any(map(math.isnan, among)) else choose(among)


def _either(chosen: float, one: float, other: float) -> float:
    if other != other:
        return other
    return chosen if type(one) is type(other) else XsDecimal(chosen)


def _alike(values: list[float]) -> list[float]:
    return list(map(XsDecimal, values)) if any_decimal(values) else values


def _add_up(values: list[float]) -> float:
    return exactly("add", values) if any_decimal(values) else reduce(add, values, 0.0)


@function("sum(strings, any?) number")
def _sum(texts: list[str]) -> float:
    # Not `sum`, whose rounding differs between versions of Python.
    return reduce(add, numbers(texts), 0.0)


@function("count of(string, numbers, number) number")
def _count_of(op: str, ascending: list[float], bound: float) -> float:
    """How many of the numbers are `op` the bound."""
    below = (bisect_left if op in ("<", ">=") else bisect_right)(ascending, bound)
    return float(below if "<" in op else len(ascending) - below) if bound == bound else 0.0


@function("avg(strings) number")
def _avg(texts: list[str]) -> float:
    return _sum(texts) / len(texts) if texts else NAN


@function("random(boolean?) number", "random", scoped=True)
def _random(scope: Scope, reads: Reads, node: Node, reseed: bool = False) -> float:
    return scope.model.random()
