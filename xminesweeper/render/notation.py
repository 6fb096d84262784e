"""Values that a browser's fields write in their own way: the numbers of sliders, dates and times.

A browser silently replaces a value that such a field cannot show. So a control gets one only
while its value fits, and otherwise a text field.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from ..xforms.view.widgets import Control
from .host import Attributes

EXAMPLES = {"date": "2030-12-31", "time": "23:59:00", "dateTime": "2030-12-31T23:59:00"}
# What is stored for a date or time that is half typed, or impossible: a browser keeps the digits to
# itself. It is invalid, so the form cannot take it for a field that was left empty.
INCOMPLETE = "?"
_LOCAL = re.compile(r"((?:\d{4}-\d\d-\d\d)?T?(?:(?:[01]\d|2[0-3]):\d\d:\d\d)?)(Z|[+-]\d\d:\d\d|)")
# By datatype: the type of the field, its latest value, and what a person calls it.
_PICKERS = {
    "date": ("date", "9999-12-31", "date"),
    "time": ("time", None, "time"),
    "dateTime": ("datetime-local", "9999-12-31T23:59:59", "date and time"),
}


class Slider(NamedTuple):
    min: float
    max: float
    step: float
    value: float


def slider(control: Control) -> Slider | None:
    """The scale of a range. While it is empty, it has one more notch, before its start."""
    if control.part.kind != "range" or not control.in_range:
        return None
    try:
        start, end = (Decimal(control.attribute(name) or "") for name in ("start", "end"))
        step = Decimal(control.attribute("step") or 1)
        value = Decimal(control.value or start - step)
        steps = (value - start) / step
        # Browsers keep 15 digits.
        if step > 0 and start <= end < 1e15 and start > -1e15 and abs(steps - round(steps)) < 1e-9:
            return Slider(*map(float, (min(start, value), end, step, value)))
    except (ValueError, ArithmeticError):
        pass
    return None


class Moment(NamedTuple):
    family: str
    local: str  # the value without its time zone, which no field can show
    zone: str

    @property
    def noun(self) -> str:
        return _PICKERS[self.family][2]

    @property
    def attributes(self) -> Attributes:
        type, latest, _ = _PICKERS[self.family]
        value = self.local.removesuffix(":00")  # as the browser writes whole minutes
        return {"type": type, "max": latest, "step": value.count(":") == 2 and 1, "value": value}

    def read(self, posted: str) -> str:
        """What the field posts, as XML Schema writes it."""
        found = _LOCAL.fullmatch(posted + ":00" * (posted.count(":") == 1))
        return found[1] + (found[2] or self.zone) if found and found[1] else posted


def moment(control: Control) -> Moment | None:
    """The value of an input for a date, a time or both."""
    if control.part.kind != "input" or control.family not in _PICKERS:
        return None
    if control.value == INCOMPLETE:
        return Moment(control.family, "", "")
    found = _LOCAL.fullmatch(control.value)
    fits = found and (control.valid or not control.value)
    return Moment(control.family, found[1], found[2]) if found and fits else None
