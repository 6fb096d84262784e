"""Decimal arithmetic, for the numbers that come from xs:decimal()."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import TYPE_CHECKING, SupportsFloat

if TYPE_CHECKING:
    from decimal import Context


@cache
def _context(digits: int) -> Context:
    """It gives NaN or an infinity where a double would, and never raises."""
    from decimal import Context

    return Context(prec=digits, Emin=-9999, Emax=9999, traps=[])


def exactly(operation: str, operands: Iterable[float]) -> XsDecimal:
    """An operation of `decimal.Context`, from left to right, on the numbers as they are printed."""
    # 700 digits span all the doubles. A quotient may never end, so it gets only enough to round.
    context = _context(40 if operation == "divide" else 700)
    digits = map(context.create_decimal, map(repr, map(float, operands)))
    return XsDecimal(reduce(getattr(context, operation), digits))


def _operators(operation: str) -> tuple[Callable[[float, float], XsDecimal], ...]:
    return lambda a, b: exactly(operation, (a, b)), lambda b, a: exactly(operation, (a, b))


class XsDecimal(float):
    """A double that stands for the decimal that it prints as, which is exact to 15 digits.

    It compares, hashes and prints as that double, so look-ups need not know of it. Only its
    arithmetic differs, and other numbers pay nothing for that.
    """

    __slots__ = ()

    def __new__(cls, value: SupportsFloat) -> XsDecimal:
        return float.__new__(cls, float(value) + 0.0)  # there is no negative zero

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")

    def __neg__(self) -> XsDecimal:
        return XsDecimal(-float(self))

    def __abs__(self) -> XsDecimal:
        return XsDecimal(abs(float(self)))


def any_decimal(numbers: Iterable[float]) -> bool:
    return XsDecimal in map(type, numbers)
