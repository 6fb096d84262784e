"""The date, time and duration functions of XForms 1.1."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from ...data.nodes import Node
from ...engine import Reads
from ..runtime.scope import Scope
from ..runtime.values import NAN, SPACE
from .library import function

_EPOCH = datetime(1970, 1, 1)
_DAY = 86400
_CYCLE = 146097  # days in 400 years, after which the calendar repeats; `date` ends at 9999
_MOMENT = (
    r"(-?(?!0000)(?:[1-9]\d{4,200}|\d{4}))-(\d\d)-(\d\d)"
    r"(?:T((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d|24:00:00(?!\.0*[1-9]))(\.\d+)?)?"
    r"(Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?"
)
_DURATION = (
    r"(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?"
    r"(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d*)?|\.\d+)S)?)?"
)


class _Moment(NamedTuple):
    seconds: int  # since 1970 began, in UTC if it is `zoned`
    fraction: str  # such as ".25"
    zoned: bool


def _seconds(time: str) -> int:
    return sum(int(part) * unit for part, unit in zip(time.split(":"), (3600, 60, 1), strict=False))


def _moment(text: str, timed: bool) -> _Moment | None:
    """An xsd:dateTime, or else an xsd:date unless `timed`."""
    found = re.fullmatch(_MOMENT, text.strip(SPACE), re.ASCII)
    if not found or (timed and not found[4]):
        return None
    year, month, day = map(int, found.group(1, 2, 3))
    cycles, year = divmod(year + (year < 0) - 2000, 400)  # the year before 0001 is -0001
    try:
        days = (date(2000 + year, month, day) - _EPOCH.date()).days + cycles * _CYCLE
    except ValueError:
        return None
    seconds, zone = days * _DAY + _seconds(found[4] or "0"), found[6]
    if found[4] and zone and zone != "Z":  # a date's own zone is ignored: its day is as written
        seconds += _seconds(zone[1:]) * (1 if zone[0] == "-" else -1)
    return _Moment(seconds, (found[5] or "").rstrip("0").rstrip("."), bool(zone))


def _write(seconds: int, offset: int = 0, fraction: str = "") -> str:
    """An xsd:dateTime, in the zone that is `offset` seconds ahead of UTC."""
    cycles, rest = divmod(seconds + offset, _CYCLE * _DAY)
    moment = _EPOCH + timedelta(seconds=rest)
    year = moment.year + 400 * cycles
    hours, minutes = divmod(abs(offset) // 60, 60)
    zone = f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "Z"
    written = f"{year:04}" if year > 0 else f"-{1 - year:04}"
    return f"{written}{moment:-%m-%dT%H:%M:%S}{fraction}{zone}"


def _local(seconds: int, fraction: str = "", zoned: bool = True) -> str:
    """`_write` in the local zone. Unless it is `zoned`, the time is local already."""
    # The zone's rules are the same a whole number of cycles nearer to the present.
    cycles = seconds // (_CYCLE * _DAY)
    near = _EPOCH + timedelta(days=(min(max(cycles, -2), 1) - cycles) * _CYCLE + seconds // _DAY)
    near += timedelta(seconds=seconds % _DAY)
    try:
        local = near.replace(tzinfo=UTC if zoned else None).astimezone()
    except OSError:  # Windows knows no zone before 1970
        local = _EPOCH.replace(year=1971).astimezone()
    # Local mean time, before there were zones, had offsets that XML Schema cannot write.
    offset = 60 * round((local.utcoffset() or timedelta()).total_seconds() / 60)
    return _write(seconds if zoned else seconds - offset, offset * (abs(offset) <= 50400), fraction)


def _after_epoch(unit: int, count: float) -> str:
    return _write(unit * math.floor(count + 0.5)) if math.isfinite(count) else ""


def _duration(text: str, weights: tuple[int, ...]) -> float:
    found = re.fullmatch(_DURATION, text.strip(SPACE), re.ASCII)
    if not found:
        return NAN
    parts = zip(found.groups()[1:], weights, strict=True)
    total = sum(float(part or 0) * weight for part, weight in parts if weight)
    return -total if found[1] else total


def _clock(name: str, write: Callable[[int], str]) -> None:
    def read(scope: Scope, reads: Reads, node: Node) -> str:
        return write(math.floor(scope.model.now()))

    function(f"{name}() string", "clock", scoped=True)(read)


_clock("now", _write)
_clock("local-dateTime", _local)
_clock("current-dateTime", _local)
_clock("local-date", lambda now: re.sub("T.{8}", "", _local(now)))
# Dates are compared as strings, and a date as people enter it has no zone.
_clock("current-date", lambda now: _local(now).partition("T")[0])
function("days-to-date(number) string")(lambda days: _after_epoch(_DAY, days).partition("T")[0])
function("seconds-to-dateTime(number) string")(lambda seconds: _after_epoch(1, seconds))
function("seconds(string) number")(lambda text: _duration(text, (0, 0, 86400, 3600, 60, 1)))
function("months(string) number")(lambda text: _duration(text, (12, 1, 0, 0, 0, 0)))


@function("days-from-date(string) number")
def _days_from_date(text: str) -> float:
    moment = _moment(text, timed=False)
    return float(moment.seconds // _DAY) if moment else NAN


@function("seconds-from-dateTime(string) number")
def _seconds_from_datetime(text: str) -> float:
    from decimal import Decimal

    moment = _moment(text, timed=True)
    return float(moment.seconds + Decimal("0" + moment.fraction)) if moment else NAN


@function("adjust-dateTime-to-timezone(string?) string")
def _adjust(text: str = "") -> str:
    moment = _moment(text, timed=True)
    return _local(*moment) if moment else ""
