"""The date, time and duration functions of XForms 1.1."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from ..data.nodes import Node
from ..engine import Reads
from .library import function
from .scope import Scope
from .values import NAN, SPACE

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:T(\d\d):([0-5]\d):([0-5]\d(?:\.\d+)?))?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?",
    re.ASCII,
)
_DURATION = re.compile(
    r"(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?"
    r"(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?",
    re.ASCII,
)


def _moment(text: str, timed: bool, zone: str = "Z") -> datetime | None:
    """An xsd:dateTime, or else an xsd:date unless `timed`. `zone` serves if it has none."""
    found = _MOMENT.fullmatch(text.strip(SPACE))
    if not found or (timed and not found[2]):
        return None
    hours, minutes, seconds = (float(part or 0) for part in found.group(2, 3, 4))
    time = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    try:
        # A date's own zone is ignored: its day is the one that is written.
        start = datetime.fromisoformat(f"{found[1]}T00:00{(found[2] and found[5]) or zone}")
        return start + time if time <= timedelta(days=1) else None
    except (ValueError, OverflowError):
        return None


def _write(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _after_epoch(unit: str, count: float) -> str:
    try:
        return _write(_EPOCH + timedelta(**{unit: math.floor(count + 0.5)}))
    except (ValueError, OverflowError):
        return ""


def _duration(text: str, weights: tuple[int, ...]) -> float:
    found = _DURATION.fullmatch(text.strip(SPACE))
    if not found:
        return NAN
    parts = zip(found.groups()[1:], weights, strict=True)
    total = math.fsum(float(part or 0) * weight for part, weight in parts if weight)
    return -total if found[1] else total


def _clock(name: str, write: Callable[[datetime], str]) -> None:
    def read(scope: Scope, reads: Reads, node: Node) -> str:
        return write(datetime.fromtimestamp(min(scope.model.now(), 2.5e11), UTC))

    function(f"{name}() string", "clock", scoped=True)(read)


_clock("now", _write)
_clock("local-dateTime", lambda now: _write(now.astimezone()))
_clock("local-date", lambda now: re.sub("T.{8}", "", _write(now.astimezone())))
function("days-to-date(number) string")(lambda days: _after_epoch("days", days)[:10])
function("seconds-to-dateTime(number) string")(lambda seconds: _after_epoch("seconds", seconds))
function("seconds(string) number")(lambda text: _duration(text, (0, 0, 86400, 3600, 60, 1)))
function("months(string) number")(lambda text: _duration(text, (12, 1, 0, 0, 0, 0)))


@function("days-from-date(string) number")
def _days_from_date(text: str) -> float:
    moment = _moment(text, timed=False)
    return float((moment - _EPOCH).days) if moment else NAN


@function("seconds-from-dateTime(string) number")
def _seconds_from_datetime(text: str) -> float:
    moment = _moment(text, timed=True)
    return (moment - _EPOCH).total_seconds() if moment else NAN


@function("adjust-dateTime-to-timezone(string?) string")
def _adjust(text: str = "") -> str:
    moment = _moment(text, timed=True, zone="")
    try:
        return _write(moment.astimezone()) if moment else ""
    except (ValueError, OverflowError, OSError):
        return ""
