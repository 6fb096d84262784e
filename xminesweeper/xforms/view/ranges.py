"""The order of the values that a `range` can hold."""

from __future__ import annotations

import math
import re
from decimal import Decimal, InvalidOperation

from ...xpath.functions.core import LIBRARY
from ...xpath.runtime.families import NUMERIC
from ...xpath.runtime.values import NUMBERS

# As in XML Schema, a partial date or a time is ordered by a moment that completes it.
_MOMENTS = {
    "dateTime": "{}",
    "time": "1972-12-31T{}",
    "date": "{}T00:00:00",
    "gYearMonth": "{}-01T00:00:00",
    "gYear": "{}-01-01T00:00:00",
    "gMonthDay": "1972-{}T00:00:00",
    "gMonth": "1972-{}-01T00:00:00",
    "gDay": "1972-12-{}T00:00:00",
}
_ZONE = re.compile(r"(Z|[+-]\d\d:\d\d)?\Z")
_MONTH = 2_629_746  # seconds, on average


def in_order(low: str, high: str, family: str) -> bool:
    """Whether `low` is at most `high`. False if either is no value of the type."""
    try:
        return _magnitude(low.strip(), family) <= _magnitude(high.strip(), family)
    except InvalidOperation:
        return False


def _magnitude(text: str, family: str) -> Decimal:
    if family in NUMERIC:
        return Decimal("NaN" if math.isnan(NUMBERS[text]) else text)
    if family == "duration":
        return Decimal(LIBRARY["months"].call(text) * _MONTH + LIBRARY["seconds"].call(text))
    local, zone = _ZONE.split(text, maxsplit=1)[:2]
    if family in ("gMonthDay", "gMonth", "gDay"):
        local = local.lstrip("-")
    moment = _MOMENTS[family].format(local) + (zone or "")
    return Decimal(LIBRARY["seconds-from-dateTime"].call(moment))
