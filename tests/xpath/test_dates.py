import random
import time
from datetime import date

import pytest
from helpers.support import build


@pytest.fixture
def zone(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the zone cannot be changed")
    yield lambda name: (monkeypatch.setenv("TZ", name), time.tzset())
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("xpath", "wanted"),
    [
        ("days-from-date('12000-03-01') - days-from-date('12000-02-28')", "2"),
        ("days-to-date(days-from-date('9999-12-31') + 1)", "10000-01-01"),
        ("days-to-date(days-from-date('0001-01-01') - 1)", "-0001-12-31"),
        ("days-from-date('-0001-12-31')", "-719163"),
        ("days-from-date('0000-01-01')", "NaN"),
        ("days-from-date('02000-01-01')", "NaN"),
        ("days-from-date('2000-01-01-14:01')", "NaN"),
        ("days-from-date('1970-01-01T23:00:00-02:00')", "1"),
        ("days-to-date(1 div 0)", ""),
        ("seconds-to-dateTime(253402300800)", "10000-01-01T00:00:00Z"),
        ("seconds-from-dateTime('1969-12-31T23:59:59.9999999Z')", "-0.0000001"),
        ("seconds-from-dateTime('1970-01-01T24:00:00.0+14:00')", "36000"),
        ("seconds-from-dateTime('1970-01-01T24:00:00.5')", "NaN"),
        ("seconds('-PT1M.25S')", "-60.25"),
        ("seconds('PT.S')", "NaN"),
    ],
)
def test_values(xpath, wanted):
    assert build().string(xpath) == wanted


def test_days_agree_with_python():
    form = build()
    for ordinal in random.Random(1).sample(range(1, date.max.toordinal()), 100):
        day, count = date.fromordinal(ordinal), ordinal - date(1970, 1, 1).toordinal()
        assert form.string(f"days-to-date({count})") == day.isoformat()
        assert form.evaluate(f"days-from-date('{day.isoformat()}')") == count


@pytest.mark.parametrize(
    ("name", "given", "wanted"),
    [
        ("PST8PDT,M3.2.0,M11.1.0", "2007-10-02T21:26:43.250Z", "2007-10-02T14:26:43.25-07:00"),
        ("PST8PDT,M3.2.0,M11.1.0", "12007-01-02T01:00:00", "12007-01-02T01:00:00-08:00"),
        ("LMT-0:19:32", "1900-01-01T00:00:00Z", "1900-01-01T00:20:00+00:20"),
        ("LMT15:56", "1800-01-01T00:00:00Z", "1800-01-01T00:00:00Z"),
        ("EST5", "0001-01-01T00:00:00Z", "-0001-12-31T19:00:00-05:00"),
    ],
)
def test_the_local_zone(zone, name, given, wanted):
    zone(name)
    assert build().string(f"adjust-dateTime-to-timezone('{given}')") == wanted


@pytest.mark.parametrize("name", ["UTC0", "EAST-14", "WEST+12", "HALF-5:30"])
def test_today_is_the_current_date_in_any_zone(zone, name):
    zone(name)
    today = date.today()
    form = build("".join(f"<a>{date.fromordinal(today.toordinal() + n)}</a>" for n in (-1, 0, 1)))
    counts = [form.evaluate(f"count(a[. {op} current-date()])") for op in ("=", "ge", "le", "lt")]
    assert counts == [1, 2, 2, 1] or date.today() != today  # midnight has passed
