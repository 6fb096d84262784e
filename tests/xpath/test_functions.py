"""Where libxml2 is no oracle: numbers, the XForms functions, and error messages."""

import re

import pytest
from helpers.support import build, values

from xminesweeper import FormError

DATA = '<a xml:id="one" xml:lang="en-GB">1</a><a>2</a><a/><b>false</b><div>6</div><or>2</or>'
MODEL = """<bind id="b" ref="b" type="boolean"/>
<function signature="fact($n)"><result value="choose($n &lt; 2, 1, $n * fact($n - 1))"/></function>
<function signature="h:rest($nodes)"><result value="$nodes[position() > 1]"/></function>"""

CASES = r"""
1 div 3 → 0.3333333333333333
1 div 10000000 → 0.0000001
power(10, 22) → 10000000000000000000000
concat(1 div 0, ' ', -1 div 0, ' ', 0 div 0, ' ', -0, ' ', 1 div -0) → Infinity -Infinity NaN 0 -Infinity
concat(number('1e2'), number('+1'), number('١'), number(' -.5 ')) → 1001NaN-0.5
concat(round(0.49999999999999994), ' ', round(-1.5), ' ', 1 div round(-0.2)) → 0 -1 -Infinity
concat(5 mod -2, ' ', -5 mod 2, ' ', 1 mod 0) → 1 -1 NaN
div div or → 3
*[5] * * [6] → 12
1 = 1 = 1 → true
substring('12345', 1.5, 2.6) → 234
substring('12345', -42, 1 div 0) → 12345
string-length('💣') → 1
count(a[lang('en')]) → 1
count(namespace::*) > 2 → true
id('one two') → 1
concat(boolean(b), not(b), b = false(), count(b), boolean(b | a)) → falsetruetrue1true
concat(avg(a[. != '']), min(a[. != '']), max(a), count-non-empty(a)) → 1.51NaN2
concat(min(1, 2), max(1, 2), abs(-3), compare('a', 'b')) → 123-1
concat(boolean-from-string('TRUE'), is-card-number('4111111111111111'), is-card-number('12')) → truetruefalse
if(a, a[2], 0) → 2
count(choose(true(), a, 1)) → 3
digest('abc', 'MD5', 'hex') → 900150983cd24fb0d6963f7d28e17f72
hmac('key', 'abc', 'SHA-1') → T9CyFSdu8S8rPkyOysKBFJi2Vvw=
concat(days-from-date('2002-01-01T23:00:00-07:00'), ' ', days-to-date(-1)) → 11689 1969-12-31
concat(seconds-from-dateTime('1970-01-01T00:00:00-08:00'), days-from-date('2001-02-30')) → 28800NaN
seconds-to-dateTime(59.5) → 1970-01-01T00:01:00Z
concat(seconds('-P1DT1M1.5S'), ' ', months('P1Y2M3D'), ' ', seconds('3')) → -86461.5 14 NaN
string-join(a, '+') → 1+2+
concat(upper-case('é'), lower-case('É'), ends-with('ab', 'b'), exists(b), empty(z)) → Éétruetruetrue
concat(matches('A1', '^[a-z-[b]]\d$', 'i'), matches('b', '[a-z-[b]]')) → truefalse
replace('a.b.c', '(\w)\.', '$1\$') → a$b$c
concat(name(bind('b')), name(instance('i')), name(current()), name(context())) → bddd
fact(10) → 3628800
h:rest(a)[1] → 2
"""


@pytest.mark.parametrize(("text", "wanted"), [c.split(" → ") for c in CASES.strip().splitlines()])
def test_value(text, wanted):
    assert build(DATA, MODEL).evaluate(f"string({text})") == wanted


def test_the_clock():
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", build().evaluate("now()"))


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("1 + cont(a)", "there is no function cont(); did you mean 'count'?", 4),
        ("a[1", "bad XPath: a ']' is missing", 3),
        ("a == 1", "bad XPath: unexpected '='; did you mean '='?", 3),
        ("a = 'x", "bad XPath: this string has no closing quote", 4),
        ("parnt::a", "there is no axis 'parnt'; did you mean 'parent'?", 0),
        ("name(1)", "a node-set is needed here, not a number", 5),
        ("$x", "there is no variable $x here", 0),
        ("not(1, 2)", "not() takes 1 argument, not 2", 0),
        ("a/q:b", "the prefix 'q' is not declared", 2),
        ("1 + digest('a', 'SHA')", "there is no algorithm 'SHA'", 4),
    ],
)
def test_a_fault_is_shown_where_it_is(text, message, column):
    with pytest.raises(FormError) as caught:
        build("<a/>", f'<bind ref="a" calculate="{text}"/>')
    first, shown, caret = str(caught.value).splitlines()
    assert first.startswith(f"<form>:5: {message}")
    assert (shown, caret) == ("    " + text, " " * (4 + column) + "^")
    assert caught.value.event == "xforms-compute-exception"


def test_text_in_a_form_never_becomes_code():
    hostile = 'x\\n{0}"); import os #'
    assert build().evaluate(f"concat('{hostile}', '')") == hostile


def test_deep_expressions_work_up_to_the_limit():
    form = build("<a>1</a>")
    assert form.evaluate("if(a = 0, 0, " * 150 + "7" + ")" * 150) == "7"
    assert values(form, "a" + "[../a" * 60 + "]" * 60) == ["1"]
    assert form.evaluate(" or ".join(["a = 0"] * 1000)) is False
    with pytest.raises(FormError, match="--limit depth"):
        form.evaluate("-" * 300 + "1")


def test_random_is_drawn_for_each_candidate():
    form = build("<a/>" * 400)
    assert 150 < form.evaluate("count(a[random() < 0.5])") < 250
    assert form.evaluate("random() = random()") is False


def test_a_look_up_by_key_keeps_a_constant_condition():
    form = build('<a k="1"/><b>1</b>')
    assert form.evaluate("count(//a[@k = current()/b and false()])") == 0
    assert form.evaluate("count(//a[@k = current()/b and true()])") == 1


def test_current_in_a_function_that_is_not_inlined():
    body = "current()/a[1] | current()/a[2]" + " " * 20_000  # too long to inline
    form = build(
        "<a>1</a><a>2</a>",
        f'<function signature="f()"><result value="({body})[. > 0]"/></function>'
        f'<function signature="g()"><var name="two" value="{body}"/><result value="count($two)"/></function>',
    )
    assert (values(form, "f()"), form.evaluate("g()")) == (["1", "2"], 2)


@pytest.mark.parametrize(
    "odd", ["2.5", " -.5\n", "", "1-2", "1 2", "1e3", "+1", "1_0", "inf", "٣", "e"]
)
def test_a_long_sum_reads_numbers_as_a_short_one_does(odd):
    form = build("<n>1</n>" * 1500 + f"<n>{odd}</n>")
    assert form.string("sum(n)") == form.string("1500 + sum(n[last()])")
    assert (form.string("sum(n)") == "NaN") == (odd not in ("2.5", " -.5\n", "1e3", "+1"))
