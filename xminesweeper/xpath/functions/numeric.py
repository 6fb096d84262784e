"""The functions on numbers that XPath 3.1 adds, and its casts to the atomic types."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from ...data.nodes import Node
from ...data.xmlio import NOT_XML
from ...engine import Reads
from ...errors import brief
from ..errors import XPathError
from ..runtime.decimals import XsDecimal
from ..runtime.scope import Scope
from ..runtime.values import (
    DECIMAL,
    DOUBLE,
    NAN,
    SPACE,
    TRUTHS,
    Item,
    Value,
    atomize,
    rounded,
    to_boolean,
    to_string,
)
from .library import function

if TYPE_CHECKING:
    from elementpath import XPathToken

_LEXICAL = {
    "integer": "[+-]?[0-9]+",
    "decimal": DECIMAL,
    "double": DOUBLE + "|-?Infinity",
    "boolean": "true|false|1|0",
}


@function("math:pow(number, number) number?")
@function("power(number, number) number")
def _power(base: float, exponent: float) -> float:
    odd = exponent % 2 == 1
    try:
        return math.pow(base, exponent)
    except ValueError:
        return NAN if base else math.copysign(math.inf, base if odd else 1)
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 else math.inf


def _total(name: str, partial: Callable[[float], float]) -> None:
    """Declare a function that gives NaN or an infinity where Python's raises an error."""

    def call(number: float) -> float:
        try:
            return partial(number)
        except ValueError:
            return NAN if number else -math.inf
        except OverflowError:
            return math.inf

    function(f"math:{name}(number) number?")(call)


for _name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan"):
    _total(_name, getattr(math, _name))
_total("exp10", lambda exponent: math.pow(10, exponent))
function("math:atan2(number, number) number")(math.atan2)
function("math:pi() number")(lambda: math.pi)


def _round_to(number: float, places: float, mode: str) -> float:
    """It rounds the number as it is printed, so that 1.005 to two places is 1.01."""
    from decimal import Context, Decimal

    if places != places:
        return NAN
    if not math.isfinite(number):
        return number
    unit = Decimal(1).scaleb(-int(min(max(places, -400), 400)))
    return type(number)(Decimal(repr(number)).quantize(unit, mode, Context(prec=1000)))


@function("round(number, number?) number")
def _round(number: float, places: float = 0.0) -> float:
    if not places:
        return type(number)(rounded(number))
    return _round_to(number, places, "ROUND_HALF_UP" if number > 0 else "ROUND_HALF_DOWN")


@function("round-half-to-even(number, number?) number?")
def _round_half_to_even(number: float, places: float = 0.0) -> float:
    return _round_to(number, places, "ROUND_HALF_EVEN")


@lru_cache(maxsize=1)
def _formatter() -> XPathToken:
    from elementpath.xpath31 import XPath31Parser

    return XPath31Parser().parse("format-number($number, $picture)")


@function("format-number(number, string) string", "unsafe")
def _format_number(number: float, picture: str) -> str:
    from decimal import Decimal, localcontext

    from elementpath import ElementPathError, XPathContext

    if len(picture) > 1000:
        raise XPathError(f"the picture {brief(picture)} is too long")
    exact = Decimal(repr(number)) if math.isfinite(number) else number
    digits = repr(abs(number)).partition("e")[0].replace(".", "")
    try:
        with localcontext(prec=2000):
            # elementpath rounds a half up, where XPath rounds it to even.
            if isinstance(exact, Decimal) and re.search("(^|[02468])50*$", digits):
                exact -= exact.scaleb(-1500)
            given = XPathContext(item=0, variables={"number": exact, "picture": picture})
            return str(_formatter().evaluate(given))
    except (ElementPathError, ArithmeticError, LookupError, ValueError):
        raise XPathError(f"bad picture {brief(picture)}; one looks like '#,##0.00'") from None


def _constructor(type: str) -> None:
    number = XsDecimal if type == "decimal" else float

    def cast(scope: Scope, reads: Reads, node: Node, given: Value) -> float | bool:
        value = atomize(given, reads)[0]
        if isinstance(value, str):
            if re.fullmatch(_LEXICAL[type], text := value.strip(SPACE)):
                return text in ("true", "1") if type == "boolean" else number(float(text))
        elif type == "boolean":
            return to_boolean(value, reads)
        elif type == "double" or math.isfinite(value):
            return number(int(value) if type == "integer" else value)
        raise XPathError(f"{brief(to_string(value, reads))} is not an xs:{type}")

    result = "boolean" if type == "boolean" else "number"
    function(f"xs:{type}(any) {result}?", "values unsafe", scoped=True)(cast)


for _name in _LEXICAL:
    _constructor(_name)
function("xs:string(string) string?")(str)

# For a declared type, and for number()
function("decimal of(number) number")(XsDecimal)
function("decimals of(numbers) numbers")(lambda values: list(map(XsDecimal, values)))
function("double of(number) number")(float)
function("doubles of(numbers) numbers")(lambda values: list(map(float, values)))


@function("castable as(items, string, string, string, boolean) boolean", "values", scoped=True)
def _castable(
    scope: Scope,
    reads: Reads,
    node: Node,
    items: list[Item],
    namespace: str,
    type: str,
    family: str,
    optional: bool,
) -> bool:
    """Text is judged as it would be under a bind with that type."""
    if len(items) != 1:
        return optional and not items
    item = items[0]
    if isinstance(item, float | bool) and family not in ("string", "ID"):
        if family != "decimal" or not math.isfinite(item):
            return family in ("boolean", "float", "double")
        item = str(int(item))  # a cast to an integer drops the fraction
    text = to_string(item, reads)
    holder = item if isinstance(item, Node) else None  # whose prefixes a QName may use
    return not NOT_XML.search(text) and scope.model.conforms(text, namespace, type, holder)


@function("booleans of(items) items", "values", scoped=True)
def _booleans(scope: Scope, reads: Reads, node: Node, items: list[Item]) -> list[bool]:
    """For a declared type. A text is read as that of a node typed boolean is."""
    values = atomize(items, reads)
    return [TRUTHS[value] if isinstance(value, str) else to_boolean(value, []) for value in values]


function("boolean of(items) boolean", "values", scoped=True)(lambda *args: any(_booleans(*args)))
