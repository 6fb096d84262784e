"""`check` on dates that are compared as numbers."""

import pytest
from helpers.support import source

from xminesweeper.check import check

DATA = """<due/><n>1</n><r at=""/><born xsi:type="xs:date"/><year/>
<f kind="date"/><f kind="number"/>"""
MODEL = """<bind ref="due" type="date"/><bind ref="r"><bind ref="@at" type="xs:dateTime"/></bind>
<bind ref="year" type="gYear"/><bind ref="f[@kind = 'date']" type="date" constraint="{}"/>
<var name="today" value="current-date()"/><var name="given" as="xs:date" value="n"/>
<function signature="first($a)"><result value="$a[1]"/></function>"""


def faults(xpath="1", constraint="1"):
    xpath, constraint = (text.replace("<", "&lt;") for text in (xpath, constraint))
    found = check(source(DATA, MODEL.format(constraint), f'<output value="{xpath}"/>'))
    return [fault.message for fault in found]


@pytest.mark.parametrize(
    ("xpath", "advice"),
    [
        ("due < n", "use 'lt'"),
        ("n >= due", "use 'ge'"),
        ("r[@at > ../n]", "use 'gt'"),
        ("born <= n", "use 'le'"),
        ("n < '2030-01-01'", "use 'lt'"),
        ("n < now()", "use 'lt'"),
        ("n < $today", "use 'lt'"),
        ("n < $given", "use 'lt'"),
        ("let $d := days-to-date(9) return n < $d", "use 'lt'"),
        ("first(due) < n", "use 'lt'"),
        ("min(r/@at)", "sort(…)[1]"),
        ("max(due, born)", "sort(…)[last()]"),
    ],
)
def test_it_is_reported(xpath, advice):
    (message,) = faults(xpath)
    assert advice in message and "'lt'" in message


@pytest.mark.parametrize(
    "xpath",
    [
        "due lt $today and due = born",
        "days-from-date(due) < days-from-date(now())",
        "max(r/days-from-date(@at))",
        "substring(due, 1, 4) > 2000 and year > '2000'",
        "f[@kind = 'number'] > 1",
        "max(*)",
        "count(due) > 0",
        "'2030-01-01' ! concat(., /d/n)",
    ],
)
def test_no_false_alarm(xpath):
    assert faults(xpath) == []


def test_a_bind_knows_the_type_of_its_own_node():
    assert len(faults(constraint=". > ../n")) == 1
    assert faults(constraint="../f[@kind = 'number'][. > 1]") == []
