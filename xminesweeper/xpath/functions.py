"""The function library: XPath 1.0, XForms 1.1, and the later functions that real forms use."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import reduce
from operator import add

from ..data.nodes import SUBTREE, XML, Node, walk
from ..engine import Reads
from ..errors import brief
from . import dates, regular  # noqa: F401 (they declare their own functions)
from .library import LIBRARY, function
from .scope import Scope
from .syntax import XPathError
from .values import NAN, SPACES, greatest, least, numbers

__all__ = ["LIBRARY"]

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
        if lang := ancestor.attributes.get(f"{{{XML}}}lang"):
            reads.append(lang)
            return f"{lang.value}-".lower().startswith(f"{wanted}-".lower())
    return False


@function("bind(string) nodes", "node scope values unsafe", scoped=True)
def _bind(scope: Scope, reads: Reads, node: Node, id: str) -> list[Node]:
    return scope.model.bound(id, node, reads)


@function("index(string) number", "scope values unsafe", scoped=True)
def _index(scope: Scope, reads: Reads, node: Node, id: str) -> float:
    return scope.model.index(id, scope, reads)


@function("valid(list.) boolean", "scope values", scoped=True)
def _valid(scope: Scope, reads: Reads, node: Node, nodes: list[Node]) -> bool:
    """From XForms 2.0: whether every relevant node at or below these is valid."""
    model = scope.model
    reads += [top.group(SUBTREE) for top in nodes]
    below = (part for top in nodes for part in walk(top) if part is top or part.kind == "element")
    return all(
        model.valid(holder, reads) or not model.relevant(holder, reads)
        for part in below
        for holder in (part, *part.attributes.values())
    )


@function("event(string) any", "scope values", scoped=True)
def _event(scope: Scope, reads: Reads, node: Node, name: str) -> object:
    return scope.event.get(name, [])


# Strings

function("starts-with(string, string) boolean")(str.startswith)
function("ends-with(string, string) boolean")(str.endswith)
function("contains(string, string) boolean")(str.__contains__)
function("upper-case(string) string")(str.upper)
function("lower-case(string) string")(str.lower)
function("string-length(string.) number")(lambda text: float(len(text)))
function("normalize-space(string.) string")(lambda text: SPACES.sub(" ", text).strip(" "))
function("substring-before(string, string) string")(lambda a, b: a[: max(a.find(b), 0)])
function("substring-after(string, string) string")(lambda a, b: a.partition(b)[2] if b else a)
function("compare(string, string) number")(lambda a, b: float((a > b) - (a < b)))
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
    first = _round(start)
    end = math.inf if length is None else first + _round(length)
    if not first < end:
        return ""
    low, high = (int(min(max(at, 1), len(text) + 1)) - 1 for at in (first, end))
    return text[low:high]


@function("translate(string, string, string) string")
def _translate(text: str, old: str, new: str) -> str:
    return text.translate({ord(c): new[i : i + 1] for i, c in reversed(list(enumerate(old)))})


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
function("floor(number) number")(lambda x: math.copysign(math.floor(x), x) if x - x == 0 else x)
function("ceiling(number) number")(lambda x: math.copysign(math.ceil(x), x) if x - x == 0 else x)
function("min of two(number, number) number")(lambda a, b: _extreme(min, [a, b]))
function("max of two(number, number) number")(lambda a, b: _extreme(max, [a, b]))
function("least of(strings) number")(least)
function("greatest of(strings) number")(greatest)
function("min(strings, number?) number")(lambda texts: _extreme(min, numbers(texts)))
function("max(strings, number?) number")(lambda texts: _extreme(max, numbers(texts)))


def _extreme(choose: Callable[[list[float]], float], among: list[float]) -> float:
    return choose(among) if among and not any(map(math.isnan, among)) else NAN


@function("sum(strings) number")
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


@function("round(number) number")
def _round(number: float) -> float:
    fraction = number % 1.0  # NaN for an infinity
    if not fraction > 0.0:
        return number
    return (number // 1.0 + (fraction >= 0.5)) or math.copysign(0.0, number)


@function("power(number, number) number")
def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except ValueError:
        return NAN if base else math.inf
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 else math.inf


@function("random(boolean?) number", "random", scoped=True)
def _random(scope: Scope, reads: Reads, node: Node, reseed: bool = False) -> float:
    return scope.model.random()
